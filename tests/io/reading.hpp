// Reads tables that are given as text. The file is called survey.csv.
#pragma once

#include <string>
#include <vector>

#include "harness/failure.hpp"
#include "harness/scratch.hpp"
#include "idwgrid/io.hpp"

namespace idwgrid::test {

using Numbers = std::vector<double>;

inline PointSet read_text(const std::string& text, const ReadOptions& options = {},
                          ReadReport* report = nullptr) {
  const Scratch folder;
  return read_points(folder.write("survey.csv", text), options, report);
}

/// x, y and the first band, point after point.
inline Numbers triples(const std::string& text, const ReadOptions& options = {}) {
  const PointSet points = read_text(text, options);
  Numbers numbers;
  for (std::size_t i = 0; i < points.size(); ++i) {
    numbers.insert(numbers.end(), {points.x[i], points.y[i], points.bands[0].values[i]});
  }
  return numbers;
}

inline std::string warnings_of(const std::string& text, const ReadOptions& options = {}) {
  ReadReport report;
  read_text(text, options, &report);
  std::string all;
  for (const std::string& warning : report.warnings) all += warning;
  return all;
}

inline std::string refusal(const std::string& text, const ReadOptions& options = {}) {
  return failure<InputError>([&] { read_text(text, options); });
}

}  // namespace idwgrid::test
