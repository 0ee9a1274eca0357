#pragma once

#include <ferry/transfer/construct.hpp>
#include <ferry/transfer/storage.hpp>
#include <ferry/transfer/window.hpp>

namespace ferry::inline FERRY_ABI {

/// Typed, aligned storage in every space, with value semantics. All containers are built on it.
template <Element T>
class Buffer {
 public:
  using FerryOwnerType = Buffer;
  using value_type = T;

  Buffer() {
    if (detail::process_mode != detail::Mode::probe) create({});
  }

  explicit Buffer(Index size) : Buffer(std::string_view(), size) {}

  Buffer(std::string_view name, Index size) : Buffer(Named{}, name) { resize(size); }

  /// Empty, whatever `T`'s constructors.
  struct Named {};
  Buffer(Named /*tag*/, std::string_view name) : Buffer(nullptr) { create(name); }

  /// The copy is made in the space that holds the data.
  Buffer(const Buffer& other) : Buffer(nullptr) {
    if (!only_probed(other)) copy_from(other, other.name());
  }

  Buffer(Buffer&& other) noexcept { swap_storage(other, false); }

  Buffer& operator=(const Buffer& other) {
    if (this == &other || only_probed(other)) return *this;
    const std::string own = name();
    Buffer copy(nullptr);
    copy.copy_from(other, own.empty() ? other.name() : own);
    detail::tell_holder(handle_);
    swap_storage(copy, true);
    return *this;
  }

  /// The name follows the storage. Unnamed storage takes this buffer's name.
  Buffer& operator=(Buffer&& other) noexcept {
    if (this == &other) return *this;
    Buffer taken(std::move(other));
    detail::pass_name(handle_.record, taken.handle_.record);
    swap_storage(taken, true);
    return *this;
  }

  ~Buffer() {
    static_assert(alignof(T) <= detail::max_alignment, "ferry::Buffer: elements may be aligned to 32 KiB at most");
    if (handle_.record == nullptr) return;
    if constexpr (!PlainData<T>) {
      detail::drop_nest(*handle_.record);
      std::destroy_n(host_elements(), size());
    }
    detail::destroy_record(*handle_.record);
  }

  friend void swap(Buffer& a, Buffer& b) noexcept { a.swap_storage(b, true); }

  [[nodiscard]] FERRY_HOST_DEVICE Index size() const { return handle_.size; }
  [[nodiscard]] FERRY_HOST_DEVICE bool empty() const { return size() == 0; }
  [[nodiscard]] std::string name() const { return detail::name_of(handle_.record); }

  [[nodiscard]] Index capacity() const {
    return handle_.record != nullptr ? static_cast<Index>(handle_.record->capacity / sizeof(T)) : 0;
  }

  FERRY_HOST_DEVICE FERRY_INLINE T& operator[](Index i) {
    detail::check_index(handle_, i, size());
    return locate<T>(i)[i];
  }

  FERRY_HOST_DEVICE FERRY_INLINE const T& operator[](Index i) const {
    detail::check_index(handle_, i, size());
    return locate<const T>(i)[i];
  }

  /// The elements, here: on the host, or in the running kernel's space.
  [[nodiscard]] FERRY_HOST_DEVICE FERRY_INLINE T* data() { return locate<T>(detail::all_elements); }
  [[nodiscard]] FERRY_HOST_DEVICE FERRY_INLINE const T* data() const { return locate<const T>(detail::all_elements); }

  /// The elements in a space, or on the device in the order of a queue, after moving them there.
  [[nodiscard]] T* data(detail::Target where) { return data_in(where, true); }
  [[nodiscard]] const T* data(detail::Target where) const { return data_in(where, false); }

  /// A prefetch: other copies stay valid.
  void move(detail::Target where) const { detail::move_handle(handle_, sizeof(T), detail::Access::inherit, where); }

  /// Fetches the data, and frees the device memory of this buffer and of the arrays that its elements own.
  void drop_device_copy() const {
    detail::require_plain_host_code("drop the device copy of", handle_.record);
    detail::tell_holder(handle_);
    if (handle_.record != nullptr) detail::drop_device_copies(*handle_.record);
  }

  /// Keeps the first elements, plain ones in whichever space holds them. New ones are value-initialised.
  void resize(Index size) {
    const Index old = this->size();
    if (size == old) return;
    if constexpr (PlainData<T>) {
      if (size < old || detail::starts_as_zeros<T>()) return reshape(size, capacity_for(size), detail::zeros);
    }
    if (size < old) return truncate(size);
    grow(size, [&](T* first) { std::uninitialized_value_construct_n(first, size - old); });
  }

  /// As `resize`, but new plain elements have no value, and cost nothing until they are written.
  void resize_for_overwrite(Index size) {
    if constexpr (PlainData<T>) {
      if (size != this->size()) reshape(size, capacity_for(size), detail::nowhere);
    } else {
      resize(size);
    }
  }

  /// Moves the elements to larger storage, which makes views stale, unless there is room for `count` already.
  void reserve(Index count) {
    if (count > capacity()) reallocate(count, size(), [](T* /*first*/) {});
  }

  /// Keeps at most `count` elements.
  void truncate(Index count) {
    if (count >= size()) return;
    if constexpr (std::is_trivially_destructible_v<T>) {
      if (is_private() && count >= 0) return set_size(count, handle_.record->load_state());
    }
    shrink_to(count);
  }

  void clear() { truncate(0); }

  template <class... Arguments>
    requires std::is_constructible_v<T, Arguments...>
  FERRY_INLINE T& emplace_back(Arguments&&... arguments) {
    using detail::Record;
    if constexpr (PlainData<T>) {
      T made(std::forward<Arguments>(arguments)...);  // the arguments may lie in this buffer
      const Index old = size();
      if (!may_append()) [[unlikely]] {
        begin_appends();
      }
      Record& record = *handle_.record;
      T* const placed = new (host_elements() + old) T(std::move(made));
      record.bytes = bytes_of(old + 1);
      handle_.size = old + 1;
      return *placed;
    } else {
      const Index old = size();
      if (!has_room()) [[unlikely]] {
        grow(old + 1, [&](T* at) { new (at) T(std::forward<Arguments>(arguments)...); });
        return host_elements()[old];
      }
      Record& record = *handle_.record;
      const std::uint64_t state = record.load_state();
      T* const made = new (host_elements() + old) T(std::forward<Arguments>(arguments)...);
      if (record.load_state() == state) [[likely]] {
        set_size(old + 1, state);
      } else {
        take_back(made, made + 1);
        detail::end_rebuild(record, bytes_of(handle_.size = old + 1));
      }
      return *made;
    }
  }

  /// Appends the items of `source`, which may be a view of this buffer.
  template <detail::RangeOf<T> Source>
  void append(Source&& source) {
    using Iterator = decltype(std::begin(source));
    if constexpr (std::forward_iterator<Iterator>) {
      const Iterator first = std::begin(source);
      Index count = 0;
      if constexpr (std::sized_sentinel_for<decltype(std::end(source)), Iterator>) {
        count = static_cast<Index>(std::end(source) - first);
      } else {
        for (Iterator each = first; each != std::end(source); ++each) ++count;
      }
      if (count != 0) grow(size() + count, [&](T* to) { detail::construct_from(first, count, to); });
    } else {
      for (auto&& item : source) emplace_back(std::forward<decltype(item)>(item));
    }
  }

  /// For containers: the capacity that growth to `size` would give.
  [[nodiscard]] Index capacity_for(Index size) const {
    constexpr auto most = static_cast<Index>(detail::Record::max_bytes / sizeof(T));
    return size <= capacity() ? capacity() : std::max(size, std::min(2 * this->size(), most));
  }

  /// For containers: makes views stale, as a change of shape must.
  void invalidate_views() { shrink_to(size()); }

  /// For containers: `install(record)` gives this empty buffer a block of `size` elements.
  template <class Install>
  void adopt_block(Index size, const Install& install) {
    install(*handle_.record);
    handle_.size = size;
  }

  /// For containers.
  [[nodiscard]] FERRY_HOST_DEVICE const detail::Handle& handle() const { return handle_; }

 private:
  explicit Buffer(std::nullptr_t) {}

  void create(std::string_view name) { handle_.record = detail::create_record(detail::element_type<T>(), name); }

  [[nodiscard]] T* host_elements() const { return reinterpret_cast<T*>(handle_.record->host); }

  template <class Seen>
  FERRY_HOST_DEVICE FERRY_INLINE Seen* locate(Index element) const {
    return reinterpret_cast<Seen*>(detail::locate<detail::touch_of<Seen>>(handle(), sizeof(T), element));
  }

  T* data_in(detail::Target where, bool writes) const {
    return reinterpret_cast<T*>(detail::data_in(handle_, sizeof(T), detail::Access::inherit, writes, where));
  }

  static bool only_probed(const Buffer& other) {
    if (detail::process_mode == detail::Mode::capture) {
      detail::fail(
          detail::label("array", other.name()),
          " was captured by value, which would copy it. Instead capture a view: view(), cview() or overwrite()");
    }
    if (detail::process_mode != detail::Mode::probe) return false;
    detail::process_listener->report(other.handle_, sizeof(T), detail::Access::inherit);
    return true;
  }

  void copy_from(const Buffer& other, std::string_view name) {
    detail::require_plain_host_code("copy", other.handle_.record);
    create(name);
    if (other.empty()) return;
    // Not a constraint: a probe copies owners of any element, and a struct may hold an array of itself.
    if constexpr (!std::is_copy_constructible_v<T>) {
      detail::fail(detail::label("array", name), " cannot be copied, because ", detail::type_name<T>(), " cannot");
    } else if constexpr (PlainData<T>) {
      detail::copy_plain(*other.handle_.record, *handle_.record);
      handle_.size = other.size();
    } else {
      const T* const first = other.data();
      const auto copy = [&] { grow(other.size(), [&](T* to) { std::uninitialized_copy_n(first, other.size(), to); }); };
      detail::copy_elements(
          *other.handle_.record, [](const void* given) { (*static_cast<decltype(&copy)>(given))(); }, &copy);
    }
  }

  /// If the device has failed, the elements that hold these owners cannot come home. The next wait reports that.
  void swap_storage(Buffer& other, bool both_may_be_held) noexcept {
    // A hook's element is being walked, and is linked afterwards.
    if (detail::process_mode != detail::Mode::hook || detail::is_recording()) {
      if (both_may_be_held) detail::attempt([&] { detail::tell_holder(handle_); });
      detail::attempt([&] { detail::tell_holder(other.handle_); });
    }
    std::swap(handle_, other.handle_);
  }

  FERRY_INLINE static bool in_plain_host_code() {
    return detail::process_mode != detail::Mode::hook && !detail::in_emulated_kernel();
  }

  [[nodiscard]] FERRY_INLINE bool is_private() const {
    return in_plain_host_code() && handle_.record != nullptr && handle_.record->is_private();
  }

  [[nodiscard]] FERRY_INLINE bool has_room() const {
    return is_private() && handle_.record->host != nullptr && bytes_of(size() + 1) <= handle_.record->capacity;
  }

  /// Whether a plain element can be added with nobody to tell.
  [[nodiscard]] FERRY_INLINE bool may_append() const {
    const detail::Record* const record = handle_.record;
    return record != nullptr && (record->peek_state() & static_cast<std::uint8_t>(detail::process_mode)) != 0 &&
           bytes_of(size()) < record->capacity && !detail::in_emulated_kernel();
  }

  /// Only while `is_private()`. `state` is the record's.
  FERRY_INLINE void set_size(Index size, std::uint64_t state) {
    detail::Record& record = *handle_.record;
    record.bytes = bytes_of(size);
    record.state.store(state + detail::Record::generation_step, std::memory_order_release);
    handle_.size = size;
  }

  /// Makes room for plain data, and starts a generation that no view has. As for any reference into the array, all of
  /// it comes to the host.
  FERRY_NOINLINE void begin_appends() {
    constexpr Index first_capacity = std::max<Index>(1, 64 / sizeof(T));
    while (!has_room()) {
      prepare_change(size() + 1);
      if (!empty()) static_cast<void>(data());
      reshape(size(), capacity() == 0 ? first_capacity : capacity_for(size() + 1), detail::on_host);
    }
    set_size(size(), handle_.record->load_state() | detail::Record::unseen);
  }

  /// Checks that the size may change, to `size`, and returns the record.
  detail::Record& prepare_change(Index size) {
    detail::require_plain_host_code("resize", handle_.record);
    if (static_cast<std::size_t>(size) > detail::Record::max_bytes / sizeof(T)) {
      detail::checked_bytes(size, sizeof(T), name());
    }
    detail::tell_holder(handle_);
    if (handle_.record == nullptr) create({});
    return *handle_.record;
  }

  static std::size_t bytes_of(Index count) { return static_cast<std::size_t>(count) * sizeof(T); }

  void reshape(Index size, Index capacity, detail::Validity fill) {
    detail::resize_plain(prepare_change(size), bytes_of(size), bytes_of(capacity), fill);
    handle_.size = size;
  }

  void shrink_to(Index size) {
    if constexpr (PlainData<T>) {
      reshape(size, capacity(), detail::zeros);
    } else {
      detail::Record& record = prepare_change(size);
      detail::begin_rebuild(record);
      std::destroy(host_elements() + size, host_elements() + this->size());
      detail::end_rebuild(record, bytes_of(handle_.size = size));
    }
  }

  /// The constructors of these new elements may have launched on the old ones. If it throws, the new ones are gone.
  void take_back(T* first, T* last) {
    if (handle_.record->is_private()) return;
    try {
      detail::begin_rebuild(*handle_.record);
    } catch (...) {
      std::destroy(first, last);
      throw;
    }
  }

  template <class Construct>
  FERRY_NOINLINE void grow(Index size, const Construct& construct) {
    reallocate(capacity_for(size), size, construct);
  }

  /// `construct(first)` makes the elements past the old size, or throws and leaves none. It runs while the old
  /// elements are still in place, since it may read them.
  template <class Construct>
  void reallocate(Index capacity, Index size, const Construct& construct) {
    detail::Record& record = prepare_change(capacity);
    const Index old = this->size();
    if constexpr (PlainData<T>) {
      if (size == old) return reshape(size, capacity, detail::zeros);
      if (old != 0) static_cast<void>(data());
    }
    detail::begin_rebuild(record);
    if (capacity == this->capacity() && record.host != nullptr) {
      construct(host_elements() + old);
      take_back(host_elements() + old, host_elements() + size);
    } else {
      detail::HostBlock block(record, bytes_of(capacity));
      T* const to = reinterpret_cast<T*>(block.data());
      construct(to + old);
      take_back(to + old, to + size);
      try {
        detail::construct_from_old(host_elements(), old, to);
      } catch (...) {
        std::destroy(to + old, to + size);
        throw;
      }
      std::destroy_n(host_elements(), old);
      block.give_to(record);
    }
    detail::end_rebuild(record, bytes_of(handle_.size = size));
  }

  mutable detail::Handle handle_;
};

}  // namespace ferry::inline FERRY_ABI
