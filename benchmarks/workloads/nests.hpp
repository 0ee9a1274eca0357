// Rows 1 and 2: many small arrays go to the device, where a kernel adds 1 to each value.
//
// A Nest is built from a Shape and has
//   double* row_to_write(Index)        host access that may change the row
//   const double* row_to_read(Index)   host access after the kernel
//   void add_one()                     upload and kernel
//   void wait()
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "harness/data.hpp"
#include "harness/suite.hpp"

namespace bench {

inline constexpr Index row_length = 64;

/// Uniform rows get one thread for each value; mixed rows get this many threads each.
inline constexpr Index lanes = 32;

struct Shape {
  std::vector<Index> offsets{0};
  std::vector<Index> allocation_order{};
  bool uniform = true;

  [[nodiscard]] Index rows() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] Index values() const { return offsets.back(); }
  [[nodiscard]] Index offset(Index row) const { return offsets[to_size(row)]; }
  [[nodiscard]] Index length(Index row) const { return offset(row + 1) - offset(row); }

  void append(Index length) {
    allocation_order.push_back(rows());
    offsets.push_back(values() + length);
  }
};

inline Shape uniform_shape(Index rows) {
  Shape shape;
  for (Index row = 0; row < rows; ++row) {
    shape.append(row_length);
  }
  return shape;
}

inline Shape shuffled_shape(Index rows) {
  Shape shape = uniform_shape(rows);
  std::sort(shape.allocation_order.begin(), shape.allocation_order.end(),
            [](Index a, Index b) { return random_value(0, a) < random_value(0, b); });
  return shape;
}

/// Lengths from 1 to 4,096, log-uniform so that the short rows, which cost most for each byte, are common.
inline Shape mixed_shape(Index rows) {
  Shape shape;
  shape.uniform = false;
  for (Index row = 0; row < rows; ++row) {
    shape.append(std::llround(std::pow(4096.0, random_value(0, row) - 1)));
  }
  return shape;
}

template <class Nest>
void fill_rows(Nest& nest, const Shape& shape, int seed) {
  for (Index row = 0; row < shape.rows(); ++row) {
    double* values = nest.row_to_write(row);
    for (Index k = 0; k < shape.length(row); ++k) {
      values[k] = random_value(seed, shape.offset(row) + k);
    }
  }
}

template <class RowAt>
void check_rows(const Shape& shape, int seed, RowAt row_at) {
  for (Index row = 0; row < shape.rows(); ++row) {
    const double* values = row_at(row);
    for (Index k = 0; k < shape.length(row); ++k) {
      require(values[k] == random_value(seed, shape.offset(row) + k) + 1, "a row came back wrong");
    }
  }
}

template <class Nest>
Figure first_move(const Shape& shape) {
  std::optional<Nest> nest;
  return median_time([&](int pass) { fill_rows(nest.emplace(shape), shape, pass); },
                     [&](int) {
                       nest->add_one();
                       nest->wait();
                     },
                     [&](int pass) { check_rows(shape, pass, [&](Index row) { return nest->row_to_read(row); }); });
}

template <class Nest>
Figure round_trip(const Shape& shape) {
  Nest nest(shape);
  std::vector<const double*> rows(to_size(shape.rows()));
  return median_time([&](int pass) { fill_rows(nest, shape, pass); },
                     [&](int) {
                       nest.add_one();
                       for (std::size_t row = 0; row < rows.size(); ++row) {
                         rows[row] = nest.row_to_read(static_cast<Index>(row));
                       }
                     },
                     // Only through the pointers, so that no fetch can hide off the clock.
                     [&](int pass) { check_rows(shape, pass, [&](Index row) { return rows[to_size(row)]; }); });
}

inline constexpr Index first_move_rows = 100'000;

template <class Nest>
void add_first_move(Suite& suite, const Contender& who) {
  suite.push_back({"row1/first_move_" + std::to_string(first_move_rows), who,
                   [] { return first_move<Nest>(uniform_shape(first_move_rows)); }});
}

template <class Nest>
void add_round_trips(Suite& suite, const Contender& who, const std::string& variant, Shape (*make_shape)(Index),
                     Index most_rows = 100'000) {
  for (Index rows = 1'000; rows <= most_rows; rows *= 10) {
    suite.push_back(
        {"row2/" + variant + "_" + std::to_string(rows), who, [=] { return round_trip<Nest>(make_shape(rows)); }});
  }
}

template <class Nest, class WrapperNest>
void add_all_round_trips(Suite& suite, const Contender& who) {
  add_round_trips<Nest>(suite, who, "uniform", uniform_shape);
  add_round_trips<Nest>(suite, who, "shuffled", shuffled_shape);
  add_round_trips<Nest>(suite, who, "mixed", mixed_shape, 10'000);
  add_round_trips<WrapperNest>(suite, who, "wrappers", uniform_shape);
}

}  // namespace bench
