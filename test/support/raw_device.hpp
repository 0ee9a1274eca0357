#pragma once

// What a user's own code does beside ferry, through the table of calls so that it runs on every back end.

#include "support/device.hpp"

#include <ferry/emulated.hpp>
#include <ferry/ferry.hpp>

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

namespace ferry_test {

inline void need_driver() {
  need_device();
  if (!separate_memory) SKIP("the CPU back end has no driver");
}

/// Device memory that ferry knows nothing of.
class RawDeviceMemory {
 public:
  explicit RawDeviceMemory(std::size_t bytes) { REQUIRE(ferry::driver().allocate(data_, bytes)); }
  RawDeviceMemory(const RawDeviceMemory&) = delete;
  RawDeviceMemory& operator=(const RawDeviceMemory&) = delete;
  ~RawDeviceMemory() { static_cast<void>(ferry::driver().free(data_)); }

  [[nodiscard]] void* data() const { return data_; }

  /// Whether plain copies take these bytes to the device and back.
  [[nodiscard]] bool round_trips(std::span<std::byte> bytes) const {
    ferry::Driver& driver = ferry::driver();
    const std::vector<std::byte> before(bytes.begin(), bytes.end());
    if (!driver.copy(data_, bytes.data(), bytes.size(), ferry::Direction::to_device, nullptr) ||
        !driver.wait_stream(nullptr)) {
      return false;
    }
    std::memset(bytes.data(), 0, bytes.size());
    return driver.copy(bytes.data(), data_, bytes.size(), ferry::Direction::to_host, nullptr) &&
           driver.wait_stream(nullptr) && std::memcmp(bytes.data(), before.data(), bytes.size()) == 0;
  }

 private:
  void* data_ = nullptr;
};

/// Puts the emulated device's settings and ferry's limits back when a test ends.
class RestoreSettings {
 public:
  RestoreSettings() = default;
  RestoreSettings(const RestoreSettings&) = delete;
  RestoreSettings& operator=(const RestoreSettings&) = delete;

  ~RestoreSettings() {  // NOLINT(bugprone-exception-escape): these settings are valid
    if (ferry::backend == ferry::Backend::emulated) {
      ferry::emulated::faults().clear();
      ferry::emulated::configure({});
    }
    ferry::set_limits(limits_);
  }

 private:
  ferry::Limits limits_ = ferry::limits();
};

}  // namespace ferry_test

/// Starts every test that calls the driver itself.
#define FERRY_NEEDS_DRIVER() ::ferry_test::need_driver()
