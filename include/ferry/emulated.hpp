#pragma once

#include <ferry/transfer/emulated_control.hpp>
