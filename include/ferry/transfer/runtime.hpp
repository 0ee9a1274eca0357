#pragma once

#include <ferry/transfer/blocks.hpp>
#include <ferry/transfer/listener.hpp>

// The process-wide settings and queries.

namespace ferry::inline FERRY_ABI {

/// Waits for all work on every queue. It throws if a kernel has faulted.
inline void wait() {
  detail::require_plain_host_code("wait");
  detail::Ledger& ledger = detail::ledger();
  detail::Memory& memory = ledger.memory;
  detail::Lock lock(detail::process_mutex);
  if (!memory.device.started()) return;
  memory.wait(memory.queues.submit_all(), lock);
  if (!ledger.arrivals.empty()) ledger.land();
}

/// Whether `ferry::device` can be used. Asking loads the GPU's driver, but `set_device()` may still follow.
inline bool device_available() noexcept {
  const detail::Memory& memory = detail::memory();
  const detail::Lock lock(detail::process_mutex);
  return memory.device.available();
}

/// Chooses the process's device, before its first use. Without this it is the one that is current at that use.
inline void set_device(int index) {
  detail::Memory& memory = detail::memory();
  const detail::Lock lock(detail::process_mutex);
  memory.device.choose(index);
}

inline std::string device_name() {
  std::string name = "host";
  if constexpr (detail::separate_memory) {
    detail::Memory& memory = detail::memory();
    const detail::Lock lock(detail::process_mutex);
    memory.start_device();
    detail::Device::check(memory.device.driver()->device_name(memory.device.index(), name),
                          "asking for the device's name");
  }
  return name;
}

/// Whether kernels can use `pointer` and the host cannot. On the CPU back end, whether it is not null.
inline bool is_device_pointer(const void* pointer) {
  if (!detail::separate_memory) return pointer != nullptr;
  const detail::Memory& memory = detail::memory();
  const detail::Lock lock(detail::process_mutex);
  return memory.device.usable() && memory.device.driver()->kind_of(pointer) == MemoryKind::gpu;
}

/// The table of runtime calls, for portable code that must go below ferry. The CPU back end has none.
inline Driver& driver() {
  if (!detail::separate_memory) detail::fail("the CPU back end has no driver");
  return *detail::memory().device.driver();
}

/// Waits, and gives all cached memory back to the driver and the system.
inline void trim() {
  wait();
  detail::Ledger& ledger = detail::ledger();
  detail::Memory& memory = ledger.memory;
  const detail::Lock lock(detail::process_mutex);
  detail::reclaim_zombies(ledger, false);
  ledger.spare_links = std::vector<detail::Link>();
  memory.staging.reclaim(true);
  memory.staging.trim();
  memory.device_pool.trim();
  memory.host_pool.trim();
}

struct Limits {
  /// The most device memory that ferry takes, cached blocks included. By default, all that the driver gives.
  std::size_t device_bytes;
  /// The most host memory that ferry registers. By default, half of the machine's. Past it, transfers are slower.
  std::size_t pinned_bytes;
};

inline Limits limits() {
  const detail::Memory& memory = detail::memory();
  const detail::Lock lock(detail::process_mutex);
  return {memory.device_pool.limit(), memory.registry.limit()};
}

/// Limits apply to what is taken from now on. Live arrays and pins keep what they have.
inline void set_limits(const Limits& limits) {
  detail::Memory& memory = detail::memory();
  const detail::Lock lock(detail::process_mutex);
  memory.device_pool.set_limit(limits.device_bytes);
  if (memory.device_pool.reserved() > limits.device_bytes) memory.device_pool.trim(limits.device_bytes);
  memory.registry.set_limit(limits.pinned_bytes);
  memory.host_pool.forget_refusals();
}

/// Takes device memory from `allocator`, or from the driver again if it is null. No array may have a device copy.
inline void set_device_allocator(std::shared_ptr<DeviceAllocator> allocator) {
  trim();
  detail::Memory& memory = detail::memory();
  const detail::Lock lock(detail::process_mutex);
  if (memory.device_pool.reserved() != 0) {
    detail::fail("cannot change the device allocator while arrays hold ", memory.stats.device_bytes_in_use,
                 " bytes from the old one. Destroy them, or call drop_device_copy() on them");
  }
  memory.device_pool.swap_allocator(allocator);
}

}  // namespace ferry::inline FERRY_ABI
