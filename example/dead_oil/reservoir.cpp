// The only file with kernels, and so the only one that needs a GPU compiler.
#include "reservoir.hpp"

namespace dead_oil {
namespace {

// In the order of FluidModel::TableIndex.
std::vector<Table> make_tables(const Fluid& fluid) {
  return {{"oil B", fluid.oil.pressure, fluid.oil.volume_factor},
          {"oil viscosity", fluid.oil.pressure, fluid.oil.viscosity},
          {"gas B", fluid.gas.pressure, fluid.gas.volume_factor},
          {"gas viscosity", fluid.gas.pressure, fluid.gas.viscosity}};
}

FluidModel make_model(const Fluid& fluid, const std::vector<Table>& tables) {
  FluidModel model{{}, fluid.oil.surface_density, fluid.gas.surface_density, fluid.water};
  for (const Table& table : tables) {
    model.tables.push_back(table.wrapper());
  }
  return model;
}

}  // namespace

Reservoir::Reservoir(const std::vector<Fluid>& regions) {
  tables_.reserve(regions.size());
  for (const Fluid& fluid : regions) {
    tables_.push_back(make_tables(fluid));
    models_.push_back(make_model(fluid, tables_.back()));
  }
}

void Reservoir::update_properties(Cells& cells) const {
  auto model = models_.cview();
  auto region = cells.region.cview();
  auto pressure = cells.pressure.cview();
  auto properties = cells.properties.overwrite();
  ferry::for_each(
      "properties", ferry::device, pressure.size(),
      FERRY_LAMBDA(ferry::Index cell) { properties[cell] = model[region[cell]](pressure[cell]); });
}

void Reservoir::scale_oil_viscosity(std::size_t region, double factor) {
  tables_[region][FluidModel::oil_viscosity].scale(factor);
}

void deplete(Cells& cells, double factor) {
  auto pressure = cells.pressure.view();
  ferry::for_each(
      "deplete", ferry::device, pressure.size(), FERRY_LAMBDA(ferry::Index cell) { pressure[cell] *= factor; });
}

}  // namespace dead_oil
