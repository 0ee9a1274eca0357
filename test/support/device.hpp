#pragma once

#include <ferry/ferry.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstdlib>
#include <string_view>

// nvcc 13.0 can loop for ever on the diagnostic pragmas that Catch2 puts in each assertion.
#ifdef __NVCC__
#  undef CATCH_INTERNAL_START_WARNINGS_SUPPRESSION
#  undef CATCH_INTERNAL_STOP_WARNINGS_SUPPRESSION
#  undef CATCH_INTERNAL_SUPPRESS_UNUSED_VARIABLE_WARNINGS
#  define CATCH_INTERNAL_START_WARNINGS_SUPPRESSION
#  define CATCH_INTERNAL_STOP_WARNINGS_SUPPRESSION
#  define CATCH_INTERNAL_SUPPRESS_UNUSED_VARIABLE_WARNINGS
#  pragma nv_diag_suppress 177  // what they hide: the variables that register tests are never used
#endif

namespace ferry_test {

/// Whether the device has a memory of its own, so that moves show in `ferry::stats()`.
inline constexpr bool separate_memory = ferry::backend != ferry::Backend::cpu;

/// With one memory, every pointer belongs to both spaces.
inline bool is_host_pointer(const void* pointer) { return !separate_memory || !ferry::is_device_pointer(pointer); }

/// Set FERRY_REQUIRE_GPU=1 where a GPU is expected, so that a broken driver cannot pass as a run of skips.
inline bool gpu_required() {
  const char* value = std::getenv("FERRY_REQUIRE_GPU");
  return value != nullptr && std::string_view(value) == "1";
}

inline void need_device() {
  if (ferry::device_available()) {
    static_cast<void>(ferry::device_name());  // starts it, for tests that begin with raw calls
    return;
  }
  if (gpu_required()) {
    FAIL("FERRY_REQUIRE_GPU=1, but no GPU is available");
  }
  SKIP("this test needs a GPU, and none is available");
}

inline void need_emulated_device() {
  if (ferry::backend != ferry::Backend::emulated) {
    SKIP("only the emulated device can detect this mistake");
  }
}

}  // namespace ferry_test

/// Starts every test that uses `ferry::device`.
#define FERRY_NEEDS_DEVICE() ::ferry_test::need_device()

/// Starts every test that makes a mistake on purpose, which a GPU would answer with a fault or wrong values.
#define FERRY_NEEDS_EMULATED_DEVICE() ::ferry_test::need_emulated_device()
