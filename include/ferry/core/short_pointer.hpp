#pragma once

#include <ferry/core/range.hpp>

#include <cstring>

namespace ferry::inline FERRY_ABI::detail {

/// A pointer to the heap in six bytes. Linux hands out addresses above 2^48 only to programs that ask for them.
template <class T>
class ShortPointer {
 public:
  ShortPointer() = default;

  FERRY_INLINE ShortPointer(T* pointer) {
    const auto low = static_cast<std::uint32_t>(address_of(pointer));
    std::memcpy(low_, &low, sizeof low);
    high_ = static_cast<std::uint16_t>(address_of(pointer) >> 32);
  }

  FERRY_INLINE operator T*() const {
    std::uint32_t low = 0;
    std::memcpy(&low, low_, sizeof low);
    return reinterpret_cast<T*>(pointer_at(std::size_t{high_} << 32 | low));
  }

  FERRY_INLINE T* operator->() const { return *this; }

 private:
  std::uint16_t low_[2] = {};
  std::uint16_t high_ = 0;
};

}  // namespace ferry::inline FERRY_ABI::detail
