#include "support/arrays.hpp"
#include "support/wrappers.hpp"

#include <ferry/ferry.hpp>

#include <catch2/catch_test_macros.hpp>

#include <atomic>
#include <exception>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

namespace threads_test {

using namespace ferry_test;

constexpr int thread_count = 8;

/// Starts `work(t)` on all threads at once, and returns their results or rethrows the first failure.
Ints together(const std::function<int(int)>& work) {
  Ints results(thread_count);
  std::vector<std::exception_ptr> failures(thread_count);
  std::atomic<int> arrived = 0;
  std::vector<std::thread> threads;
  threads.reserve(thread_count);
  for (std::size_t t = 0; t < thread_count; ++t) {
    threads.emplace_back([&, t] {
      ++arrived;
      while (arrived < thread_count) {
        std::this_thread::yield();
      }
      try {
        results[t] = work(static_cast<int>(t));
      } catch (...) {
        failures[t] = std::current_exception();
      }
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) {
      std::rethrow_exception(failure);
    }
  }
  return results;
}

/// Uses ferry from another thread and waits for it: a deadlock if the caller holds a global lock.
int ask_another_thread() {
  int answer = 0;
  std::thread([&answer] { answer = on_host(filled(1, 42))[0]; }).join();
  return answer;
}

struct Asking {
  int answer = 0;
  void move(ferry::Space /*space*/) { answer = ask_another_thread(); }
  FERRY_HOST_DEVICE int operator()(int /*x*/) const { return answer; }
};

struct AskingToTheEnd {
  static inline int answer = 0;
  AskingToTheEnd() = default;
  AskingToTheEnd(const AskingToTheEnd&) = default;
  AskingToTheEnd(AskingToTheEnd&&) = default;
  AskingToTheEnd& operator=(const AskingToTheEnd&) = default;
  AskingToTheEnd& operator=(AskingToTheEnd&&) = default;
  ~AskingToTheEnd() { answer = ask_another_thread(); }
};

TEST_CASE("Threads use different arrays and nests freely", "[threads]") {
  FERRY_NEEDS_DEVICE();
  const Meter meter;
  const Ints right = together([](int t) {
    int count = 0;
    for (int round = 0; round < 20; ++round) {
      Array<int> a = filled(10 + round, t);
      Nest nest = numbered_rows(3, 2);
      add_on_device(a.view(), round);
      add_on_device(nest, t);
      nest[1].push_back(a[0]);
      const bool sums = sum_on_device(a.cview()) == (10 + round) * (t + round);
      const bool rows = row_sums_on_device(nest) == Ints{2 * t, 2 + (3 * t) + round, 4 + (2 * t)};
      count += sums && rows ? 1 : 0;
    }
    return count;
  });
  CHECK(right == Ints(thread_count, 20));
  CHECK(meter.host_bytes_in_use() == 0);
  CHECK(meter.device_bytes_in_use() == 0);
}

TEST_CASE("Threads read one array together, and it is fetched once", "[threads]") {
  FERRY_NEEDS_DEVICE();
  Array<int> a = filled(5000, 0);
  const auto shared_view = a.cview();
  for (int round = 1; round <= 10; ++round) {
    add_on_device(a.view(), 1);
    const Meter meter;
    const Ints seen = together([&](int t) { return t % 2 == 0 ? std::as_const(a)[4999 - t] : shared_view[4999 - t]; });
    CHECK(seen == Ints(thread_count, round));
    CHECK(meter.bytes_to_host() == moved_ints(5000));
  }
}

TEST_CASE("Threads write different elements of one array together", "[threads]") {
  FERRY_NEEDS_DEVICE();
  constexpr Index length = 800;
  Array<int> a(length);  // the first round also races to allocate and zero it
  const auto shared_view = a.view();
  for (int round = 1; round <= 10; ++round) {
    together([&](int t) {
      for (Index i = t; i < length; i += thread_count) {
        (t % 2 == 0 ? a[i] : shared_view[i]) += 1;
      }
      return 0;
    });
    add_on_device(a.view(), 10);
  }
  CHECK(on_host(a) == Ints(length, 110));
}

TEST_CASE("Threads change different rows of one nest together", "[threads]") {
  FERRY_NEEDS_DEVICE();
  constexpr Index rows = 64;
  Nest nest(rows);
  for (int round = 0; round < 5; ++round) {
    together([&](int t) {
      for (Index r = t; r < rows; r += thread_count) {
        nest[r].push_back(0);
        nest[r][0] += 100;
      }
      return 0;
    });
    add_on_device(nest, 1);
  }
  CHECK(row_sums_on_device(nest) == Ints(rows, 515));
}

TEST_CASE("Threads launch kernels that read one table and one nest together", "[threads]") {
  FERRY_NEEDS_DEVICE();
  Array<int> table = filled(100, 0);
  const Array<Lookup> shared = array_of(Lookup{table.cview()});
  Nest nest = numbered_rows(20, 1);
  for (int round = 1; round <= 5; ++round) {
    table[99] = round;
    nest[19][0] = round;
    const Ints seen = together([&](int) {
      const Array<Lookup> own = array_of(Lookup{table.cview()});
      return evaluate_on_device(shared, 99)[0] + evaluate_on_device(own, 99)[0] + row_sums_on_device(nest)[19] +
             shared[0](99);
    });
    CHECK(seen == Ints(thread_count, 4 * round));
  }
}

TEST_CASE("Another thread may destroy an array that a kernel is still using", "[threads]") {
  FERRY_NEEDS_DEVICE();
  Array<int> out = filled(100, 0);
  out.move(ferry::device);
  const Meter meter;
  Array<int> in = filled(100, 3);
  double_on_device(out.view(), in.cview());
  std::thread([&in] { const Array<int> doomed = std::move(in); }).join();
  CHECK(meter.host_bytes_in_use() == 0);
  CHECK(meter.device_bytes_in_use() == 0);
  CHECK(on_host(out) == Ints(100, 6));
}

TEST_CASE("No global lock is held while user code runs", "[threads]") {
  FERRY_NEEDS_DEVICE();
  SECTION("in a hook") { CHECK(evaluate_on_device(Array<Asking>(1), 0) == Ints{42}); }
  SECTION("in a host loop") {
    CHECK(ferry::sum(ferry::host, 1, [](Index) { return ask_another_thread(); }) == 42);
  }
  SECTION("in an element's destructor") {
    AskingToTheEnd::answer = 0;
    static_cast<void>(Array<AskingToTheEnd>(1));
    CHECK(AskingToTheEnd::answer == 42);
  }
}

}  // namespace threads_test
