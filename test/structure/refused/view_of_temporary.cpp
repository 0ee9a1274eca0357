#include <ferry/ferry.hpp>

ferry::View<double> dangling() { return ferry::Array<double>(3).view(); }
