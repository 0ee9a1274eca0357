#pragma once

#include <ferry/transfer/element_walk.hpp>
#include <ferry/transfer/quick_binding.hpp>

namespace ferry::inline FERRY_ABI::detail {

/// Windows decide what is copied, so the host checks them in every build. A GPU does with checks on.
constexpr bool checks_windows = FERRY_DEVICE_CODE == 0 || FERRY_CHECKS != 0;

/// `count` elements from `first` on must lie within `extent`.
FERRY_HOST_DEVICE FERRY_INLINE void check_window(const Handle& handle, Index first, Index count, Index extent) {
  if (checks_windows && (first < 0 || count < 0 || first > extent - count)) [[unlikely]] {
    fail_in_kernel<OutOfRange>(handle, "a window of size {0} that starts at {1} is outside {}, whose extent is {2}",
                               count, first, extent);
  }
}

/// After `check_window()`: so must they if they are `step` apart.
FERRY_HOST_DEVICE FERRY_INLINE void check_step(const Handle& handle, Index first, Index count, Index step,
                                               Index extent) {
  if (checks_windows && (step < 1 || (count > 1 && count - 1 > (extent - 1 - first) / step))) [[unlikely]] {
    fail_in_kernel<OutOfRange>(handle, "a window of size {0} cannot have the step {1} in {}, whose extent is {2}",
                               count, step, extent);
  }
}

/// Elements of a buffer: the part of every view that takes part in moves. They are one run, or lie along `Axes`
/// strided axes.
template <class T, int Axes = 0>
class Window {
 public:
  Window() = default;

  /// All of `owner`.
  FERRY_HOST_DEVICE explicit Window(const Handle& owner) : handle_{owner} {
#if !FERRY_DEVICE_CODE
    if (!in_emulated_kernel() || (owner.stamp & Handle::on_device) == 0) {
      handle_.stamp = owner.record != nullptr ? owner.record->generation() : 0;
    }
#endif
  }

  /// Elements that are in no buffer.
  FERRY_HOST_DEVICE FERRY_INLINE Window(T* first, Index count)
      : handle_{{nullptr, reinterpret_cast<std::byte*>(const_cast<std::remove_const_t<T>*>(first)), Handle::local,
                 count}} {}

  // Copying is constexpr so that it is for a user's wrappers too. Otherwise nvcc silently drops device code that
  // copies one inside a constexpr function, such as std::swap.
  FERRY_HOST_DEVICE FERRY_INLINE constexpr Window(const Window& other) noexcept {
    if (!std::is_constant_evaluated()) assign(other);
  }

  template <class Other>
    requires std::is_same_v<T, const Other>
  FERRY_HOST_DEVICE FERRY_INLINE explicit Window(const Window<Other, Axes>& other) noexcept {
    assign(other);
  }

  /// A run within `whole`, which the caller has checked.
  template <class Other, int OtherAxes>
  FERRY_HOST_DEVICE FERRY_INLINE Window(const Window<Other, OtherAxes>& whole, Index first, Index count) {
    narrow(whole, first, count);
  }

  /// A strided part of `whole`, which the caller has checked.
  template <class Other, int OtherAxes, int Rank>
  FERRY_HOST_DEVICE FERRY_INLINE Window(const Window<Other, OtherAxes>& whole, Index first,
                                        const Strides<Rank>& strides) {
    narrow(whole, first, strides.size() == 0 ? 0 : strides.reach());
    handle_.strides = strides;
  }

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies plain members
  FERRY_HOST_DEVICE FERRY_INLINE constexpr Window& operator=(const Window& other) noexcept {
    if (!std::is_constant_evaluated()) assign(other);
    return *this;
  }

  ~Window() = default;

  /// From the first element to the last.
  [[nodiscard]] FERRY_HOST_DEVICE Index size() const { return handle_.size; }
  [[nodiscard]] FERRY_HOST_DEVICE const Handle& handle() const { return handle_; }
  [[nodiscard]] FERRY_HOST_DEVICE FERRY_INLINE const auto& strides() const { return handle_.strides; }

  /// The first element, for an access to `element` or to `all_elements`.
  [[nodiscard]] FERRY_HOST_DEVICE FERRY_INLINE T* locate(Index element) const {
    return reinterpret_cast<T*>(detail::locate<touch_of<T>>(handle_, sizeof(T), element));
  }

  /// Plain data is fetched with this window's own access, which keeps its validity in one piece. Nested elements are
  /// only read: each is marked when it is indexed.
  FERRY_HOST_DEVICE FERRY_INLINE void fetch_whole() const {
#if !FERRY_DEVICE_CODE
    constexpr Touch touch = touch_of<T> == Touch::write ? Touch::write : Touch::read;
    if (!handle_.is_direct() && !in_emulated_kernel() && process_mode != Mode::hook) {
      detail::locate<touch>(handle_, sizeof(T), all_elements);
    }
#endif
  }

  void move(Target target) const { move_handle(handle_, sizeof(T), access, target, Axes); }

  [[nodiscard]] T* data(Target target) const {
    return reinterpret_cast<T*>(data_in(handle_, sizeof(T), access, access == Access::write, target, Axes));
  }

  void promise_overwrite() {
    if (handle_.record == nullptr || !separate_memory || process_mode == Mode::hook || in_emulated_kernel()) return;
    if (handle_.generation() != handle_.record->generation()) return;  // its slot may be free, and its use will throw
    handle_.ticket = arm(*handle_.record);
    handle_.stamp |= Handle::overwrite;
  }

 private:
  template <class, int>
  friend class Window;

  static constexpr Access access = std::is_const_v<T> ? Access::read : Access::write;

  FERRY_HOST_DEVICE FERRY_INLINE void copy_members(const ViewHandle& from) {
    handle_.record = from.record;
    handle_.size = from.size;
    handle_.offset = from.offset;
    handle_.bound = from.bound;
    handle_.stamp = from.stamp;
    handle_.ticket = from.load_ticket();
  }

  /// In a host loop a part is as free of checks as its whole.
  template <class Other, int OtherAxes>
  FERRY_HOST_DEVICE FERRY_INLINE void narrow(const Window<Other, OtherAxes>& whole, Index first, Index count) {
    copy_members(whole.handle_);
    const std::size_t bytes = static_cast<std::size_t>(first) * sizeof(T);
    handle_.offset += bytes;
    handle_.size = count;
#if !FERRY_DEVICE_CODE
    if (!handle_.is_direct()) {
      if (handle_.bound != nullptr) handle_.bound += bytes;
      // As a stray, because reporting its address would keep the part and the whole out of registers everywhere.
      if (process_mode == Mode::probe || process_mode == Mode::capture) [[unlikely]]
        report_stray(handle_.ViewHandle::snapshot());
      return;
    }
#endif
    handle_.bound += bytes;
  }

  /// Copies are checked again, since one may outlive the loop that it was made in.
  template <class Other>
  FERRY_HOST_DEVICE FERRY_INLINE void assign(const Window<Other, Axes>& other) {
    copy_members(other.handle_);
    handle_.stamp &= ~Handle::unchecked;
    if constexpr (Axes != 0) handle_.strides = other.handle_.strides;
#if !FERRY_DEVICE_CODE
    follow_mode(other);
#endif
  }

  template <class Other>
  FERRY_INLINE void follow_mode(const Window<Other, Axes>& source) {
    const Mode mode = process_mode;
    if (mode == Mode::unchecked) [[unlikely]] {
      if ((source.handle_.stamp & Handle::unchecked) == 0) handle_.bind_on_host();
      handle_.stamp |= Handle::unchecked;
    } else if (mode == Mode::probe) [[unlikely]] {
      Window<Other, Axes>::report(source.handle_);
    } else if (mode == Mode::capture) [[unlikely]] {
      report(handle_);
    }
    // Stored again where the branches meet, so that the next copy knows the mode at once. Clang would otherwise drop a
    // host loop's checks only after it has tried to vectorise it.
    process_mode = mode;
  }

  FERRY_NOINLINE static void report(ViewHandle& handle) {
    if (process_listener != nullptr) return process_listener->report(handle, sizeof(T), access, false, Axes);
    PlainData<T> ? QuickBinding::bind(handle, access) : QuickBinding::give_up();
  }

  FERRY_NOINLINE static void report_stray(ViewHandle copy) {
    process_listener != nullptr ? process_listener->report(copy, sizeof(T), access) : QuickBinding::give_up();
  }

  mutable std::conditional_t<Axes == 0, ViewHandle, StridedHandle<Axes>> handle_;
};

}  // namespace ferry::inline FERRY_ABI::detail
