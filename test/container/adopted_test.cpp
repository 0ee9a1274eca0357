#include "support/arrays.hpp"
#include "support/raw_device.hpp"

#include <numeric>

namespace adopted_test {

using namespace ferry_test;

TEST_CASE("An adopted vector is not copied, and holds the latest values afterwards") {
  FERRY_NEEDS_DEVICE();
  Ints values{1, 2, 3, 4};
  const Meter meter;
  View<int> kept;
  {
    auto adopted = ferry::adopt("theirs", values);
    CHECK(adopted.data() == values.data());
    CHECK(meter.host_bytes_in_use() == 0);
    CHECK(ferry::pin_count(values.data()) == 1);
    add_on_device(adopted.view(), 10);
    adopted[0] = 5;
    auto moved = std::move(adopted);
    add_on_device(moved.view().subview(2, 2), 100);
    kept = moved.view();
  }
  CHECK(values == Ints{5, 12, 113, 114});
  CHECK(ferry::pin_count(values.data()) == 0);
  CHECK(meter.device_bytes_in_use() == 0);
  CHECK_THROWS_MATCHES(kept[0], ferry::StaleView, says("theirs"));
}

void number_cells(View<int, 2, ferry::ColumnMajor> cells) {
  ferry::for_each(
      ferry::device, cells.size(),
      FERRY_LAMBDA(Index k) { cells(k / 3, k % 3) = static_cast<int>(10 * (k / 3) + k % 3); });
}

TEST_CASE("A Fortran array keeps its first index fastest") {
  FERRY_NEEDS_DEVICE();
  Ints values(6);
  {
    ferry::Adopted<int, 2, ferry::ColumnMajor> matrix("matrix", ferry::host, values.data(), 2, 3);
    number_cells(matrix.overwrite());
    CHECK(matrix(1, 2) == 12);
  }
  CHECK(values == Ints{0, 10, 1, 11, 2, 12});
}

TEST_CASE("Adopted device memory is used in place, and gets the host's changes at the end") {
  FERRY_NEEDS_DRIVER();
  Ints values{1, 2, 3};
  const RawDeviceMemory raw(sizeof(int) * 3);
  REQUIRE(ferry::driver().copy(raw.data(), values.data(), sizeof(int) * 3, ferry::Direction::to_device, nullptr));
  const Meter meter;
  {
    ferry::Adopted<int> adopted(ferry::device, static_cast<int*>(raw.data()), 3);
    add_on_device(adopted.view(), 10);
    adopted.drop_device_copy();
    CHECK(adopted.data(ferry::device) == raw.data());
    CHECK(meter.transfers() == 0);
    adopted[1] += 100;
  }
  CHECK(meter.host_bytes_in_use() == 0);
  CHECK(meter.device_bytes_in_use() == 0);
  REQUIRE(ferry::driver().copy(values.data(), raw.data(), sizeof(int) * 3, ferry::Direction::to_host, nullptr));
  ferry::wait();
  CHECK(values == Ints{11, 112, 13});
  CHECK_THROWS_MATCHES(ferry::Adopted<int>(ferry::device, values.data(), 3), ferry::Error, says("not device memory"));
  CHECK_THROWS_MATCHES(ferry::Adopted<int>(ferry::host, static_cast<int*>(raw.data()), 3), ferry::Error,
                       says("is device memory"));
}

TEST_CASE("A second wrapper over the same bytes is refused by name") {
  Ints values(10, 1);
  const auto first = ferry::adopt("first", std::span(values).first(6));
  CHECK_THROWS_MATCHES(ferry::adopt("second", std::span(values).subspan(5)), ferry::Error,
                       says("overlaps array \"first\""));
  CHECK(ferry::adopt(std::span(values).subspan(6)).size() == 4);
  CHECK(ferry::pin_count(values.data()) == 1);

  Array<int> own(4);
  CHECK_THROWS_MATCHES(ferry::adopt(std::span(own.data(), 4)), ferry::Error, says("belongs to a ferry array"));
  CHECK_THROWS_MATCHES(ferry::Adopted<int>(ferry::host, nullptr, 3), ferry::Error, says("null"));
  CHECK(ferry::adopt(std::span<int>()).empty());
}

void add_to_each(View<const View<int>> rows) {
  ferry::for_each(
      ferry::device, rows.size(), FERRY_LAMBDA(Index r) {
        for (int& value : rows[r]) value += 1;
      });
}

TEST_CASE("Adopted rows of any alignment travel in one batch through a nest") {
  FERRY_NEEDS_DEVICE();
  Ints values(4000);
  std::iota(values.begin(), values.end(), 0);
  Ints expected = values;
  {
    std::vector<ferry::Adopted<int>> rows;
    Array<View<int>> views;
    for (std::size_t r = 0; r < 12; ++r) {
      rows.push_back(ferry::adopt(std::span(values).subspan(301 * r, 297)));
      views.push_back(rows.back().view());
      for (std::size_t k = 0; k < 297; ++k) ++expected[301 * r + k];
    }
    const Meter meter;
    add_to_each(views.cview());
    CHECK(meter.transfers() <= 2);
  }
  CHECK(values == expected);
}

}  // namespace adopted_test
