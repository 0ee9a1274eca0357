// The half of a program that the host compiler builds, with assertions on. It makes, moves and destroys the arrays.

#include "checks.hpp"
#include "mixed.hpp"

#include <cstdlib>

namespace process_test {

constexpr int rows = 300;

Nest make_nest() {
  Nest nest("nest", rows);
  for (int r = 0; r < rows; ++r) {
    nest[r] = ferry::Array<int>{0, r};
  }
  return nest;
}

/// Built before any other static object, and so destroyed after all of them and after the GPU runtime.
[[gnu::init_priority(101)]] Nest global = make_nest();

void share_arrays() {
  const auto before = ferry::stats();
  {
    Nest nest = make_nest();
    nest.move(ferry::device);
    expect(ferry::stats().transfers - before.transfers <= 16, "a move from this file to be one batch");
    add_on_device(nest, 1);
    expect(nest[7][1] == 8, "this file to see the other's kernel");
    nest[rows - 1][1] = 1000;
    add_on_device(nest, 1);
    expect(last_value(nest) == 1001, "the other file to see this one's write");
  }
  expect(ferry::stats().host_bytes_in_use == before.host_bytes_in_use, "the host memory to be returned");
  expect(ferry::stats().device_bytes_in_use == before.device_bytes_in_use, "the device memory to be returned");
}

}  // namespace process_test

int main() {
  using namespace process_test;
  return report([] {
    if (!ferry::device_available()) {
      return without_device();
    }
    share_arrays();
    add_on_device(global, 1);
    expect(last_value(global) == rows, "the global array to work on the device");
    add_on_device(global, 1);  // still queued when the process exits
    return EXIT_SUCCESS;
  });
}
