#include <ferry/ferry.hpp>

void fill(ferry::View<double> values) {
  ferry::for_each(ferry::device, values.size(), FERRY_LAMBDA(ferry::Index i) { values[i] = 1.0; });
}
