// The same physics again on the host, with neither ferry nor the kernel's code, to check the device against.
#pragma once

#include "fluid.hpp"
#include "properties.hpp"

namespace dead_oil {

/// Throws std::runtime_error, naming the quantity, unless all twelve figures of `computed` are right.
void check_properties(const Properties& computed, const Fluid& fluid, double pressure);

}  // namespace dead_oil
