// Runs any command in a folder of its own.
#pragma once

#include <cpl_string.h>

#include <cmath>
#include <string>

#include "catch.hpp"
#include "cli/command.hpp"

namespace idwgrid::test {

/// Starts with in.csv: the values 10, 20 and 40 at x of 0, 1 and 3.
class PlacesJob : public Scratch {
 public:
  PlacesJob() { write("in.csv", "x,y,z\n0,0,10\n1,0,20\n3,0,40\n"); }

  /// In `line`, ./ stands for the folder.
  [[nodiscard]] Words command(const std::string& line) const {
    return joined({idwgrid_program()}, words_in(*this, line));
  }

  [[nodiscard]] Outcome run(const std::string& line, const Words& more = {}) const {
    return Process(joined(command(line), more)).wait();
  }

  /// Requires success.
  [[nodiscard]] CPLJSONArray results(const std::string& line, const Words& more = {}) const {
    return summary(run(line + " --json", more)).GetArray("results");
  }

  /// What the command writes as CSV.
  [[nodiscard]] std::string table(const std::string& line, const Words& more = {}) const {
    std::ignore = results(line + " -o ./out.csv --overwrite", more);
    return contents(*this / "out.csv");
  }

  /// And that no file is added, removed or changed.
  void check_refused(const std::string& line, int status, const std::string& cause) const {
    CAPTURE(line);
    const auto before = snapshot();
    const Outcome outcome = run(line);
    CHECK(outcome.status == status);
    CHECK_THAT(outcome.err, mentions(cause));
    CHECK((snapshot() == before));
  }
};

/// A column of a CSV text that holds only numbers under its header.
inline std::vector<double> csv_column(const std::string& table, int column) {
  const CPLStringList lines(CSLTokenizeString2(table.c_str(), "\n", 0));
  std::vector<double> numbers;
  for (int i = 1; i < lines.size(); ++i) {
    numbers.push_back(std::stod(CPLStringList(CSLTokenizeString2(lines[i], ",", 0))[column]));
  }
  return numbers;
}

inline void check_columns_agree(const std::vector<double>& found,
                                const std::vector<double>& expected) {
  REQUIRE(!expected.empty());
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) CHECK(std::abs(found[i] - expected[i]) < 1e-7);
}

}  // namespace idwgrid::test
