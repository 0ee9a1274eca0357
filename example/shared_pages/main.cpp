// Two small buffers share a page. Pinning them page by page with the driver fails; ferry's pins do not.

#include <ferry/ferry.hpp>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <span>
#include <vector>

namespace {

using Buffer = std::span<int>;

/// Prints how a step ended, and returns whether it worked.
bool report(const char* step, ferry::Result result) {
  std::cout << "  " << step << ": " << (result ? "ok" : result.text) << '\n';
  return static_cast<bool>(result);
}

/// What a plain `cudaMemcpy` does.
ferry::Result plain_copy(ferry::Array<int>& to, Buffer from) {
  ferry::Driver& driver = ferry::driver();
  const ferry::Result result =
      driver.copy(to.data(ferry::device), from.data(), from.size_bytes(), ferry::Direction::to_device, nullptr);
  return result ? driver.wait_stream(nullptr) : result;
}

/// The obvious design rounds each buffer out to whole pages. Returns whether it broke in both ways.
bool raw_registration_fails(int* page, std::size_t page_bytes, Buffer b) {
  std::cout << "Raw registration, rounded to pages\n";
  ferry::Driver& driver = ferry::driver();
  ferry::Array<int> target(b.size());
  if (!report("register A's page", driver.register_host(page, page_bytes))) return false;
  const bool copied = report("copy B, which starts on that page", plain_copy(target, b));
  const bool registered = report("register B's pages", driver.register_host(page, 3 * page_bytes));
  return report("unregister", driver.unregister_host(page)) && !copied && !registered;
}

bool pins_work(Buffer a, Buffer b) {
  std::cout << "ferry::Pin\n";
  ferry::Array<int> target(b.size());
  ferry::Pin pin_a(a.data(), a.size_bytes());
  bool ok = report("pin A, and copy B", plain_copy(target, b));
  const ferry::Pin pin_b(b.data(), b.size_bytes());
  ok = report("pin B too, and copy it", plain_copy(target, b)) && ok;
  const ferry::Index both = ferry::pin_count(a.data());
  pin_a.release();
  ok = report("release A, and copy B", plain_copy(target, b)) && ok;
  const ferry::Index one = ferry::pin_count(a.data());
  std::cout << "  pins on the shared page: " << both << ", then " << one << '\n';
  return ok && both == 2 && one == 1 && std::equal(b.begin(), b.end(), target.begin());
}

}  // namespace

int main() try {
  if (ferry::backend == ferry::Backend::cpu || !ferry::device_available()) {
    std::cout << "Skipped: this needs a GPU or the emulated device.\n";
    return ferry::backend != ferry::Backend::cpu && std::getenv("FERRY_REQUIRE_GPU") != nullptr ? EXIT_FAILURE : 77;
  }
  const std::size_t page_bytes = ferry::driver().page_size();
  std::vector<int> storage(page_bytes);  // four pages
  for (std::size_t i = 0; i < storage.size(); ++i) storage[i] = static_cast<int>(i + 1);
  void* aligned = storage.data();
  std::size_t room = storage.size() * sizeof(int);
  int* const page = static_cast<int*>(std::align(page_bytes, 3 * page_bytes, aligned, room));

  const Buffer a(page, 100);
  const Buffer b(page + 100, 2 * page_bytes / sizeof(int));
  const bool as_expected = raw_registration_fails(page, page_bytes, b) && pins_work(a, b);
  std::cout << (as_expected ? "Raw registration failed, and ferry's pins worked.\n" : "Unexpected result.\n");
  return as_expected ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << "shared_pages: " << error.what() << '\n';
  return EXIT_FAILURE;
}
