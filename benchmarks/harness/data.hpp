#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

// The baselines include nothing from ferry, so they cannot borrow its annotation.
#if defined(__CUDACC__) || defined(__HIPCC__)
#  define FERRY_BENCH_HOST_DEVICE __host__ __device__
#else
#  define FERRY_BENCH_HOST_DEVICE
#endif

namespace bench {

using Index = std::int64_t;
using Checksum = std::uint64_t;

/// Doubles in one MiB.
inline constexpr Index mib = 131'072;

#ifdef FERRY_BACKEND_EMULATED
inline constexpr Index large = 128 * mib;  // An emulated run only tests the benchmarks.
#else
inline constexpr Index large = 1024 * mib;
#endif

constexpr std::size_t to_size(Index count) { return static_cast<std::size_t>(count); }
constexpr double bytes_of(Index doubles) { return static_cast<double>(doubles) * sizeof(double); }

/// "64MiB", for that many doubles.
inline std::string size_name(Index doubles) { return std::to_string(doubles / mib) + "MiB"; }

FERRY_BENCH_HOST_DEVICE inline std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 31U)) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 29U)) * 0xbf58476d1ce4e5b9U;
  return bits ^ (bits >> 32U);
}

/// A random value in [1, 2). It is a pure function, so a reference needs no gigabyte of its own.
FERRY_BENCH_HOST_DEVICE inline double random_value(int seed, Index i) {
  const std::uint64_t key = (static_cast<std::uint64_t>(seed + 1) << 40U) + static_cast<std::uint64_t>(i);
  const std::uint64_t bits = (scramble(key) >> 12U) | 0x3ff0000000000000U;
  double value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

inline std::vector<double> random_values(int seed, Index count) {
  std::vector<double> values;
  values.reserve(to_size(count));
  for (Index i = 0; i < count; ++i) {
    values.push_back(random_value(seed, i));
  }
  return values;
}

/// One value's share of a checksum. The sum of the shares changes with any value or position.
FERRY_BENCH_HOST_DEVICE inline Checksum checksum_term(Index i, double value) {
  Checksum bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits * (2 * static_cast<Checksum>(i) + 1);
}

template <class ValueAt>
Checksum host_checksum(Index count, ValueAt value_at) {
  Checksum total = 0;
  for (Index i = 0; i < count; ++i) {
    total += checksum_term(i, value_at(i));
  }
  return total;
}

}  // namespace bench
