#include "kernel.hpp"

#include <cstdio>

#if defined(__CUDACC__) || defined(__HIP__)
#  error "This file is meant for the C++ compiler."
#endif
static_assert(ferry::backend == ferry::Backend::FERRY_EXPECTED_BACKEND, "the package chose another back end");

int main() {
  ferry::Array<double> values("values", 100);
  values[99] = 21.0;
  if (!ferry::device_available()) {
    std::puts("skipped: there is no GPU");
    return 77;
  }
  values.move(ferry::device);
  double_all(values.view());
  std::printf("21 doubled is %g\n", values[99]);
  return values[99] == 42.0 ? 0 : 1;
}
