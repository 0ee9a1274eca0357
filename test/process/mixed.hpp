#pragma once

#include <ferry/ferry.hpp>

namespace process_test {

using Nest = ferry::Array<ferry::Array<int>>;

/// Defined in the file that the GPU compiler builds.
void add_on_device(Nest& nest, int amount);
int last_value(const Nest& nest);

}  // namespace process_test
