#pragma once

#include <ferry/algorithm/operands.hpp>
#include <ferry/backend/atomic.hpp>
#include <ferry/execution/for_each_team.hpp>

#include <atomic>
#include <cstdint>

namespace ferry::inline FERRY_ABI::detail {

/// How many tags scans have taken.
FERRY_EXPORT inline constinit std::atomic<std::uint64_t> process_scan_tags{0};

/// Zeroing scratch takes a launch, which is a quarter of a short scan. So the first queues have words that stay on the
/// device. A queue runs one scan at a time, and each marks what it writes with a tag that no other has had.
struct KeptWords {
  static constexpr QueueId queues = 8;
  static constexpr Index size = strict ? 256 : 4096;

  /// In a kernel.
  FERRY_HOST_DEVICE static std::uint64_t* of(QueueId queue) {
    static std::uint64_t words[queues][size];
    return words[queue];
  }

  static bool suffice(QueueId queue, Index words) { return queue < queues && words <= size; }

  /// 0 once they have run out.
  static std::uint32_t take_tag() {
    const std::uint64_t tag = process_scan_tags.fetch_add(1, std::memory_order_relaxed) + 1;
    return tag <= UINT32_MAX ? static_cast<std::uint32_t>(tag) : 0;
  }
};

/// Tells each tile of a one-pass scan the total of the tiles before it, with the same bits on each run.
///
/// The vendors' scans add up whichever partial results happen to be ready. Here the tiles' totals are the leaves of a
/// fixed tree, and the last tile under a node publishes that node's total. A tile adds the nodes to the left of its
/// path to the root. The operation must commute, and must not fail: a tile waits for those before it.
template <class T>
class TileTotals {
 public:
  /// Half of a word is a part of a total, and the other half is the tag, which says that it is there. So no access
  /// needs an order.
  using Word = std::uint64_t;

  TileTotals() = default;

  /// `words` start as zeros.
  TileTotals(const View<Word>& words, Index tiles) : words_(words), tiles_(tiles) {}

  /// In the queue's `KeptWords`.
  TileTotals(QueueId queue, std::uint32_t tag, Index tiles) : tiles_(tiles), tag_(tag), queue_(queue) {}

  static Index words_for(Index tiles) { return 2 * (tiles + fan_out) * parts + 1; }

  [[nodiscard]] FERRY_HOST_DEVICE bool in_use() const { return tiles_ != 0; }

  /// Teams that may start in any order take tiles as they come. Then a tile waits only for teams that are running.
  [[nodiscard]] FERRY_HOST_DEVICE FERRY_INLINE Index take_tile(const Team& team) const {
    if (teams_start_in_order) return team.index();
    std::uint32_t tile = 0;
    if (team.rank() == 0) {
      Word& counter = words()[0];
      if (Word seen = ferry::atomic_load(counter); !is_ours(seen))
        ferry::atomic_compare_exchange(counter, seen, tagged(0));
      tile = static_cast<std::uint32_t>(ferry::atomic_add(counter, 1));
    }
    return team.broadcast(tile, 0);
  }

  template <class Op>
  [[nodiscard]] FERRY_HOST_DEVICE FERRY_INLINE T before(const Team& team, Index tile, T total, const Op& op) const {
    T before = op.identity();
    // A node is published before the levels above it are read, or each would wait for its neighbour in turn.
    for (int level = 0;; ++level) {
      const Index node = tile >> (level * fan_bits);
      if (team.rank() == 0) publish(level, node, op(before, total));
      const bool last = node % fan_out == fan_out - 1;
      T seen = op.identity();
      for (int k = team.rank(); k < (last ? 1 : max_levels - level) * fan_out; k += team.size()) {
        const int upper = level + k / fan_out;
        const Index own = tile >> (upper * fan_bits);
        if (own == 0) break;
        if (k % fan_out < own % fan_out) seen = op(seen, await(upper, own - own % fan_out + k % fan_out));
      }
      before = op(team.reduce(seen, op), before);
      if (!last) return before;
    }
  }

 private:
  /// The emulated device's tree is narrow, so that short scans reach its upper levels.
  static constexpr int fan_bits = strict ? 2 : 7;
  static constexpr int fan_out = 1 << fan_bits;
  static constexpr int max_levels = 42 / fan_bits;
  static constexpr int parts = static_cast<int>((sizeof(T) + 3) / 4);

  [[nodiscard]] FERRY_HOST_DEVICE Word tagged(std::uint32_t half) const { return Word{tag_} << 32 | half; }
  [[nodiscard]] FERRY_HOST_DEVICE bool is_ours(Word word) const { return word >> 32 == tag_; }

  /// The first counts the tiles that have been taken.
  [[nodiscard]] FERRY_HOST_DEVICE Word* words() const { return words_.empty() ? KeptWords::of(queue_) : words_.data(); }

  /// Each level has half the room of the one below, which is plenty.
  [[nodiscard]] FERRY_HOST_DEVICE Word* slot(int level, Index node) const {
    const Index room = 2 * (tiles_ + fan_out);
    return words() + 1 + (room - (room >> level) + node) * parts;
  }

  FERRY_HOST_DEVICE FERRY_INLINE void publish(int level, Index node, T total) const {
    std::uint32_t halves[parts] = {};
    __builtin_memcpy(halves, &total, sizeof(T));
    for (int part = 0; part < parts; ++part) ferry::atomic_store(slot(level, node)[part], tagged(halves[part]));
  }

  [[nodiscard]] FERRY_HOST_DEVICE FERRY_INLINE T await(int level, Index node) const {
    const Word* const first = slot(level, node);
    std::uint32_t halves[parts] = {};
    for (bool all = false; !all;) {
      all = true;
      for (int part = 0; part < parts; ++part) {
        const Word word = ferry::atomic_load(first[part]);
        halves[part] = static_cast<std::uint32_t>(word);
        all &= is_ours(word);
      }
    }
    T total{};
    __builtin_memcpy(&total, halves, sizeof(T));
    return total;
  }

  View<Word> words_;
  Index tiles_ = 0;
  std::uint32_t tag_ = 1;
  QueueId queue_ = default_queue;
};

}  // namespace ferry::inline FERRY_ABI::detail
