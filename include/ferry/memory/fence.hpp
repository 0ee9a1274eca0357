#pragma once

#include <ferry/core/macros.hpp>

#include <cstdint>
#include <mutex>

namespace ferry::inline FERRY_ABI::detail {

using Lock = std::unique_lock<std::mutex>;

/// Gives the runtime's lock up for a scope: to wait, or to run user code.
class Unlocked {
 public:
  explicit Unlocked(Lock& lock) : lock_(lock) { lock_.unlock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { lock_.lock(); }

 private:
  Lock& lock_;
};

using QueueId = std::uint32_t;

inline constexpr QueueId default_queue = 0;
inline constexpr QueueId every_queue = 4095;

/// A point in a queue's work. Tickets come from one clock for all queues; ticket 0 is always in the past.
class Fence {
 public:
  /// Stands for work that the user may yet enqueue, so waiting for it waits for all that the queue then holds.
  static constexpr std::uint64_t open = (std::uint64_t{1} << 52) - 1;

  Fence() = default;
  Fence(QueueId queue, std::uint64_t ticket) : bits_(ticket << 12 | queue) {}

  [[nodiscard]] QueueId queue() const { return static_cast<QueueId>(bits_ & every_queue); }
  [[nodiscard]] std::uint64_t ticket() const { return bits_ >> 12; }
  explicit operator bool() const { return ticket() != 0; }
  bool operator==(const Fence&) const = default;

 private:
  std::uint64_t bits_ = 0;
};

}  // namespace ferry::inline FERRY_ABI::detail
