#include <bitset>

#include "fuzz/readers.hpp"
#include "fuzz/targets.hpp"
#include "io/read/text_table.hpp"

void idwgrid::fuzz::table(std::string_view bytes) {
  const std::bitset<8> choice(static_cast<unsigned char>(bytes[0]));
  ReadOptions options{.skip_bad_rows = choice[0], .threads = 1};
  if (choice[1]) options.values = {choice[7] ? "3..4" : "z*"};
  if (choice[2]) options.weight = "w";
  if (choice[3]) options.band_by = "day";
  if (choice[4]) options.where = choice[7] ? "day <> 'a'" : "z > 0";
  if (choice[5]) options.columns = choice[7] ? "xyz" : "pnezd";
  if (choice[6]) options.decimal = choice[7] ? DecimalMark::point : DecimalMark::comma;

  if (choice[7]) options.missing_text = {"--"};
  // The length chooses among these, so that the first byte keeps its meaning.
  options.below_limit = static_cast<BelowLimit>(bytes.size() % 5);
  if (bytes.size() % 7 == 0) options.skip_lines = bytes.size() % 4;
  if (bytes.size() % 11 == 0) options.encoding = choice[7] ? "UTF-16LE" : "CP1252";
  if (bytes.size() % 13 == 0) options.delimiter = choice[7] ? ' ' : ';';
  if (bytes.size() % 17 == 0) options.widths = {1 + bytes.size() % 5, 4, 4, 2};
  if (bytes.size() % 19 < 2) options.header = bytes.size() % 3;
  if (bytes.size() % 23 < 2) options.comment = choice[7] ? "" : "!";
  if (bytes.size() % 29 < 6)
    options.other_tables = choice[7] ? OtherTables::skip : OtherTables::join;
  if (bytes.size() % 31 < 5) options.angles = static_cast<AngleForm>(bytes.size() % 31);
  if (bytes.size() % 37 < 3) options.hemispheres = {"N", "S", "O", "W"};
  if (bytes.size() % 41 < 4 && options.columns.empty()) {
    options.x = choice[7] ? "1+W" : "1+2";
    options.y = "3+4";
  }

  const Input input = text::read_table(file_with(bytes.substr(1)), options);
  const PointSet& points = input.points;
  const ReadReport& report = input.report;
  for (const Band& band : points.bands) require(is_utf8(band.name), "bands are named in UTF-8");
  for (const Prose& warning : input.warnings)
    require(is_utf8(warning.text()), "warnings are UTF-8");
  for (const std::string& note : report.notes) require(is_utf8(note), "notes are UTF-8");
  require_whole(points);
  const auto lines = std::ranges::count(bytes, '\n') + std::ranges::count(bytes, '\r') + 1;
  require(points.size() + report.skipped <= static_cast<std::size_t>(lines),
          "no line counts twice");
}
