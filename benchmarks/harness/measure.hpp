#pragma once

#include <array>
#include <functional>
#include <stdexcept>

namespace bench {

/// What one contender measured: a median time in seconds, or a quantity.
struct Figure {
  double value = 0;
  int samples = 1;
};

/// One part of a pass. Its argument counts the passes, so that each can use fresh data.
using Step = std::function<void(int)>;

inline constexpr int enough_samples = 5;

struct Sampling {
  int operations = 1;   ///< How many operations a pass holds; the figure is the time of one.
  double patience = 8;  ///< Seconds after which fewer samples must do. Below `enough_samples` the summary says so.
  int samples = enough_samples;
};

/// The median wall-clock time of `timed`, which must end with a sync, after one warm-up pass.
/// Short cases get hundreds of passes. `prepare` and `check` run around each, off the clock.
Figure median_time(const Step& prepare, const Step& timed, const Step& check, Sampling sampling = {});

/// The same for two contenders that take turns: the first has the even passes. They meet the same clock speed and
/// memory.
std::array<Figure, 2> paired_times(const Step& prepare, const Step& timed, const Step& check, Sampling sampling = {});

inline void nothing(int /*pass*/) {}

inline void require(bool holds, const char* otherwise) {
  if (!holds) {
    throw std::runtime_error(otherwise);
  }
}

}  // namespace bench
