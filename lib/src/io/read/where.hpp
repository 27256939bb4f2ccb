// Filters rows by an OGR SQL condition, for formats that GDAL doesn't read itself.
//
//   Where where("code = 'GS' AND z > 0", {{"z"}, {"code", true}}, "survey.csv");
//   for (const std::size_t column : where.used()) where.set(column, cell_of(row, column));
//   if (where.holds()) keep(row);
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace idwgrid {

struct WhereColumn {
  std::string name;
  bool is_text = false;
};

/// Holds one row at a time, so each thread needs its own. Needs none of GDAL's drivers.
class Where {
 public:
  /// Throws InputError, which starts with `file` and lists the columns.
  Where(const std::string& condition, const std::vector<WhereColumn>& columns,
        const std::string& file);
  Where(Where&&) noexcept;
  Where& operator=(Where&&) noexcept;
  ~Where();

  /// The columns that the condition reads. Only these need to be set.
  [[nodiscard]] const std::vector<std::size_t>& used() const { return used_; }

  /// NaN and empty text are NULL.
  void set(std::size_t column, double number);
  void set(std::size_t column, std::string_view text);

  [[nodiscard]] bool holds();

 private:
  struct Query;
  std::unique_ptr<Query> query_;
  std::vector<std::size_t> used_;
};

}  // namespace idwgrid
