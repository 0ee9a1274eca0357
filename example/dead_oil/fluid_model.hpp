#pragma once

#include <cmath>
#include <ferry/ferry.hpp>

#include "fluid.hpp"
#include "properties.hpp"
#include "table.hpp"

namespace dead_oil {

/// The fluid of one rock region, as a kernel evaluates it. An array of these is a nest three deep:
/// models, their table wrappers, and the tables' axes and values.
struct FluidModel {
  enum TableIndex : ferry::Index { oil_volume_factor, oil_viscosity, gas_volume_factor, gas_viscosity };

  ferry::Array<TableWrapper> tables;
  double oil_surface_density = 0;
  double gas_surface_density = 0;
  Water water;

  void move(ferry::Space space) { tables.move(space); }

  FERRY_HOST_DEVICE Properties operator()(double pressure) const {
    return {{density(oil_surface_density, tables[oil_volume_factor](pressure)), tables[oil_viscosity](pressure)},
            {density(gas_surface_density, tables[gas_volume_factor](pressure)), tables[gas_viscosity](pressure)},
            {water_density(pressure), {water.viscosity, 0}}};
  }

 private:
  FERRY_HOST_DEVICE static Sample density(double surface_density, Sample volume_factor) {
    const double value = surface_density / volume_factor.value;
    return {value, -value * volume_factor.derivative / volume_factor.value};
  }

  [[nodiscard]] FERRY_HOST_DEVICE Sample water_density(double pressure) const {
    const double value = water.surface_density / water.volume_factor *
                         std::exp(water.compressibility * (pressure - water.reference_pressure));
    return {value, water.compressibility * value};
  }
};

}  // namespace dead_oil
