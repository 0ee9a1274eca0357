#include "support/arrays.hpp"
#include "support/wrappers.hpp"

#include <ferry/ferry.hpp>

#include <catch2/catch_test_macros.hpp>

#include <type_traits>
#include <utility>

namespace nest_test {

using namespace ferry_test;

constexpr Index a_handful = 16;

/// Counts its live instances.
struct Tracked {
  static inline int alive = 0;
  int value = 0;

  Tracked() { ++alive; }
  Tracked(const Tracked& other) : value(other.value) { ++alive; }
  Tracked(Tracked&& other) noexcept : value(other.value) { ++alive; }
  Tracked& operator=(const Tracked&) = default;
  Tracked& operator=(Tracked&&) = default;
  ~Tracked() { --alive; }

  void move(ferry::Space /*space*/) {}
};

int deep_sum(const Array<Nest>& deep) {
  const auto v = deep.cview();
  return ferry::sum(
      ferry::device, v.size(), FERRY_LAMBDA(Index i) {
        int total = 0;
        for (Index j = 0; j < v[i].size(); ++j) {
          for (Index k = 0; k < v[i][j].size(); ++k) {
            total += v[i][j][k];
          }
        }
        return total;
      });
}

/// Launches on the nest without moving any result home.
void touch(const Nest& nest) {
  const auto rows = nest.cview();
  ferry::for_each(ferry::device, 1, FERRY_LAMBDA(Index) { static_cast<void>(rows.size()); });
}

TEST_CASE("A kernel reads and writes the rows of a nest", "[nest]") {
  FERRY_NEEDS_DEVICE();
  Nest nest = numbered_rows(3, 2);
  nest.emplace_back();
  nest.emplace_back(2);
  add_on_device(nest, 10);
  CHECK(row_sums_on_device(nest) == Ints{20, 22, 24, 0, 20});
  CHECK(on_host(nest[2]) == Ints{12, 12});
  CHECK(nest.cview()[1][1] == 11);
}

TEST_CASE("A const view of a nest is read-only all the way down", "[nest]") {
  FERRY_NEEDS_DEVICE();
  Array<Nest> deep(1);
  STATIC_CHECK(std::is_assignable_v<decltype(deep.view()[0][0][0]), int>);
  STATIC_CHECK_FALSE(std::is_assignable_v<decltype(deep.cview()[0][0][0]), int>);

  deep[0] = numbered_rows(3, 2);
  CHECK(deep_sum(deep) == 6);
  const Meter meter;
  CHECK(std::as_const(deep)[0][2][1] == 2);
  CHECK(meter.transfers() == 0);
}

TEST_CASE("Arrays three deep follow changes at every level", "[nest]") {
  FERRY_NEEDS_DEVICE();
  Array<Nest> deep(2);
  deep[0] = numbered_rows(2, 2);
  deep[1] = numbered_rows(3, 1);
  Nest& middle = deep[1];
  Array<int>& leaf = deep[0][1];
  CHECK(deep_sum(deep) == 5);

  leaf[0] = 11;
  CHECK(deep_sum(deep) == 15);
  leaf.push_back(100);
  CHECK(deep_sum(deep) == 115);
  middle.push_back(filled(2, 500));
  CHECK(deep_sum(deep) == 1115);
  add_on_device(middle, 1);
  CHECK(deep_sum(deep) == 1120);

  const auto v = deep.view();
  ferry::for_each(ferry::device, 2, FERRY_LAMBDA(Index i) { v[i][1][0] = -1; });
  CHECK(on_host(leaf) == Ints{-1, 1, 100});
  CHECK(row_sums_on_device(middle) == Ints{1, -1, 3, 1002});
}

TEST_CASE("A reference to an inner array outlasts launches, and changes through it are seen", "[nest]") {
  FERRY_NEEDS_DEVICE();
  Nest nest = numbered_rows(3, 2);
  Array<int>& row = nest[1];
  Array<int>& last = nest[2];
  Array<int> outsider = filled(1, 50);
  add_on_device(nest, 1);
  add_on_device(nest, 1);

  Ints expected{4, 6, 8};
  SECTION("written") {
    row[0] = 10;
    expected[1] = 13;
  }
  SECTION("written by a kernel of its own") {
    add_on_device(row.view(), 1);
    expected[1] = 8;
  }
  SECTION("grown") {
    row.resize(1000);
    row[999] = 1;
    expected[1] = 7;
  }
  SECTION("shrunk") {
    row.resize(1);
    expected[1] = 3;
  }
  SECTION("assigned a copy") {
    row = outsider;
    expected[1] = 50;
  }
  SECTION("moved out") {
    outsider = std::exchange(row, {});
    CHECK(on_host(outsider) == Ints{3, 3});
    expected[1] = 0;
  }
  SECTION("swapped with a sibling") {
    std::swap(row, last);
    expected = {4, 8, 6};
  }
  SECTION("swapped with an array outside the nest") {
    std::swap(row, outsider);
    outsider[0] = 1000;
    expected[1] = 50;
  }
  SECTION("stripped of its device copy") { row.drop_device_copy(); }
  CHECK(row_sums_on_device(nest) == expected);

  // The row must still report to the nest, and the nest must still reach the row.
  row.push_back(100);
  add_on_device(nest, 1);
  CHECK(row[row.size() - 1] == 101);
}

TEST_CASE("An inner array that never had storage is seen once it gets some", "[nest]") {
  FERRY_NEEDS_DEVICE();
  Nest nest(2);
  Array<int>& row = nest[1];
  CHECK(row_sums_on_device(nest) == Ints{0, 0});
  row.push_back(3);
  CHECK(row_sums_on_device(nest) == Ints{0, 3});
}

TEST_CASE("Views of inner arrays survive the growth of the nest", "[nest]") {
  FERRY_NEEDS_DEVICE();
  Nest nest = numbered_rows(2, 2);
  const auto row = nest[1].view();
  add_on_device(nest, 1);
  nest.resize(500);
  row[0] = 7;
  CHECK(row_sums_on_device(nest)[1] == 9);
}

TEST_CASE("A copy of a nest is deep", "[nest]") {
  FERRY_NEEDS_DEVICE();
  Nest nest = numbered_rows(2, 2);
  add_on_device(nest, 1);
  Nest copy = nest;
  add_on_device(copy, 10);
  nest[0][0] = 5;
  CHECK(row_sums_on_device(nest) == Ints{6, 4});
  CHECK(row_sums_on_device(copy) == Ints{22, 24});
}

TEST_CASE("Shrinking a nest keeps the survivors, and destroying it frees everything", "[nest]") {
  FERRY_NEEDS_DEVICE();
  const Meter meter;
  {
    Nest nest = numbered_rows(6, 3);
    add_on_device(nest, 1);
    nest.resize(2);
    CHECK(row_sums_on_device(nest) == Ints{3, 6});
    CHECK(on_host(nest[1]) == Ints{2, 2, 2});
    add_on_device(nest, 1);
  }
  CHECK(meter.host_bytes_in_use() == 0);
  CHECK(meter.device_bytes_in_use() == 0);
}

TEST_CASE("Growing a middle row again and again destroys every element exactly once", "[nest]") {
  FERRY_NEEDS_DEVICE();
  {
    Array<Array<Tracked>> nest(3);
    nest[2].resize(1);
    for (int i = 1; i <= 100; ++i) {
      nest[1].emplace_back();
      nest[1][i - 1].value = i;
      nest.view().move(ferry::device);
    }
    CHECK(Tracked::alive == 101);
    CHECK(nest[1][0].value == 1);
    CHECK(nest[1][99].value == 100);
    CHECK(nest[2][0].value == 0);
  }
  CHECK(Tracked::alive == 0);
}

TEST_CASE("A launch with nothing changed walks nothing and copies nothing", "[nest]") {
  FERRY_NEEDS_DEVICE();
  Nest nest = numbered_rows(200, 4);
  add_on_device(nest, 1);
  const Meter meter;
  add_on_device(nest, 1);
  touch(nest);
  add_on_device(nest, 1);
  CHECK(meter.links_visited() == 0);
  CHECK(meter.hooks_run() == 0);
  CHECK(meter.transfers() == 0);
  CHECK(nest[199][3] == 202);
}

TEST_CASE("The cost of an inner change does not grow with the nest", "[nest]") {
  FERRY_NEEDS_DEVICE();
  Nest nest = numbered_rows(1000, 4);
  Array<int>& kept = nest[7];
  touch(nest);

  const Meter meter;
  int expected = 28;
  SECTION("written through the nest") {
    nest[7][0] = 8;
    expected = 29;
  }
  SECTION("written through a reference") {
    kept[0] = 9;
    expected = 30;
  }
  SECTION("grown through a reference") {
    kept.push_back(3);
    expected = 31;
  }
  touch(nest);
  CHECK(meter.links_visited() <= 4);
  CHECK(meter.hooks_run() <= 4);
  CHECK(meter.bytes_to_device() <= 512);
  CHECK(row_sums_on_device(nest)[7] == expected);
}

TEST_CASE("Ten thousand small rows make a round trip in a handful of transfers", "[nest]") {
  FERRY_NEEDS_DEVICE();
  constexpr Index rows = 10'000;
  Nest nest = numbered_rows(rows, 8);

  const Meter up;
  add_on_device(nest, 1);
  CHECK(up.transfers() <= a_handful);
  CHECK(up.bytes_to_device() >= moved_ints(rows * 8));

  Index step = 1;
  SECTION("read back in order") {}
  SECTION("read back in a scattered order") { step = 7919; }
  const Meter down;
  Index right = 0;
  for (Index i = 0; i < rows; ++i) {
    const Index r = (i * step) % rows;
    right += std::as_const(nest)[r][7] == r + 1 ? 1 : 0;
  }
  CHECK(right == rows);
  CHECK(down.transfers() <= a_handful);
}

TEST_CASE("A host miss fetches about a mebibyte of siblings, and eight times more the next time", "[nest]") {
  FERRY_NEEDS_DEVICE();
  constexpr Index mebibyte = Index{1} << 20;
  constexpr Index length = 16'384;  // 64 KiB a row
  Nest nest(256);
  for (auto& row : nest) {
    row.resize(length);
  }
  const auto v = nest.view();
  ferry::for_each(ferry::device, v.size(), FERRY_LAMBDA(Index r) { v[r][0] = static_cast<int>(r) + 1; });

  const Meter meter;
  CHECK(std::as_const(nest)[0][0] == 1);
  const Index first = meter.bytes_to_host();
  CHECK(std::as_const(nest)[100][0] == 101);
  const Index second = meter.bytes_to_host() - first;
  if (separate_memory) {
    CHECK(first >= mebibyte / 2);
    CHECK(first <= 2 * mebibyte);
    CHECK(second >= 6 * mebibyte);
    CHECK(second <= 10 * mebibyte);
  }
}

TEST_CASE("Structs that own arrays of values and of wrappers follow every change", "[nest]") {
  FERRY_NEEDS_DEVICE();
  Array<int> table = filled(1, 100);
  Array<Material> materials(2);
  materials[0].samples = filled(1, 1);
  materials[1].samples = filled(1, 2);
  materials[1].lookups.push_back({table.cview()});
  Array<int>& samples = materials[0].samples;
  Array<Lookup>& lookups = materials[0].lookups;
  CHECK(evaluate_on_device(materials, 0) == Ints{1, 102});

  table[0] = 200;
  CHECK(evaluate_on_device(materials, 0) == Ints{1, 202});
  samples = filled(3, 5);
  CHECK(evaluate_on_device(materials, 0) == Ints{5, 202});
  lookups.push_back({table.cview()});
  CHECK(evaluate_on_device(materials, 0) == Ints{205, 202});
  materials[1].offset = 1000;
  CHECK(evaluate_on_device(materials, 0) == Ints{205, 1202});
}

TEST_CASE("A kernel writes both the plain members and the arrays of a struct", "[nest]") {
  FERRY_NEEDS_DEVICE();
  Array<Material> materials(2);
  materials[0].samples = filled(1, 1);
  materials[1].samples = filled(1, 2);
  Array<int>& samples = materials[1].samples;
  const auto v = materials.view();
  ferry::for_each(
      ferry::device, 2, FERRY_LAMBDA(Index i) {
        v[i].offset = 100;
        v[i].samples[0] += 10;
      });

  // The struct is newer on the device while the array inside it changes on the host.
  SECTION("then an array is grown") { samples.resize(900); }
  SECTION("then an array is replaced") { samples = filled(2, 12); }
  SECTION("then the structs are relocated") {
    materials.resize(900);
    materials.resize(2);
  }
  SECTION("then the structs are copied") { materials = Array<Material>(materials); }
  CHECK(evaluate_on_device(materials, 0) == Ints{111, 112});
  CHECK(materials[0](0) == 111);
  CHECK(materials[1](0) == 112);
}

}  // namespace nest_test
