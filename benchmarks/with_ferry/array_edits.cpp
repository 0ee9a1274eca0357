// Growing and rearranging arrays, each beside the plainest way to do the same.
#include <ferry/ferry.hpp>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "harness/data.hpp"
#include "harness/suite.hpp"

namespace bench::array_edits {

template <class Container>
[[gnu::noinline]] void push_all(Container& values, Index count, int pass) {
  for (Index i = 0; i < count; ++i) values.push_back(static_cast<double>(i + pass));
}

/// From empty, so that growth is included.
std::array<Figure, 2> push_back(Index count) {
  std::vector<double> vector;
  ferry::Array<double> array;
  const auto in_turn = [&](auto step) {
    return [&, step](int pass) { pass % 2 == 0 ? step(vector, pass) : step(array, pass); };
  };
  return paired_times(in_turn([]<class Container>(Container& values, int /*pass*/) { values = Container(); }),
                      in_turn([=](auto& values, int pass) { push_all(values, count, pass); }),
                      in_turn([=](const auto& values, int pass) {
                        Index i = 0;
                        for (const double value : values)
                          require(value == static_cast<double>(i++ + pass), "a value is wrong");
                        require(i == count, "the size is wrong");
                      }),
                      {.operations = static_cast<int>(count)});
}

template <class Layout>
using Grid = ferry::Array<double, 2, Layout>;

void fill_on_device(ferry::View<double, 2> grid) {
  const Index columns = grid.extent(1);
  ferry::for_each(
      ferry::device, grid.size(), FERRY_LAMBDA(Index n) { grid(n / columns, n % columns) = random_value(0, n); });
  ferry::wait();
}

/// The first `columns` are as `fill_on_device` left them, and the rest are zeros.
template <class Layout>
void check_on_device(ferry::View<const double, 2, Layout> grid, Index columns) {
  const Index wrong = ferry::sum(
      ferry::device, grid.size(), FERRY_LAMBDA(Index n) {
        const Index i = n / grid.extent(1);
        const Index j = n % grid.extent(1);
        return Index{grid(i, j) != (j < columns ? random_value(0, i * columns + j) : 0)};
      });
  require(wrong == 0, "a value is wrong");
}

template <class Layout>
Figure copy_to(Index rows, Index columns) {
  Grid<ferry::RowMajor> from("from", rows, columns);
  Grid<Layout> to("to", rows, columns);
  fill_on_device(from.overwrite());
  return median_time(
      [&](int /*pass*/) {
        ferry::fill(ferry::device, to.view(), 0.0);
        ferry::wait();
      },
      [&](int /*pass*/) {
        ferry::copy(ferry::device, from.cview(), to.view());
        ferry::wait();
      },
      [&](int /*pass*/) { check_on_device(to.cview(), columns); });
}

Figure add_column(Index rows, Index columns) {
  Grid<ferry::RowMajor> grid;
  return median_time(
      [&](int /*pass*/) {
        grid = Grid<ferry::RowMajor>(rows, columns);
        fill_on_device(grid.overwrite());
      },
      [&](int /*pass*/) {
        grid.resize(rows, columns + 1);
        ferry::wait();
      },
      [&](int /*pass*/) { check_on_device(grid.cview(), columns); });
}

const Cases cases([](Suite& suite) {
  for (const Index count : {1'000, 100'000, 10'000'000}) {
    add_pair(suite, "arrays/push_back_" + std::to_string(count), time_at_most(1.5, "vector"),
             [=] { return push_back(count); });
  }
  // The emulated device would take minutes.
  const Index size = ferry::backend == ferry::Backend::emulated ? mib : large / 4;
  for (const Index columns : {3, 27, 5000}) {
    const Index rows = size / columns;
    const std::string name = "arrays/rearrange_" + (std::to_string(columns) + "_columns");
    suite.push_back({name, {"same_layout"}, [=] { return copy_to<ferry::RowMajor>(rows, columns); }});
    suite.push_back({name, {"transpose", time_at_most(2, "same_layout")}, [=] {
                       return copy_to<ferry::ColumnMajor>(rows, columns);
                     }});
    suite.push_back({name, {"add_column"}, [=] { return add_column(rows, columns); }});
  }
});

}  // namespace bench::array_edits
