#pragma once

#include <ferry/transfer/sweep.hpp>
#include <ferry/transfer/walks.hpp>

namespace ferry::inline FERRY_ABI::detail {

/// After a host miss on an inner array, fetches the arrays around it that are newer on the device, nearest first.
/// Each miss fetches eight times more than the last, so reading a whole nest back costs a handful of copies.
class SiblingFetch {
 public:
  SiblingFetch(Mover& mover, Walks& walks) : mover_(mover), walks_(walks) {}

  FERRY_NOINLINE void around(const Record& missed) {
    Group& group = missed.links->nest->group();
    budget_ = group.fetch_bytes;
    group.fetch_bytes = std::min(8 * budget_, Record::max_bytes);
    const Link* link = missed.links;
    for (int level = 0; link != nullptr && level < max_depth; ++level, link = link->nest->record->links) {
      Nest& nest = *link->nest;
      const std::size_t slot = nest.slot_of(*link);
      if (!fetch(nest, {slot, nest.size * nest.stride}, 0) || !fetch(nest, {0, slot}, 0)) return;
    }
  }

 private:
  /// Views can make cycles.
  static constexpr int max_depth = 8;

  /// False if the budget ran out first.
  bool fetch(Nest& nest, Range slots, int depth) {
    FlagArray& flags = nest.link_flags;
    for (std::size_t slot = slots.begin;; ++slot) {
      const Range rest{slot, slots.end};
      slot = Sweep<Direction::to_host>::run(mover_, nest, rest, need::fetch, false, budget_);
      if (slot >= slots.end) break;
      if (budget_ == 0) return false;
      __builtin_prefetch(nest.links[std::min(slot + 16, slots.end - 1)].child, 1);
      Record& child = *nest.links[slot].child;
      flags.clear(slot, need::fetch);
      child.clear(need::fetch << Record::told_shift);
      if (child.has(Record::exposed)) continue;
      if (!child.has(Record::nested)) {
        child.for_each_segment(nest.window(slot), [&](Range part, Validity validity) __attribute__((always_inline)) {
          if (validity != on_device || part.size() > budget_ + Group::first_fetch_bytes) return;
          mover_.bring(child, part, host, false);
          spend(part.size());
        });
      } else if (Nest* inner = child.nest(); inner != nullptr && depth < max_depth && !walks_.held_by_others(*inner)) {
        const Range elements = inner->elements_in(nest.window(slot));
        spend(walks_.claim(*inner, elements, Nest::newer, Walks::Kind::homeward));
        if (!fetch(*inner, elements.scaled(inner->stride), depth + 1)) {
          flags.set(slot, need::fetch);
          return false;
        }
      }
    }
    return true;
  }

  void spend(std::size_t bytes) { budget_ -= std::min(budget_, bytes); }

  Mover& mover_;
  Walks& walks_;
  std::size_t budget_ = 0;
};

}  // namespace ferry::inline FERRY_ABI::detail
