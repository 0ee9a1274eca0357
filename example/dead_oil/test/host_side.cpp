#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <filesystem>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "fluid.hpp"
#include "options.hpp"
#include "reference.hpp"

namespace dead_oil {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using Catch::Matchers::ContainsSubstring;
using TextAndMessage = std::pair<std::string, std::string>;

// A scratch folder that starts with three good tables.
struct Folder {
  fs::path path = fs::temp_directory_path() / ("dead_oil_test_" + std::to_string(getpid()));
  std::ostringstream notes;

  Folder() {
    fs::create_directories(path);
    write("pvdo.txt", "1e6 2 1e-3\n3e6 1 2e-3\n");
    write("pvdg.txt", "1e6 0.5 1e-5\n");
    write("pvtw.txt", "2e6 1 1e-9 5e-4\n");
  }
  ~Folder() { fs::remove_all(path); }

  void write(const std::string& name, const std::string& text) const {
    std::ofstream(path / name, std::ios::binary) << text;
  }
  Fluid read() { return read_fluid(path, notes); }
};

TEST_CASE_METHOD(Folder, "A table reads the same however it was saved") {
  const std::string text = GENERATE(values<std::string>({
      "1e6 1.25 1e-3\n2e6 1.5 2e-3\n",
      "1e6 1.25 1e-3\n2e6 1.5 2e-3",
      "1e6\t1.25\t\t1e-3 \n  2e6\t1.5\t2e-3\t\n",
      "1e6,1.25,1e-3,\n,,,\n2e6, 1.5, 2e-3\n",
      "1e6;1.25;1e-3\n2e6 ; 1.5 ; 2e-3\n",
      "\"p\",\"B\",\"mu\"\n\"1e6\",\"1.25\",\"1e-3\"\n2e6,1.5,2e-3\n",
      "1e6 1.25 1e-3\r\n2e6 1.5 2e-3\r\n",
      "1e6 1.25 1e-3\r2e6 1.5 2e-3\r",
      "\xEF\xBB\xBF+1e6 1.25 1e-3\n2e6 1.5 2e-3\n",
      "# 1 2 3\n\n1e6 1.25 1e-3 # first\n-- 4 5 6\n2e6 1.5 2e-3 -- last\n",
      "Oil table 1\nP[Pa] B[m3/sm3] mu[Pa.s]\n1e6 1.25 1e-3\n2e6 1.5 2e-3\n",
      "PVDO\n1e6 1.25 1e-3\n2e6 1.5 2e-3 /\n",
      "1e6 1.25 1e-3\n2e6 1.5 2e-3\n/\n\n-- end\n",
      "1.0D+06 1.25d0 1.0D-03\n2000000. +1.5 .002\n",
  }));
  CAPTURE(text);
  write("pvdo.txt", text);
  const TabulatedPhase oil = read().oil;
  CHECK(oil.pressure == std::vector{1e6, 2e6});
  CHECK(oil.volume_factor == std::vector{1.25, 1.5});
  CHECK(oil.viscosity == std::vector{1e-3, 2e-3});
}

TEST_CASE_METHOD(Folder, "A broken or ambiguous table is refused with its line and the cause") {
  const auto [text, message] = GENERATE(values<TextAndMessage>({
      {"", "1: the file is empty"},
      {"# nothing\nPVDO\n", "2: the file ends without a row"},
      {"\xFF\xFE\x31\0\x20\0"s, "1: is UTF-16"},
      {"1e6 1.2 1e-3\r\n\r\n2e6 1.1\r\n", "3: expected 3 numbers (pressure, B, viscosity) but found 2"},
      {"1e6 1.2 1e-3 4\n", "1: expected 3 numbers"},
      {"1e6,,1.2,1e-3\n", "1: column 2 is empty"},
      {"1e6;1,2;0,001\n", "1: '1,2' is not a finite number; write numbers with a decimal point"},
      {"1000000 1,2\n", "1: '1000000 1' is not a finite number; write numbers with a decimal point"},
      {"1e6 1.2 1e-3\n2e6 high 1e-3\n", "2: 'high' is not a finite number"},
      {"1e6 1.2 1e-3\np B mu\n", "2: 'p' is not"},
      {"1e6 NaN 1e-3\n", "1: 'NaN' is not"},
      {"nan nan nan\n2e6 1.1 1e-3\n", "1: 'nan' is not"},
      {"1e6 1e999 1e-3\n", "1: '1e999' is not"},
      {"l.0e6 1.2 1e-3\n2e6 1.1 1e-3\n", "1: 'l.0e6' is not"},
      {"1O0 l.2 le-3\n2e6 1.1 1e-3\n", "1: '1O0' is not"},
      {"n/a n/a 1e-3\n2e6 1.1 1e-3\n", "1: 'n/a' is not"},
      {"1e6,1.2,1e-3\n#N/A,1.1,1e-3\n", "2: '#N/A' is not"},
      {"Pressure (Pa),Viscosity,B\n1e6,1e-3,1.2\n", "1: the columns must be in the order pressure, B, viscosity"},
      {"PVDO 1e6 1.2 1e-3\n2e6 1.1 1e-3\n", "1: 'PVDO' is not"},
      {"1e6 1.2 1e-3 /\n2e6 1.1 1e-3 /\n", "2: text follows the closing '/'"},
      {"2e6 1.2 1e-3\n2e6 1.1 1e-3\n", "2: the pressure must increase"},
      {"-1e6 1.2 1e-3\n", "1: the pressure must not be negative"},
      {"1e6 0 1e-3\n", "1: B must be positive"},
      {"1e6 1.2 -1e-3\n", "1: the viscosity must be positive"},
  }));
  write("pvdo.txt", text);
  CHECK_THROWS_WITH(read(), ContainsSubstring("pvdo.txt:" + message));
}

TEST_CASE_METHOD(Folder, "Water is one plausible row") {
  const auto [text, message] = GENERATE(values<TextAndMessage>({
      {"2e6 1 1e-9 5e-4\n3e6 1 1e-9 5e-4\n", "2: this is a second row"},
      {"2e6 1 1e-9\n", "1: expected 4 numbers"},
      {"2e6 -1 1e-9 5e-4\n", "1: B must be positive"},
      {"200 1 4e-5 0.5\n", "1: the compressibility must be"},
  }));
  write("pvtw.txt", text);
  CHECK_THROWS_WITH(read(), ContainsSubstring("pvtw.txt:" + message));
}

TEST_CASE_METHOD(Folder, "Skipped titles and suspect units are noted") {
  write("pvdo.txt", "\nOil\n100 1.2 1e-3\n");
  read();
  CHECK_THAT(notes.str(), ContainsSubstring("pvdo.txt:2: note: skipped the title 'Oil'"));
  CHECK_THAT(notes.str(), ContainsSubstring("below one atmosphere"));
}

TEST_CASE_METHOD(Folder, "File names may be in upper case, but not in two cases") {
  fs::rename(path / "pvdg.txt", path / "PVDG.TXT");
  CHECK(read().gas.volume_factor == std::vector{0.5});
  write("pvdg.txt", "1e6 0.25 1e-5\n");
  CHECK_THROWS_WITH(read(), ContainsSubstring("only in case"));
}

TEST_CASE_METHOD(Folder, "A missing file and a directory are refused by name") {
  fs::remove(path / "pvdg.txt");
  CHECK_THROWS_WITH(read(), ContainsSubstring("pvdg.txt: No such file"));
  fs::create_directory(path / "pvdg.txt");
  CHECK_THROWS_WITH(read(), ContainsSubstring("pvdg.txt: is a directory"));
}

TEST_CASE_METHOD(Folder, "The reference accepts figures worked out on paper, and no others") {
  const Fluid fluid = read();
  Properties right{
      {{800 / 1.5, 800 * 5e-7 / 2.25}, {1.5e-3, 5e-10}}, {{0.9907 / 0.5, 0}, {1e-5, 0}}, {{1022, 1022e-9}, {5e-4, 0}}};
  CHECK_NOTHROW(check_properties(right, fluid, 2e6));

  for (PhaseProperties* phase : {&right.oil, &right.gas, &right.water}) {
    for (double* figure :
         {&phase->density.value, &phase->density.derivative, &phase->viscosity.value, &phase->viscosity.derivative}) {
      const double kept = *figure;
      for (const double wrong : {kept * (1 + 1e-7) + 1e-30, std::numeric_limits<double>::quiet_NaN()}) {
        *figure = wrong;
        CHECK_THROWS_WITH(check_properties(right, fluid, 2e6), ContainsSubstring("on the device but"));
      }
      *figure = kept;
    }
  }
}

TEST_CASE("Options take a value after a blank or an equals sign") {
  const Options options = parse_options({"--tables", "a=b", "--cells=100000000", "--csv", "out.csv"});
  CHECK(options.tables == "a=b");
  CHECK(options.cells == 100'000'000);
  CHECK(options.csv == "out.csv");
}

TEST_CASE("Bad arguments are refused by name") {
  const char* cells = GENERATE("0", "-5", "1.5", "1e6", "12abc", "1,000", "100000001", "99999999999999999999");
  CHECK_THROWS_WITH(parse_options({"--cells", cells}), ContainsSubstring("from 1 to 100000000"));
  CHECK_THROWS_WITH(parse_options({"--cells"}), "--cells needs a value");
  CHECK_THROWS_WITH(parse_options({"--csv", "--cells", "5"}), "--csv needs a value");
  CHECK_THROWS_WITH(parse_options({"--cell", "5"}), "unknown argument '--cell'");
}

}  // namespace
}  // namespace dead_oil
