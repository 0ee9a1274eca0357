// Rare meetings of features: views that kernels store, queues under pressure, and elements that misbehave.

#include "support/arrays.hpp"
#include "support/raw_device.hpp"
#include "support/wrappers.hpp"

#include <ferry/emulated.hpp>
#include <ferry/ferry.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <span>
#include <stdexcept>
#include <utility>

namespace corner_test {

using namespace ferry_test;

void point_at(View<Lookup> lookups, View<const int> table) {
  ferry::for_each("point", ferry::device, lookups.size(), FERRY_LAMBDA(Index i) { lookups[i].table = table; });
}

void point_at_rows(View<Lookup> lookups, View<const Array<int>> rows) {
  ferry::for_each(
      "point at rows", ferry::device, lookups.size(), FERRY_LAMBDA(Index i) { lookups[i].table = rows[i].cview(); });
}

template <class Element>
void copy_on_device(View<Element> to, View<const Element> from) {
  ferry::for_each("copy", ferry::device, to.size(), FERRY_LAMBDA(Index i) { to[i] = from[i]; });
}

void count_on(const ferry::Queue& queue, View<const Counter> counters) {
  ferry::for_each("count", queue, counters.size(), FERRY_LAMBDA(Index i) { ++counters[i].cells[0]; });
}

void fill_on_host(View<int> values, int value) {
  ferry::for_each("fill", ferry::host, values.size(), [=](Index i) { values[i] = value; });
}

/// A functor, so that its views are bound in this order.
struct AddFirsts {
  View<const int> first;
  View<const int> second;
  View<int> out;

  FERRY_HOST_DEVICE void operator()(Index /*i*/) const { out[0] = first[0] + second[0]; }
};

struct LargeBody {
  View<int> out;
  int values[2000] = {};

  FERRY_HOST_DEVICE void operator()(Index i) const { out[i] = values[i] + 1; }
};

/// Its constructor reads the array that it is being added to.
struct Total {
  int value = 1;

  Total() = default;
  explicit Total(View<const Total> earlier);
  FERRY_HOST_DEVICE int operator()(int /*x*/) const { return value; }
};

Total::Total(View<const Total> earlier) : value(evaluate_on_device<Total>(earlier, 0).back() + 1) {}

struct NestedTotal {
  Array<int> values{1};

  NestedTotal() = default;
  explicit NestedTotal(View<const NestedTotal> earlier);
  void move(ferry::Space space) { values.move(space); }
  FERRY_HOST_DEVICE int operator()(int /*x*/) const { return values[0]; }
};

NestedTotal::NestedTotal(View<const NestedTotal> earlier)
    : values{evaluate_on_device<NestedTotal>(earlier, 0).back() + 1} {}

template <class Element>
Ints grow_from_itself() {
  Array<Element> totals("totals", 1);
  for (int i = 0; i < 5; ++i) totals.emplace_back(totals.cview());
  return evaluate_on_device(totals, 0);
}

struct Fragile {
  bool breaks = false;

  explicit Fragile(bool when_copied) : breaks(when_copied) {}
  Fragile(Fragile&&) noexcept = default;
  Fragile(const Fragile& other) {
    if (other.breaks) throw std::runtime_error("broken");
  }
  Fragile& operator=(const Fragile&) = default;
  Fragile& operator=(Fragile&&) noexcept = default;
  ~Fragile() = default;
};

struct Grid {
  Array<Grid, 2> cells;

  void move(ferry::Space space) { cells.move(space); }
};

struct Shared {
  View<const Lookup> lookups;

  FERRY_HOST_DEVICE int operator()(int x) const { return lookups[lookups.size() - 1](x); }
};

void touch(View<ferry::Adopted<int>> all) {
  ferry::for_each("touch", ferry::device, all.size(), FERRY_LAMBDA(Index i) { ++all[i][0]; });
}

int add_firsts(View<ferry::Adopted<const int>> all) {
  return ferry::sum("firsts", ferry::device, all.size(), FERRY_LAMBDA(Index i) { return all[i][0]; });
}

struct Vertex {
  View<Vertex> graph;
  int visits = 0;
};

void visit_on_host(View<Vertex> graph) {
  ferry::for_each("visit", ferry::host, graph.size(), [=](Index i) { ++graph[i].visits; });
}

TEST_CASE("A view that kernels hand from one array to the next still follows its table", "[corner]") {
  FERRY_NEEDS_DEVICE();
  Array<int> table = filled(1, 1);
  Array<Lookup> first("first", 1);
  Array<Lookup> second("second", 1);
  point_at(first.view(), table.cview());
  copy_on_device<Lookup>(second.view(), first.cview());
  table[0] = 2;
  CHECK(evaluate_on_device(second, 0) == Ints{2});
}

TEST_CASE("A view that a kernel took of a row survives the nest's leaving the device", "[corner]") {
  FERRY_NEEDS_DEVICE();
  const Nest nest = numbered_rows(2, 100);
  Array<Lookup> lookups("lookups", 2);
  point_at_rows(lookups.view(), nest.cview());
  nest.drop_device_copy();
  const Array<int> squatter = filled(100, 7);
  squatter.move(ferry::device);
  nest.move(ferry::device);
  CHECK(evaluate_on_device(lookups, 0) == Ints{0, 1});
}

TEST_CASE("A write through a view that a kernel copied is ordered across queues", "[corner]") {
  FERRY_NEEDS_DEVICE();
  const ferry::Queue queue;
  Array<int> cells = filled(1, 0);
  const Array<Counter> first = array_of(Counter{cells.view()});
  Array<Counter> second("second", 1);
  copy_on_device<Counter>(second.view(), first.cview());
  count_on(queue, second.cview());
  CHECK(on_host(cells) == Ints{1});
}

TEST_CASE("The host waits for an upload whose launch had to take memory back from a queue", "[corner]") {
  FERRY_NEEDS_DRIVER();
  const RestoreSettings restore;
  const ferry::Queue queue;
  constexpr Index large = Index{4} << 20;
  ferry::trim();
  Array<int> small = filled(1, 1);
  Array<int> out("out", 1);
  out.move(ferry::device);
  {
    Array<int> dying("dying", large);
    ferry::for_each(queue, 1, AddFirsts{out.cview(), out.cview(), dying.view()});
  }
  ferry::set_limits({static_cast<std::size_t>(ferry::stats().device_bytes_reserved), ferry::limits().pinned_bytes});
  const Array<int> zeros("zeros", large);
  ferry::for_each(ferry::device, 1, AddFirsts{small.cview(), zeros.cview(), out.view()});
  small[0] = 2;
  CHECK(on_host(out) == Ints{1});
}

TEST_CASE("A large body can be launched on a queue again after its launch failed", "[corner]") {
  FERRY_NEEDS_EMULATED_DEVICE();
  const RestoreSettings restore;
  const ferry::Queue queue;
  Array<int> out("out", 2);
  const LargeBody body{out.view()};
  ferry::emulated::faults().fail(ferry::emulated::Call::launch);
  CHECK_THROWS_AS(ferry::for_each(queue, 2, body), ferry::DeviceError);
  ferry::for_each(queue, 2, body);
  CHECK(on_host(out) == Ints{1, 1});
}

TEST_CASE("A host loop that fails to start keeps the values that it meant to overwrite", "[corner]") {
  FERRY_NEEDS_EMULATED_DEVICE();
  const RestoreSettings restore;
  Array<int> values = filled(2, 1);
  add_on_device(values.view(), 1);
  ferry::emulated::faults().fail(ferry::emulated::Call::wait);
  CHECK_THROWS_AS(fill_on_host(values.overwrite(), 7), ferry::DeviceError);
  CHECK(on_host(values) == Ints{2, 2});
}

TEST_CASE("A new element's constructor may launch on the array that it joins", "[corner]") {
  FERRY_NEEDS_DEVICE();
  CHECK(grow_from_itself<Total>() == Ints{1, 2, 3, 4, 5, 6});
  CHECK(grow_from_itself<NestedTotal>() == Ints{1, 2, 3, 4, 5, 6});
}

TEST_CASE("Ragged rows stay as they were if assigning to them throws", "[corner]") {
  ferry::ArrayOfArrays<Fragile> source("source");
  source.append_row(std::array{false, true});
  source.append_row(std::array{false});
  ferry::ArrayOfArrays<Fragile> target("target");
  target.append_row(std::array{false});
  CHECK_THROWS_AS(target = source, std::runtime_error);
  REQUIRE(target.size() == 1);
  CHECK(target[0].size() == 1);

  source[0][1].breaks = false;
  target = source;
  CHECK(target.size() == 2);
  CHECK(target.name() == "target");
}

TEST_CASE("An array of rank 2 can be assigned one that its own element holds", "[corner]") {
  Grid grid;
  grid.cells.resize(1, 1);
  grid.cells(0, 0).cells.resize(2, 3);
  grid.cells = grid.cells(0, 0).cells;
  CHECK(grid.cells.extent(0) == 2);
  CHECK(grid.cells.extent(1) == 3);
}

TEST_CASE("Adopted memory can be moved out of an array that a kernel wrote", "[corner]") {
  FERRY_NEEDS_DEVICE();
  Ints values(4, 0);
  Array<ferry::Adopted<int>> all("all");
  ferry::Adopted<int>& held = all.emplace_back(ferry::adopt(values));
  touch(all.view());
  const ferry::Adopted<int> taken = std::move(held);
  all.clear();
  CHECK(ferry::pin_count(values.data()) == 1);
  CHECK(taken[0] == 1);
}

TEST_CASE("Constant adopted memory is never written, even in an array that is", "[corner]") {
  FERRY_NEEDS_DEVICE();
  static constexpr std::array<int, 2> constants{3, 4};
  Array<ferry::Adopted<const int>> all("all");
  all.push_back(ferry::adopt(std::span(constants)));
  CHECK(add_firsts(all.view()) == 3);
  CHECK(all[0][1] == 4);
}

// The rest are many times slower if their cost is quadratic.

TEST_CASE("Asking an array of wrappers for its end at every step takes linear time", "[corner]") {
  FERRY_NEEDS_DEVICE();
  const Array<int> table = counting(2);
  Array<Lookup> lookups("lookups", 100000);
  for (int round = 0; round < 2; ++round) {
    // NOLINTNEXTLINE(modernize-loop-convert): that would ask only once
    for (Lookup* each = lookups.begin(); each != lookups.end(); ++each) each->table = table.cview().subview(round, 1);
    CHECK(evaluate_on_device(lookups, 0).back() == round);
  }
}

TEST_CASE("Many wrappers that share a long array of wrappers move in linear time", "[corner]") {
  FERRY_NEEDS_DEVICE();
  const Array<int> table = filled(1, 5);
  Array<Lookup> lookups("lookups", 8000);
  for (Lookup& each : lookups) each.table = table.cview();
  Array<Shared> cells("cells", 100000);
  for (Shared& each : cells) each.lookups = lookups.cview();
  CHECK(evaluate_on_device(cells, 0).back() == 5);
}

TEST_CASE("A host loop over elements that all view their own array takes linear time", "[corner]") {
  Array<Vertex> graph("graph", 100000);
  for (Vertex& each : graph) each.graph = graph.view();
  visit_on_host(graph.view());
  visit_on_host(graph.view());
  CHECK(graph[0].graph[1].visits == 2);
}

}  // namespace corner_test
