#pragma once

#include <ferry/core/macros.hpp>

#include <cstddef>
#include <cstring>
#include <new>
#include <type_traits>

namespace ferry::inline FERRY_ABI::detail {

/// A scratch list whose first `N` items cost no allocation, which an ordinary launch cannot afford.
template <class T, std::size_t N>
  requires std::is_trivially_copyable_v<T>
class SmallVector {
 public:
  SmallVector() : data_(reinterpret_cast<T*>(local_)) {}  // NOLINT(cppcoreguidelines-pro-type-member-init)
  SmallVector(const SmallVector&) = delete;
  SmallVector& operator=(const SmallVector&) = delete;
  ~SmallVector() { release(); }

  FERRY_INLINE void push_back(const T& item) {
    if (size_ == capacity_) [[unlikely]] {
      reserve(4 * capacity_);
    }
    new (data_ + size_++) T(item);
  }

  /// Writes the members straight into place. Copying a struct that was just built stalls the processor.
  template <class... Members>
  FERRY_INLINE void emplace_back(Members... members) {
    if (size_ == capacity_) [[unlikely]] {
      reserve(4 * capacity_);
    }
    new (data_ + size_++) T{members...};
  }

  FERRY_NOINLINE void reserve(std::size_t capacity) {
    if (capacity <= capacity_) return;
    auto* grown = static_cast<T*>(::operator new(capacity * item_bytes));
    std::memcpy(static_cast<void*>(grown), static_cast<const void*>(data_), size_ * item_bytes);
    release();
    data_ = grown;
    capacity_ = capacity;
  }

  /// Room for `count` more items, which the caller writes and then accepts with `keep_until()`.
  T* extend(std::size_t count) {
    if (size_ + count > capacity_) reserve(2 * (size_ + count));
    return end();
  }

  void keep_until(T* last) { size_ = static_cast<std::size_t>(last - data_); }

  void pop_back() { --size_; }
  void clear() { size_ = 0; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T& operator[](std::size_t i) const { return data_[i]; }
  [[nodiscard]] T& back() const { return data_[size_ - 1]; }
  [[nodiscard]] T* begin() const { return data_; }
  [[nodiscard]] T* end() const { return data_ + size_; }

 private:
  static constexpr std::size_t item_bytes = sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer

  void release() {
    if (capacity_ > N) ::operator delete(static_cast<void*>(data_));
  }

  T* data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = N;
  alignas(T) std::byte local_[N * item_bytes];
};

}  // namespace ferry::inline FERRY_ABI::detail
