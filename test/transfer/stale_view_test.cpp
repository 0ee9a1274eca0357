#include "support/arrays.hpp"
#include "support/wrappers.hpp"

#include <ferry/ferry.hpp>

#include <catch2/catch_test_macros.hpp>

#include <optional>
#include <utility>

namespace stale_view_test {

using namespace ferry_test;
using ferry::StaleView;

TEST_CASE("A view goes stale when its owner changes size, is assigned to or dies", "[stale]") {
  FERRY_NEEDS_DEVICE();
  std::optional<Array<int>> owner = counting(8, 0, "porosity");
  Array<int>& a = owner.value();
  a.resize(4);  // leaves spare capacity, which must not matter
  const auto view = a.view();
  const Array<Lookup> holder = array_of(Lookup{view});
  REQUIRE(evaluate_on_device(holder, 1) == Ints{1});
  REQUIRE(view[1] == 1);

  const Array<int> other = counting(4);
  SECTION("grown within its capacity") { a.push_back(1); }
  SECTION("grown past its capacity") { a.resize(10'000); }
  SECTION("shrunk") { a.resize(3); }
  SECTION("resized and resized back") {
    a.resize(5);
    a.resize(4);
  }
  SECTION("assigned a copy of the same size") { a = other; }
  SECTION("assigned a temporary") { a = counting(4); }
  SECTION("destroyed") { owner.reset(); }

  CHECK_THROWS_MATCHES(view[0], StaleView, says("porosity"));
  CHECK_THROWS_AS(view.data(), StaleView);
  CHECK_THROWS_AS(view.begin(), StaleView);
  CHECK_THROWS_AS(view.data(ferry::device), StaleView);
  CHECK_THROWS_AS(view.move(ferry::device), StaleView);
  CHECK_THROWS_MATCHES(add_on_device(view, 1), StaleView, says("porosity"));
  CHECK_THROWS_MATCHES(ferry::for_each(ferry::host, 1, [=](Index i) { view[i] = 0; }), StaleView, says("porosity"));
  CHECK_THROWS_MATCHES(evaluate_on_device(holder, 1), StaleView, says("porosity"));
  CHECK_THROWS_MATCHES(holder[0](1), StaleView, says("porosity"));
}

TEST_CASE("A view taken amid appends goes stale at the next one", "[stale]") {
  Array<int> a("growing");
  a.reserve(100);
  for (int run = 1; run <= 4; ++run) {
    for (int i = 0; i < run; ++i) a.push_back(run);
    const auto view = a.cview();
    REQUIRE(view[view.size() - 1] == run);
    a.push_back(0);
    CHECK_THROWS_MATCHES(view[0], StaleView, says("growing"));
    a.pop_back();
    CHECK_THROWS_MATCHES(view[0], StaleView, says("growing"));
  }
  CHECK(on_host(a) == Ints{1, 2, 2, 3, 3, 3, 4, 4, 4, 4});
}

TEST_CASE("A change of shape makes views stale even when the size stays", "[stale]") {
  Array<int, 2> grid("grid", 2, 3);
  const auto view = grid.view();
  REQUIRE(view(1, 2) == 0);
  grid.resize(3, 2);
  CHECK_THROWS_MATCHES(view(0, 0), StaleView, says("grid"));
}

TEST_CASE("A view of a dead array stays stale when new arrays take its place", "[stale]") {
  View<const int> view;
  {
    const Array<int> dead = counting(4);
    view = dead.cview();
  }
  for (int round = 0; round < 3; ++round) {
    const Nest successors = numbered_rows(2000, 4);
    CHECK_THROWS_AS(view[0], StaleView);
  }
}

TEST_CASE("Views follow the storage through a move and a swap", "[stale]") {
  FERRY_NEEDS_DEVICE();
  Array<int> a = filled(2, 1);
  Array<int> b = filled(3, 2);
  const auto of_a = a.view();
  const auto of_b = b.view();
  const Array<Lookup> holder = array_of(Lookup{of_a});
  REQUIRE(evaluate_on_device(holder, 0) == Ints{1});

  std::swap(a, b);
  Array<int> c = std::move(b);
  b = counting(1);
  c[0] = 7;
  add_on_device(of_b, 1);
  CHECK(evaluate_on_device(holder, 0) == Ints{7});
  CHECK(on_host(of_a) == Ints{7, 1});
  CHECK(on_host(a) == Ints{3, 3, 3});
}

TEST_CASE("An array that merely holds a stale view can be fetched, copied, repaired and destroyed", "[stale]") {
  FERRY_NEEDS_DEVICE();
  Array<int> cells = counting(2, 0, "cells");
  Array<Counter> counters = array_of(Counter{cells.view()});
  const auto v = counters.view();
  ferry::for_each(ferry::device, 1, FERRY_LAMBDA(Index i) { v[i].calls = 5; });
  cells = counting(2, 40);

  SECTION("indexed") { CHECK(counters[0].calls == 5); }
  SECTION("moved to the host") { counters.move(ferry::host); }
  SECTION("grown") {
    counters.resize(1000);
    counters.resize(1);
  }
  SECTION("copied and assigned") {
    const Array<Counter> copy = counters;
    counters = copy;
  }
  SECTION("stripped of its device copy") { counters.drop_device_copy(); }
  CHECK_THROWS_AS(evaluate_on_device(counters, 1), StaleView);
  CHECK_THROWS_AS(counters[0](1), StaleView);

  counters[0].cells = cells.view();
  CHECK(counters[0].calls == 5);
  CHECK(evaluate_on_device(counters, 1) == Ints{41});
}

TEST_CASE("A stale view deep in a nest stops every launch until it is replaced", "[stale]") {
  FERRY_NEEDS_DEVICE();
  Array<int> table = filled(1, 10, "viscosity");
  Array<Material> materials(1);
  materials[0].samples = filled(1, 1);
  materials[0].lookups.push_back({table.cview()});
  REQUIRE(evaluate_on_device(materials, 0) == Ints{11});

  table.push_back(0);
  CHECK_THROWS_MATCHES(evaluate_on_device(materials, 0), StaleView, says("viscosity"));
  CHECK_THROWS_MATCHES(evaluate_on_device(materials, 0), StaleView, says("viscosity"));
  materials[0].lookups[0].table = table.cview();
  CHECK(evaluate_on_device(materials, 0) == Ints{11});
}

TEST_CASE("A launch whose window leaves a stale wrapper out succeeds", "[stale]") {
  FERRY_NEEDS_DEVICE();
  const Array<int> kept = filled(1, 1);
  Array<int> replaced = filled(1, 2);
  const Array<Lookup> lookups{{kept.cview()}, {replaced.cview()}};
  REQUIRE(evaluate_on_device(lookups, 0) == Ints{1, 2});
  replaced.resize(2);
  CHECK(evaluate_on_device(lookups.cview().subview(0, 1), 0) == Ints{1});
  CHECK_THROWS_AS(evaluate_on_device(lookups, 0), StaleView);
}

TEST_CASE("A launch that meets a stale view leaves its other arrays as they were", "[stale]") {
  FERRY_NEEDS_DEVICE();
  Array<int> out = counting(3, 1);
  Array<int> in = counting(3);
  const auto stale = in.cview();
  in.resize(4);
  const Meter meter;
  CHECK_THROWS_AS(double_on_device(out.overwrite(), stale), StaleView);
  CHECK(on_host(out) == Ints{1, 2, 3});
  CHECK(meter.transfers() == 0);
  CHECK(on_device(out) == Ints{1, 2, 3});
}

}  // namespace stale_view_test
