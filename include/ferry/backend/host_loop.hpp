#pragma once

#include <ferry/core/index.hpp>

#include <algorithm>
#include <cstring>
#include <exception>

#if defined(_OPENMP)
#  include <omp.h>
#endif

// For a flattened function that holds a hot loop. g++ does not flatten its clones, and a loop that straddles a cache
// line by a byte can take 1.7 times as long.
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__)
#  define FERRY_HOT_LOOP __attribute__((noclone, optimize("align-loops=64")))
#else
#  define FERRY_HOT_LOOP
#endif

namespace ferry::inline FERRY_ABI::detail {

/// Where the `part`th of `parts` nearly equal shares of `[0, n)` begins.
constexpr Index share_begin(Index n, Index part, Index parts) { return part * (n / parts) + std::min(part, n % parts); }

/// Calls `task(thread, threads)` on each of OpenMP's threads. An exception reaches the caller.
template <class Task>
void on_each_thread(const Task& task) {
#if defined(_OPENMP)
  std::exception_ptr error;
#  pragma omp parallel
  {
    try {
      task(Index{omp_get_thread_num()}, Index{omp_get_num_threads()});
    } catch (...) {
#  pragma omp critical(ferry_host_loop_error)
      if (!error) error = std::current_exception();
    }
  }
  if (error) std::rethrow_exception(error);
#else
  task(Index{0}, Index{1});
#endif
}

/// `memcpy`, on several threads if it is large. The first touch of new pages costs more than the copy, and scales.
FERRY_NOINLINE inline void copy_host_bytes(void* to, const void* from, std::size_t bytes) {
  constexpr std::size_t step = std::size_t{2} << 20;
  const auto copy = [=](Index thread, Index threads) {
    const auto steps = static_cast<Index>((bytes + step - 1) / step);
    const std::size_t begin = static_cast<std::size_t>(share_begin(steps, thread, threads)) * step;
    const std::size_t end = std::min(bytes, static_cast<std::size_t>(share_begin(steps, thread + 1, threads)) * step);
    if (begin < end) std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin, end - begin);
  };
  bytes >= 8 * step ? on_each_thread(copy) : copy(0, 1);
}

}  // namespace ferry::inline FERRY_ABI::detail
