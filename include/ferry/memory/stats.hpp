#pragma once

#include <ferry/core/index.hpp>

namespace ferry::inline FERRY_ABI {

/// Running totals for the whole process.
struct Stats {
  Index bytes_to_device = 0;
  Index bytes_to_host = 0;
  /// Driver copies between the spaces, plus gather launches that carried any.
  Index transfers = 0;

  /// Held by live arrays.
  Index device_bytes_in_use = 0;
  Index host_bytes_in_use = 0;

  /// Taken from the driver or the system: what is in use, and what the pools keep for later.
  Index device_bytes_reserved = 0;
  Index host_bytes_reserved = 0;
  Index peak_device_bytes_reserved = 0;
  Index peak_host_bytes_reserved = 0;

  /// Page-locked by registration, for ferry's own storage and for pins.
  Index pinned_bytes = 0;
  /// Device and pinned allocations, and registrations.
  Index driver_allocations = 0;

  /// Elements whose hooks ran, or that were searched for views.
  Index hooks_run = 0;
  /// Inner arrays and views that launches and moves had to look at.
  Index links_visited = 0;
};

}  // namespace ferry::inline FERRY_ABI
