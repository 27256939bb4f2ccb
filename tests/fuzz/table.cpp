#include "io/read/text/table.hpp"

#include <bitset>

#include "fuzz/readers.hpp"
#include "fuzz/targets.hpp"

void idwgrid::fuzz::table(std::string_view bytes) {
  const std::bitset<8> choice(static_cast<unsigned char>(bytes[0]));
  ReadOptions options{.skip_bad_rows = choice[0], .threads = 1};
  if (choice[1]) options.values = {choice[7] ? "3..4" : "z*"};
  if (choice[2]) options.weight = "w";
  if (choice[3]) options.band_by = "day";
  if (choice[4]) options.where = choice[7] ? "day <> 'a'" : "z > 0";
  if (choice[5]) options.columns = choice[7] ? "xyz" : "pnezd";
  if (choice[6]) options.decimal = choice[7] ? DecimalMark::point : DecimalMark::comma;

  ReadReport report;
  const PointSet points = text::read_table(file_with(bytes.substr(1)), options, report);
  require_whole(points);
  const auto lines = std::ranges::count(bytes, '\n') + std::ranges::count(bytes, '\r') + 1;
  require(points.size() + report.skipped <= static_cast<std::size_t>(lines),
          "no line counts twice");
}
