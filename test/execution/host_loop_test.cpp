#include "support/arrays.hpp"

#include <ferry/ferry.hpp>

#include <catch2/catch_test_macros.hpp>

#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

// One kind of host loop, launched again and again. Each is long enough to get the threads.

namespace host_loop_test {

using namespace ferry_test;

constexpr Index length = 2000;

Ints all(int value, Index count = length) { return Ints(static_cast<std::size_t>(count), value); }

void add(const View<int>& values, int step) {
  ferry::for_each(ferry::host, values.size(), [=](Index i) {
    if (step < 0) throw std::invalid_argument("step");
    values[i] += step;
  });
}

void set_depth(const std::vector<View<int>>& levels, int depth) {
  const View<int>& own = levels[static_cast<std::size_t>(depth)];
  ferry::for_each(ferry::host, length, [&levels, own, depth](Index i) {
    if (i == 0 && depth > 0) set_depth(levels, depth - 1);
    own[i] += depth + 1;
  });
}

/// Its bytes are of no use at another address.
struct Cursor {
  int values[2] = {};
  const int* at = values;

  Cursor() = default;
  Cursor(const Cursor& other) : values{other.values[0], other.values[1]}, at(values + (other.at - other.values)) {}
  Cursor& operator=(const Cursor&) = delete;
};

/// Each copy makes its view anew, as a part of the last.
struct Narrowing {
  View<const int> values;

  explicit Narrowing(const View<const int>& given) : values(given) {}
  Narrowing(const Narrowing& other) : values(other.values.subview(0, other.values.size())) {}
  Narrowing& operator=(const Narrowing&) = delete;
};

TEST_CASE("A host loop fetches the one view that is not ready, wherever its body holds it", "[execution]") {
  FERRY_NEEDS_DEVICE();
  const Array<int> ready = filled(length, 1);
  Array<int> away = filled(length, 0);
  const auto token = std::make_shared<int>();

  fill_on_device(away.view(), 2);
  CHECK(ferry::sum(ferry::host, length, [a = ready.cview(), b = away.cview(), c = ready.cview(), token](Index i) {
          return a[i] + b[i] + c[i];
        }) == 4 * length);
  CHECK(token.use_count() == 1);

  fill_on_device(away.view(), 3);
  const std::vector views{ready.cview(), away.cview()};
  CHECK(ferry::sum(ferry::host, length, [views](Index i) { return views[0][i] + views[1][i]; }) == 4 * length);

  fill_on_device(away.view(), 4);
  const Narrowing part(away.cview());
  CHECK(ferry::sum(ferry::host, length, [part](Index i) { return part.values[i]; }) == 4 * length);
}

TEST_CASE("A host loop over data that is ready still names a stale view and a captured owner", "[execution]") {
  Array<int> a = filled(length, 1, "shrunk");
  const View<int> old = a.view();
  add(old, 1);
  a.resize(length - 1);
  CHECK_THROWS_MATCHES(add(old, 1), ferry::StaleView, says("shrunk"));
  CHECK(on_host(a) == all(2, length - 1));
  CHECK_THROWS_MATCHES(ferry::sum("total", ferry::host, 1, [a](Index i) { return a[i]; }), ferry::Error,
                       says("kernel \"total\""));
}

TEST_CASE("A repeated host loop sees each change of its captures and its length", "[execution]") {
  Array<int> a(length);
  Array<int> b(length);
  for (const int step : {1, 1, 2, 2, 1}) add(a.view(), step);
  add(b.view(), 1);
  CHECK(on_host(a) == all(7));
  CHECK(on_host(b) == all(1));

  b = Array<int>(3 * length);
  add(b.view(), 1);
  CHECK(on_host(b) == all(1, 3 * length));

  for (const int count : {1500, 1600}) {
    CHECK(ferry::sum(ferry::host, count, [v = a.cview()](Index i) { return v[i]; }) == 7 * count);
  }
}

TEST_CASE("A repeated host loop takes turns with the device", "[execution]") {
  FERRY_NEEDS_DEVICE();
  Array<int> a(length);
  for (int round = 1; round <= 3; ++round) {
    for (int again = 0; again < 2; ++again) {
      ferry::for_each(ferry::host, length, [v = a.overwrite(), round](Index i) { v[i] = round; });
    }
    add_on_device(a.view(), 10);
    add(a.view(), 100);
    CHECK(on_device(a) == all(round + 110));
  }
}

TEST_CASE("A host loop's overwrite is a write to a promise that is older", "[execution]") {
  FERRY_NEEDS_DEVICE();
  Array<int> a = filled(length, 1);
  const View<int> promised = a.overwrite();
  ferry::for_each(ferry::host, length, [v = a.overwrite()](Index i) { v[i] = 2; });
  add_on_device(promised, 1);
  CHECK(on_host(a) == all(3));
}

TEST_CASE("A host loop runs again after it has thrown", "[execution]") {
  Array<int> a(length);
  add(a.view(), 1);
  CHECK_THROWS_AS(add(a.view(), -1), std::invalid_argument);
  add(a.view(), 1);
  CHECK(on_host(a) == all(2));
}

TEST_CASE("A host loop may launch its own kind", "[execution]") {
  Array<int> a(length);
  Array<int> b(length);
  Array<int> c(length);
  set_depth({a.view(), b.view(), c.view()}, 2);
  CHECK(on_host(a) == all(1));
  CHECK(on_host(b) == all(2));
  CHECK(on_host(c) == all(3));
}

TEST_CASE("A host loop copies its body with the copy constructor", "[execution]") {
  Cursor cursor;
  cursor.at = cursor.values + 1;
  for (const int value : {3, 3, 4}) {
    cursor.values[1] = value;
    CHECK(ferry::sum(ferry::host, length, [cursor](Index) { return *cursor.at; }) == value * length);
  }
}

TEST_CASE("Threads run one kind of host loop at the same time", "[execution][threads]") {
  constexpr int rounds = 50;
  std::vector<Array<int>> arrays(3, Array<int>(length));
  {
    std::vector<std::jthread> threads;
    threads.reserve(arrays.size());
    int step = 0;
    for (Array<int>& array : arrays) {
      threads.emplace_back([&array, own = ++step] {
        for (int round = 0; round < rounds; ++round) add(array.view(), own);
      });
    }
  }
  int step = 0;
  for (const Array<int>& array : arrays) CHECK(on_host(array) == all(++step * rounds));
}

}  // namespace host_loop_test
