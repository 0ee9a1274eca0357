#include "harness/measure.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double sampling_seconds = 0.1;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

}  // namespace

Figure median_time(const Step& prepare, const Step& timed, const Step& check, Sampling sampling) {
  const auto run = [&](int pass) {
    prepare(pass);
    const auto start = Clock::now();
    timed(pass);
    const double seconds = seconds_since(start);
    check(pass);
    return seconds;
  };

  run(0);
  std::vector<double> times;
  int samples = 0;
  const auto start = Clock::now();
  while (samples == 0 || seconds_since(start) < (samples < enough_samples ? sampling.patience : sampling_seconds)) {
    times.push_back(run(++samples));
  }
  std::sort(times.begin(), times.end());
  const double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  return {median / sampling.operations, samples};
}

}  // namespace bench
