#pragma once

#include <ferry/core/backend.hpp>
#include <ferry/core/error.hpp>
#include <ferry/memory/fence.hpp>
#include <ferry/transfer/validity.hpp>

#include <atomic>
#include <memory>
#include <string>

namespace ferry::inline FERRY_ABI::detail {

struct Link;
struct Nest;
class Listener;

/// What the runtime knows of an element type that is not plain data.
struct ElementType {
  std::size_t bytes;
  /// Kernels cannot change such an element; this holds for ferry's own owners.
  bool frozen;
  bool has_hook;
  /// It is one owner's `Handle` and nothing else, so making its image runs no code of its own.
  bool bare_owner;
  /// Reports the views and owners of `count` elements at `to`, running their hooks. With `from`, it first makes the
  /// elements there as images.
  void (*walk)(std::byte* to, const std::byte* from, std::size_t count, Listener& listener);
  /// Why the type cannot go to the device. Null if it can.
  std::string (*refusal)();
};

/// Ways in which an inner array may need attention before its nest is used.
namespace need {
inline constexpr unsigned device_read = 1;
inline constexpr unsigned device_write = 2;
inline constexpr unsigned host_read = 4;
inline constexpr unsigned host_write = 8;
/// It has data on the device alone, which a host miss on a sibling should bring along.
inline constexpr unsigned fetch = 16;
inline constexpr unsigned device = device_read | device_write;
inline constexpr unsigned host = host_read | host_write;
inline constexpr unsigned all = device | host | fetch;

constexpr unsigned of(Space space, bool write) {
  return (space.is_device() ? device_read : host_read) << (write ? 1 : 0);
}
constexpr unsigned both(Space space) { return space.is_device() ? device : host; }
}  // namespace need

/// What a nest knows of each element.
struct ElementFlags {
  /// Its hook must run, and its links be found, before the device uses it.
  static constexpr unsigned stale_for_device = 1;
  static constexpr unsigned stale_for_host = 2;
  static constexpr unsigned stale = stale_for_device | stale_for_host;
  /// A kernel may have written its image.
  static constexpr unsigned newer = 4;
  /// The batch that has the nest `busy` is walking it.
  static constexpr unsigned claimed = 8;
};

/// The parts of a record that most arrays do without.
struct Extra {
  /// Rarer still, and defined in rare_parts.hpp.
  struct Rare;

  std::string name;
  /// The record's first generation, to find the name after its death.
  std::uint64_t born = 0;
  /// Changes whenever the host loses a right to any window. A view that has seen this value need not ask again.
  std::atomic<std::uint64_t> epoch{0};
  /// Identifies the `overwrite()` calls since the last write.
  std::uint64_t armed_at = 0;
  const ElementType* type = nullptr;
  Nest* nest = nullptr;
  /// The nest's `ElementFlags`, for host code without the lock.
  const std::uint8_t* element_flags = nullptr;
  std::unique_ptr<Rare> rare_parts;

  inline Rare& rare();
};

/// All that is known of one allocation. It is one cache line, because the walk of a large nest is bound by these.
/// `state` may be read without the lock, and vouches for `host`.
struct alignas(64) Record {
  // In `state`, below the generation.
  static constexpr std::uint64_t host_readable = 1;
  static constexpr std::uint64_t host_writable = 2;
  static constexpr std::uint64_t linked = 4;
  /// Nobody has seen this generation, so the owner may append without starting another. Any change of state clears it.
  static constexpr std::uint64_t unseen = 8;
  static constexpr std::uint64_t generation_step = 4096;

  // In `bits`, above the validity.
  static constexpr unsigned validity_mask = 7;
  /// The validity differs from part to part, and is in the extra's map.
  static constexpr unsigned mixed = 1U << 3;
  /// The elements hold views or owners, or have hooks, and move as images.
  static constexpr unsigned nested = 1U << 4;
  /// The elements cannot go to the device.
  static constexpr unsigned host_only = 1U << 5;
  /// `overwrite()` has been called since the last write.
  static constexpr unsigned armed = 1U << 6;
  /// The user has a writable device pointer, and may not have launched with it yet.
  static constexpr unsigned exposed = 1U << 7;
  /// A download may still be in flight.
  static constexpr unsigned arriving = 1U << 8;
  /// One of the blocks is the user's own.
  static constexpr unsigned adopted = 1U << 9;
  /// It left a nest, whose uses it does not know.
  static constexpr unsigned orphan = 1U << 10;
  /// All the bits of a dead record whose device block a queue may still be using. No live one has both.
  static constexpr unsigned zombie = nested | host_only;
  /// The needs that all of its links already show.
  static constexpr unsigned told_shift = 11;
  static constexpr unsigned all_but_told = (1U << told_shift) - 1;

  static constexpr std::size_t max_bytes = std::size_t{1} << 47;

  mutable std::atomic<std::uint64_t> state{generation_step};
  std::byte* host = nullptr;
  std::byte* device = nullptr;
  std::size_t bytes = 0;
  /// After the last copy that touches the host block.
  Fence fence;
  union {
    /// From the nests that reach this record.
    Link* links = nullptr;
    /// While the record is free, or dead and waiting for its queues.
    Record* next;
  };
  Extra* extra = nullptr;
  std::uint16_t bits = 0;
  std::uint64_t capacity : 48 = 0;

  [[nodiscard]] bool has(unsigned flags) const { return (bits & flags) != 0; }
  void set(unsigned flags) { bits = static_cast<std::uint16_t>(bits | flags); }
  void clear(unsigned flags) { bits = static_cast<std::uint16_t>(bits & ~flags); }

  void set_capacity(std::size_t value) { capacity = value & (2 * max_bytes - 1); }

  [[nodiscard]] std::uint64_t load_state() const { return state.load(std::memory_order_relaxed); }

  /// Once it is known, any change of size starts another.
  [[nodiscard]] FERRY_INLINE std::uint64_t generation() const {
    const std::uint64_t now = load_state();
    if ((now & unseen) != 0) [[unlikely]] {
      state.fetch_and(~unseen, std::memory_order_relaxed);
    }
    return now & ~(generation_step - 1);
  }

  /// For the owner alone. After an atomic load, g++ would fetch all that a loop of appends keeps in registers.
  [[nodiscard]] FERRY_INLINE std::uint64_t peek_state() const {
    if constexpr (FERRY_RACE_DETECTOR) return load_state();
    std::uint64_t now = 0;
    __builtin_memcpy(&now, static_cast<const void*>(&state), sizeof(now));
    return now;
  }

  FERRY_INLINE void change_state(std::uint64_t remove, std::uint64_t add) {
    state.store((load_state() & ~(remove | unseen)) | add, std::memory_order_release);
  }

  /// Whether the host alone has the data and no nest knows of it, so that its owner has nobody to tell of a change.
  [[nodiscard]] FERRY_INLINE bool is_private() const {
    return (state.load(std::memory_order_acquire) & (host_writable | linked)) == host_writable;
  }

  [[nodiscard]] Range whole() const { return {0, bytes}; }
  [[nodiscard]] Nest* nest() const { return extra != nullptr ? extra->nest : nullptr; }
  [[nodiscard]] std::string_view name() const { return extra != nullptr ? extra->name : std::string_view(); }
  [[nodiscard]] std::string label() const { return detail::label("array", name()); }

  /// Whether plain data can be used in that space as it is.
  [[nodiscard]] FERRY_INLINE bool is_ready(Validity here, bool write) const {
    const unsigned known = bits & (validity_mask | mixed | armed | host_only | nested);
    return write ? known == here : (known & (here | host_only | nested)) == here;
  }

  /// The stretch of equal validity at `offset`.
  [[nodiscard]] FERRY_INLINE ValiditySegment segment(std::size_t offset) const;

  /// Calls `visit(part, validity)` over `range`. It may change the validity of the part that it is given.
  template <class Visit>
  FERRY_INLINE void for_each_segment(Range range, const Visit& visit) const;
};

static_assert(sizeof(Record) == 64);

/// A window of a record that some work is about to use.
struct Request {
  Record* record;
  Range range;
  Access access;

  [[nodiscard]] bool writes() const { return access != Access::read; }
};

}  // namespace ferry::inline FERRY_ABI::detail
