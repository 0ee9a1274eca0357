#include "support/arrays.hpp"
#include "support/wrappers.hpp"

#include <ferry/ferry.hpp>

#include <catch2/catch_test_macros.hpp>

#include <type_traits>
#include <utility>
#include <vector>

namespace array_of_arrays_test {

using namespace ferry_test;
using ferry::ArrayOfArrays;
using ferry::ArrayOfArraysView;

/// Rows {1, 2}, {} and {3, 4, 5}.
ArrayOfArrays<int> three_rows() {
  ArrayOfArrays<int> rows;
  rows.append_row(Ints{1, 2});
  rows.append_row(Ints{});
  rows.append_row(Ints{3, 4, 5});
  return rows;
}

Ints ragged_sums(ArrayOfArraysView<const int> rows) {
  Array<int> sums(rows.size());
  const auto out = sums.view();
  ferry::for_each(
      ferry::device, rows.size(), FERRY_LAMBDA(Index r) {
        for (const int value : rows[r]) {
          out[r] += value;
        }
      });
  return on_host(sums);
}

void add_ten(ArrayOfArraysView<int> rows) {
  ferry::for_each(
      ferry::device, rows.size(), FERRY_LAMBDA(Index r) {
        for (Index k = 0; k < rows[r].size(); ++k) {
          rows[r][k] += 10;
        }
      });
}

TEST_CASE("Ragged rows keep their lengths and lie end to end", "[container]") {
  const ArrayOfArrays<int> rows = three_rows();
  REQUIRE(rows.size() == 3);
  CHECK(on_host(rows[0]) == Ints{1, 2});
  CHECK(rows[1].size() == 0);
  CHECK(on_host(rows.cview()[2]) == Ints{3, 4, 5});
  CHECK(&rows[2][0] == &rows[0][0] + 2);
  STATIC_CHECK_FALSE(std::is_assignable_v<decltype(rows[0][0]), int>);
  STATIC_CHECK_FALSE(std::is_assignable_v<decltype(rows.cview()[0][0]), int>);
}

TEST_CASE("Ragged rows follow writes in either space", "[container]") {
  FERRY_NEEDS_DEVICE();
  ArrayOfArrays<int> rows = three_rows();
  const auto older = rows.cview();
  add_ten(rows.view());
  CHECK(older[2][1] == 14);
  rows[0][0] = 100;
  CHECK(ragged_sums(older) == Ints{112, 0, 42});
}

TEST_CASE("A row can be captured alone, and only it moves", "[container]") {
  FERRY_NEEDS_DEVICE();
  ArrayOfArrays<int> rows = three_rows();
  const Meter meter;
  add_on_device(rows[2], 1);
  CHECK(meter.bytes_to_device() == moved_ints(3));
  CHECK(ragged_sums(rows.cview()) == Ints{3, 0, 15});
}

TEST_CASE("Appending a row keeps what the device wrote and makes older views stale", "[container]") {
  FERRY_NEEDS_DEVICE();
  ArrayOfArrays<int> rows = three_rows();
  const auto older = rows.cview();
  const auto older_row = older[0];
  add_ten(rows.view());
  Ints expected{23, 0, 42};
  SECTION("with values") {
    rows.append_row(Ints{7});
    expected.push_back(7);
  }
  SECTION("with no values") {
    rows.append_row(Ints{});
    expected.push_back(0);
  }
  CHECK(ragged_sums(rows.cview()) == expected);
  CHECK_THROWS_AS(ragged_sums(older), ferry::StaleView);
  CHECK_THROWS_AS(older[0][0], ferry::StaleView);
  CHECK_THROWS_AS(older_row[0], ferry::StaleView);
}

TEST_CASE("One of an array's own rows can be appended to it", "[container]") {
  ArrayOfArrays<int> rows = three_rows();
  for (int i = 0; i < 100; ++i) {
    rows.append_row(rows[rows.size() - 1]);
  }
  CHECK(on_host(rows[102]) == Ints{3, 4, 5});
}

TEST_CASE("Ragged arrays copy by value, and their views follow a move", "[container]") {
  FERRY_NEEDS_DEVICE();
  ArrayOfArrays<int> rows = three_rows();
  const auto view = rows.view();
  add_ten(view);
  const ArrayOfArrays<int> copy = rows;
  const ArrayOfArrays<int> moved = std::move(rows);
  add_ten(view);
  CHECK(ragged_sums(copy.cview()) == Ints{23, 0, 42});
  CHECK(on_host(moved[0]) == Ints{21, 22});
}

TEST_CASE("A ragged array with no rows or only empty rows can be moved and launched on", "[container]") {
  FERRY_NEEDS_DEVICE();
  ArrayOfArrays<int> rows;
  rows.move(ferry::device);
  CHECK(ragged_sums(rows.cview()).empty());
  CHECK(ragged_sums(ArrayOfArraysView<const int>()).empty());
  rows.append_row(Ints{});
  add_ten(rows.view());
  CHECK(ragged_sums(rows.cview()) == Ints{0});
}

TEST_CASE("Ragged rows of wrappers bring their tables and see them change", "[container]") {
  FERRY_NEEDS_DEVICE();
  Array<int> ones = filled(1, 1, "ones");
  Array<int> tens = filled(1, 10, "tens");
  ArrayOfArrays<Lookup> rows;
  rows.append_row(std::vector<Lookup>{{ones.cview()}, {tens.cview()}});
  rows.append_row(std::vector<Lookup>{{tens.cview()}});
  const auto total = [&rows] {
    const auto v = rows.cview();
    return ferry::sum(
        ferry::device, v.size(), FERRY_LAMBDA(Index r) {
          int row_total = 0;
          for (const Lookup& lookup : v[r]) {
            row_total += lookup(0);
          }
          return row_total;
        });
  };
  CHECK(total() == 21);
  tens[0] = 20;
  CHECK(total() == 41);
  rows[1][0].table = ones.cview();
  CHECK(total() == 22);
  rows.append_row(std::vector<Lookup>{{ones.cview()}});
  CHECK(total() == 23);
  ones.resize(2);
  CHECK_THROWS_MATCHES(total(), ferry::StaleView, says("ones"));
}

}  // namespace array_of_arrays_test
