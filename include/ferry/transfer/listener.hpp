#pragma once

#include <ferry/backend/running_kernel.hpp>
#include <ferry/core/small_vector.hpp>
#include <ferry/memory/queue.hpp>
#include <ferry/transfer/handle.hpp>

#include <forward_list>

namespace ferry::inline FERRY_ABI::detail {

/// What views and owners do, on this thread, when they are copied or moved. Of the bits in a record's state, each
/// but `hook` has `unseen` alone, so that `push_back` can test the mode and the record at once.
enum class Mode : std::uint8_t {
  normal = Record::unseen,
  /// A hook is running: `move` and `data(space)` only report.
  hook = 0,
  /// Copies report their source, and owners copy as empty.
  probe = normal | 16,
  /// Copies of views report themselves, and owners may not be copied.
  capture = normal | 32,
  /// A host loop is making its private copy: views in it skip their checks.
  unchecked = normal | 64
};

/// The mode in which a host loop's bound body is copied. The emulated device keeps its checks.
inline constexpr Mode loop_mode = strict ? Mode::normal : Mode::unchecked;

FERRY_EXPORT inline thread_local Mode process_mode = Mode::normal;
FERRY_EXPORT inline thread_local Listener* process_listener = nullptr;

FERRY_INLINE bool is_recording() {
  return process_mode == Mode::hook && process_listener == process_recording_listener && !in_emulated_kernel();
}

class ModeScope {
 public:
  FERRY_INLINE explicit ModeScope(Mode mode) : before_(process_mode) { process_mode = mode; }
  ModeScope(const ModeScope&) = delete;
  ModeScope& operator=(const ModeScope&) = delete;
  FERRY_INLINE ~ModeScope() { process_mode = before_; }

 private:
  Mode before_;
};

[[noreturn]] FERRY_RARE void fail_not_host_code(const char* action, const Record* record);

/// Throws where the runtime may not be entered.
FERRY_INLINE void require_plain_host_code(const char* action, const Record* record = nullptr) {
  if (process_mode == Mode::hook || in_emulated_kernel()) [[unlikely]] {
    fail_not_host_code(action, record);
  }
}

[[noreturn]] FERRY_COLD inline void fail_local_view() {
  fail(
      "a view or slice of a StackArray cannot go to the device, because it points into that object. Capture or hold "
      "the StackArray itself");
}

/// Collects the handles of the objects that are walked on this thread.
class Listener {
 public:
  /// What becomes of a view that lies outside its object's bytes, where a kernel could not reach it.
  enum class Strays : std::uint8_t {
    refused,
    /// Accepted if the object holds the same view too.
    doubles,
    /// Accepted if a hook moved it.
    hooked,
    accepted
  };

  explicit Listener(Target target) : target_(target), outer_(std::exchange(process_listener, this)) {}
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() { process_listener = outer_; }

  /// The space that hooks are given.
  [[nodiscard]] Space space() const { return target_.space; }
  [[nodiscard]] QueueId queue() const { return target_.queue; }

  /// While a fetch walks elements, a stale view in them is no error.
  [[nodiscard]] bool fetching() const { return fetching_; }

  void configure(Space space, Strays strays, bool fetching) {
    target_.space = space;
    strays_ = strays;
    fetching_ = fetching;
  }

  SmallVector<Found, 32>& found() { return found_; }

  FERRY_INLINE void begin_element(const void* object, std::size_t bytes, std::size_t index) {
    object_ = addresses(object, bytes);
    element_ = static_cast<std::uint32_t>(index);
    first_ = found_.size();
    highest_ = 0;
    doubles_ = 0;
    stamps_ = 0;
  }

  /// False if the element has a view that cannot go with it.
  FERRY_INLINE bool end_element() {
    if ((stamps_ & Handle::local) != 0 && space().is_device()) fail_local_view();
    return copied_strays_.empty() || settle_strays();
  }

  FERRY_INLINE void report(Handle& handle, std::size_t element_bytes, Access access, bool raw = false,
                           std::uint8_t rank = 0) {
    const std::size_t at = address_of(&handle);
    stamps_ |= handle.stamp;
    if (at > highest_ && at >= object_.begin && at < object_.end) [[likely]] {
      highest_ = at;
      found_.emplace_back(&handle, element_bytes, element_, access, raw, true, rank);
    } else {
      report_again_or_outside(handle, element_bytes, access, raw, rank);
    }
  }

 private:
  void report_again_or_outside(Handle& handle, std::size_t element_bytes, Access access, bool raw, std::uint8_t rank);
  void keep(Found entry, const ViewHandle& snapshot);
  bool settle_strays();

  struct Stray {
    Found entry;
    ViewHandle snapshot;
  };

  Target target_;
  Listener* outer_;
  Strays strays_ = Strays::refused;
  bool fetching_ = false;
  Range object_{};
  std::uint32_t element_ = 0;
  std::size_t first_ = 0;
  std::size_t highest_ = 0;
  std::size_t cursor_ = 0;
  std::size_t doubles_ = 0;
  /// Those of the element's handles, together.
  std::uint64_t stamps_ = 0;
  SmallVector<Found, 32> found_;
  SmallVector<Stray, 32> copied_strays_;
  std::forward_list<ViewHandle> snapshots_;
};

}  // namespace ferry::inline FERRY_ABI::detail
