#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/measure.hpp"

namespace bench {

/// What ferry must reach in one case.
struct Target {
  enum class Kind : std::uint8_t { time_ratio, rate_ratio, quantity };

  Kind kind;
  double bound;
  std::string baseline;  ///< A contender in the same case, or the full name of one in another.
  double bytes;          ///< Moved by one operation, for a rate.
  std::string unit;      ///< Of a quantity.
};

inline Target time_at_most(double ratio, std::string baseline) {
  return {Target::Kind::time_ratio, ratio, std::move(baseline), 0, ""};
}

inline Target rate_at_least(double ratio, std::string baseline, double bytes) {
  return {Target::Kind::rate_ratio, ratio, std::move(baseline), bytes, ""};
}

inline Target quantity_at_most(double limit, std::string unit) {
  return {Target::Kind::quantity, limit, "", 0, std::move(unit)};
}

/// Who runs a workload: ferry with its target, or a baseline.
struct Contender {
  std::string name;
  std::optional<Target> target = std::nullopt;
};

struct Entry {
  std::string case_name;  ///< "row2/uniform_1000"
  Contender contender;
  std::function<Figure()> measure;

  [[nodiscard]] std::string name() const { return case_name + "/" + contender.name; }
};

using Suite = std::vector<Entry>;

/// Adds ferry and its baseline, which `measure()` times together. It returns the baseline's figure first.
template <class Measure>
void add_pair(Suite& suite, const std::string& case_name, const Target& target, Measure measure) {
  const auto figures = std::make_shared<std::optional<std::array<Figure, 2>>>();
  const auto figure = [=](std::size_t side) {
    return [=] { return (*figures ? **figures : figures->emplace(measure()))[side]; };
  };
  suite.push_back({case_name, {target.baseline}, figure(0)});
  suite.push_back({case_name, {"ferry", target}, figure(1)});
}

/// One at namespace scope adds a file's cases to the suite.
class Cases {
 public:
  using Add = void (*)(Suite&);

  explicit Cases(Add add) noexcept { all().push_back(add); }

  static std::vector<Add>& all() {
    static std::vector<Add> adders;
    return adders;
  }
};

}  // namespace bench
