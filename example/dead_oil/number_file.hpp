// Reads rows of numbers from a text file, in the forms that editors, spreadsheets and Fortran codes save.
#pragma once

#include <cstddef>
#include <filesystem>
#include <ostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace dead_oil {

/// Its message reads "file:line: cause".
class FileError : public std::runtime_error {
 public:
  FileError(const std::filesystem::path& file, const std::string& cause)
      : std::runtime_error(file.string() + ": " + cause) {}
  FileError(const std::filesystem::path& file, std::size_t line, const std::string& cause)
      : std::runtime_error(file.string() + ":" + std::to_string(line) + ": " + cause) {}
};

struct Row {
  std::size_t line;
  std::vector<double> numbers;
};

/// Returns at least one row, each with a finite number for each of `columns`, or throws FileError.
///
/// Blanks, commas or semicolons separate the numbers. `#` and `--` start a comment, and `/` closes the table.
/// Lines of words above the first row are skipped as titles, and each is named in `notes`.
std::vector<Row> read_rows(const std::filesystem::path& file, const std::vector<std::string>& columns,
                           std::ostream& notes);

}  // namespace dead_oil
