// Runs `idwgrid grid` on several files.
#pragma once

#include <cmath>
#include <string>

#include "catch.hpp"
#include "cli/command.hpp"

namespace idwgrid::test {

class FilesJob : public Scratch {
 public:
  /// In `line`, ./ stands for the folder.
  [[nodiscard]] Outcome run(const std::string& line) const {
    return Process(joined({idwgrid_program(), "grid", "-o", *this / "out.tif", "--overwrite"},
                          words_in(*this, line)))
        .wait();
  }

  [[nodiscard]] CPLJSONObject json(const std::string& line) const {
    return summary(run(line + " --json"));
  }

  [[nodiscard]] RasterFile raster(const std::string& line) const {
    std::ignore = json(line);
    return RasterFile(*this / "out.tif");
  }

  void check_refused(const std::string& line, int status, const std::string& cause) const {
    CAPTURE(line);
    const Outcome outcome = run(line);
    CHECK(outcome.status == status);
    CHECK_THAT(outcome.err, mentions(cause));
  }
};

inline std::vector<double> numbers_in(const CPLJSONObject& json, const std::string& key) {
  std::vector<double> numbers;
  for (const CPLJSONObject& number : json.GetArray(key)) numbers.push_back(number.ToDouble());
  return numbers;
}

}  // namespace idwgrid::test
