#include "io/vector/sheet.hpp"

#include <string>

#include "io/read/text_table.hpp"

namespace idwgrid::ogr {
namespace {

/// On one line, so that lines are numbered as the sheet's rows are.
std::string as_csv_field(const std::string& cell) {
  if (cell.find_first_of(",;|\" \t\r\n") == std::string::npos) return cell;
  std::string field = "\"";
  for (const char c : cell) {
    if (c == '"') field += c;
    field += c == '\r' || c == '\n' ? ' ' : c;
  }
  return field + '"';
}

}  // namespace

Input read_sheet(const Layer& sheet, const ReadOptions& options, const WantedExtras& wanted) {
  std::string rows;
  sheet.for_each_feature([&](OGRFeatureH row) {
    for (int i = 0; i < OGR_F_GetFieldCount(row); ++i) {
      if (i > 0) rows += ',';
      rows += as_csv_field(text_of(row, i));
    }
    rows += '\n';
    return true;
  });
  return text::read_rows(rows, sheet.file(), options, wanted);
}

}  // namespace idwgrid::ogr
