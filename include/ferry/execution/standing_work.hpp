#pragma once

#include <ferry/backend/host_loop.hpp>
#include <ferry/transfer/listener.hpp>

#include <atomic>
#include <cstring>
#include <new>

namespace ferry::inline FERRY_ABI::detail {

/// A time step launches the same loops with the same captures again and again. So each kind of loop keeps its last work
/// in one place, and leaves that alone if nothing differs: the threads then find it in their own caches.
template <class Work>
class StandingWork {
 public:
  /// False if another thread, or an enclosing loop, is using the place.
  static bool run(const Work& work) {
    if (place.busy.exchange(true, std::memory_order_acquire)) return false;
    const Release release;
    // Padding can only make equal work look different.
    const auto* const bytes = reinterpret_cast<const std::byte*>(&work);
    if (std::memcmp(place.made_from, bytes, sizeof(Work)) != 0) {
      std::memset(place.made_from, 0, sizeof(Work));  // the copy may throw
      const ModeScope scope(loop_mode);
      new (place.work) Work(work);
      std::memcpy(place.made_from, bytes, sizeof(Work));
    }
    on_each_thread(
        [](Index thread, Index threads) { (*std::launder(reinterpret_cast<Work*>(place.work)))(thread, threads); });
    return true;
  }

 private:
  /// Processors fetch cache lines in pairs.
  static constexpr std::size_t apart = std::max<std::size_t>(128, alignof(Work));

  struct Place {
    alignas(apart) std::byte work[sizeof(Work)];
    /// Zeros match no work, which has parts.
    alignas(apart) std::byte made_from[sizeof(Work)];
    std::atomic<bool> busy;
  };

  struct Release {
    ~Release() { place.busy.store(false, std::memory_order_release); }
  };

  static inline constinit Place place{};
};

}  // namespace ferry::inline FERRY_ABI::detail
