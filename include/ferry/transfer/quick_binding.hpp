#pragma once

#include <ferry/transfer/listener.hpp>

namespace ferry::inline FERRY_ABI::detail {

/// Ends the promise of an `overwrite()` if the host alone has the data, since there is then no copy to skip. Returns
/// whether the host may write.
bool disarm(Record& record);

class QuickBinding;
FERRY_EXPORT inline thread_local QuickBinding* process_quick_binding = nullptr;

/// The usual host loop finds plain data that it may use at once. While this lives there is no listener, and each copy
/// of a view asks its record, as an access would, without the lock.
class QuickBinding {
 public:
  FERRY_INLINE QuickBinding()
      : listener_(std::exchange(process_listener, nullptr)), outer_(std::exchange(process_quick_binding, this)) {}
  QuickBinding(const QuickBinding&) = delete;
  QuickBinding& operator=(const QuickBinding&) = delete;

  FERRY_INLINE ~QuickBinding() {
    process_listener = listener_;
    process_quick_binding = outer_;
  }

  /// If not, the copies are of no use, and the loop needs a batch.
  [[nodiscard]] bool complete() const { return complete_; }

  static void give_up() { process_quick_binding->complete_ = false; }

  FERRY_INLINE static void bind(ViewHandle& view, Access access) {
    if (view.record != nullptr && !is_ready(view, access != Access::read)) return give_up();
    view.ticket = 0;
    if constexpr (!strict) view.bind_on_host();
  }

 private:
  FERRY_INLINE static bool is_ready(const ViewHandle& view, bool write) {
    const std::uint64_t state = view.record->state.load(std::memory_order_acquire);
    if ((state ^ view.stamp) >= Record::generation_step) return false;
    if (!write) return (state & Record::host_readable) != 0;
    return (state & Record::host_writable) != 0 || ((view.stamp & Handle::overwrite) != 0 && disarm(*view.record));
  }

  Listener* listener_;
  QuickBinding* outer_;
  ModeScope scope_{Mode::capture};
  bool complete_ = true;
};

}  // namespace ferry::inline FERRY_ABI::detail
