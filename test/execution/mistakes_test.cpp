// Mistakes that a GPU answers with a fault or with wrong values, and the emulated device with an error.

#include "support/arrays.hpp"
#include "support/wrappers.hpp"

#include <ferry/ferry.hpp>

#include <catch2/catch_test_macros.hpp>

#include <utility>

namespace mistakes_test {

using namespace ferry_test;

/// Reaches a view through a pointer, as a lambda that captures `this` or a reference does.
void read_through_pointer(const View<const int>* hidden, View<int> out) {
  ferry::for_each("peek", ferry::device, 1, FERRY_LAMBDA(Index i) { out[i] = (*hidden)[i]; });
}

TEST_CASE("The emulated device reports a view that was not moved, at the next wait or host access", "[mistakes]") {
  FERRY_NEEDS_EMULATED_DEVICE();
  const Array<int> a = counting(1, 3, "forgotten");
  const auto view = a.cview();
  Array<int> out(1);
  read_through_pointer(&view, out.view());
  SECTION("naming the array") { CHECK_THROWS_MATCHES(ferry::wait(), ferry::Error, says("forgotten")); }
  SECTION("naming the kernel") { CHECK_THROWS_MATCHES(out[0], ferry::Error, says("peek")); }
  CHECK(on_device(a) == Ints{3});
}

TEST_CASE("The emulated device reports a view that was not moved even when its data is there", "[mistakes]") {
  FERRY_NEEDS_EMULATED_DEVICE();
  Array<int> a = counting(1, 3, "forgotten");
  const auto view = a.cview();
  REQUIRE(view[0] == 3);
  a.move(ferry::device);
  Array<int> out(1);
  read_through_pointer(&view, out.view());
  CHECK_THROWS_MATCHES(ferry::wait(), ferry::Error, says("forgotten"));
}

TEST_CASE("Arrays that die while a kernel's error is pending or unwinding do not hide it", "[mistakes]") {
  FERRY_NEEDS_EMULATED_DEVICE();
  const Array<int> a = counting(1, 3, "forgotten");
  const auto view = a.cview();
  const Meter meter;
  const auto fail = [&] {
    Nest unwound = numbered_rows(2, 2);
    add_on_device(unwound, 1);
    {
      Array<int> out = counting(1);
      read_through_pointer(&view, out.view());
    }
    ferry::wait();
  };
  CHECK_THROWS_MATCHES(fail(), ferry::Error, says("forgotten"));
  CHECK(meter.host_bytes_in_use() == 0);
  CHECK(meter.device_bytes_in_use() == 0);
}

TEST_CASE("The emulated device reports a write through a reference from before a launch", "[mistakes]") {
  FERRY_NEEDS_EMULATED_DEVICE();
  Array<int> a = counting(3, 1, "residual");
  int& first = a[0];
  first = sum_on_device(a.cview());
  CHECK_THROWS_MATCHES(sum_on_device(a.cview()), ferry::Error, says("residual"));
}

TEST_CASE("The emulated device reports an overwrite that left gaps", "[mistakes]") {
  FERRY_NEEDS_EMULATED_DEVICE();
  Array<int> a = counting(4, 1, "patchy");
  SECTION("in new device memory") {}
  SECTION("over an old device copy") {
    a.move(ferry::device);
    a[0] = 9;
  }
  const auto out = a.overwrite();
  ferry::for_each("three of four", ferry::device, 3, FERRY_LAMBDA(Index i) { out[i] = 0; });
  CHECK_THROWS_MATCHES(ferry::wait(), ferry::Error, says("patchy"));
}

TEST_CASE("An overwrite may write any bit pattern without being taken for a gap", "[mistakes]") {
  FERRY_NEEDS_DEVICE();
  for (unsigned byte = 0; byte < 256; ++byte) {
    const auto pattern = static_cast<int>(byte * 0x01010101U);
    Array<int> a(2);
    fill_on_device(a.overwrite(), pattern);
    REQUIRE(on_host(a) == Ints{pattern, pattern});
  }
}

}  // namespace mistakes_test
