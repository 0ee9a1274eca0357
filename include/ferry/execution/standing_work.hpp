#pragma once

#include <ferry/backend/host_loop.hpp>
#include <ferry/transfer/listener.hpp>

#include <atomic>
#include <cstring>
#include <new>

namespace ferry::inline FERRY_ABI::detail {

/// A time step launches the same loops with much the same captures again and again. So each kind of loop keeps the
/// bytes of its last work in one place, and rewrites only those that differ: the threads find the rest in their own
/// caches.
template <class Work>
class StandingWork {
 public:
  /// False if another thread, or an enclosing loop, is using the place, or if the work's bytes are of no use there.
  static bool run(const Work& work) {
    if (place.busy.exchange(true, std::memory_order_acquire)) return false;
    const Release release;
    if (std::memcmp(place.work, bytes_of(work), sizeof(Work)) != 0 && !replace(work)) return false;
    on_each_thread(
        [](Index thread, Index threads) { (*std::launder(reinterpret_cast<Work*>(place.work)))(thread, threads); });
    return true;
  }

 private:
  /// Processors fetch cache lines in pairs.
  static constexpr std::size_t apart = std::max<std::size_t>(128, alignof(Work));

  struct Place {
    /// Zeros match no work, which has parts.
    alignas(apart) std::byte work[sizeof(Work)];
    alignas(apart) std::atomic<bool> busy;
  };

  struct Release {
    ~Release() { place.busy.store(false, std::memory_order_release); }
  };

  static const std::byte* bytes_of(const Work& work) { return reinterpret_cast<const std::byte*>(&work); }

  /// Whether a copy has the same bytes. One that points into itself does not. Padding can only make the answer no.
  static bool is_same_anywhere(const Work& work) {
    alignas(Work) std::byte copy[sizeof(Work)];
    std::memcpy(copy, bytes_of(work), sizeof(Work));
    asm("" : : "r"(copy) : "memory");  // keeps the padding, which the constructor leaves alone
    const ModeScope scope(loop_mode);
    return std::memcmp(bytes_of(*new (copy) Work(work)), bytes_of(work), sizeof(Work)) == 0;
  }

  FERRY_NOINLINE static bool replace(const Work& work) {
    if (!is_same_anywhere(work)) return false;
    constexpr std::size_t word = sizeof(Index);
    static_assert(sizeof(Work) % word == 0);
    for (std::size_t at = 0; at < sizeof(Work); at += word) {
      const std::byte* const from = bytes_of(work) + at;
      if (std::memcmp(place.work + at, from, word) != 0) std::memcpy(place.work + at, from, word);
    }
    return true;
  }

  static inline constinit Place place{};
};

}  // namespace ferry::inline FERRY_ABI::detail
