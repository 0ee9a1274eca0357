#pragma once

#include <ferry/ferry.hpp>

/// Doubles every value, on the device.
void double_all(ferry::View<double> values);
