// Scans, sorts and the agent_ids example, on resident data. A contender's `result()` brings its last one to the host.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "../../example/agent_ids/reference.hpp"
#include "harness/data.hpp"
#include "harness/suite.hpp"

namespace bench {

/// Divides the sizes on the emulated device, where a run only tests the benchmarks.
inline constexpr Index shrink = large == 1024 * mib ? 1 : 512;

inline constexpr Index million = Index{1} << 20;

inline std::string items_name(Index count) {
  return count < million ? std::to_string(count) : std::to_string(count / million) + "Mi";
}

/// Whole numbers, so that any order of adding doubles gives the same sums.
template <class T>
FERRY_BENCH_HOST_DEVICE T scan_term(Index i) {
  return static_cast<T>(scramble(static_cast<std::uint64_t>(i)) % 15 + 1);
}

/// A Scanner is built from a size and holds `scan_term`s. `run()` makes their exclusive sums and syncs.
template <template <class> class Scanner, class T>
void add_scan(Suite& suite, const Contender& who, const std::string& type, Index size) {
  suite.push_back({"algorithms/scan_" + type + "_" + items_name(size), who, [size] {
                     Scanner<T> scanner(size);
                     const Figure figure = median_time(nothing, [&](int) { scanner.run(); }, nothing);
                     const std::span<const T> sums = scanner.result();
                     T expected = 0;
                     for (Index i = 0; i < size; expected += scan_term<T>(i++)) {
                       require(sums[to_size(i)] == expected, "the scan is wrong");
                     }
                     return figure;
                   }});
}

template <template <class> class Scanner>
void add_scans(Suite& suite, const Contender& who) {
  for (const Index size :
       {64 * million / shrink, 9'000'011 / shrink, 5'000'011 / shrink, 700'001 / shrink, 20'011 / shrink}) {
    add_scan<Scanner, std::int32_t>(suite, who, "int32", size);
    add_scan<Scanner, std::int64_t>(suite, who, "int64", size);
    add_scan<Scanner, double>(suite, who, "double", size);
  }
}

template <class Key>
FERRY_BENCH_HOST_DEVICE Key sort_key(Index i) {
  return static_cast<Key>(scramble(static_cast<std::uint64_t>(i) + 1));
}

/// A Sorter is built from a size. `shuffle()` sets key `i` to `sort_key(i)` and its value, if it has any, to `i`.
/// `run()` sorts and syncs; `keys()` and `values()` are the result.
template <template <class, bool> class Sorter, class Key, bool WithValues>
void add_sort(Suite& suite, const Contender& who, const std::string& kind, Index size) {
  suite.push_back(
      {"algorithms/sort_" + kind + "_" + items_name(size), who, [size] {
         Sorter<Key, WithValues> sorter(size);
         const Figure figure = median_time([&](int) { sorter.shuffle(); }, [&](int) { sorter.run(); }, nothing);
         const std::span<const Key> keys = sorter.keys();
         const std::span<const std::uint32_t> values = sorter.values();
         require(std::is_sorted(keys.begin(), keys.end()), "the keys are out of order");
         Checksum difference = 0;
         for (Index i = 0; i < size; ++i) {
           difference += scramble(keys[to_size(i)]) - scramble(sort_key<Key>(i));
           require(!WithValues || sort_key<Key>(values[to_size(i)]) == keys[to_size(i)], "a value left its key");
         }
         require(difference == 0, "the keys have changed");
         return figure;
       }});
}

template <template <class, bool> class Sorter>
void add_sorts(Suite& suite, const Contender& who) {
  add_sort<Sorter, std::uint32_t, false>(suite, who, "uint32", 32 * million / shrink);
  add_sort<Sorter, std::uint32_t, false>(suite, who, "uint32", 1'000'003 / shrink);
  add_sort<Sorter, std::uint64_t, true>(suite, who, "pairs", 16 * million / shrink);
}

/// A Population is built from its number of founders, syncs, and has `step(number)`, `collisions()` and `agents()`.
/// Each pass starts afresh, and times two steps.
template <class Population>
void add_agent_ids(Suite& suite, const Contender& who) {
  suite.push_back({"examples/agent_ids", who, [] {
                     constexpr Index founders = 4 * million / shrink;
                     std::optional<Population> population;
                     Index collisions = 0;
                     const auto run = [&](int) {
                       for (const int step : {1, 2}) {
                         population->step(step);
                         collisions = population->collisions();
                       }
                     };
                     const Figure figure =
                         median_time([&](int) { population.emplace(founders); }, run, nothing, {.operations = 2});
                     agent_ids::Reference reference(founders);
                     for (const int step : {1, 2}) reference.step(step);
                     require(std::ranges::equal(population->agents(), reference.agents()), "the agents are wrong");
                     require(collisions == reference.collisions(), "the collisions are miscounted");
                     return figure;
                   }});
}

}  // namespace bench
