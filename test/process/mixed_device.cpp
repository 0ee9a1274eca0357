// The half of a program that the GPU compiler builds, with assertions off.

#include "mixed.hpp"

namespace process_test {

void add_on_device(Nest& nest, int amount) {
  const auto rows = nest.view();
  ferry::for_each(
      ferry::device, rows.size(), FERRY_LAMBDA(ferry::Index r) {
        for (int& value : rows[r]) {
          value += amount;
        }
      });
}

int last_value(const Nest& nest) { return nest[nest.size() - 1][1]; }

}  // namespace process_test
