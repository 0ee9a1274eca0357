#pragma once

#include <ferry/core/macros.hpp>

#include <cstdint>

namespace ferry::inline FERRY_ABI {

enum class Backend : std::uint8_t { cuda, hip, cpu, emulated };

/// The back end that this program was built for.
inline constexpr Backend backend = Backend::FERRY_BACKEND_NAME;

namespace detail {

/// Whether the device has memory of its own, so that data must be copied.
inline constexpr bool separate_memory = backend != Backend::cpu;

/// Whether to spend time on finding mistakes that a real GPU would let pass.
inline constexpr bool strict = backend == Backend::emulated;

}  // namespace detail
}  // namespace ferry::inline FERRY_ABI
