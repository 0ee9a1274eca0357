#include "support/arrays.hpp"
#include "support/raw_device.hpp"

#include <ferry/memory/pool.hpp>

#include <catch2/generators/catch_generators.hpp>

#include <functional>
#include <map>
#include <random>

namespace out_of_memory_test {

using namespace ferry_test;

constexpr Index mebi = Index{1} << 20;
constexpr Index ints_in(Index mebibytes) { return mebibytes * mebi / Index{sizeof(int)}; }

/// By ferry's own limit, or by making the emulated device that small.
void cap_device_at(Index mebibytes) {
  ferry::trim();
  REQUIRE(ferry::stats().device_bytes_reserved == 0);
  const auto bytes = static_cast<std::size_t>(mebibytes * mebi);
  if (ferry::backend == ferry::Backend::emulated && GENERATE(false, true)) {
    ferry::emulated::configure({.memory_bytes = bytes});
  } else {
    ferry::set_limits({bytes, ferry::limits().pinned_bytes});
  }
}

TEST_CASE("Cached blocks make way for a request that needs the whole device") {
  FERRY_NEEDS_DRIVER();
  const RestoreSettings restore;
  cap_device_at(8);
  const ferry::Queue queue(GENERATE(false, true) ? ferry::Queue() : ferry::Queue(ferry::Stream()));
  for (const Index size : {Index{10}, ints_in(1), ints_in(3)}) Array<int>(size).move(queue);
  Array<int> all(ints_in(8));
  fill_on_device(all.overwrite(), 3);
  CHECK(all[ints_in(8) - 1] == 3);
}

TEST_CASE("A launch that cannot fit names the largest arrays, and everything is usable afterwards") {
  FERRY_NEEDS_DRIVER();
  const RestoreSettings restore;
  cap_device_at(16);
  Array<int> hog("hog", ints_in(10));
  fill_on_device(hog.overwrite(), 5);
  Nest nest = numbered_rows(8, ints_in(1));
  CHECK_THROWS_MATCHES(add_on_device(nest, 1), ferry::OutOfMemory, says("array \"hog\" (10485760 bytes)"));
  CHECK(nest[0][0] == 0);
  CHECK(nest[7][ints_in(1) - 1] == 7);

  hog.drop_device_copy();
  add_on_device(nest, 1);
  for (Index r = 0; r < 8; ++r) CHECK(nest[r][100] == r + 1);
  CHECK(hog[ints_in(10) - 1] == 5);
}

TEST_CASE("Dropping device copies loses nothing, and nests that reach them stay right") {
  FERRY_NEEDS_DEVICE();
  const Meter meter;
  Nest nest = numbered_rows(3, 2);
  add_on_device(nest, 1);
  nest[1].drop_device_copy();
  const Array<int> squatter = filled(2, 99);
  squatter.move(ferry::device);
  CHECK(row_sums_on_device(nest) == Ints{2, 4, 6});
  add_on_device(nest, 1);
  nest.drop_device_copy();
  CHECK(meter.device_bytes_in_use() == moved_ints(2));
  CHECK(row_sums_on_device(nest) == Ints{4, 6, 8});
}

TEST_CASE("Dropping the device copy of a large nest is one batch") {
  FERRY_NEEDS_DEVICE();
  Nest nest = numbered_rows(2000, 2);
  add_on_device(nest, 1);
  const Meter meter;
  nest.drop_device_copy();
  CHECK(meter.transfers() <= 4);
  CHECK(on_host(nest[1234]) == Ints{1235, 1235});
}

/// Aligns to 256 bytes only, as RMM does.
class CountingAllocator final : public ferry::DeviceAllocator {
 public:
  void* allocate(std::size_t bytes) override {
    void* block = nullptr;
    if (full || !ferry::driver().allocate(block, bytes + 256)) throw std::length_error("their pool is full");
    held += bytes;
    return static_cast<std::byte*>(block) + 256;
  }

  void deallocate(void* pointer, std::size_t bytes) noexcept override {
    if (driver->free(static_cast<std::byte*>(pointer) - 256)) held -= bytes;
  }

  ferry::Driver* driver = &ferry::driver();
  std::size_t held = 0;
  bool full = false;
};

TEST_CASE("A user's allocator supplies the device memory, and gets all of it back") {
  FERRY_NEEDS_DRIVER();
  const auto allocator = std::make_shared<CountingAllocator>();
  ferry::set_device_allocator(allocator);
  {
    Array<int> values = counting(1000);
    add_on_device(values.view(), 1);
    CHECK(allocator->held > 0);
    CHECK_THROWS_MATCHES(ferry::set_device_allocator(nullptr), ferry::Error, says("arrays hold"));
    allocator->full = true;
    CHECK_THROWS_MATCHES(Array<int>(ints_in(9)).move(ferry::device), ferry::OutOfMemory, says("their pool is full"));
    CHECK(on_host(values) == on_host(counting(1000, 1)));
  }
  ferry::set_device_allocator(nullptr);
  CHECK(allocator->held == 0);
}

TEST_CASE("Freeing neither throws nor loses memory while the driver is failing") {
  FERRY_NEEDS_EMULATED_DEVICE();
  const RestoreSettings restore;
  const Meter meter;
  {
    Nest nest = numbered_rows(4, 100);
    add_on_device(nest, 1);
    ferry::wait();
    ferry::emulated::faults().fail(ferry::emulated::Call::any, 0, ferry::emulated::always);
  }
  CHECK(meter.device_bytes_in_use() == 0);
  CHECK(meter.host_bytes_in_use() == 0);
  ferry::emulated::faults().clear();
  ferry::trim();
  CHECK(ferry::emulated::bytes_allocated() == 0);
}

struct Tally {
  View<const int> source;
  int total;
};

void tally(const ferry::Queue& queue, View<Tally> tallies) {
  ferry::for_each(queue, tallies.size(), FERRY_LAMBDA(Index i) { tallies[i].total += tallies[i].source[0]; });
}

/// A step that failed must have changed nothing, so doing it again gives the right result.
void step(const std::function<void()>& action) {
  try {
    action();
  } catch (const ferry::Error&) {
    action();
  }
}

void use_every_feature() {
  std::optional<ferry::Queue> queue;
  Array<int> flat = counting(300);
  Nest nest = numbered_rows(5, 3);
  Array<Tally> tallies;
  Ints theirs{1, 2, 3};
  Ints seen;
  step([&] { add_on_device(flat.view().subview(0, 100), 1); });
  step([&] { add_on_device(nest, 1); });
  step([&] { nest[2][0] += 10; });
  step([&] { queue.emplace(); });
  step([&] { flat.resize(1000); });
  step([&] { fill_on_device(flat.overwrite().subview(200, 100), 7); });
  tallies.push_back({nest[2].cview(), 0});
  tallies.push_back({flat.cview().subview(5, 1), 0});
  step([&] { tally(*queue, tallies.view()); });
  step([&] { add_on_device(nest, 1); });
  step([&] { nest[2].drop_device_copy(); });
  step([&] { tally(*queue, tallies.view()); });
  {
    auto adopted = ferry::adopt(theirs);
    step([&] { add_on_device(adopted.view(), 1); });
  }
  step([&] { seen = {tallies[0].total, tallies[1].total, sum_on_device(flat.cview().subview(198, 4))}; });
  REQUIRE(seen == Ints{27, 12, 411});
  step([&] { seen = row_sums_on_device(nest); });
  REQUIRE(seen == Ints{6, 9, 22, 15, 18});
  step([&] { seen = {flat[99], flat[100], flat[299], flat[300]}; });
  REQUIRE(seen == Ints{100, 100, 7, 0});
  REQUIRE(theirs == Ints{2, 3, 4});
  step(ferry::trim);
}

TEST_CASE("Failing each driver call in turn loses no data and leaks nothing") {
  FERRY_NEEDS_EMULATED_DEVICE();
  const RestoreSettings restore;
  ferry::emulated::Faults& faults = ferry::emulated::faults();
  ferry::trim();
  const ferry::Stats before = ferry::stats();
  std::uint64_t call = 0;
  for (bool failed = true; failed; ++call) {
    CAPTURE(call);
    const std::uint64_t failures = faults.failures();
    faults.fail(ferry::emulated::Call::any, call);
    use_every_feature();
    failed = faults.failures() != failures;
    faults.clear();
    ferry::trim();
    const ferry::Stats after = ferry::stats();
    REQUIRE(after.device_bytes_in_use == before.device_bytes_in_use);
    REQUIRE(after.host_bytes_in_use == before.host_bytes_in_use);
    REQUIRE(after.host_bytes_reserved == before.host_bytes_reserved);
    REQUIRE(after.pinned_bytes <= before.pinned_bytes);
    REQUIRE(ferry::emulated::bytes_allocated() == before.device_bytes_reserved);
  }
  CHECK(call > 50);
}

/// Hands out addresses only.
class PretendPool final : public ferry::detail::Pool {
  std::byte* acquire(std::size_t bytes) override { return ferry::detail::pointer_at((next_ += bytes) - bytes); }
  bool release(ferry::detail::Slab& /*slab*/) noexcept override { return true; }

  std::size_t next_ = 256;
};

TEST_CASE("A pool's blocks are aligned and never overlap, and all of them come back") {
  PretendPool pool;
  std::mt19937_64 random(5);
  std::map<std::size_t, std::size_t> live;
  for (int round = 0; round < 20'000; ++round) {
    if (!live.empty() && random() % 9 < 4) {
      const auto block = std::next(live.begin(), static_cast<std::ptrdiff_t>(random() % live.size()));
      pool.free(ferry::detail::pointer_at(block->first), block->second);
      live.erase(block);
      continue;
    }
    const std::size_t alignment = std::size_t{1} << random() % 13;
    const std::size_t bytes = alignment * (1 + random() % (std::size_t{1} << random() % 14));
    const std::size_t at = ferry::detail::address_of(pool.allocate(bytes).data);
    const auto next = live.lower_bound(at);
    const bool apart = (next == live.end() || at + bytes <= next->first) &&
                       (next == live.begin() || std::prev(next)->first + std::prev(next)->second <= at);
    REQUIRE((at != 0 && at % alignment == 0 && apart));
    live[at] = bytes;
  }
  for (const auto& [at, bytes] : live) pool.free(ferry::detail::pointer_at(at), bytes);
  pool.trim();
  CHECK(pool.reserved() == 0);
}

}  // namespace out_of_memory_test
