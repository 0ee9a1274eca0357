#pragma once

#include <ferry/backend/driver.hpp>
#include <ferry/core/index.hpp>

#include <algorithm>

namespace ferry::inline FERRY_ABI::detail {

inline constexpr unsigned block_threads = 256;

/// A thread for each index, as far as the grid may go.
inline unsigned loop_blocks(Index n) {
  return static_cast<unsigned>(std::min<Index>((n - 1) / block_threads + 1, max_grid_threads / block_threads));
}

/// Each block of a sum leaves one partial result. Their number depends on `n` alone, so the bits repeat.
inline constexpr unsigned max_sum_blocks = 1024;

inline unsigned sum_blocks(Index n) {
  constexpr Index terms_each = Index{4} * block_threads;
  return static_cast<unsigned>(std::min<Index>((n - 1) / terms_each + 1, max_sum_blocks));
}

/// Pinned memory, as the host and as kernels see it.
struct PinnedPointer {
  std::byte* host = nullptr;
  std::byte* mapped = nullptr;
};

/// What a raw launch needs besides its body.
struct LaunchPlan {
  Driver* driver;
  StreamHandle stream;
  std::string_view name;
  Index n;
  /// The body's bytes in device memory, if it is too large for an argument.
  const void* spilled_body;
};

/// Leaves room for the other arguments and for padding.
template <class Body>
inline constexpr bool spills = sizeof(Body) + alignof(Body) + 32 > max_argument_bytes;

}  // namespace ferry::inline FERRY_ABI::detail
