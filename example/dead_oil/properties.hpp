#pragma once

namespace dead_oil {

/// A function of pressure at one point.
struct Sample {
  double value = 0;
  double derivative = 0;
};

struct PhaseProperties {
  Sample density;
  Sample viscosity;
};

struct Properties {
  PhaseProperties oil;
  PhaseProperties gas;
  PhaseProperties water;
};

}  // namespace dead_oil
