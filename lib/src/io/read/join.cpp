#include "io/read/join.hpp"

#include <algorithm>
#include <map>

#include "io/read/spill.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

std::string names_of_bands(const PointSet& points) {
  std::string names;
  for (const Band& band : points.bands) names += (names.empty() ? "" : ", ") + band.name;
  return names;
}

/// The place in `all` of each band of `part`, by name in any case. None unless both have the same.
std::vector<std::size_t> matching_bands(const PointSet& all, const PointSet& part) {
  if (part.bands.size() != all.bands.size()) return {};
  if (part.bands.size() == 1) return {0};
  std::multimap<std::string, std::size_t> unmatched;
  for (std::size_t i = 0; i < all.bands.size(); ++i) {
    unmatched.emplace(lower_case(all.bands[i].name), i);
  }
  std::vector<std::size_t> places;
  for (const Band& band : part.bands) {
    const auto [first, last] = unmatched.equal_range(lower_case(band.name));
    if (first == last) return {};
    places.push_back(first->second);
    unmatched.erase(first);
  }
  return places;
}

/// Its features are numbered on from those before.
void append_lines(PointSet& all, const PointSet& part) {
  if (part.lines.empty()) return;
  all.lines.resize(all.size());
  std::uint32_t before = 0;
  for (const LinePart& line : all.lines) before = std::max(before, line.feature);
  for (LinePart line : part.lines) {
    line.feature += line.feature > 0 ? before : 0;
    all.lines.push_back(line);
  }
}

std::string columns_of(const Input& input) {
  return message("x: ", input.report.x, "; y: ", input.report.y,
                 input.points.bands.size() == 1 ? "; value: " + input.points.bands[0].name : "");
}

}  // namespace

void align_bands(std::vector<Input>& inputs, const std::vector<std::string>& files, Spill& spill) {
  const PointSet& first = inputs[0].points;
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    const std::vector<std::size_t> places = matching_bands(first, inputs[i].points);
    if (places.empty()) {
      throw InputError(prose(FileName{files[i]}, " gives the bands ",
                             names_of_bands(inputs[i].points), ", and ", files[0], " gives ",
                             names_of_bands(first), "\nChoose columns with ", "value"_option,
                             " that have the same names in both."));
    }
    if (std::ranges::is_sorted(places)) continue;
    spill.revise(inputs[i], [&](PointSet& points, Extras& /*extras*/) {
      std::vector<Band> bands(places.size());
      for (std::size_t band = 0; band < places.size(); ++band)
        bands[places[band]] = std::move(points.bands[band]);
      points.bands = std::move(bands);
    });
  }
}

PointSet join_points(std::vector<Input>& inputs) {
  std::size_t total = 0;
  for (const Input& input : inputs) total += input.points.size();
  PointSet all = std::move(inputs[0].points);
  const auto append = [total](std::vector<double>& column, const std::vector<double>& more) {
    if (!more.empty()) column.reserve(total);
    column.insert(column.end(), more.begin(), more.end());
  };
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    const PointSet part = std::move(inputs[i].points);
    for (std::size_t band = 0; band < all.bands.size(); ++band)
      append(all.bands[band].values, part.bands[band].values);
    append_lines(all, part);
    append(all.x, part.x);
    append(all.y, part.y);
    append(all.weights, part.weights);
  }
  if (!all.lines.empty()) all.lines.resize(total);
  return all;
}

std::vector<Prose> join_warnings(const std::vector<Input>& inputs,
                                 const std::vector<std::string>& files) {
  std::vector<Prose> all;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    for (const Prose& warning : inputs[i].warnings) {
      const bool is_placed = inputs.size() == 1 || warning.parts[0].starts_with(files[i]);
      all.push_back(is_placed ? warning : prose(Location{files[i]}, warning));
    }
  }
  return all;
}

ReadReport join_reports(const std::vector<Input>& inputs, const std::vector<std::string>& files) {
  ReadReport all{inputs[0].report.x, inputs[0].report.y, inputs[0].report.weight};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const ReadReport& part = inputs[i].report;
    const auto with_file = [&](const std::string& line) {
      return inputs.size() == 1 || line.starts_with(files[i]) ? line : files[i] + ": " + line;
    };
    all.skipped += part.skipped;
    all.other_lines += part.other_lines;
    if (i > 0 && columns_of(inputs[i]) != columns_of(inputs[i - 1])) {
      all.notes.push_back(files[i] + ": " + columns_of(inputs[i]));
    }
    std::ranges::transform(part.notes, std::back_inserter(all.notes), with_file);
  }
  return all;
}

}  // namespace idwgrid
