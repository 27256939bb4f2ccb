// How a row gives its location: as two numbers, as angles, in several columns or in one.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/message.hpp"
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

/// The cell of any column, a pair's parts included. Each part of what is no pair is the whole cell.
[[nodiscard]] std::string_view cell_in(const Record& row, std::size_t column,
                                       const std::optional<PairColumn>& pair);

/// Where the coordinates stand in one column, adds its parts to `columns` and makes `options` name
/// them. Throws InputError where the first of a pair may be a latitude or a longitude.
[[nodiscard]] std::optional<PairColumn> split_pair(Sample rows, std::vector<Column>& columns,
                                                   ReadOptions& options, const std::string& file,
                                                   std::vector<Prose>& warnings);

class Coordinates {
 public:
  Coordinates() = default;
  /// `chosen` are the columns of x and y, and `units` is any row of units under the header. Marks
  /// the columns that hold minutes, seconds or a hemisphere as parts. Throws InputError.
  Coordinates(std::array<std::size_t, 2> chosen, std::optional<PairColumn> pair, Sample rows,
              const Record* units, std::vector<Column>& columns, const std::string& file);

  /// Whether each is the number in its own column, wherever that holds a number.
  [[nodiscard]] bool are_plain() const;
  /// Whether the cells are written as angles.
  [[nodiscard]] bool are_angles() const { return are_angles_; }
  /// Whether the header counts this one to the west or south. read() leaves that to the caller.
  [[nodiscard]] bool is_reversed(Axis axis) const { return of(axis).is_reversed; }
  [[nodiscard]] const std::optional<PairColumn>& pair() const { return pair_; }

  /// NaN for a missing one. Returns the fault of a row that has neither.
  [[nodiscard]] std::optional<CellFault> read(const Record& row, Axis axis, const CellReader& cells,
                                              double& value) const;

 private:
  struct Coordinate {
    std::size_t column = 0;
    /// The columns of minutes and seconds.
    std::vector<std::size_t> fractions;
    std::optional<std::size_t> hemisphere;
    bool is_reversed = false;
  };

  [[nodiscard]] const Coordinate& of(Axis axis) const { return both_[axis == Axis::x ? 0 : 1]; }
  bool find_packed(Sample rows, std::vector<Column>& columns);
  void find_parts(Sample rows, std::vector<Column>& columns);
  void find_direction(Axis axis, const std::string& title, Sample rows, const std::string& file);

  std::array<Coordinate, 2> both_;
  std::optional<PairColumn> pair_;
  bool are_angles_ = false;
  bool are_packed_ = false;
  bool named_as_degrees_ = false;
};

/// Which angles a cell may hold. 12:30 and "12 30" aren't certain.
enum class Angles { none, certain, any, packed };

/// As Coordinates::read, for one cell.
[[nodiscard]] std::optional<CellFault> read_coordinate(std::string_view cell, Axis axis,
                                                       Angles taken, const CellReader& cells,
                                                       double& value);

}  // namespace idwgrid::text
