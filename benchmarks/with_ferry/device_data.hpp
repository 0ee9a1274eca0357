#pragma once

#include <ferry/ferry.hpp>

#include "harness/data.hpp"

namespace bench {

inline void fill_with_random(ferry::Array<double>& array, int seed) {
  auto values = array.overwrite();
  ferry::for_each("fill", ferry::device, array.size(), FERRY_LAMBDA(Index i) { values[i] = random_value(seed, i); });
  ferry::wait();
}

inline Checksum checksum_on_device(const ferry::Array<double>& array) {
  auto values = array.cview();
  return ferry::sum(
      "checksum", ferry::device, array.size(), FERRY_LAMBDA(Index i) { return checksum_term(i, values[i]); });
}

}  // namespace bench
