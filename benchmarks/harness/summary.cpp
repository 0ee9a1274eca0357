#include "harness/summary.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <iomanip>
#include <sstream>
#include <vector>

namespace bench {
namespace {

struct Line {
  std::string row;
  std::string case_name;
  std::string ferry = "-";
  std::string baseline = "-";
  std::string ratio = "-";
  std::string target = "-";
  std::string verdict = "-";

  [[nodiscard]] std::array<std::string, 7> cells() const {
    return {row, case_name, ferry, baseline, ratio, target, verdict};
  }
};

std::string rounded(double value) {
  std::ostringstream text;
  text << std::setprecision(4) << value;
  return text.str();
}

std::string describe(const Figure& figure, const Target& target) {
  if (target.kind == Target::Kind::quantity) {
    return rounded(figure.value) + " " + target.unit;
  }
  const std::string caveat = figure.samples < enough_samples ? " (n=" + std::to_string(figure.samples) + ")" : "";
  if (target.kind == Target::Kind::rate_ratio) {
    return rounded(target.bytes / figure.value / 1e9) + " GB/s" + caveat;
  }
  return (figure.value < 1e-3 ? rounded(figure.value * 1e6) + " us" : rounded(figure.value * 1e3) + " ms") + caveat;
}

std::string describe(const Target& target) {
  const std::string relation = target.kind == Target::Kind::rate_ratio ? ">= " : "<= ";
  return relation + rounded(target.bound) + " " + (target.kind == Target::Kind::quantity ? target.unit : "x");
}

std::string verdict(bool met) { return met ? "met" : "NOT MET"; }

Line judge(const Entry& entry, const Target& target, const Outcomes& outcomes) {
  const std::size_t slash = entry.case_name.find('/');
  Line line{entry.case_name.substr(0, slash), entry.case_name.substr(slash + 1)};
  line.target = describe(target);

  const Outcome& ferry = outcomes.at(entry.name());
  if (ferry.failed()) {
    line.verdict = "FAILED";
    return line;
  }
  line.ferry = describe(ferry.figure, target);
  if (target.kind == Target::Kind::quantity) {
    line.verdict = verdict(ferry.figure.value <= target.bound);
    return line;
  }

  const bool same_case = target.baseline.find('/') == std::string::npos;
  const auto found = outcomes.find(same_case ? entry.case_name + "/" + target.baseline : target.baseline);
  if (found == outcomes.end() || found->second.failed()) {
    line.verdict = "no baseline";
    return line;
  }
  const Figure& baseline = found->second.figure;
  const bool rate = target.kind == Target::Kind::rate_ratio;
  const double ratio = rate ? baseline.value / ferry.figure.value : ferry.figure.value / baseline.value;
  line.baseline = describe(baseline, target) + " " + target.baseline;
  line.ratio = rounded(ratio);
  line.verdict = verdict(rate ? ratio >= target.bound : ratio <= target.bound);
  return line;
}

void print_table(std::ostream& out, const std::vector<Line>& lines) {
  std::vector<std::size_t> widths(lines.front().cells().size());
  for (const Line& line : lines) {
    std::ranges::transform(line.cells(), widths, widths.begin(),
                           [](const std::string& cell, std::size_t width) { return std::max(cell.size(), width); });
  }
  for (const Line& line : lines) {
    auto width = widths.begin();
    for (const std::string& cell : line.cells()) {
      out << "| " << cell << std::string(*width++ - cell.size() + 1, ' ');
    }
    out << "|\n";
  }
}

}  // namespace

void print_summary(std::ostream& out, const Suite& suite, const Outcomes& outcomes) {
  std::vector<Line> lines{{"row", "case", "ferry", "baseline", "ratio", "target", "verdict"}};
  for (const Entry& entry : suite) {
    if (entry.contender.target && outcomes.contains(entry.name())) {
      lines.push_back(judge(entry, *entry.contender.target, outcomes));
    }
  }
  if (lines.size() > 1) {
    out << '\n';
    print_table(out, lines);
  }
  for (const auto& [name, outcome] : outcomes) {
    if (outcome.failed()) {
      out << "FAILED " << name << ": " << outcome.error.data() << '\n';
    }
  }
}

}  // namespace bench
