#include "kernel.hpp"

void double_all(ferry::View<double> values) {
  ferry::for_each("double", ferry::device, values.size(), FERRY_LAMBDA(ferry::Index i) { values[i] *= 2.0; });
}
