#include "io/read/extras.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/message.hpp"
#include "io/table/columns.hpp"
#include "model/checks.hpp"

namespace idwgrid {

std::vector<std::size_t> Extras::choose(const WantedExtras& wanted,
                                        const std::vector<std::string>& names,
                                        const std::vector<std::size_t>& used,
                                        const std::string& file) {
  std::vector<std::size_t> chosen;
  for (const std::string& name : wanted.columns) chosen.push_back(find_column(names, name, file));
  for (std::size_t i = 0; wanted.all_others && i < names.size(); ++i) {
    if (std::ranges::count(used, i) + std::ranges::count(chosen, i) == 0) chosen.push_back(i);
  }
  for (const std::size_t i : chosen)
    columns.push_back({names[i].empty() ? message("column", i + 1) : names[i]});
  return chosen;
}

void Extras::add_key(const std::string& key) {
  const auto [place, is_new] = places.try_emplace(key, keys.size());
  if (is_new) keys.push_back(key);
  key_of.push_back(static_cast<double>(place->second));
}

void Extras::keep(std::span<const std::size_t> rows) {
  std::vector<double> kept_keys(key_of.empty() ? 0 : rows.size());
  for (std::size_t i = 0; i < kept_keys.size(); ++i) kept_keys[i] = key_of[rows[i]];
  key_of = std::move(kept_keys);
  for (ExtraColumn& column : columns) {
    ExtraColumn kept{column.name};
    for (const std::size_t row : rows) kept.add(column.texts[row], column.numbers[row]);
    column = std::move(kept);
  }
}

void Extras::follow(const PointSet& read, const PointSet& merged) {
  if (columns.empty()) return;
  const std::vector<double>& x = read.x;
  const std::vector<double>& y = read.y;
  std::map<std::pair<double, double>, std::size_t> first_at;
  for (std::size_t i = 0; i < x.size(); ++i) first_at.try_emplace({x[i], y[i]}, i);
  std::vector<std::size_t> rows(merged.size());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = first_at.at({merged.x[i], merged.y[i]});
  std::vector<double> sums(x.size());
  std::vector<double> counts(x.size());
  std::vector<double>& numbers = columns[0].numbers;
  // Offsets from the first number at a location leave equal numbers exact.
  for (std::size_t i = 0; i < x.size(); ++i) {
    const std::size_t first = first_at.at({x[i], y[i]});
    if (std::isnan(numbers[first])) numbers[first] = numbers[i];
    if (std::isnan(numbers[i]) || !has_weight(read, i)) continue;
    sums[first] += numbers[i] - numbers[first];
    ++counts[first];
  }
  for (std::size_t i = 0; i < x.size(); ++i) numbers[i] += counts[i] > 0 ? sums[i] / counts[i] : 0;
  keep(rows);
}

void Extras::append(const Extras& more, std::size_t wanted, std::size_t own, std::size_t count) {
  const auto pad = [&](std::size_t rows) {
    for (ExtraColumn& column : columns) {
      column.texts.resize(rows);
      column.numbers.resize(rows, std::nan(""));
    }
  };
  for (std::size_t i = 0; i < more.columns.size(); ++i) {
    const ExtraColumn& added = more.columns[i];
    const auto takes_it = [&](const ExtraColumn& column) {
      const auto place = static_cast<std::size_t>(&column - columns.data());
      return i < wanted ? place == i : column.name == added.name && column.texts.size() == own;
    };
    auto column = std::ranges::find_if(columns, takes_it);
    if (column == columns.end()) {
      column = columns.insert(
          column, {added.name, std::vector<std::string>(own), std::vector(own, std::nan(""))});
    }
    column->texts.insert(column->texts.end(), added.texts.begin(), added.texts.end());
    column->numbers.insert(column->numbers.end(), added.numbers.begin(), added.numbers.end());
  }
  pad(own + count);
}

}  // namespace idwgrid
