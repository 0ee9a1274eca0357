#pragma once

#include <ferry/transfer/links.hpp>

// On the emulated device: finds host writes that ferry was not told of, by checksums of what was uploaded.

namespace ferry::inline FERRY_ABI::detail {

inline std::uint64_t checksum(const std::byte* first, std::size_t bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(first), bytes});
}

/// The host bytes in `range` must stay as they are until ferry hears otherwise.
inline void watch(Ledger& ledger, Record& record, Range range) {
  if (!strict) return;
  unwatch(record, range);
  constexpr std::size_t step = 64 * kibibyte;
  auto& watches = ledger.extra(record).rare().watches;
  for (std::size_t at = range.begin; at < range.end; at += step) {
    const std::size_t end = std::min(at + step, range.end);
    watches[at] = {end, checksum(record.host + at, end - at)};
  }
}

/// Throws if watched bytes have changed, after making the host's version the valid one.
inline void check_own_watches(Ledger& ledger, Record& record, Range range) {
  if (record.extra == nullptr || !record.extra->rare_parts) return;
  auto& watches = record.extra->rare_parts->watches;
  std::vector<Range> changed;
  for (auto at = first_ending_after(watches, range.begin); at != watches.end() && at->first < range.end; ++at) {
    const Range part{at->first, at->second.end};
    // The host may write an element that is marked already without telling ferry again.
    if (Nest* nest = record.nest()) {
      const std::size_t each = nest->type().bytes;
      if (nest->elements.any({part.begin / each, (part.end - 1) / each + 1}, Nest::stale_for_device)) continue;
    }
    if (checksum(record.host + part.begin, part.size()) != at->second.checksum) changed.push_back(part);
  }
  for (const Range part : changed) {
    unwatch(record, part);
    if (Nest* nest = record.nest()) {
      const std::size_t each = nest->type().bytes;
      mark_stale(*nest, {part.begin / each, (part.end - 1) / each + 1}, Nest::stale);
    } else {
      record.for_each_segment(part,
                              [&](Range same, Validity before) { ledger.set_validity(record, same, before, on_host); });
    }
  }
  if (!changed.empty()) {
    fail(record.label(),
         " was written through a pointer or reference from before its last launch or move; a GPU would "
         "miss that write. Index the array, or call data(), again after each launch");
  }
}

/// Checks `first` and all that it reaches.
FERRY_NOINLINE inline void check_watches(Ledger& ledger, const Request& first) {
  std::vector<Request> pending{first};
  std::set<const Nest*> seen;
  while (!pending.empty()) {
    const Request next = pending.back();
    pending.pop_back();
    Nest* nest = next.record->nest();
    if (nest != nullptr && (nest->busy != nullptr || !seen.insert(nest).second)) continue;
    check_own_watches(ledger, *next.record, next.range);
    if (nest == nullptr) continue;
    const Range slots = nest->elements_in(next.range).scaled(nest->stride);
    for (std::size_t slot = slots.begin; slot < slots.end; ++slot) {
      Record* child = nest->links[slot].child;
      const bool current = (nest->elements[slot / nest->stride] & Nest::stale_for_device) == 0;
      const bool repeated = slot > slots.begin && child == nest->links[slot - 1].child;
      if (child != nullptr && current && !repeated) pending.push_back({child, nest->window(slot), Access::read});
    }
  }
}

}  // namespace ferry::inline FERRY_ABI::detail
