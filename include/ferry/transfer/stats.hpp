#pragma once

#include <ferry/memory/memory.hpp>

namespace ferry::inline FERRY_ABI {

inline Stats stats() {
  const detail::Memory& memory = detail::memory();
  const detail::Lock lock(detail::process_mutex);
  Stats totals = memory.stats;
  totals.device_bytes_reserved = static_cast<Index>(memory.device_pool.reserved());
  totals.peak_device_bytes_reserved = static_cast<Index>(memory.device_pool.peak_reserved());
  totals.host_bytes_reserved = static_cast<Index>(memory.host_pool.reserved() + memory.staging.reserved());
  totals.peak_host_bytes_reserved =
      static_cast<Index>(memory.host_pool.peak_reserved() + memory.staging.peak_reserved());
  return totals;
}

/// Starts the peaks in `stats()` again from what is reserved now.
inline void reset_peaks() {
  detail::Memory& memory = detail::memory();
  const detail::Lock lock(detail::process_mutex);
  memory.device_pool.reset_peaks();
  memory.host_pool.reset_peaks();
  memory.staging.reset_peaks();
}

}  // namespace ferry::inline FERRY_ABI
