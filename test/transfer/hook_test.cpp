// When hooks run, what they may do, and what happens to wrappers that kernels change.

#include "support/arrays.hpp"
#include "support/wrappers.hpp"

#include <ferry/ferry.hpp>

#include <catch2/catch_test_macros.hpp>

#include <functional>
#include <stdexcept>
#include <utility>

namespace hook_test {

using namespace ferry_test;

/// Keeps a raw pointer that its hook points at the right space.
struct Cached {
  View<const int> table;
  const int* pointer = nullptr;
  int scale = 1;

  void move(ferry::Space space) { pointer = table.data(space); }
  FERRY_HOST_DEVICE int operator()(int x) const { return scale * pointer[x]; }
};

/// Its hook does whatever the test asks.
struct Scripted {
  static inline std::function<void(Scripted&, ferry::Space)> script;
  Array<int> values;

  void move(ferry::Space space) {
    values.move(space);
    if (script) {
      script(*this, space);
    }
  }
  FERRY_HOST_DEVICE int operator()(int x) const { return values[x]; }
};

struct Scaler {
  View<int> out;
  Cached factor;

  void move(ferry::Space space) {
    out.move(space);
    factor.move(space);
  }
  FERRY_HOST_DEVICE void operator()(Index i) const { out[i] *= factor(0); }
};

void count_on_device(View<const Counter> counters) {
  ferry::for_each(ferry::device, counters.size(), FERRY_LAMBDA(Index i) { counters[i].cells[0] += 1; });
}

void swap_on_device(View<Lookup> lookups) {
  ferry::for_each(
      ferry::device, 1, FERRY_LAMBDA(Index) {
        Lookup first;
        first = lookups[0];
        lookups[0] = lookups[1];
        lookups[1] = first;
      });
}

TEST_CASE("A hook can cache the device address, and the bytes arrive with the batch", "[hooks]") {
  FERRY_NEEDS_DEVICE();
  Array<int> table = counting(3, 10);
  const Array<Cached> wrappers = array_of(Cached{table.cview()});
  CHECK(evaluate_on_device(wrappers, 2) == Ints{12});

  SECTION("after the table changes") { table[2] = 99; }
  SECTION("after the table's device copy moves elsewhere") {
    table[2] = 99;
    table.drop_device_copy();
  }
  Array<int> squatter = filled(3, -1);
  squatter.move(ferry::device);
  CHECK(evaluate_on_device(wrappers, 2) == Ints{99});
}

TEST_CASE("A hook runs on an image, and the host element is untouched", "[hooks]") {
  FERRY_NEEDS_DEVICE();
  if (!separate_memory) {
    SKIP("with one copy of the data, hooks run in place");
  }
  const Array<int> table = counting(1, 4);
  const Array<Cached> wrappers = array_of(Cached{table.cview()});
  CHECK(evaluate_on_device(wrappers, 0) == Ints{4});
  CHECK(wrappers[0].pointer == nullptr);
}

TEST_CASE("After a kernel writes the elements, they come home and their hooks run with the host", "[hooks]") {
  FERRY_NEEDS_DEVICE();
  Array<int> table = counting(1, 4);
  Array<Cached> wrappers = array_of(Cached{table.cview()});
  const auto v = wrappers.view();
  ferry::for_each(ferry::device, 1, FERRY_LAMBDA(Index i) { v[i].scale = v[i](0); });
  add_on_device(table.view(), 1);
  const Cached& at_home = std::as_const(wrappers)[0];
  REQUIRE(at_home.pointer != nullptr);
  REQUIRE(is_host_pointer(at_home.pointer));
  CHECK(at_home(0) == 20);
}

TEST_CASE("Host kernels get host-ready elements", "[hooks]") {
  FERRY_NEEDS_DEVICE();
  Array<int> table = counting(1, 4);
  const Array<Cached> wrappers = array_of(Cached{table.cview()});
  const auto v = wrappers.cview();
  for (const int expected : {5, 6}) {
    add_on_device(table.view(), 1);
    CHECK(ferry::sum(ferry::host, 1, [=](Index i) { return v[i].pointer == nullptr ? -1 : v[i](0); }) == expected);
    CHECK(evaluate_on_device(wrappers, 0) == Ints{expected});
  }
}

TEST_CASE("An explicit move always runs the hooks, and a launch only for changed elements", "[hooks]") {
  FERRY_NEEDS_DEVICE();
  Array<int> table = filled(1, 1);
  Array<Lookup> lookups;
  for (int i = 0; i < 100; ++i) {
    lookups.push_back({table.cview()});
  }
  REQUIRE(evaluate_on_device(lookups, 0) == Ints(100, 1));

  const Meter meter;
  SECTION("nothing changed") {
    CHECK(evaluate_on_device(lookups, 0) == Ints(100, 1));
    CHECK(meter.hooks_run() == 0);
    CHECK(meter.links_visited() == 0);
    CHECK(meter.bytes_to_device() == 0);
  }
  SECTION("the values of the shared table changed") {
    table[0] = 2;
    CHECK(evaluate_on_device(lookups, 0) == Ints(100, 2));
    CHECK(meter.hooks_run() == 0);
    CHECK(meter.bytes_to_device() == moved_ints(1));
  }
  SECTION("one element changed") {
    lookups[50].table = table.cview();
    CHECK(evaluate_on_device(lookups, 0) == Ints(100, 1));
    CHECK(meter.hooks_run() >= 1);
    CHECK(meter.hooks_run() <= 4);
  }
  SECTION("an explicit move") {
    lookups.move(ferry::device);
    CHECK(meter.hooks_run() >= 100);
  }
}

TEST_CASE("A table that many wrappers share moves once", "[hooks]") {
  FERRY_NEEDS_DEVICE();
  constexpr Index length = 100'000;
  Array<int> table = filled(length, 1);
  Array<Lookup> first(10);
  for (Lookup& lookup : first) {
    lookup.table = table.cview();
  }
  const Array<Lookup> second = array_of(Lookup{table.cview().subview(10, 5)});
  const Meter meter;
  CHECK(evaluate_on_device(first, 0) == Ints(10, 1));
  CHECK(evaluate_on_device(second, 0) == Ints{1});
  CHECK(meter.bytes_to_device() <= moved_ints(length + (length / 10)));

  // Whichever array is launched first brings the change; the other must not be left behind.
  table[10] = 2;
  CHECK(evaluate_on_device(second, 0) == Ints{2});
  table[0] = 3;
  CHECK(evaluate_on_device(second, 0) == Ints{2});
  CHECK(evaluate_on_device(first, 0) == Ints(10, 3));
}

TEST_CASE("A mutable view inside an element counts as written, even under a const view", "[hooks]") {
  FERRY_NEEDS_DEVICE();
  Array<int> cells = filled(2, 0);
  const Array<Counter> counters{{cells.view().subview(0, 1)}, {cells.view().subview(1, 1)}};
  count_on_device(counters.cview());
  CHECK(on_host(cells) == Ints{1, 1});
  count_on_device(counters.cview());
  CHECK(counters[1](0) == 2);
  cells[0] = 10;
  count_on_device(counters.cview());
  CHECK(on_host(cells) == Ints{11, 3});
}

TEST_CASE("The hook of a kernel functor runs on a copy, for the kernel's space", "[hooks]") {
  FERRY_NEEDS_DEVICE();
  Array<int> out = counting(3);
  Array<int> factor = filled(1, 2);
  const Scaler scaler{out.view(), {factor.cview()}};
  ferry::for_each(ferry::device, 3, scaler);
  add_on_device(factor.view(), 3);
  ferry::for_each(ferry::host, 3, scaler);
  CHECK(on_device(out) == Ints{0, 10, 20});
  CHECK(scaler.factor.pointer == nullptr);
}

TEST_CASE("Moving a free-standing object runs its hook in place", "[hooks]") {
  FERRY_NEEDS_DEVICE();
  Array<int> table = counting(2, 7);
  Cached cached{table.cview()};
  ferry::move(cached, ferry::device);
  const int* const raw = cached.pointer;
  CHECK(ferry::is_device_pointer(raw));
  const int total = ferry::sum(ferry::device, 2, FERRY_LAMBDA(Index i) { return raw[i]; });
  CHECK(total == 15);

  add_on_device(table.view(), 1);
  ferry::move(cached, ferry::host);
  REQUIRE(is_host_pointer(cached.pointer));
  CHECK(cached(1) == 9);
}

TEST_CASE("A hook that resizes, launches, reads or throws fails the launch and changes nothing", "[hooks]") {
  FERRY_NEEDS_DEVICE();
  Array<int> other = counting(2);
  Array<Scripted> elements(2);
  elements[0].values = filled(1, 1);
  elements[1].values = filled(1, 2);

  SECTION("resizing a member") {
    Scripted::script = [](Scripted& self, ferry::Space) { self.values.resize(5); };
  }
  SECTION("appending to another array") {
    Scripted::script = [&other](Scripted&, ferry::Space) { other.push_back(1); };
  }
  SECTION("appending amid that array's own appends") {
    other.reserve(10);
    other.pop_back();
    other.push_back(1);
    Scripted::script = [&other](Scripted&, ferry::Space) { other.push_back(1); };
  }
  SECTION("launching") {
    Scripted::script = [&other](Scripted&, ferry::Space) { add_on_device(other.view(), 1); };
  }
  SECTION("reading a member") {
    Scripted::script = [](Scripted& self, ferry::Space) { static_cast<void>(std::as_const(self.values)[0]); };
  }
  SECTION("reading another array") {
    Scripted::script = [&other](Scripted&, ferry::Space) { static_cast<void>(std::as_const(other)[0]); };
  }
  CHECK_THROWS_MATCHES(evaluate_on_device(elements, 0), ferry::Error, says("hook"));

  Scripted::script = [](Scripted&, ferry::Space) { throw std::runtime_error("the user's own"); };
  CHECK_THROWS_WITH(evaluate_on_device(elements, 0), "the user's own");

  Scripted::script = nullptr;
  CHECK(on_host(other) == Ints{0, 1});
  CHECK(on_host(elements[0].values) == Ints{1});
  CHECK(evaluate_on_device(elements, 0) == Ints{1, 2});
}

TEST_CASE("Wrappers that a kernel swapped each read the other's table", "[hooks]") {
  FERRY_NEEDS_DEVICE();
  Array<int> oil = counting(3, 10, "oil");
  Array<int> gas = counting(3, 20, "gas");
  Array<Lookup> lookups{{oil.cview()}, {gas.cview().subview(1, 2)}};
  swap_on_device(lookups.view());

  SECTION("on the host") {
    CHECK(lookups[0](0) == 21);
    CHECK(lookups[0].table.size() == 2);
    CHECK(lookups[1](0) == 10);
    CHECK(evaluate_on_device(lookups, 0) == Ints{21, 10});
  }
  SECTION("after a table changes on the host") {
    gas[1] = 50;
    CHECK(evaluate_on_device(lookups.cview().subview(0, 1), 0) == Ints{50});
    CHECK(evaluate_on_device(lookups, 0) == Ints{50, 10});
  }
  SECTION("after a table loses its device copy") {
    gas.drop_device_copy();
    gas[1] = 50;
    CHECK(evaluate_on_device(lookups, 0) == Ints{50, 10});
  }
  SECTION("after the host rewrites one of them") {
    lookups[0].table = oil.cview().subview(2, 1);
    oil[0] = 50;
    gas.resize(0);
    CHECK(evaluate_on_device(lookups, 0) == Ints{12, 50});
  }
  SECTION("until that table is resized") {
    oil.resize(4);
    CHECK_THROWS_MATCHES(evaluate_on_device(lookups, 0), ferry::StaleView, says("oil"));
    CHECK(lookups[0](0) == 21);
    CHECK_THROWS_MATCHES(lookups[1](0), ferry::StaleView, says("oil"));
  }
}

TEST_CASE("A view that a kernel stored in a wrapper is tracked from then on", "[hooks]") {
  FERRY_NEEDS_DEVICE();
  Array<int> before = filled(1, 1, "before");
  Array<int> after = counting(4, 10, "after");
  Array<Lookup> lookups{{before.cview()}};
  const auto v = lookups.view();
  const auto replacement = after.cview();
  ferry::for_each(ferry::device, 1, FERRY_LAMBDA(Index i) { v[i].table = replacement.subview(2, 2); });

  SECTION("a change to its table is seen by a kernel") {
    after[2] = 50;
    CHECK(evaluate_on_device(lookups, 0) == Ints{50});
  }
  SECTION("a change to its table is seen by the host") {
    add_on_device(after.view(), 1);
    CHECK(lookups[0](0) == 13);
  }
  SECTION("its table may lose its device copy before the wrapper comes home") {
    after.drop_device_copy();
    Array<int> squatter = filled(4, -1);
    squatter.move(ferry::device);
    CHECK(std::as_const(lookups)[0](0) == 12);
    CHECK(evaluate_on_device(lookups, 0) == Ints{12});
  }
  SECTION("the table it replaced may die") {
    before = Array<int>();
    CHECK(evaluate_on_device(lookups, 0) == Ints{12});
  }
  SECTION("it goes stale with its table") {
    after.resize(5);
    CHECK_THROWS_MATCHES(evaluate_on_device(lookups, 0), ferry::StaleView, says("after"));
  }
}

TEST_CASE("A mutable view that a kernel stored in a wrapper is written by later kernels", "[hooks]") {
  FERRY_NEEDS_DEVICE();
  Array<int> cells = filled(1, 5);
  Array<Counter> counters(1);
  const auto v = counters.view();
  const auto target = cells.view();
  ferry::for_each(ferry::device, 1, FERRY_LAMBDA(Index i) { v[i].cells = target; });
  CHECK(std::as_const(cells)[0] == 5);
  count_on_device(counters.cview());
  CHECK(std::as_const(cells)[0] == 6);
}

TEST_CASE("A view that a host kernel stored in a wrapper is checked like any other", "[hooks]") {
  FERRY_NEEDS_DEVICE();
  Array<int> table = filled(1, 5, "table");
  Array<Lookup> lookups(1);
  const auto v = lookups.view();
  const auto replacement = table.cview();
  ferry::for_each(ferry::host, 1, [=](Index i) { v[i].table = replacement; });
  add_on_device(table.view(), 1);
  CHECK(lookups[0](0) == 6);
  CHECK(evaluate_on_device(lookups, 0) == Ints{6});
  table.resize(2);
  CHECK_THROWS_AS(lookups[0](0), ferry::StaleView);
}

}  // namespace hook_test
