#include "io/read/vector/sheet.hpp"

#include <algorithm>
#include <cstdio>
#include <memory>

#include "io/read/empty_table.hpp"
#include "io/read/text/table.hpp"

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

Input read_sheet(const Layer& sheet, const ReadOptions& options) {
  std::string rows;
  sheet.for_each_feature([&](OGRFeatureH row) {
    for (int i = 0; i < OGR_F_GetFieldCount(row); ++i) {
      if (i > 0) rows += ',';
      rows += as_csv_field(text_of(row, i));
    }
    rows += '\n';
    return true;
  });
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> table(std::tmpfile(), std::fclose);
  if (!table || std::fwrite(rows.data(), 1, rows.size(), table.get()) != rows.size() ||
      std::fseek(table.get(), 0, SEEK_SET) != 0) {
    throw InputError(sheet.file() + ": its cells can't be put in a temporary file\n" +
                     "Make room in the folder for those, or save the sheet as CSV.");
  }
  const std::string path = "/dev/fd/" + std::to_string(fileno(table.get()));
  const auto renamed = [&](std::string said) {
    const std::size_t name = said.find(path);
    return name == std::string::npos ? said : said.replace(name, path.size(), sheet.file());
  };

  Input input;
  try {
    input.points = text::read_table(path, options, input.report);
  } catch (const EmptyTable& error) {
    throw EmptyTable(renamed(error.what()), error.skipped);
  } catch (const InputError& error) {
    throw InputError(renamed(error.what()));
  }
  for (auto* lines : {&input.report.notes, &input.report.warnings}) {
    std::ranges::transform(*lines, lines->begin(), renamed);
  }
  return input;
}

}  // namespace idwgrid::ogr
