// Columns that are read beside the coordinates and the values, and stay with their points: a height
// for a covariate, a track's name, or the ids and codes that residuals repeat.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "idwgrid/points.hpp"

namespace idwgrid {

struct WantedExtras {
  /// As options name columns. In a vector file, "feature" is each feature's id unless a field has
  /// that name.
  std::vector<std::string> columns;
  /// Then every column that gives no coordinate, value or band.
  bool all_others = false;
};

struct ExtraColumn {
  std::string name;
  /// For each point: as it is written, and as a number, or NaN where it is none.
  std::vector<std::string> texts;
  std::vector<double> numbers;

  void add(std::string text, double number) {
    texts.push_back(std::move(text));
    numbers.push_back(number);
  }
};

struct Extras {
  /// The wanted ones first, in their order.
  std::vector<ExtraColumn> columns;
  /// With band-by: the different entries of its column, and each point's place among them.
  std::vector<std::string> keys;
  std::vector<double> key_of;
  /// The names of the value columns, once the entries have become bands and taken their place.
  std::vector<std::string> keyed_values;
  /// The place of each of the keys, for add_key.
  std::unordered_map<std::string, std::size_t> places = {};

  /// The places of those among the file's columns, where a reader has it choose them.
  [[nodiscard]] std::vector<std::size_t> choose(const WantedExtras& wanted,
                                                const std::vector<std::string>& names,
                                                const std::vector<std::size_t>& used,
                                                const std::string& file);

  /// Gives the next point this entry, which joins the keys where it is new.
  void add_key(const std::string& key);

  void keep(std::span<const std::size_t> rows);
  /// Where the points that were `read` have become `merged`: each takes the first row at its
  /// location, but the mean of the first column's numbers, which may be a covariate. Rows of
  /// weight 0 take no part in that mean.
  void follow(const PointSet& read, const PointSet& merged);
  /// Adds `count` rows to the `own` so far. Columns after the `wanted` ones are matched by name.
  void append(const Extras& more, std::size_t wanted, std::size_t own, std::size_t count);
};

}  // namespace idwgrid
