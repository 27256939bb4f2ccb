#include "io/join.hpp"

#include <cpl_port.h>

#include <algorithm>
#include <cmath>

#include "io/text/key_order.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

std::string names_of_bands(const PointSet& points) {
  std::string names;
  for (const Band& band : points.bands) names += (names.empty() ? "" : ", ") + band.name;
  return names;
}

void sort_bands(std::vector<Band>& bands) {
  std::vector<std::string> names(bands.size());
  std::ranges::transform(bands, names.begin(), &Band::name);
  std::vector<Band> sorted;
  for (const std::size_t i : text::natural_order(names)) sorted.push_back(std::move(bands[i]));
  bands = std::move(sorted);
}

std::string columns_of(const Input& input) {
  return message("x: ", input.report.x, "; y: ", input.report.y,
                 input.points.bands.size() == 1 ? "; value: " + input.points.bands[0].name : "");
}

}  // namespace

PointSet join_points(std::vector<Input>& inputs, const std::vector<std::string>& files,
                     bool may_differ) {
  std::size_t total = 0;
  for (const Input& input : inputs) total += input.points.size();
  PointSet all = std::move(inputs[0].points);
  const std::size_t first_bands = all.bands.size();
  all.x.reserve(total);
  all.y.reserve(total);
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    const PointSet part = std::move(inputs[i].points);
    const auto refuse = [&] {
      throw InputError(message(files[i], " gives the bands ", names_of_bands(part), ", and ",
                               files[0], " gives ", names_of_bands(all),
                               "\nChoose columns with --value that have the same names in both."));
    };
    if (!may_differ && part.bands.size() != all.bands.size()) refuse();
    std::vector<bool> filled(all.bands.size() + part.bands.size());
    for (const Band& band : part.bands) {
      const bool is_lone = !may_differ && part.bands.size() == 1;
      std::size_t place = 0;
      const auto matches = [&](const std::string& name) {
        return may_differ ? name == band.name : EQUAL(name.c_str(), band.name.c_str());
      };
      while (!is_lone && place < all.bands.size() &&
             (filled[place] || !matches(all.bands[place].name))) {
        ++place;
      }
      if (place == all.bands.size()) {
        if (!may_differ) refuse();
        all.bands.push_back({band.name});
      }
      filled[place] = true;
      std::vector<double>& values = all.bands[place].values;
      values.reserve(total);
      values.resize(all.size(), std::nan(""));
      values.insert(values.end(), band.values.begin(), band.values.end());
    }
    all.x.insert(all.x.end(), part.x.begin(), part.x.end());
    all.y.insert(all.y.end(), part.y.begin(), part.y.end());
    all.weights.insert(all.weights.end(), part.weights.begin(), part.weights.end());
  }
  for (Band& band : all.bands) band.values.resize(total, std::nan(""));
  if (all.bands.size() > first_bands) sort_bands(all.bands);
  return all;
}

ReadReport join_reports(const std::vector<Input>& inputs, const std::vector<std::string>& files) {
  if (inputs.size() == 1) return inputs[0].report;
  ReadReport all{inputs[0].report.x, inputs[0].report.y, inputs[0].report.weight};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const ReadReport& part = inputs[i].report;
    const auto with_file = [&](const std::string& line) {
      return line.starts_with(files[i]) ? line : files[i] + ": " + line;
    };
    all.skipped += part.skipped;
    all.other_lines += part.other_lines;
    if (i > 0 && columns_of(inputs[i]) != columns_of(inputs[i - 1])) {
      all.notes.push_back(files[i] + ": " + columns_of(inputs[i]));
    }
    std::ranges::transform(part.notes, std::back_inserter(all.notes), with_file);
    std::ranges::transform(part.warnings, std::back_inserter(all.warnings), with_file);
  }
  return all;
}

}  // namespace idwgrid
