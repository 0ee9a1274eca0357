// Rows 11 and 12: kernels on resident data.
#pragma once

#include <cmath>
#include <string>

#include "harness/data.hpp"
#include "harness/suite.hpp"

namespace bench {

/// Powers of two, so that a fused multiply-add rounds as the host does.
inline double triad_scale(int pass) { return pass % 2 == 0 ? 0.5 : 0.25; }

inline Checksum triad_checksum(int pass) {
  const auto compute = [](double s) {
    return host_checksum(large, [=](Index i) { return random_value(0, i) + s * random_value(1, i); });
  };
  static const Checksum even = compute(triad_scale(0));
  static const Checksum odd = compute(triad_scale(1));
  return pass % 2 == 0 ? even : odd;
}

/// A Triad holds `b` and `c`, random with seeds 0 and 1. `run(s)` computes a = b + s * c and syncs;
/// `checksum()` is a's.
template <class Triad>
Figure triad() {
  Triad arrays;
  return median_time(
      nothing, [&](int pass) { arrays.run(triad_scale(pass)); },
      [&](int pass) { require(arrays.checksum() == triad_checksum(pass), "the triad is wrong"); });
}

template <class Triad>
void add_triad(Suite& suite, const Contender& who) {
  suite.push_back({"row11/triad_" + size_name(large), who, triad<Triad>});
}

inline constexpr Index small_sum = 4096;

inline std::string sum_case(Index size) { return "row12/sum_" + (size < mib ? std::to_string(size) : size_name(size)); }

/// A Summer is built from a size, holds random values with seed 0, and returns their `sum()` to the host.
template <class Summer>
Figure summation(Index size) {
  long double exact = 0;
  for (Index i = 0; i < size; ++i) {
    exact += static_cast<long double>(random_value(0, i));
  }
  const auto expected = static_cast<double>(exact);
  Summer summer(size);
  double total = 0;
  return median_time(
      nothing, [&](int) { total = summer.sum(); },
      // Each value is at least 1, so one that is dropped or added twice shows, and rounding does not.
      [&](int) { require(std::abs(total - expected) < 1e-10 * expected, "the sum is wrong"); });
}

template <class Summer>
void add_sum(Suite& suite, const Contender& who, Index size) {
  suite.push_back({sum_case(size), who, [=] { return summation<Summer>(size); }});
}

}  // namespace bench
