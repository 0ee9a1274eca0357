#include "harness/measure.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double sampling_seconds = 0.1;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

template <std::size_t Sides>
std::array<Figure, Sides> take_turns(const Step& prepare, const Step& timed, const Step& check, Sampling sampling) {
  int pass = 0;
  const auto run = [&] {
    prepare(pass);
    const auto start = Clock::now();
    timed(pass);
    const double seconds = seconds_since(start);
    check(pass++);
    return seconds;
  };

  for (std::size_t side = 0; side < Sides; ++side) run();
  std::array<std::vector<double>, Sides> times;
  int samples = 0;
  const auto start = Clock::now();
  while (samples == 0 ||
         seconds_since(start) / Sides < (samples < sampling.samples ? sampling.patience : sampling_seconds)) {
    for (std::vector<double>& own : times) own.push_back(run());
    ++samples;
  }
  std::array<Figure, Sides> figures;
  std::ranges::transform(times, figures.begin(), [&](std::vector<double>& own) {
    std::ranges::sort(own);
    return Figure{(own[(own.size() - 1) / 2] + own[own.size() / 2]) / 2 / sampling.operations, samples};
  });
  return figures;
}

}  // namespace

Figure median_time(const Step& prepare, const Step& timed, const Step& check, Sampling sampling) {
  return take_turns<1>(prepare, timed, check, sampling)[0];
}

std::array<Figure, 2> paired_times(const Step& prepare, const Step& timed, const Step& check, Sampling sampling) {
  return take_turns<2>(prepare, timed, check, sampling);
}

}  // namespace bench
