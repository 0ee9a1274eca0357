#include "number_file.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <fstream>
#include <iterator>
#include <optional>
#include <string_view>
#include <system_error>

namespace dead_oil {
namespace {

using Fields = std::vector<std::string_view>;

constexpr std::string_view blanks = " \t";
constexpr std::string_view separators = " \t,;";

std::string read_text(const std::filesystem::path& file) {
  std::error_code error;
  const auto status = std::filesystem::status(file, error);
  if (error) {
    throw FileError(file, error.message());
  }
  if (!is_regular_file(status)) {
    throw FileError(file, is_directory(status) ? "is a directory, not a table" : "is not a regular file");
  }
  std::ifstream stream(file, std::ios::binary);
  if (!stream) {
    throw FileError(file, std::generic_category().message(errno));
  }
  std::string text(std::istreambuf_iterator<char>(stream), {});
  if (text.find('\0') != std::string::npos) {
    throw FileError(file, 1, "is UTF-16 or binary; save it as plain UTF-8 text");
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  return text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text;
}

// Removes the first line from `text`, whether LF, CRLF or CR ends it.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return line;
}

std::string_view trim(std::string_view text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

std::string_view without_comment(std::string_view line) {
  // A spreadsheet's failed cell is no comment, or its row would vanish.
  constexpr std::array failed_cells{"#N/A", "#DIV/0!", "#NAME?", "#NUM!", "#REF!", "#VALUE!"};
  const std::size_t start = std::min({line.find('#'), line.find("--"), line.size()});
  const bool failed =
      std::ranges::any_of(failed_cells, [&](const char* cell) { return line.substr(start).starts_with(cell); });
  return failed ? line : line.substr(0, start);
}

// A line has one kind of separator, so that "1,5 2" can never pass for three numbers.
Fields split(std::string_view line) {
  std::string_view separator = blanks;
  if (line.find(';') != std::string_view::npos) {
    separator = ";";
  } else if (line.find(',') != std::string_view::npos) {
    separator = ",";
  }
  Fields fields;
  while (!line.empty()) {
    const std::string_view field = line.substr(0, line.find_first_of(separator));
    fields.push_back(trim(field, " \t\""));
    line = trim(line.substr(std::min(field.size() + 1, line.size())), blanks);
  }
  return fields;
}

std::optional<double> parse_number(std::string_view field) {
  // from_chars takes neither a leading plus nor Fortran's exponent letter.
  std::string text(field.starts_with('+') && !field.starts_with("+-") ? field.substr(1) : field);
  std::ranges::replace_if(text, [](char c) { return c == 'D' || c == 'd'; }, 'e');
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc{} && stop == end ? std::optional(number) : std::nullopt;
}

// True of mistyped numbers too, such as "l.25" or "1O0".
bool resembles_number(std::string_view field) {
  const auto digits = std::ranges::count_if(field, [](unsigned char c) { return std::isdigit(c) != 0; });
  const auto letters = std::ranges::count_if(field, [](unsigned char c) { return std::isalpha(c) != 0; });
  return parse_number(field) || digits > letters || field.find_first_of("0123456789") == 0;
}

// When in doubt a line is a row, since a wrong guess then gives an error and not a lost row.
bool is_title(std::string_view line, std::size_t columns) {
  Fields words;
  for (; !line.empty(); line = trim(line.substr(words.back().size()), separators)) {
    words.push_back(line.substr(0, line.find_first_of(separators)));
  }
  const auto numbers = static_cast<std::size_t>(std::ranges::count_if(words, resembles_number));
  const bool holds_fraction = std::ranges::any_of(words, [](std::string_view word) {
    const auto number = parse_number(word);
    return number && *number != std::trunc(*number);
  });
  return !resembles_number(words.front()) && 2 * numbers <= words.size() &&
         !(words.size() == columns && holds_fraction);
}

// Short and printable, so that an invisible character shows and a binary file cannot flood the terminal.
std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char c) { return std::isprint(c) == 0 && c != '\t'; }, '?');
  return "'" + shown + (text.size() > longest ? "...'" : "'");
}

std::string join(const std::vector<std::string>& columns) {
  std::string names;
  for (const std::string& column : columns) {
    names += (names.empty() ? "" : ", ") + column;
  }
  return names;
}

// Whether a title is a header that has two or more of the columns' names, and one of them out of place.
bool reorders_columns(std::string_view title, const std::vector<std::string>& columns) {
  const Fields fields = split(title);
  const auto same_letter = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
  int named = 0;
  bool misplaced = false;
  for (std::size_t k = 0; k < fields.size(); ++k) {
    const std::string_view name = trim(fields[k].substr(0, fields[k].find_first_of("[(")), blanks);
    const auto column =
        std::ranges::find_if(columns, [&](const std::string& c) { return std::ranges::equal(c, name, same_letter); });
    if (column != columns.end()) {
      ++named;
      misplaced = misplaced || static_cast<std::size_t>(column - columns.begin()) != k;
    }
  }
  return fields.size() == columns.size() && named >= 2 && misplaced;
}

// Throws std::invalid_argument with the cause, to which the caller adds the place.
std::vector<double> parse_row(std::string_view line, const std::vector<std::string>& columns) {
  const bool has_comma = line.find(',') != std::string_view::npos;
  const std::string advice = has_comma ? "; write numbers with a decimal point and no commas inside them" : "";

  std::vector<double> numbers;
  for (const std::string_view field : split(line)) {
    if (field.empty()) {
      throw std::invalid_argument("column " + std::to_string(numbers.size() + 1) + " is empty");
    }
    const auto number = parse_number(field);
    if (!number || !std::isfinite(*number)) {
      const bool split_oddly = field.find_first_of(separators) != std::string_view::npos;
      throw std::invalid_argument(quote(field) + " is not a finite number" + (split_oddly ? advice : ""));
    }
    numbers.push_back(*number);
  }
  if (numbers.size() != columns.size()) {
    throw std::invalid_argument("expected " + std::to_string(columns.size()) + " numbers (" + join(columns) +
                                ") but found " + std::to_string(numbers.size()) +
                                (numbers.size() > columns.size() ? advice : ""));
  }
  return numbers;
}

}  // namespace

std::vector<Row> read_rows(const std::filesystem::path& file, const std::vector<std::string>& columns,
                           std::ostream& notes) {
  const std::string text = read_text(file);
  std::vector<Row> rows;
  bool closed = false;
  std::size_t number = 0;
  for (std::string_view rest = text; !rest.empty();) {
    ++number;
    std::string_view line = trim(without_comment(take_line(rest)), " \t,;\"");
    const bool closes = line.ends_with('/');
    line = trim(line.substr(0, line.size() - (closes ? 1 : 0)), separators);

    if (!line.empty()) {
      if (closed) {
        throw FileError(file, number, "text follows the closing '/'; a file holds one table");
      }
      if (rows.empty() && is_title(line, columns.size())) {
        if (reorders_columns(line, columns)) {
          throw FileError(file, number, "the columns must be in the order " + join(columns));
        }
        notes << file.string() << ':' << number << ": note: skipped the title " << quote(line) << '\n';
        continue;
      }
      try {
        rows.push_back({number, parse_row(line, columns)});
      } catch (const std::invalid_argument& error) {
        throw FileError(file, number,
                        error.what() + std::string(rows.empty() ? " (if this is a title, start it with #)" : ""));
      }
    }
    closed = closed || closes;
  }
  if (rows.empty()) {
    throw FileError(file, std::max<std::size_t>(number, 1),
                    text.empty() ? "the file is empty" : "the file ends without a row of numbers");
  }
  return rows;
}

}  // namespace dead_oil
