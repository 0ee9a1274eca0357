#pragma once

#include <ferry/core/backend.hpp>

#include <cstddef>

namespace ferry::inline FERRY_ABI::detail {

/// A kernel that the emulated device is running on this thread.
class RunningKernel {
 public:
  /// The kernel was handed these bytes through an overwrite view.
  virtual void note_write(const std::byte* first, std::size_t bytes) = 0;

 protected:
  ~RunningKernel() = default;
};

FERRY_EXPORT inline thread_local RunningKernel* process_running_kernel = nullptr;

/// True where host instructions stand for device code.
FERRY_INLINE bool in_emulated_kernel() { return strict && process_running_kernel != nullptr; }

}  // namespace ferry::inline FERRY_ABI::detail
