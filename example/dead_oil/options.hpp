#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace dead_oil {

inline constexpr std::string_view usage =
    "Usage: dead_oil [--tables DIR] [--cells N] [--csv FILE]\n"
    "\n"
    "Updates oil, gas and water properties on the device, and checks them on the host.\n"
    "\n"
    "  --tables DIR  the folder that holds the tables, in SI units (default: the example's own)\n"
    "                  pvdo.txt, pvdg.txt  rows of pressure, B, viscosity\n"
    "                  pvtw.txt            one row of reference pressure, B, compressibility, viscosity\n"
    "  --cells N     from 1 to 100000000, at about 110 bytes each in each memory (default: 2000000)\n"
    "  --csv FILE    write the densities and viscosities at 1, 2, ... 50 MPa\n";

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Options {
  std::filesystem::path tables;
  std::int64_t cells = 2'000'000;
  std::optional<std::filesystem::path> csv;
  bool help = false;
};

/// Takes `--name value` and `--name=value`. Throws UsageError.
Options parse_options(const std::vector<std::string_view>& arguments);

}  // namespace dead_oil
