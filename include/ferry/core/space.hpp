#pragma once

#include <ferry/core/macros.hpp>

namespace ferry::inline FERRY_ABI {

struct HostTag {};
struct DeviceTag {};

inline constexpr HostTag host;
inline constexpr DeviceTag device;

/// Where data lies or a loop runs, as a run-time value.
class Space {
 public:
  constexpr Space() = default;
  FERRY_HOST_DEVICE constexpr Space(HostTag /*tag*/) {}
  FERRY_HOST_DEVICE constexpr Space(DeviceTag /*tag*/) : is_device_(true) {}

  [[nodiscard]] FERRY_HOST_DEVICE constexpr bool is_device() const { return is_device_; }

 private:
  bool is_device_ = false;
};

FERRY_HOST_DEVICE constexpr bool operator==(Space a, Space b) { return a.is_device() == b.is_device(); }

}  // namespace ferry::inline FERRY_ABI
