#pragma once

#include <ferry/core/error.hpp>
#include <ferry/core/index.hpp>

#include <concepts>
#include <type_traits>

namespace ferry::inline FERRY_ABI {

/// The last index varies fastest.
struct RowMajor {
  /// The axis at `position`, counted from the slowest.
  FERRY_HOST_DEVICE static constexpr int axis(int position, int /*rank*/) { return position; }
};

/// The first index varies fastest, as in Fortran.
struct ColumnMajor {
  FERRY_HOST_DEVICE static constexpr int axis(int position, int rank) { return rank - 1 - position; }
};

template <class Layout>
concept AxisOrder = requires {
  { Layout::axis(0, 1) } -> std::same_as<int>;
};

/// One integer for each axis.
template <int Rank, class... Indices>
concept IndicesOf = sizeof...(Indices) == Rank && ((std::is_integral_v<Indices> || std::is_enum_v<Indices>) && ...);

namespace detail {

template <int Rank>
struct Extents {
  static_assert(Rank >= 1, "ferry: the rank must be at least 1");

  Index of[static_cast<std::size_t>(Rank)] = {};

  [[nodiscard]] FERRY_HOST_DEVICE Index get(int axis, Index /*size*/) const { return of[axis]; }
  bool operator==(const Extents&) const = default;
};

/// At rank 1 the size is the extent. Containers inherit this to give it no room, because nvcc 13.0 lays out an empty
/// `[[no_unique_address]]` member differently in device code.
template <>
struct Extents<1> {
  [[nodiscard]] FERRY_HOST_DEVICE static Index get(int /*axis*/, Index size) { return size; }
};

/// The number of elements. It throws if an extent is negative or the product overflows.
template <std::size_t Rank>
Index checked_product(const Index (&extents)[Rank], std::string_view name) {
  Index product = 1;
  bool overflow = false;
  bool empty = false;
  std::size_t axis = 0;
  for (const Index extent : extents) {
    if (extent < 0) fail(label("array", name), " cannot have the negative extent ", extent, " along axis ", axis);
    overflow = __builtin_mul_overflow(product, extent, &product) || overflow;
    empty = empty || extent == 0;
    ++axis;
  }
  if (overflow && !empty) fail("the product of the extents of ", label("array", name), " overflows 64 bits");
  return product;
}

template <class Layout, int Rank>
FERRY_HOST_DEVICE FERRY_INLINE Index offset_of(const Extents<Rank>& extents, const Index* indices) {
  Index offset = indices[Layout::axis(0, Rank)];
  if constexpr (Rank > 1) {
    for (int position = 1; position < Rank; ++position) {
      const int axis = Layout::axis(position, Rank);
      offset = offset * extents.of[axis] + indices[axis];
    }
  }
  return offset;
}

}  // namespace detail
}  // namespace ferry::inline FERRY_ABI
