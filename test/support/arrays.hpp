#pragma once

// Kernels and probes that many tests share. Every lambda is a kernel for five builds to compile, so tests use these
// wherever the kernel itself is not the point.

#include "support/device.hpp"

#include <ferry/ferry.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace ferry_test {

using ferry::Array;
using ferry::Index;
using ferry::View;

using Ints = std::vector<int>;
using Nest = Array<Array<int>>;

/// `n` values from `first` upwards.
inline Array<int> counting(Index n, int first = 0, const std::string& name = "counting") {
  Array<int> result(name, n);
  int next = first;
  for (int& value : result) {
    value = next++;
  }
  return result;
}

inline Array<int> filled(Index n, int value, const std::string& name = "filled") {
  Array<int> result(name, n);
  for (int& element : result) {
    element = value;
  }
  return result;
}

/// Row r holds `length` copies of r.
inline Nest numbered_rows(Index rows, Index length) {
  Nest result("nest", rows);
  for (Index r = 0; r < rows; ++r) {
    result[r] = filled(length, static_cast<int>(r), "row");
  }
  return result;
}

/// What the host sees.
inline Ints on_host(View<const int> values) { return {values.begin(), values.end()}; }
inline Ints on_host(const Array<int>& values) { return {values.begin(), values.end()}; }

/// What a kernel sees.
inline Ints on_device(View<const int> values) {
  Array<int> seen("seen", values.size());
  const auto out = seen.overwrite();
  ferry::for_each("read", ferry::device, values.size(), FERRY_LAMBDA(Index i) { out[i] = values[i]; });
  return on_host(seen);
}
inline Ints on_device(const Array<int>& values) { return on_device(values.cview()); }

inline int sum_on_device(View<const int> values) {
  return ferry::sum("total", ferry::device, values.size(), FERRY_LAMBDA(Index i) { return values[i]; });
}

inline void fill_on_device(View<int> values, int value) {
  ferry::for_each("fill", ferry::device, values.size(), FERRY_LAMBDA(Index i) { values[i] = value; });
}

inline void add_on_device(View<int> values, int amount) {
  ferry::for_each("add", ferry::device, values.size(), FERRY_LAMBDA(Index i) { values[i] += amount; });
}

inline void double_on_device(View<int> out, View<const int> in) {
  ferry::for_each("double", ferry::device, out.size(), FERRY_LAMBDA(Index i) { out[i] = 2 * in[i]; });
}

inline void add_on_device(Nest& nest, int amount) {
  const auto rows = nest.view();
  ferry::for_each(
      "add to rows", ferry::device, rows.size(), FERRY_LAMBDA(Index r) {
        for (Index k = 0; k < rows[r].size(); ++k) {
          rows[r][k] += amount;
        }
      });
}

inline Ints row_sums_on_device(const Nest& nest) {
  Array<int> sums("sums", nest.size());
  const auto out = sums.overwrite();
  const auto rows = nest.cview();
  ferry::for_each(
      "row sums", ferry::device, rows.size(), FERRY_LAMBDA(Index r) {
        int total = 0;
        for (Index k = 0; k < rows[r].size(); ++k) {
          total += rows[r][k];
        }
        out[r] = total;
      });
  return on_host(sums);
}

/// What each callable element gives for `x` in a kernel.
template <class Element>
Ints evaluate_on_device(View<const Element> elements, int x) {
  Array<int> results("results", elements.size());
  const auto out = results.overwrite();
  ferry::for_each("evaluate", ferry::device, elements.size(), FERRY_LAMBDA(Index i) { out[i] = elements[i](x); });
  return on_host(results);
}
template <class Element>
Ints evaluate_on_device(const Array<Element>& elements, int x) {
  return evaluate_on_device<Element>(elements.cview(), x);
}

/// The change in `ferry::stats()` since this object was made.
class Meter {
 public:
  [[nodiscard]] Index bytes_to_device() const { return since(&ferry::Stats::bytes_to_device); }
  [[nodiscard]] Index bytes_to_host() const { return since(&ferry::Stats::bytes_to_host); }
  [[nodiscard]] Index transfers() const { return since(&ferry::Stats::transfers); }
  [[nodiscard]] Index device_bytes_in_use() const { return since(&ferry::Stats::device_bytes_in_use); }
  [[nodiscard]] Index host_bytes_in_use() const { return since(&ferry::Stats::host_bytes_in_use); }
  [[nodiscard]] Index hooks_run() const { return since(&ferry::Stats::hooks_run); }
  [[nodiscard]] Index links_visited() const { return since(&ferry::Stats::links_visited); }

 private:
  template <class Field>
  [[nodiscard]] Index since(Field field) const {
    return static_cast<Index>(ferry::stats().*field) - static_cast<Index>(start_.*field);
  }

  ferry::Stats start_ = ferry::stats();
};

/// The bytes that moving `n` ints costs on this back end.
constexpr Index moved_ints(Index n) { return separate_memory ? n * Index{sizeof(int)} : 0; }

/// For CHECK_THROWS_MATCHES: the exception's message contains `text`.
inline auto says(const std::string& text) {
  return Catch::Matchers::MessageMatches(Catch::Matchers::ContainsSubstring(text, Catch::CaseSensitive::No));
}

}  // namespace ferry_test
