#include "opencl/scan.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace idwgrid::opencl {
namespace {

std::uint32_t as_uint(std::size_t count) {
  return static_cast<std::uint32_t>(count);
}

}  // namespace

Scanner::Scanner(Device device) : device_(std::move(device)), program_(device_.build(recipe())) {}

Recipe Scanner::recipe() {
  return {{"scan"}, {{"ITEM_ELEMENTS", item_elements}, {"STRIP_ROWS", strip_rows}}};
}

void Scanner::exclusive(const Buffer& values, std::size_t count) {
  if (count > 0) scan_rows(values, count, 1, false, 0);
}

void Scanner::rows(const Buffer& matrix, std::size_t columns, std::size_t rows) {
  if (columns > 1 && rows > 0) scan_rows(matrix, columns, rows, true, 0);
}

void Scanner::columns(const Buffer& matrix, std::size_t columns, std::size_t rows) {
  if (columns == 0 || rows <= 1) return;
  // A lone column lies in memory as a row does.
  if (columns == 1) return scan_rows(matrix, rows, 1, true, 0);
  scan_columns(matrix, columns, rows, 0);
}

void Scanner::scan_rows(const Buffer& matrix, std::size_t columns, std::size_t rows, bool inclusive,
                        std::size_t level) {
  const std::size_t group = device_.traits().group_size;
  const std::size_t share = group * item_elements;
  const std::size_t parts = (columns + share - 1) / share;
  const std::size_t group_rows = std::max<std::size_t>(share / columns, 1);
  const std::size_t groups = (rows + group_rows - 1) / group_rows * parts;
  const Range range{groups * group, group};
  const Buffer totals = parts > 1 ? totals_at(level, groups) : Buffer();
  device_.launch(program_, "scan_rows", range,
                 {matrix, as_uint(columns), as_uint(rows), as_uint(group_rows), as_uint(parts),
                  as_uint(inclusive ? 1 : 0), totals});
  if (parts == 1) return;
  scan_rows(totals, parts, rows, false, level + 1);
  device_.launch(program_, "add_to_parts", range,
                 {matrix, as_uint(columns), as_uint(parts), totals});
}

void Scanner::scan_columns(const Buffer& matrix, std::size_t columns, std::size_t rows,
                           std::size_t level) {
  const std::size_t group = device_.traits().group_size;
  const std::size_t upper_strips = (rows - 1) / strip_rows;
  const Buffer totals = upper_strips > 0 ? totals_at(level, upper_strips * columns) : Buffer();
  device_.launch(program_, "total_strips", {upper_strips * columns, group},
                 {matrix, as_uint(columns), as_uint(upper_strips), totals});
  if (upper_strips > 1) scan_columns(totals, columns, upper_strips, level + 1);
  device_.launch(program_, "scan_strips", {(upper_strips + 1) * columns, group},
                 {matrix, as_uint(columns), as_uint(rows), totals});
}

Buffer Scanner::totals_at(std::size_t level, std::size_t count) {
  if (totals_.size() <= level) totals_.resize(level + 1);
  device_.reserve(totals_[level], count * sizeof(std::uint32_t));
  return totals_[level];
}

}  // namespace idwgrid::opencl
