// The rows of the option table that say how to read the inputs.
#include <array>
#include <numeric>

#include "model/options/fields.hpp"

namespace idwgrid::fields {
namespace {

void read_missing(Settings& all, const Words& words) {
  for (const Words& part : words.parts()) {
    if (part.text() == "none") {
      all.read.finds_missing = false;
      continue;
    }
    try {
      all.read.missing.push_back(part.number());
    } catch (const UsageError&) {
      all.read.missing_text.push_back(part.name());
    }
  }
}

std::array<double, 2> value_range(const Words& words) {
  const std::vector<double> ends = words.numbers(2, "MIN,MAX");
  if (!(ends[0] <= ends[1])) words.refuse("MIN,MAX, the lower one first");
  return {ends[0], ends[1]};
}

double factor(const Words& words) {
  if (finite(words) == 0) words.refuse("a finite number other than 0");
  return words.number();
}

std::vector<int> las_classes(const Words& words) {
  std::vector<int> classes;
  if (words.text() == "all") {
    classes.resize(256);
    std::iota(classes.begin(), classes.end(), 0);
    return classes;
  }
  for (const Words& part : words.parts()) {
    if (part.count() > 255) words.refuse("class numbers from 0 to 255, such as 2,9, or all");
    classes.push_back(static_cast<int>(part.count()));
  }
  return classes;
}

void read_duplicates(Settings& all, const Words& words) {
  all.read.duplicates = choice<Duplicates>(words);
  all.read.expects_repeats = true;
}

char delimiter_in(const Words& words) {
  const std::string given = words.text();
  if (given == "tab" || given == "\\t") return '\t';
  if (given == "space") return ' ';
  if (given == "comma") return ',';
  if (given == "semicolon") return ';';
  if (given.size() != 1 || given.find_first_of("\"\r\n.+-0123456789") == 0)
    words.refuse("comma, semicolon, tab, space or one character, such as |");
  return given[0];
}

std::vector<std::size_t> column_widths(const Words& words) {
  std::vector<std::size_t> widths;
  for (const Words& part : words.parts()) widths.push_back(part.count(1));
  return widths;
}

std::size_t header_line(const Words& words) {
  if (words.text() == "none") return 0;
  if (words.text().find_first_not_of("0123456789") != std::string::npos)
    words.refuse("a line's number, or none");
  return words.count(1);
}

std::string comment_mark(const Words& words) {
  return words.text() == "none" ? "" : words.name();
}

std::vector<std::string> hemisphere_words(const Words& words) {
  std::vector<std::string> four;
  for (const Words& part : words.parts()) four.push_back(part.name());
  if (four.size() != 4) words.refuse("the words for north, south, east and west, such as N,S,O,W");
  return four;
}

}  // namespace

// clang-format off
std::vector<OptionRow> input_rows() {
  using Read = ReadOptions;
  return {
    twinned({"x", "COL", "easting", "easting or longitude (default: found by name)",
     field(&Read::x, text)}),
    twinned({"y", "COL", "northing", "northing or latitude (default: found by name)",
     field(&Read::y, text)}),
    repeated({"value", "COL", "depth",
     "the column to interpolate; for more bands repeat it, or give a range (jan..dec) or a "
     "pattern (rain_*)", each(&Read::values, text)}),
    {"weight", "COL", "quality", "a factor in each point's weight, from 0 up (default: 1)",
     field(&Read::weight, text)},
    {"band-by", "COL", "date", "a band for each entry of this column, such as each date",
     field(&Read::band_by, text)},
    twinned({"columns", "LETTERS", "pnezd",
     "what a table's columns hold, such as pnezd: x or e, y or n, z, p (id), "
     "d (description), s (skip)", field(&Read::columns, text)}),
    twinned({"layer", "NAME", "soundings", "the layer of a vector file that has several",
     field(&Read::layer, text)}),
    {"where", "SQL", "code = 'GS'", "keep the rows that meet a condition, such as \"code = 'GS'\"",
     field(&Read::where, text)},
    {"classes", "LIST", "2,9", "the LAS classes to keep, such as 2,9, or all (default: the ground for z, else all but noise)",
     field(&Read::classes, las_classes)},
    repeated({"missing", "V", "-9999", "a number or text that stands for no value; none keeps codes such as -9999; may repeat",
     {read_missing}}),
    {"below-limit", "RULE", "half",
     "what a result such as <0.5 becomes: half, zero, limit or missing (default: an error)",
     field(&Read::below_limit, one_of(BelowLimit::half, {"half", "zero", "limit", "missing"}))},
    {"value-range", "MIN,MAX", "0,100", "leave out values beyond these",
     field(&Read::value_range, value_range)},
    {"value-scale", "S", "0.3048", "multiply the values by S",
     field(&Read::value_scale, factor)},
    {"value-offset", "O", "10", "add O to the values, after any scale",
     field(&Read::value_offset, finite)},
    {"skip-bad-rows", "", "", "skip and count rows that can't be read",
     field(&Read::skip_bad_rows, on)},
    twinned({"crs", "CRS", "EPSG:28992", "what the coordinates are in, such as EPSG:28992",
     field(&Read::crs, text)}),
    {"to-crs", "CRS", "EPSG:32631", "reproject the points; utm takes their UTM zone (default: the first input's CRS)",
     field(&Read::to_crs, text)},
    twinned({"decimal", "MARK", "comma", "point or comma, where the numbers leave it open",
     field(&Read::decimal, one_of(DecimalMark::point, {"point", "comma"}))}),
    twinned({"encoding", "NAME", "CP1252", "a table's encoding, such as CP1252 or UTF-16 (default: UTF-8)",
     field(&Read::encoding, name)}),
    twinned({"skip-lines", "N", "1", "pass over the first N lines of a table",
     field(&Read::skip_lines, count_from(0))}),
    twinned({"delimiter", "CHAR", "tab", "what parts a table's fields: comma, semicolon, tab, space or a character",
     field(&Read::delimiter, delimiter_in)}),
    twinned({"widths", "LIST", "6,10,10,8", "the characters in each column of a table of fixed widths",
     field(&Read::widths, column_widths)}),
    twinned({"header", "LINE", "3", "the line that names a table's columns, or none",
     field(&Read::header, header_line)}),
    twinned({"comment", "MARK", "!", "what starts a comment in a table, or none (default: # and //)",
     field(&Read::comment, comment_mark)}),
    twinned({"other-tables", "RULE", "skip", "skip the rows under another header, or join them to the points",
     field(&Read::other_tables, one_of(OtherTables::skip, {"skip", "join"}))}),
    twinned({"angles", "FORM", "ddmm", "how digits give an angle: degrees, ddmm, ddmmss or dd.mmss",
     field(&Read::angles, one_of(AngleForm::degrees, {"degrees", "ddmm", "ddmmss", "dd.mmss"}))}),
    twinned({"hemispheres", "LIST", "N,S,O,W", "a table's words for north, south, east and west",
     field(&Read::hemispheres, hemisphere_words)}),
    {"duplicates", "RULE", "mean",
     "keep (default) points at one location, or merge them: mean, median, min or max",
     {read_duplicates}},
  };
}
// clang-format on

}  // namespace idwgrid::fields
