// How each kind of element reaches the device: by its hook, member by member, by its copy constructor, or not at all.

#include "support/arrays.hpp"
#include "support/wrappers.hpp"

#include <ferry/ferry.hpp>

#include <boost/hana/define_struct.hpp>
#include <catch2/catch_test_macros.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

namespace element_rules_test {

using namespace ferry_test;
using ferry::ArrayOfArraysView;

struct Evaluation {
  double value = 0;
  const double* axis = nullptr;
  const double* values = nullptr;
};

FERRY_HOST_DEVICE inline Evaluation interpolate(const ArrayOfArraysView<const double>& axes,
                                                const View<const double>& values, double x) {
  const double weight = (x - axes[0][0]) / (axes[0][1] - axes[0][0]);
  return {values[0] + (weight * (values[1] - values[0])), axes[0].data(), values.data()};
}

struct HookedTable {
  ArrayOfArraysView<const double> axes;
  View<const double> values;

  void move(ferry::Space space) {
    axes.move(space);
    values.move(space);
  }
};

struct ListedTable {
  BOOST_HANA_DEFINE_STRUCT(ListedTable, (ArrayOfArraysView<const double>, axes), (View<const double>, values));
};

struct PlainTable {
  ArrayOfArraysView<const double> axes;
  View<const double> values;
};

struct HookedModel {
  HookedTable table;
  void move(ferry::Space space) { table.move(space); }
};

struct ListedModel {
  BOOST_HANA_DEFINE_STRUCT(ListedModel, (ListedTable, table));
};

struct PlainModel {
  PlainTable table;
};

struct Observed {
  double value;
  std::uintptr_t axis;
  std::uintptr_t values;
};

bool on_the_device(std::uintptr_t address) { return ferry::is_device_pointer(reinterpret_cast<const void*>(address)); }

template <class Model>
void check_models() {
  ferry::ArrayOfArrays<double> axes;
  axes.append_row(std::vector<double>{0, 2});
  const Array<double> values{10.0, 30.0};
  Array<Model> models(3);
  for (Model& model : models) {
    model.table.axes = axes.cview();
    model.table.values = values.cview();
  }

  Array<Observed> observed(3);
  const auto in = models.cview();
  const auto out = observed.overwrite();
  ferry::for_each(
      ferry::device, 3, FERRY_LAMBDA(Index i) {
        const Evaluation e = interpolate(in[i].table.axes, in[i].table.values, 1);
        out[i] = {e.value, reinterpret_cast<std::uintptr_t>(e.axis), reinterpret_cast<std::uintptr_t>(e.values)};
      });

  for (const Observed& o : observed) {
    CHECK(o.value == 20);
    CHECK(on_the_device(o.axis));
    CHECK(on_the_device(o.values));
  }
  const Evaluation at_home = interpolate(models[2].table.axes, models[2].table.values, 1);
  CHECK(at_home.value == 20);
  CHECK(at_home.values == values.data());
}

TEST_CASE("Nested table wrappers point at device memory in a kernel", "[rules]") {
  FERRY_NEEDS_DEVICE();
  SECTION("with a hook") { check_models<HookedModel>(); }
  SECTION("with a Hana member list") { check_models<ListedModel>(); }
  SECTION("with neither") { check_models<PlainModel>(); }
}

/// Has a hook and no views, so that it arrives changed only if member-by-member moving reaches it.
struct Stamp {
  int value = 0;
  void move(ferry::Space space) { value = space == ferry::host && separate_memory ? 0 : 1; }
};

struct Bundle {
  using Both = std::array<Stamp, 2>;
  using Pair = std::pair<int, Stamp>;
  using Tuple = std::tuple<Stamp, int, Lookup>;
  using Variant = std::variant<int, Stamp>;
  BOOST_HANA_DEFINE_STRUCT(Bundle, (Both, both), (Pair, pair), (Tuple, tuple), (std::optional<Stamp>, present),
                           (std::optional<Lookup>, absent), (Variant, variant), (Array<int>, owned));

  FERRY_HOST_DEVICE int operator()(int x) const {
    const int stamps = both[0].value + both[1].value + pair.second.value + std::get<0>(tuple).value +
                       (present ? present->value : 0) + std::get_if<Stamp>(&variant)->value;
    return stamps + std::get<2>(tuple)(x) + owned[x];
  }
};

TEST_CASE("Hana structs and the standard wrappers move member by member", "[rules]") {
  FERRY_NEEDS_DEVICE();
  Array<int> table = filled(1, 10);
  Array<Bundle> bundles(1);
  std::get<2>(bundles[0].tuple).table = table.cview();
  bundles[0].present = Stamp{};
  bundles[0].variant = Stamp{};
  bundles[0].owned = filled(1, 100);
  CHECK(evaluate_on_device(bundles, 0) == Ints{116});
  table[0] = 20;
  CHECK(evaluate_on_device(bundles, 0) == Ints{126});
}

TEST_CASE("A standard wrapper can itself be the element", "[rules]") {
  FERRY_NEEDS_DEVICE();
  Array<std::pair<Stamp, Array<int>>> pairs(1);
  pairs[0].second = filled(1, 10);
  const auto v = pairs.cview();
  const int total = ferry::sum(ferry::device, 1, FERRY_LAMBDA(Index i) { return v[i].first.value + v[i].second[0]; });
  CHECK(total == 11);
}

struct HookAndList {
  BOOST_HANA_DEFINE_STRUCT(HookAndList, (Stamp, stamp), (int, own));
  void move(ferry::Space /*space*/) { own = 10; }
  FERRY_HOST_DEVICE int operator()(int /*x*/) const { return own + stamp.value; }
};

TEST_CASE("A hook takes precedence over a member list", "[rules]") {
  FERRY_NEEDS_DEVICE();
  CHECK(evaluate_on_device(array_of(HookAndList{}), 0) == Ints{10});
}

struct Derived : Lookup {
  View<const int> added;
  FERRY_HOST_DEVICE int operator()(int x) const { return table[x] + added[x]; }
};

struct Forgetful {
  View<const int> table;
  View<const int> added;
  Array<int> owned;
  void move(ferry::Space space) {
    table.move(space);
    owned.move(space);
  }
  FERRY_HOST_DEVICE int operator()(int x) const { return table[x] + added[x]; }
};

struct HalfListed {
  BOOST_HANA_DEFINE_STRUCT(HalfListed, (View<const int>, table));
  View<const int> added;
  FERRY_HOST_DEVICE int operator()(int x) const { return table[x] + added[x]; }
};

template <class Wrapper>
void check_added_view() {
  const Array<int> table = filled(1, 1);
  Array<int> added = filled(1, 10, "added");
  Array<Wrapper> wrappers(1);
  wrappers[0].table = table.cview();
  wrappers[0].added = added.cview();
  CHECK(evaluate_on_device(wrappers, 0) == Ints{11});
  added[0] = 20;
  CHECK(evaluate_on_device(wrappers, 0) == Ints{21});
  added.resize(2);
  CHECK_THROWS_MATCHES(evaluate_on_device(wrappers, 0), ferry::StaleView, says("added"));
}

TEST_CASE("A view that was left out arrives all the same", "[rules]") {
  FERRY_NEEDS_DEVICE();
  SECTION("by a hook inherited from a base") { check_added_view<Derived>(); }
  SECTION("by the hook of a struct that also owns an array") { check_added_view<Forgetful>(); }
  SECTION("by a member list") { check_added_view<HalfListed>(); }
}

struct Unique {
  View<const int> table;

  Unique() = default;
  Unique(const Unique&) = delete;
  Unique(Unique&&) = default;
  Unique& operator=(const Unique&) = delete;
  Unique& operator=(Unique&&) = default;
  ~Unique() = default;

  void move(ferry::Space space) { table.move(space); }
  FERRY_HOST_DEVICE int operator()(int x) const { return table[x]; }
};

struct GrownUnique : Unique {
  View<const int> added;
};

TEST_CASE("The hook of a type that cannot be copied is trusted", "[rules]") {
  FERRY_NEEDS_DEVICE();
  const Array<int> table = filled(1, 3);
  Array<Unique> wrappers(1);
  wrappers[0].table = table.cview();
  CHECK(evaluate_on_device(wrappers, 0) == Ints{3});
}

struct Polymorphic {
  Polymorphic() = default;
  Polymorphic(const Polymorphic&) = default;
  Polymorphic(Polymorphic&&) = default;
  Polymorphic& operator=(const Polymorphic&) = default;
  Polymorphic& operator=(Polymorphic&&) = default;
  virtual ~Polymorphic() = default;

  void move(ferry::Space /*space*/) {}
};

struct ListedPointer {
  BOOST_HANA_DEFINE_STRUCT(ListedPointer, (const float*, pointer));
};

struct ViewsOnTheHeap {
  std::vector<View<const int>> tables;
  void move(ferry::Space /*space*/) {}
};

struct Handle {
  int id;
};

}  // namespace element_rules_test

template <>
inline constexpr bool ferry::enable_bitwise_move<const element_rules_test::Handle*> = true;

namespace element_rules_test {

template <class Element>
void check_refused(Array<Element> array, const std::string& type_name) {
  CHECK_THROWS_MATCHES(array.move(ferry::device), ferry::Error, says(type_name));
  CHECK_THROWS_MATCHES(array.move(ferry::device), ferry::Error, says(type_name));
}

TEST_CASE("Elements that cannot work on a device are refused by the name of their type", "[rules]") {
  FERRY_NEEDS_DEVICE();
  const Array<int> table = counting(1);
  const Meter meter;
  SECTION("a class with virtual functions and a hook") { check_refused(Array<Polymorphic>(1), "Polymorphic"); }
  SECTION("a pointer") { check_refused(Array<const float*>(1), "float"); }
  SECTION("a span") { check_refused(Array<std::span<int>>(1), "span"); }
  SECTION("a string view inside a standard wrapper") {
    check_refused(Array<std::pair<int, std::string_view>>(1), "string_view");
  }
  SECTION("a pointer in a member list") { check_refused(Array<ListedPointer>(1), "float"); }
  SECTION("views outside the object's own bytes") {
    check_refused(array_of(ViewsOnTheHeap{{table.cview()}}), "ViewsOnTheHeap");
  }
  SECTION("a type that cannot be copied and inherits the hook of a smaller base") {
    check_refused(Array<GrownUnique>(1), "GrownUnique");
  }
  CHECK(meter.transfers() == 0);
  CHECK(meter.host_bytes_in_use() == 0);
}

TEST_CASE("Strings live on the host, and a launch that reaches them fails before it starts", "[rules]") {
  FERRY_NEEDS_DEVICE();
  const std::string long_name(100, 'x');
  Array<std::string> names("names", 1);
  names[0] = "short";
  names.push_back(long_name);
  names.resize(200);
  const auto v = names.cview();
  CHECK(ferry::sum(ferry::host, 200, [=](Index i) { return v[i].size(); }) == 105);

  Array<int> flags = filled(1, 1);
  const auto out = flags.overwrite();
  const auto launch = [&] {
    ferry::for_each(ferry::device, 1, FERRY_LAMBDA(Index i) { out[i] = static_cast<int>(v.size()); });
  };
  CHECK_THROWS_MATCHES(launch(), ferry::Error, says("string"));
  CHECK_THROWS_MATCHES(launch(), ferry::Error, says("move("));
  CHECK(flags[0] == 1);
  CHECK(names[0] == "short");
  CHECK(names[1] == long_name);
}

TEST_CASE("A pointer moves as its bits once the user opts in", "[rules]") {
  FERRY_NEEDS_DEVICE();
  const Array<Handle> handles{Handle{7}};
  const Array<const Handle*> pointers = array_of(handles.data(ferry::device));
  const auto v = pointers.cview();
  const int id = ferry::sum(ferry::device, 1, FERRY_LAMBDA(Index i) { return v[i]->id; });
  CHECK(id == 7);
}

}  // namespace element_rules_test
