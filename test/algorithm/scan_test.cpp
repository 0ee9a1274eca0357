#include "algorithm/inputs.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

namespace algorithm_test {

using Indices = std::vector<Index>;

/// What comes before each term, and the total.
Indices running_sums(const Id* terms, Index n) {
  Indices sums{0};
  for (Index i = 0; i < n; ++i) sums.push_back(sums.back() + terms[i]);
  return sums;
}

TEST_CASE("Scans add up in the type of their output, at any size and offset", "[algorithm]") {
  FERRY_NEEDS_DEVICE();
  for (const Space space : both_spaces) {
    for (const Index n : {Index{0}, Index{1}, Index{107}, Index{108}, Index{109}, Index{4097}, 5000 * scale(space)}) {
      const Index offset = n % 4;
      CAPTURE(space.is_device(), n);
      const Ids terms = random_ids(offset + n, UINT32_MAX);
      const Indices sums = running_sums(terms.data() + offset, n);
      const Array<Id> in("in", terms);
      Array<Index> out("out", n + 1);
      ferry::exclusive_scan(space, in.cview().subview(offset, n), out.overwrite());
      CHECK(values_of(out) == sums);

      ferry::inclusive_scan(space, in.cview().subview(offset, n), out.view().subview(0, n));
      Indices inclusive(sums.begin() + 1, sums.end());
      inclusive.push_back(sums.back());  // outside the window, so as it was
      CHECK(values_of(out) == inclusive);
    }
  }
}

TEST_CASE("A scan of 32-bit integers wraps as they do, over many tiles and in place", "[algorithm]") {
  FERRY_NEEDS_DEVICE();
  for (const Space space : both_spaces) {
    Ids expected = random_ids(30'011 * scale(space), UINT32_MAX);
    Array<Id> items("items", expected);
    const View<Id> rest = items.view().subview(1, items.size() - 1);
    ferry::inclusive_scan(space, rest, rest);
    std::partial_sum(expected.begin() + 1, expected.end(), expected.begin() + 1);
    CHECK(values_of(items) == expected);
  }
}

TEST_CASE("A scan keeps the order of an operation that does not commute", "[algorithm]") {
  FERRY_NEEDS_DEVICE();
  const Index n = 8000 * scale(ferry::device);
  std::vector<Affine> maps;
  std::vector<Affine> expected{Affine()};
  for (const Id id : random_ids(n, 1000)) {
    maps.emplace_back(id);
    expected.push_back(Compose()(expected.back(), maps.back()));
  }
  maps.emplace_back();
  for (const Space space : both_spaces) {
    Array<Affine> items("maps", maps);
    ferry::exclusive_scan(space, items.cview().subview(0, n), items.view(), Compose());
    CHECK(values_of(items) == expected);
  }
}

void check_float_scans(Space space, Index n) {
  std::vector<double> terms;
  for (const Id id : random_ids(n, 1000)) terms.push_back(1 + id / 999.0);
  const Array<double> in("in", terms);
  Array<double> first("first", n);
  ferry::inclusive_scan(space, in.cview(), first.overwrite());
  const double* const sums = std::as_const(first).data();
  long double exact = 0;
  Index wrong = 0;
  for (Index i = 0; i < n; ++i) {
    exact += terms[static_cast<std::size_t>(i)];
    wrong += std::abs(sums[i] - static_cast<double>(exact)) < 1e-12 * sums[i] ? 0 : 1;
  }
  CHECK(wrong == 0);
  const std::vector<double> expected = values_of(first);
  for (Index run = 0; run < std::min<Index>(2 * scale(space), 10); ++run) {
    Array<double> again = in;
    ferry::inclusive_scan(space, again.cview(), again.view());
    CHECK(std::memcmp(again.data(), expected.data(), expected.size() * sizeof(double)) == 0);
  }
}

TEST_CASE("A scan of floating-point numbers gives the same bits on each run, also in place", "[algorithm]") {
  FERRY_NEEDS_DEVICE();
  for (const Space space : both_spaces) check_float_scans(space, 9001 * scale(space));
}

Index count_misnumbered(View<const double> sums) {
  return ferry::sum(
      ferry::device, sums.size(), FERRY_LAMBDA(Index i) { return sums[i] != static_cast<double>(i + 1); });
}

TEST_CASE("A scan of floating-point numbers is right over very many tiles", "[algorithm][slow]") {
  FERRY_NEEDS_DEVICE();
  Array<double> items("items", real_gpu ? Index{1} << 27 : 200'000);
  items.move(ferry::device);
  ferry::fill(items.view(), 1.0);
  ferry::inclusive_scan(Space(ferry::device), items.cview(), items.view());
  CHECK(count_misnumbered(items.cview()) == 0);
}

TEST_CASE("A scan's output may overlap its input, and no queue needs an event", "[algorithm]") {
  FERRY_NEEDS_DEVICE();
  const ferry::Queue queue;
  const Index n = 1000;
  Array<double> items("items", std::vector<double>(n + 3, 1.0));
  ferry::inclusive_scan(queue, items.cview().subview(0, n), items.view().subview(3, n));
  ferry::inclusive_scan(Space(ferry::device), items.cview().subview(3, n), items.view().subview(0, n));
  std::vector<double> expected;
  for (Index i = 1; i <= n; ++i) expected.push_back(static_cast<double>(i * (i + 1)) / 2);
  expected.insert(expected.end(), {n - 2, n - 1, n});
  CHECK(values_of(items) == expected);
}

TEST_CASE("Scans of many lengths follow one another on many queues, and none sees another's totals", "[algorithm]") {
  FERRY_NEEDS_DEVICE();
  const std::vector<ferry::Queue> queues(ferry::detail::KeptWords::queues + 1);
  std::vector<Array<Id>> terms;
  std::vector<Array<Index>> sums;
  for (const Id length : random_ids(3 * std::ssize(queues), 2000)) {
    const Index n = length * scale(ferry::device);
    terms.emplace_back(random_ids(n, UINT32_MAX, length)).move(ferry::device);
    sums.emplace_back(n + 1);
  }
  for (std::size_t i = 0; i < terms.size(); ++i) {
    ferry::exclusive_scan(queues[i % queues.size()], terms[i].cview(), sums[i].overwrite());
  }
  for (std::size_t i = 0; i < terms.size(); ++i) {
    CHECK(values_of(sums[i]) == running_sums(std::as_const(terms[i]).data(), terms[i].size()));
  }
}

TEST_CASE("Scans are still right when their tags have run out", "[algorithm]") {
  FERRY_NEEDS_DEVICE();
  const Space space = ferry::device;
  const Index n = 1000 * scale(space);
  const auto is_right = [&](Index length, unsigned seed) {
    const Ids terms = random_ids(length, UINT32_MAX, seed);
    const Array<Id> in(terms);
    Array<Index> out(length + 1);
    ferry::exclusive_scan(space, in.cview(), out.overwrite());
    return values_of(out) == running_sums(terms.data(), length);
  };
  CHECK(is_right(n, 1));
  // If the count wrapped, the next scan would have the last one's tag.
  constexpr std::uint64_t all_but_one = UINT32_MAX;
  ferry::detail::process_scan_tags += all_but_one;
  CHECK(is_right(n, 2));
  ferry::detail::process_scan_tags -= all_but_one;
}

TEST_CASE("A scan refuses an output of another size, and a stale view", "[algorithm]") {
  FERRY_NEEDS_DEVICE();
  const Space space = ferry::device;
  Array<Id> counts("counts", {1, 2, 3});
  Array<Index> offsets("offsets", {7, 7, 7, 7});
  const auto in = counts.cview();
  CHECK_THROWS_MATCHES(ferry::inclusive_scan("sizes", space, in, offsets.view()), ferry::Error,
                       says("\"sizes\": it was given 3 elements of array \"counts\" and 4 of array \"offsets\""));
  CHECK_THROWS_MATCHES(ferry::exclusive_scan(space, in, offsets.view().subview(0, 2)), ferry::Error,
                       says("or one longer"));
  counts.push_back(4);
  CHECK_THROWS_MATCHES(ferry::exclusive_scan(space, in, offsets.view()), ferry::StaleView, says("counts"));
  CHECK(values_of(offsets) == Indices{7, 7, 7, 7});
}

}  // namespace algorithm_test
