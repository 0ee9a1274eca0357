// Page-locking the user's own memory.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/data.hpp"
#include "harness/suite.hpp"

namespace bench {

/// Building a Lock from a pointer and a byte count page-locks them, until `release()`.
/// The static `holds(pointer)` says whether an address is locked.
template <class Lock>
Figure lone_pin(Index size) {
  std::vector<double> memory = random_values(0, size);
  const std::size_t bytes = memory.size() * sizeof(double);
  const double* middle = &memory[memory.size() / 2];

  Lock probe(memory.data(), bytes);
  require(Lock::holds(middle), "the memory was not locked");
  probe.release();
  return median_time(
      nothing, [&](int) { Lock(memory.data(), bytes).release(); },
      [&](int) { require(!Lock::holds(middle), "the memory stayed locked"); });
}

template <class Lock>
void add_lone_pins(Suite& suite, const Contender& who) {
  suite.push_back({"pin/lone_64KiB", who, [] { return lone_pin<Lock>(mib / 16); }});
  suite.push_back({"pin/lone_16MiB", who, [] { return lone_pin<Lock>(16 * mib); }});
}

}  // namespace bench
