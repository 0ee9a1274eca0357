#pragma once

#include <ferry/ferry.hpp>
#include <string>
#include <vector>

#include "properties.hpp"

namespace dead_oil {

/// What a kernel needs of a table: views, and a hook that tells ferry to bring them along.
struct TableWrapper {
  ferry::ArrayOfArraysView<const double> axes;
  ferry::View<const double> values;

  void move(ferry::Space space) {
    axes.move(space);
    values.move(space);
  }

  /// Interpolates along the first axis. On a knot the derivative is the slope to its left, and at and
  /// beyond the ends it is zero.
  FERRY_HOST_DEVICE Sample operator()(double x) const {
    const auto knots = axes[0];
    ferry::Index low = 0;
    ferry::Index high = knots.size() - 1;
    if (x <= knots[low]) {
      return {values[low], 0};
    }
    if (x >= knots[high]) {
      return {values[high], 0};
    }
    while (high - low > 1) {
      const ferry::Index middle = (low + high) / 2;
      (knots[middle] < x ? low : high) = middle;
    }
    const double width = knots[high] - knots[low];
    return {((knots[high] - x) * values[low] + (x - knots[low]) * values[high]) / width,
            (values[high] - values[low]) / width};
  }
};

/// Owns a table of one variable. Its wrappers see every later edit.
class Table {
 public:
  Table(const std::string& name, const std::vector<double>& knots, const std::vector<double>& values)
      : values_(name, values) {
    axes_.append_row(knots);
  }

  [[nodiscard]] TableWrapper wrapper() const { return {axes_.cview(), values_.cview()}; }

  void scale(double factor) {
    for (double& value : values_) {
      value *= factor;
    }
  }

 private:
  ferry::ArrayOfArrays<double> axes_;
  ferry::Array<double> values_;
};

}  // namespace dead_oil
