#include "options.hpp"

#include <charconv>
#include <string>
#include <system_error>

namespace dead_oil {
namespace {

constexpr std::int64_t most_cells = 100'000'000;

std::int64_t parse_cells(std::string_view text) {
  std::int64_t cells = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), cells);
  if (error != std::errc{} || stop != text.data() + text.size() || cells < 1 || cells > most_cells) {
    throw UsageError("--cells takes a whole number from 1 to " + std::to_string(most_cells) +
                     ", in plain digits, not '" + std::string(text) + "'");
  }
  return cells;
}

}  // namespace

Options parse_options(const std::vector<std::string_view>& arguments) {
  Options options;
  options.tables = FERRY_DEAD_OIL_TABLES;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string_view argument = *next++;
    const std::string_view name = argument.substr(0, argument.find('='));
    const auto take_value = [&] {
      std::string_view value;
      if (name != argument) {
        value = argument.substr(name.size() + 1);
      } else if (next != arguments.end() && !next->starts_with("--")) {
        value = *next++;
      }
      if (value.empty()) {
        throw UsageError(std::string(name) + " needs a value");
      }
      return value;
    };

    if (name == "--tables") {
      options.tables = take_value();
    } else if (name == "--cells") {
      options.cells = parse_cells(take_value());
    } else if (name == "--csv") {
      options.csv = take_value();
    } else if (argument == "--help" || argument == "-h") {
      options.help = true;
    } else {
      throw UsageError("unknown argument '" + std::string(argument) + "'");
    }
  }
  return options;
}

}  // namespace dead_oil
