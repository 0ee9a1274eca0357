#include "fluid.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>
#include <string>
#include <system_error>

#include "number_file.hpp"

namespace dead_oil {
namespace {

namespace fs = std::filesystem;

constexpr double oil_surface_density = 800;
constexpr double gas_surface_density = 0.9907;
constexpr double water_surface_density = 1022;

// Values beyond these point to a table in bar or psi.
constexpr double atmosphere = 101'325;
constexpr double greatest_compressibility = 1e-6;

fs::path find_file(const fs::path& folder, const std::string& name) {
  std::error_code error;
  std::vector<fs::path> found;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    const auto same_letter = [](unsigned char c, char lower) { return std::tolower(c) == lower; };
    if (std::ranges::equal(entry.path().filename().string(), name, same_letter)) {
      found.push_back(entry.path());
    }
  }
  if (error) {
    throw FileError(folder, error.message() + "; expected a folder that holds " + name);
  }
  if (found.size() > 1) {
    throw FileError(found[0], "differs from " + found[1].string() + " only in case; keep one of them");
  }
  return found.empty() ? folder / name : found[0];
}

void require(bool holds, const fs::path& file, const Row& row, std::size_t column, const std::string& rule) {
  if (!holds) {
    std::ostringstream cause;
    cause.precision(10);
    cause << rule << ", but is " << row.numbers[column];
    throw FileError(file, row.line, cause.str());
  }
}

TabulatedPhase read_phase(const fs::path& file, double surface_density, std::ostream& notes) {
  TabulatedPhase phase{surface_density, {}, {}, {}};
  for (const Row& row : read_rows(file, {"pressure", "B", "viscosity"}, notes)) {
    const double pressure = row.numbers[0];
    const double volume_factor = row.numbers[1];
    const double viscosity = row.numbers[2];
    require(pressure >= 0, file, row, 0, "the pressure must not be negative");
    require(phase.pressure.empty() || pressure > phase.pressure.back(), file, row, 0,
            "the pressure must increase from row to row");
    require(volume_factor > 0, file, row, 1, "B must be positive");
    require(viscosity > 0, file, row, 2, "the viscosity must be positive");
    phase.pressure.push_back(pressure);
    phase.volume_factor.push_back(volume_factor);
    phase.viscosity.push_back(viscosity);
  }
  if (phase.pressure.back() < atmosphere) {
    notes << file.string() << ": note: every pressure is below one atmosphere; they are read as Pa\n";
  }
  return phase;
}

Water read_water(const fs::path& file, std::ostream& notes) {
  const auto rows = read_rows(file, {"reference pressure", "B", "compressibility", "viscosity"}, notes);
  if (rows.size() > 1) {
    throw FileError(file, rows[1].line, "this is a second row, and water has only one");
  }
  const Row& row = rows[0];
  const Water water{water_surface_density, row.numbers[0], row.numbers[1], row.numbers[2], row.numbers[3]};
  require(water.reference_pressure >= 0, file, row, 0, "the reference pressure must not be negative");
  require(water.volume_factor > 0, file, row, 1, "B must be positive");
  require(water.compressibility >= 0 && water.compressibility <= greatest_compressibility, file, row, 2,
          "the compressibility must be from 0 to 1e-6, in 1/Pa");
  require(water.viscosity > 0, file, row, 3, "the viscosity must be positive");
  return water;
}

}  // namespace

Fluid read_fluid(const fs::path& folder, std::ostream& notes) {
  return {read_phase(find_file(folder, "pvdo.txt"), oil_surface_density, notes),
          read_phase(find_file(folder, "pvdg.txt"), gas_surface_density, notes),
          read_water(find_file(folder, "pvtw.txt"), notes)};
}

}  // namespace dead_oil
