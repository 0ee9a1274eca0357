// Row 3: the host changes 1% of a resident nest, and a kernel copies every row out.
//
// A Nest is built from the values of all its rows and has
//   void write_row(Index row, const double* values)
//   void write_value(Index row, Index k, double value)
//   void copy_out()          upload, kernel and sync
//   Checksum checksum()      of what was copied out
#pragma once

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "harness/data.hpp"
#include "harness/suite.hpp"
#include "workloads/nests.hpp"

namespace bench {

inline constexpr Index resident_rows = 10'000;
inline constexpr Index resident_values = resident_rows * row_length;
inline constexpr Index changed_rows = 100;

enum class Change : std::uint8_t { row_by_copy, row_by_index, one_value };

/// Draws each pass's changes, and keeps the checksum that the nest should then have.
class ChangePlan {
 public:
  explicit ChangePlan(Index values_per_row) : values_per_row_(values_per_row) {
    std::iota(rows_.begin(), rows_.end(), Index{0});
  }

  void draw(int pass) {
    new_values_ = random_values(pass + 1, changed_rows * row_length);
    for (Index j = 0; j < changed_rows; ++j) {
      const auto pick = j + static_cast<Index>((random_value(pass, j) - 1) * static_cast<double>(resident_rows - j));
      std::swap(rows_[to_size(j)], rows_[to_size(pick)]);
      for (Index k = 0; k < values_per_row_; ++k) {
        const Index i = row(j) * row_length + k;
        const double old_value = std::exchange(values_[to_size(i)], new_values(j)[k]);
        checksum_ += checksum_term(i, new_values(j)[k]) - checksum_term(i, old_value);
      }
    }
  }

  [[nodiscard]] Index row(Index change) const { return rows_[to_size(change)]; }
  [[nodiscard]] const double* new_values(Index change) const { return &new_values_[to_size(change * row_length)]; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  [[nodiscard]] Checksum checksum() const { return checksum_; }

 private:
  Index values_per_row_;
  std::vector<double> values_ = random_values(0, resident_values);
  Checksum checksum_ = host_checksum(resident_values, [](Index i) { return random_value(0, i); });
  std::vector<Index> rows_ = std::vector<Index>(to_size(resident_rows));
  std::vector<double> new_values_;
};

template <class Nest, Change How>
Figure few_changes() {
  constexpr Index values_per_row = How == Change::one_value ? 1 : row_length;
  ChangePlan plan(values_per_row);
  Nest nest(plan.values());
  nest.copy_out();
  return median_time([&](int pass) { plan.draw(pass); },
                     [&](int) {
                       for (Index j = 0; j < changed_rows; ++j) {
                         const Index row = plan.row(j);
                         const double* values = plan.new_values(j);
                         if constexpr (How == Change::row_by_copy) {
                           nest.write_row(row, values);
                         } else {
                           for (Index k = 0; k < values_per_row; ++k) {
                             nest.write_value(row, k, values[k]);
                           }
                         }
                       }
                       nest.copy_out();
                     },
                     [&](int) { require(nest.checksum() == plan.checksum(), "the kernel missed a change"); });
}

template <class ViewsOfOwners, class Nest>
void add_few_changes(Suite& suite, const Contender& who) {
  suite.push_back({"row3/owners", who, few_changes<ViewsOfOwners, Change::row_by_copy>});
  suite.push_back({"row3/nest_every_value", who, few_changes<Nest, Change::row_by_index>});
  suite.push_back({"row3/nest_one_value", who, few_changes<Nest, Change::one_value>});
}

}  // namespace bench
