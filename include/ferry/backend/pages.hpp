#pragma once

#include <ferry/core/range.hpp>

#include <sys/mman.h>

namespace ferry::inline FERRY_ABI::detail {

/// The huge page of x86-64, and a multiple of every base page size.
inline constexpr std::size_t huge_page = 2 * mebibyte;

/// Zeroed, untouched memory from the system, aligned to a huge page; null if there is none.
inline std::byte* map_pages(std::size_t bytes) noexcept {
  bytes = round_up(bytes, huge_page);
  void* raw = mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (raw == MAP_FAILED) return nullptr;
  const std::size_t lead = round_up(address_of(raw), huge_page) - address_of(raw);
  std::byte* base = static_cast<std::byte*>(raw) + lead;
  if (lead != 0) munmap(raw, lead);
  munmap(base + bytes, huge_page - lead);
  madvise(base, bytes, MADV_HUGEPAGE);  // first touch and registration are several times faster
  return base;
}

inline void unmap_pages(std::byte* base, std::size_t bytes) noexcept { munmap(base, round_up(bytes, huge_page)); }

}  // namespace ferry::inline FERRY_ABI::detail
