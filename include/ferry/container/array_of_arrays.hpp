#pragma once

#include <ferry/container/array.hpp>

namespace ferry::inline FERRY_ABI {

/// Ragged rows, for kernels to capture. A row is a `View`.
template <class T>
class ArrayOfArraysView {
 public:
  using FerryViewType = ArrayOfArraysView;

  ArrayOfArraysView() = default;

  /// Row `r` is `values[offsets[r]]` up to `values[offsets[r + 1]]`.
  FERRY_HOST_DEVICE ArrayOfArraysView(const View<const Index>& offsets, const View<T>& values)
      : offsets_(offsets), values_(values) {}

  template <class Mutable>
    requires std::is_same_v<T, const Mutable>
  FERRY_HOST_DEVICE ArrayOfArraysView(const ArrayOfArraysView<Mutable>& other)
      : offsets_(other.offsets()), values_(other.values()) {}

  /// The number of rows.
  [[nodiscard]] FERRY_HOST_DEVICE Index size() const { return offsets_.empty() ? 0 : offsets_.size() - 1; }
  [[nodiscard]] FERRY_HOST_DEVICE bool empty() const { return size() == 0; }

  FERRY_HOST_DEVICE FERRY_INLINE View<T> operator[](Index row) const {
    detail::check_index(offsets_.handle(), row, size());
    const Index* offsets = offsets_.data();
    return values_.row(offsets[row], offsets[row + 1] - offsets[row]);
  }

  [[nodiscard]] FERRY_HOST_DEVICE const View<const Index>& offsets() const { return offsets_; }
  /// All rows, one after another.
  [[nodiscard]] FERRY_HOST_DEVICE const View<T>& values() const { return values_; }

  [[nodiscard]] FERRY_HOST_DEVICE ArrayOfArraysView view() const { return *this; }
  [[nodiscard]] FERRY_HOST_DEVICE ArrayOfArraysView<const T> cview() const { return *this; }

  /// Brings the rows to a space or a queue. Unless the elements are const, that counts as a write.
  void move(detail::Target where) const { detail::move_together(where, offsets_, values_); }

 private:
  View<const Index> offsets_;
  View<T> values_;
};

/// Ragged rows in one allocation, with value semantics.
template <Element T>
class ArrayOfArrays {
 public:
  using FerryOwnerType = ArrayOfArrays;

  ArrayOfArrays() = default;
  explicit ArrayOfArrays(std::string_view name)
      : offsets_(typename Buffer<Index>::Named{}, name), values_(typename Buffer<T>::Named{}, name) {}

  ArrayOfArrays(const ArrayOfArrays&) = default;
  ArrayOfArrays(ArrayOfArrays&&) noexcept = default;
  ArrayOfArrays& operator=(ArrayOfArrays&&) noexcept = default;
  ~ArrayOfArrays() = default;

  /// If it throws, the rows are as they were.
  ArrayOfArrays& operator=(const ArrayOfArrays& other) {
    if (this == &other) return *this;
    Buffer<Index> offsets(typename Buffer<Index>::Named{}, name());
    offsets = other.offsets_;
    values_ = other.values_;
    offsets_ = std::move(offsets);
    return *this;
  }

  [[nodiscard]] std::string name() const { return values_.name(); }

  /// The number of rows.
  [[nodiscard]] FERRY_HOST_DEVICE Index size() const { return offsets_.empty() ? 0 : offsets_.size() - 1; }
  [[nodiscard]] FERRY_HOST_DEVICE bool empty() const { return size() == 0; }

  FERRY_HOST_DEVICE FERRY_INLINE View<T> operator[](Index row) { return view()[row]; }
  FERRY_HOST_DEVICE FERRY_INLINE View<const T> operator[](Index row) const { return cview()[row]; }

  [[nodiscard]] FERRY_HOST_DEVICE ArrayOfArraysView<T> view() & {
    return {{offsets_.handle(), {}}, {values_.handle(), {}}};
  }
  [[nodiscard]] FERRY_HOST_DEVICE ArrayOfArraysView<const T> view() const& { return cview(); }

  [[nodiscard]] FERRY_HOST_DEVICE ArrayOfArraysView<const T> cview() const& {
    return {{offsets_.handle(), {}}, {values_.handle(), {}}};
  }

  // A view of a temporary would be stale at once.
  void view() const&& = delete;
  void cview() const&& = delete;

  /// `row` may be one of this array's own rows. If it throws, the rows are as they were.
  template <detail::RangeOf<T> Source>
  void append_row(Source&& row) {
    const Index old = values_.size();
    if (offsets_.size() + 2 > offsets_.capacity()) offsets_.reserve(2 * offsets_.size() + 2);
    if (offsets_.empty()) offsets_.emplace_back(0);
    try {
      values_.append(row);
      if (values_.size() == old) values_.invalidate_views();
      offsets_.emplace_back(values_.size());
    } catch (...) {
      values_.truncate(old);
      throw;
    }
  }

  void append_row(std::initializer_list<T> row) { append_row<const std::initializer_list<T>&>(row); }

  void clear() {
    values_.clear();
    offsets_.clear();
  }

  /// A prefetch, to a space or a queue: other copies stay valid.
  void move(detail::Target where) const { detail::move_together(where, offsets_, values_); }

  /// Fetches the data, and frees its device memory.
  void drop_device_copy() const {
    offsets_.drop_device_copy();
    values_.drop_device_copy();
  }

 private:
  Buffer<Index> offsets_;
  Buffer<T> values_;
};

}  // namespace ferry::inline FERRY_ABI
