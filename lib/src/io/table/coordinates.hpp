// How a row gives its location: as two numbers, as angles, in several columns or in one.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "idwgrid/io.hpp"
#include "io/table/angles.hpp"
#include "io/table/cells.hpp"
#include "io/table/columns.hpp"
#include "io/table/records.hpp"

namespace idwgrid::text {

/// A column with both coordinates. Its parts are columns of their own, after the table's last.
struct PairColumn {
  std::size_t column = 0;
  std::size_t first_part = 0;
  /// Of the first row. Every row must have the same.
  std::string srid;
};

struct Coordinate {
  std::size_t column = 0;
  /// The columns of minutes and seconds.
  std::vector<std::size_t> fractions;
  std::optional<std::size_t> hemisphere;
  /// The header or the user counts it to the west or south, so its sign is changed.
  bool is_reversed = false;
  /// Where run-together digits were not declared, each cell has this many before any decimals.
  std::size_t digits = 0;
};

/// Which angles a cell may hold. 12:30 and "12 30" aren't certain.
enum class Angles { none, certain, any };

struct Coordinates {
  std::array<Coordinate, 2> both;
  std::optional<PairColumn> pair;
  /// `any` where the cells are written as angles.
  Angles angles = Angles::none;
  /// Anything after `degrees` means run-together digits.
  AngleForm form = AngleForm::automatic;
  /// As in ReadOptions.
  std::vector<std::string> hemispheres;

  [[nodiscard]] const Coordinate& of(Axis axis) const { return both[axis == Axis::x ? 0 : 1]; }
  /// By the SRID of a column of WKT, or empty.
  [[nodiscard]] std::string crs() const {
    return pair && !pair->srid.empty() && pair->srid != "0" ? "EPSG:" + pair->srid : "";
  }
  /// Whether each is the number in its own column, wherever that holds a number.
  [[nodiscard]] bool are_plain() const;
  /// The cell of any column, a pair's parts included. Each part of what is no pair is the whole
  /// cell.
  [[nodiscard]] std::string_view cell(const Record& row, std::size_t column) const;
  /// As hemisphere_in, with the user's words first.
  [[nodiscard]] std::optional<Angle> side_in(std::string_view word) const;
  /// NaN for a missing one. Returns the fault of a row that has neither.
  [[nodiscard]] std::optional<CellFault> read(const Record& row, Axis axis, const CellReader& cells,
                                              double& value) const;
};

/// `rows` have a location, and `units` is any row of units under the header. Adds the parts of a
/// pair to `columns`, and marks those that hold minutes, seconds or a hemisphere. Makes x and y in
/// `options` name one column each. Throws InputError where the coordinates may be read in two ways.
[[nodiscard]] Coordinates find_coordinates(Sample rows, const Record* units,
                                           std::vector<Column>& columns, ReadOptions& options,
                                           const std::string& file);

/// As Coordinates::read, for one cell.
[[nodiscard]] std::optional<CellFault> read_coordinate(std::string_view cell, Axis axis,
                                                       Angles taken, const CellReader& cells,
                                                       double& value);

}  // namespace idwgrid::text
