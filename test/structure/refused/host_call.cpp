#include <ferry/ferry.hpp>

double read_setting();

void fill(ferry::View<double> values) {
  ferry::for_each(ferry::device, values.size(), FERRY_LAMBDA(ferry::Index i) { values[i] = read_setting(); });
}
