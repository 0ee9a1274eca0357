#pragma once

#include <ferry/transfer/record.hpp>
#include <ferry/transfer/strides.hpp>

namespace ferry::inline FERRY_ABI::detail {

/// What every owner and view begins with.
struct Handle {
  // In `stamp`, below the generation.
  /// `bound` is a device address.
  static constexpr std::uint64_t on_device = 1;
  /// `bound` is a host address, in a host loop's private copy of its body.
  static constexpr std::uint64_t unchecked = 2;
  static constexpr std::uint64_t overwrite = 4;
  /// There is no record, and `bound` is an address in a `StackArray`.
  static constexpr std::uint64_t local = 8;

  Record* record = nullptr;
  /// Only kernels use it. Other code asks the record, and so is never stale.
  std::byte* bound = nullptr;
  /// A view's generation. An owner has one only in an image.
  std::uint64_t stamp = 0;
  /// In elements.
  Index size = 0;

  [[nodiscard]] std::uint64_t generation() const { return stamp & ~(Record::generation_step - 1); }

  /// Whether host code may use `bound` as it is.
  [[nodiscard]] FERRY_INLINE bool is_direct() const { return (stamp & (unchecked | local)) != 0; }

  [[nodiscard]] Handle snapshot() const { return *this; }
};

struct ViewHandle : Handle {
  /// In bytes.
  std::size_t offset = 0;
  /// The epoch at which the host last had this window, or the record's `armed_at` at `overwrite()`.
  std::uint64_t ticket = 0;

  // Threads that share a view may all set its ticket, which is one aligned word. An atomic builtin would take the
  // view's address, and the compiler could then no longer drop the checks from a host loop. So they are used only
  // where speed is not the point, and race detectors are.
  [[nodiscard]] FERRY_HOST_DEVICE FERRY_INLINE std::uint64_t load_ticket() const {
#if !FERRY_DEVICE_CODE
    if constexpr (strict || FERRY_RACE_DETECTOR) return __atomic_load_n(&ticket, __ATOMIC_ACQUIRE);
#endif
    return ticket;
  }

  FERRY_INLINE void store_ticket(std::uint64_t value) {
    if constexpr (strict || FERRY_RACE_DETECTOR) {
      __atomic_store_n(&ticket, value, __ATOMIC_RELEASE);
    } else {
      std::atomic_thread_fence(std::memory_order_release);
      ticket = value;
    }
  }

  /// For a host loop, which has the window until it ends.
  FERRY_INLINE void bind_on_host() {
    if (record != nullptr) bound = record->host != nullptr ? record->host + offset : nullptr;
    stamp |= unchecked;
  }

  /// A copy for this thread alone, without the ticket that others may be setting.
  [[nodiscard]] FERRY_INLINE ViewHandle snapshot() const { return {{record, bound, stamp, size}, offset}; }
  [[nodiscard]] static std::span<const StridedAxis> axes() { return {}; }
};

/// Its size runs from its first element to its last. What knows it only as a `ViewHandle` moves the gaps too.
template <int Rank>
struct StridedHandle : ViewHandle {
  Strides<Rank> strides;

  [[nodiscard]] FERRY_INLINE StridedHandle snapshot() const { return {ViewHandle::snapshot(), strides}; }
  [[nodiscard]] std::span<const StridedAxis> axes() const { return strides.of; }
};

/// A handle that a walk came upon.
struct Found {
  Handle* handle;
  std::size_t element_bytes;
  /// Which of the walked elements holds it.
  std::uint32_t element;
  /// `inherit` marks an owner.
  Access access;
  /// A hook took its address.
  bool raw;
  /// Whether `handle` lies in the element. If not, it is a snapshot.
  bool inside;
  /// That of a `StridedHandle`, and otherwise 0.
  std::uint8_t rank = 0;

  [[nodiscard]] bool is_owner() const { return access == Access::inherit; }
  [[nodiscard]] ViewHandle& view() const { return *static_cast<ViewHandle*>(handle); }
  [[nodiscard]] bool is_stale() const { return !is_owner() && handle->generation() != handle->record->generation(); }

  [[nodiscard]] std::span<const StridedAxis> axes() const {
    static_assert(sizeof(StridedHandle<1>) == sizeof(ViewHandle) + sizeof(StridedAxis));
    if (rank == 0) return {};
    return {reinterpret_cast<const StridedAxis*>(pointer_at(address_of(handle) + sizeof(ViewHandle))), rank};
  }

  [[nodiscard]] Range range() const {
    const std::size_t first = is_owner() ? 0 : view().offset;
    return {first, first + static_cast<std::size_t>(handle->size) * element_bytes};
  }

  /// Points the handle at its window on the device.
  void bind() const {
    const Record& record = *handle->record;
    handle->bound = record.device != nullptr ? record.device + range().begin : nullptr;
    handle->stamp = (is_owner() ? record.generation() : handle->stamp) | Handle::on_device;
  }

  /// Leaves an owner's bytes as they are on the host.
  void unbind() const {
    handle->bound = nullptr;
    handle->stamp = is_owner() ? 0 : handle->stamp & ~(Handle::on_device | Handle::overwrite);
  }
};

}  // namespace ferry::inline FERRY_ABI::detail
