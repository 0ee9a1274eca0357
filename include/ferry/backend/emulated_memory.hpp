#pragma once

#include <ferry/backend/driver.hpp>
#include <ferry/backend/pages.hpp>

#include <linux/futex.h>
#include <sys/syscall.h>

#include <cstring>
#include <map>
#include <memory>
#include <mutex>

namespace ferry::inline FERRY_ABI::detail {

/// A NaN as a double and as a float, and an unlikely integer.
inline constexpr std::uint64_t poison_word = 0xFFF7A5C3FFF7A5C3;

inline std::byte poison_at(const std::byte* at) {
  return reinterpret_cast<const std::byte*>(&poison_word)[address_of(at) % sizeof poison_word];
}

inline void write_poison(std::byte* at, std::size_t bytes) {
  std::byte* const end = at + bytes;
  for (; at != end && address_of(at) % sizeof poison_word != 0; ++at) *at = poison_at(at);
  const std::size_t whole = static_cast<std::size_t>(end - at) / sizeof poison_word * sizeof poison_word;
  if (whole != 0) std::memcpy(at, &poison_word, sizeof poison_word);
  for (std::size_t done = sizeof poison_word; done < whole; done *= 2) {
    std::memcpy(at + done, at, std::min(done, whole - done));
  }
  for (at += whole; at != end; ++at) *at = poison_at(at);
}

/// The emulated device's allocations and registrations, under the strictest rules of both vendors.
class EmulatedMemory {
 public:
  /// An allocation's pages. They stay mapped until the work that was queued before its release has run.
  using Pages = std::shared_ptr<std::byte>;

  void configure(std::size_t page, std::size_t capacity) {
    const std::lock_guard lock(mutex_);
    page_ = page;
    capacity_ = capacity;
  }

  std::size_t page_size() {
    const std::lock_guard lock(mutex_);
    return page_;
  }

  std::size_t bytes_allocated() {
    const std::lock_guard lock(mutex_);
    return allocated_;
  }

  /// How many registrations overlap `range`.
  std::size_t registrations(Range range) {
    const std::lock_guard lock(mutex_);
    std::size_t count = 0;
    for (auto at = first_ending_after(blocks_, range.begin); at != blocks_.end() && at->first < range.end; ++at) {
      count += at->second.pages == nullptr ? 1U : 0U;
    }
    return count;
  }

  Result allocate(void*& pointer, std::size_t bytes, MemoryKind kind) {
    const std::lock_guard lock(mutex_);
    const bool is_gpu = kind == MemoryKind::gpu;
    const bool fits = !is_gpu || (bytes <= capacity_ && allocated_ + bytes <= capacity_);
    std::byte* base = fits ? map_pages(bytes + 1) : nullptr;
    if (base == nullptr) return {Status::out_of_memory, "out of memory"};
    write_poison(base, bytes);
    const Pages pages(base, [bytes](std::byte* mapping) { unmap_pages(mapping, bytes + 1); });
    blocks_[address_of(base)] = {address_of(base) + bytes, kind, ++serial_, pages};
    allocated_ += is_gpu ? bytes : 0;
    pointer = base;
    return {};
  }

  Result free(void* pointer, MemoryKind kind, Pages& pages) {
    const std::lock_guard lock(mutex_);
    const auto block = blocks_.find(address_of(pointer));
    if (block == blocks_.end() || block->second.kind != kind || !block->second.pages) {
      return {Status::invalid_value, "not the start of an allocation"};
    }
    allocated_ -= kind == MemoryKind::gpu ? block->second.end - block->first : 0;
    pages = block->second.pages;
    blocks_.erase(block);
    return {};
  }

  Result register_host(Range range) {
    const std::lock_guard lock(mutex_);
    if (range.empty() || !writable(range.begin) || !writable(range.end - 1)) {
      return {Status::invalid_value, "empty, unmapped or read-only memory"};
    }
    // New drivers accept two registrations on one page. Older ones and POWER then fault.
    if (const auto other = find_overlap(blocks_, pages_of(range, page_)); other != blocks_.end()) {
      return other->second.pages ? Result{Status::invalid_value, "the driver allocated this memory"}
                                 : Result{Status::already_registered, "a page of this range is already registered"};
    }
    blocks_[range.begin] = {range.end, MemoryKind::pinned, ++serial_, nullptr};
    return {};
  }

  Result unregister_host(void* pointer) {
    const std::lock_guard lock(mutex_);
    const auto block = blocks_.find(address_of(pointer));
    if (block == blocks_.end() || block->second.pages)
      return {Status::invalid_value, "not the start of a registration"};
    blocks_.erase(block);
    return {};
  }

  /// What the driver knows of a range, going by its first byte as the real ones do.
  struct Lookup {
    MemoryKind kind = MemoryKind::pageable;
    bool overruns = false;
    /// Tells a registration from a later one of the same bytes; 0 for other memory.
    std::uint64_t registration = 0;
  };

  Lookup look_up(const void* pointer, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto block = find_overlap(blocks_, addresses(pointer, 1));
    if (block == blocks_.end()) return {};
    const Block& found = block->second;
    return {found.kind, address_of(pointer) + bytes > found.end, found.pages ? 0 : found.serial};
  }

  // As on AMD, kernels see pinned memory at another address. This one faults if the host follows it.
  static std::byte* mapped(const void* host) { return pointer_at(address_of(host) | mapped_bit); }
  static bool is_mapped(const void* pointer) { return (address_of(pointer) & mapped_bit) != 0; }
  static std::byte* unmapped(const void* pointer) { return pointer_at(address_of(pointer) & ~mapped_bit); }

 private:
  static constexpr std::size_t mapped_bit = std::size_t{1} << 55;

  struct Block {
    std::size_t end;
    MemoryKind kind;
    std::uint64_t serial;
    Pages pages;  // null for a registration
  };

  /// Has the kernel add zero to a word, atomically: the one harmless way to ask whether it may be written.
  static bool writable(std::size_t address) {
    int unused = 0;
    return syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, nullptr, address / 4 * 4,
                   FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0)) >= 0;
  }

  std::mutex mutex_;
  std::map<std::size_t, Block> blocks_;
  std::size_t page_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::size_t capacity_ = SIZE_MAX;
  std::size_t allocated_ = 0;
  std::uint64_t serial_ = 0;
};

}  // namespace ferry::inline FERRY_ABI::detail
