#pragma once

#include <ferry/ferry.hpp>

#include "workloads/nests.hpp"

namespace bench {

/// Adds 1 to every value, in the kernel shape that the baselines use.
template <class Rows>
void add_one_to(Rows rows, bool uniform) {
  if (uniform) {
    ferry::for_each(
        "add one", ferry::device, rows.size() * row_length,
        FERRY_LAMBDA(Index i) { rows[i / row_length][i % row_length] += 1; });
    return;
  }
  ferry::for_each(
      "add one", ferry::device, rows.size() * lanes, FERRY_LAMBDA(Index i) {
        auto&& row = rows[i / lanes];
        const Index length = row.size();
        for (Index k = i % lanes; k < length; k += lanes) {
          row[k] += 1;
        }
      });
}

class ArrayNest {
 public:
  explicit ArrayNest(const Shape& shape) : rows_("nest", shape.rows()), uniform_(shape.uniform) {
    for (const Index row : shape.allocation_order) {
      rows_[row].resize(shape.length(row));
      rows_[row][0] = 1;  // Memory appears at the first access, so this is what fixes the order.
    }
  }

  double* row_to_write(Index row) { return rows_[row].data(); }
  [[nodiscard]] const double* row_to_read(Index row) const { return rows_[row].data(); }
  void add_one() { add_one_to(rows_.view(), uniform_); }
  static void wait() { ferry::wait(); }

 private:
  ferry::Array<ferry::Array<double>> rows_;
  bool uniform_;
};

}  // namespace bench
