// Filters rows by an OGR SQL condition, for every format. It needs none of GDAL's drivers, and
// the Python wheel has a filter_for of its own.
//
//   const auto where = filter_for("code = 'GS' AND z > 0", {{"z"}, {"code", true}}, "survey.csv");
//   for (const std::size_t column : where->used()) where->set(column, cell_of(row, column));
//   if (where->holds()) keep(row);
#pragma once

#include <memory>

#include "io/table/columns.hpp"

namespace idwgrid {

/// Tests one row at a time against ReadOptions::where, so each thread has its own.
class RowFilter {
 public:
  virtual ~RowFilter() = default;
  /// The columns that the condition reads. Only these are set.
  [[nodiscard]] virtual const std::vector<std::size_t>& used() const = 0;
  [[nodiscard]] virtual bool is_text(std::size_t column) const = 0;
  /// NaN and empty text are missing.
  virtual void set(std::size_t column, double number) = 0;
  virtual void set(std::size_t column, std::string_view text) = 0;
  [[nodiscard]] virtual bool holds() = 0;
};

struct WhereColumn {
  std::string name;
  bool is_text = false;
};

/// Throws InputError, which starts with `file` and lists the columns.
[[nodiscard]] std::unique_ptr<RowFilter> filter_for(const std::string& condition,
                                                    const std::vector<WhereColumn>& columns,
                                                    const std::string& file);

/// Each column as numbers or as text, going by what it holds and by what the condition compares it
/// with.
[[nodiscard]] std::vector<WhereColumn> typed_for(const std::string& condition,
                                                 const std::vector<text::Column>& columns,
                                                 const std::string& file);

}  // namespace idwgrid
