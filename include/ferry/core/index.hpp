#pragma once

#include <ferry/core/macros.hpp>

#include <cstdint>

namespace ferry::inline FERRY_ABI {

/// The type of every size, offset and loop index.
using Index = std::int64_t;

}  // namespace ferry::inline FERRY_ABI
