#pragma once

#include <ferry/core/macros.hpp>

#include <atomic>
#include <mutex>

namespace ferry::inline FERRY_ABI::detail {

/// The lock over all of ferry's state. Waits, hooks and kernel bodies run without it.
FERRY_EXPORT inline constinit std::mutex process_mutex;

/// Makes the one `T` of the process. It is never destroyed, so that global arrays may die in any order.
template <class T, class... Arguments>
FERRY_COLD T& create_once(std::atomic<T*>& slot, Arguments&... arguments) {
  const std::lock_guard lock(process_mutex);
  if (slot.load() == nullptr) slot.store(new T(arguments...));
  return *slot.load();
}

}  // namespace ferry::inline FERRY_ABI::detail
