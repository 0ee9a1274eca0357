#pragma once

// These programs test how a process starts, forks and ends, so they do without a test framework's main.

#include <ferry/ferry.hpp>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>

namespace process_test {

/// The exit status that CTest counts as a skip.
inline constexpr int skipped = 77;

inline void expect(bool holds, const std::string& what) {
  if (!holds) {
    throw std::logic_error("expected " + what);
  }
}

inline int skip(const char* reason) {
  std::printf("skipped: %s\n", reason);
  return skipped;
}

/// The exit status of a test that found no GPU.
inline int without_device() {
  const char* required = std::getenv("FERRY_REQUIRE_GPU");
  expect(required == nullptr || std::string_view(required) != "1", "a GPU, because FERRY_REQUIRE_GPU=1");
  return skip("this test needs a GPU, and none is available");
}

/// Turns an exception into a message and a failing status.
template <class Test>
int report(const Test& test) {
  try {
    return test();
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "failed: %s\n", failure.what());
    return EXIT_FAILURE;
  }
}

}  // namespace process_test
