#include <ferry/ferry.hpp>

struct Solver {
  ferry::View<double> values;

  void fill() {
    ferry::for_each(ferry::device, values.size(), FERRY_LAMBDA(ferry::Index i) { values[i] = 1.0; });
  }
};
