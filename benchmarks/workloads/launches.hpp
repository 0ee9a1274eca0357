// Rows 6 and 7: what a launch costs, and a temporary array.
#pragma once

#include <vector>

#include "harness/data.hpp"
#include "harness/suite.hpp"

namespace bench {

inline constexpr Index input_count = 16;
inline constexpr Index input_size = 512;
inline constexpr Index launch_threads = 256;
inline constexpr int launch_count = 20'000;

/// Sixteen pointers or views, for a kernel to capture.
template <class Input>
struct Inputs {
  Input each[input_count];

  [[nodiscard]] FERRY_BENCH_HOST_DEVICE double sum_at(Index i) const {
    double total = 0;
    for (const Input& input : each) {
      total += input[i];
    }
    return total;
  }
};

/// The same launches on the host. The totals gather every launch, so one stale input shows.
class LaunchReference {
 public:
  void write(Index input, Index i, double value) {
    values_[to_size(input * input_size + i)] = value;
    double sum = 0;
    for (Index k = 0; k < input_count; ++k) {
      sum += values_[to_size(k * input_size + i)];
    }
    sums_[to_size(i)] = sum;
  }

  void begin_writes() {}
  void end_writes() {}

  void launch() {
    for (std::size_t i = 0; i < totals_.size(); ++i) {
      totals_[i] += sums_[i];
    }
  }

  [[nodiscard]] Checksum checksum() const {
    return host_checksum(launch_threads, [&](Index i) { return totals_[to_size(i)]; });
  }

 private:
  std::vector<double> values_ = std::vector<double>(to_size(input_count * input_size));
  std::vector<double> sums_ = std::vector<double>(to_size(input_size));
  std::vector<double> totals_ = std::vector<double>(to_size(launch_threads));
};

template <class Launcher>
void fill_inputs(Launcher& launcher) {
  launcher.begin_writes();
  for (Index i = 0; i < input_count * input_size; ++i) {
    launcher.write(i / input_size, i % input_size, random_value(0, i));
  }
  launcher.end_writes();
}

template <class Launcher>
void launch_all(Launcher& launcher, bool changed, int pass) {
  for (Index launch = 0; launch < launch_count; ++launch) {
    if (changed) {
      launcher.begin_writes();
      for (Index input = 0; input < input_count; ++input) {
        launcher.write(input, launch % launch_threads, random_value(pass + 1, launch * input_count + input));
      }
      launcher.end_writes();
    }
    launcher.launch();
  }
}

/// A Launcher has LaunchReference's members and `wait()`. Its kernel adds the sixteen inputs to a
/// seventeenth array. `begin_writes` and `end_writes` are where hand-written code waits and uploads.
template <class Launcher>
Figure launches(bool changed) {
  Launcher launcher;
  LaunchReference reference;
  fill_inputs(launcher);
  fill_inputs(reference);
  return median_time([&](int pass) { launch_all(reference, changed, pass); },
                     [&](int pass) {
                       launch_all(launcher, changed, pass);
                       launcher.wait();
                     },
                     [&](int) { require(launcher.checksum() == reference.checksum(), "a launch read a wrong input"); },
                     {.operations = launch_count});
}

template <class Launcher>
void add_launches(Suite& suite, const Contender& when_resident, const Contender& when_changed) {
  suite.push_back({"row6/resident", when_resident, [] { return launches<Launcher>(false); }});
  suite.push_back({"row6/changed", when_changed, [] { return launches<Launcher>(true); }});
}

inline constexpr Index temporary_size = 8 * mib;
inline constexpr int temporary_count = 200;

/// A Maker's `make(base, keep)` creates an array, has a kernel store `base + i` in it, and destroys it,
/// or with `keep` the one it kept before. It also has `wait()`, and the `checksum()` of the kept array.
template <class Maker>
Figure temporaries() {
  Maker maker;
  return median_time(
      nothing,
      [&](int pass) {
        for (int k = 1; k <= temporary_count; ++k) {
          maker.make(random_value(pass, k), k == temporary_count);
        }
        maker.wait();
      },
      [&](int pass) {
        const double base = random_value(pass, temporary_count);
        const Checksum expected = host_checksum(temporary_size, [=](Index i) { return base + static_cast<double>(i); });
        require(maker.checksum() == expected, "the last temporary is wrong");
      },
      {.operations = temporary_count});
}

template <class Maker>
void add_temporaries(Suite& suite, const Contender& who) {
  suite.push_back({"row7/temporary_" + size_name(temporary_size), who, temporaries<Maker>});
}

}  // namespace bench
