#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <vector>

namespace dead_oil {
namespace {

constexpr double tolerance = 1e-9;

Sample interpolate(const std::vector<double>& xs, const std::vector<double>& ys, double x) {
  if (x <= xs.front() || x >= xs.back()) {
    return {x <= xs.front() ? ys.front() : ys.back(), 0};
  }
  const auto right = static_cast<std::size_t>(std::ranges::lower_bound(xs, x) - xs.begin());
  const std::size_t left = right - 1;
  const double width = xs[right] - xs[left];
  return {std::lerp(ys[left], ys[right], (x - xs[left]) / width), (ys[right] - ys[left]) / width};
}

PhaseProperties evaluate(const TabulatedPhase& phase, double pressure) {
  const auto [b, db_dp] = interpolate(phase.pressure, phase.volume_factor, pressure);
  return {{phase.surface_density / b, -phase.surface_density * db_dp / (b * b)},
          interpolate(phase.pressure, phase.viscosity, pressure)};
}

PhaseProperties evaluate(const Water& water, double pressure) {
  const double b = water.volume_factor * std::exp(water.compressibility * (water.reference_pressure - pressure));
  return {{water.surface_density / b, water.surface_density * water.compressibility / b}, {water.viscosity, 0}};
}

void check_phase(const char* phase, const PhaseProperties& computed, const PhaseProperties& expected, double pressure) {
  const auto check = [&](const char* quantity, double found, double wanted) {
    // Written so that a NaN fails.
    if (std::abs(found - wanted) <= tolerance * std::abs(wanted) + std::numeric_limits<double>::min()) {
      return;
    }
    std::ostringstream message;
    message.precision(12);
    message << "the " << phase << ' ' << quantity << " at " << pressure << " Pa is " << found << " on the device but "
            << wanted << " on the host";
    throw std::runtime_error(message.str());
  };
  check("density", computed.density.value, expected.density.value);
  check("density derivative", computed.density.derivative, expected.density.derivative);
  check("viscosity", computed.viscosity.value, expected.viscosity.value);
  check("viscosity derivative", computed.viscosity.derivative, expected.viscosity.derivative);
}

}  // namespace

void check_properties(const Properties& computed, const Fluid& fluid, double pressure) {
  check_phase("oil", computed.oil, evaluate(fluid.oil, pressure), pressure);
  check_phase("gas", computed.gas, evaluate(fluid.gas, pressure), pressure);
  check_phase("water", computed.water, evaluate(fluid.water, pressure), pressure);
}

}  // namespace dead_oil
