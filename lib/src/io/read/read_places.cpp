#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/gdal/paths.hpp"
#include "io/gdal/place_table.hpp"
#include "io/las/header.hpp"
#include "io/las/records.hpp"
#include "io/read/formats.hpp"
#include "io/read/signatures.hpp"
#include "io/read/text_table.hpp"
#include "io/table/blocks.hpp"
#include "io/vector/readers.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// Every point is a row, whatever its class.
PlaceTable places_in_cloud(const std::string& file) {
  const las::Header header = las::read_header(file);
  std::vector<las::Field> fields = las::fields_of(header);
  fields.resize(las::class_field + 1);
  PlaceTable table{.report = {"x", "y"}};
  table.crs = las::crs_in(header, table.report.notes);
  for (const las::Field& field : fields) table.names.push_back(field.name);
  const las::RecordReader read = las::record_reader(header, fields);
  std::vector<char> record(header.record_length);
  for (std::uint64_t point = 0; point < header.points; ++point) {
    read(point, 1, record.data());
    std::array<double, las::class_field + 1> numbers{};
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      fields[i].read(record.data(), 0, 1, &numbers[i]);
      // More digits would show the rounding of the scale.
      std::array<char, 32> text{};
      table.cells.emplace_back(text.data(),
                               std::to_chars(text.data(), text.data() + text.size(), numbers[i],
                                             std::chars_format::general, 15)
                                   .ptr);
    }
    table.add(numbers[las::x_field], numbers[las::y_field]);
  }
  return table;
}

}  // namespace

PlaceTable read_places(const std::string& file, const ReadOptions& given) {
  // The options for values don't apply to places.
  ReadOptions options = given;
  options.values.clear();
  options.where = options.weight = options.band_by = "";
  options.below_limit = BelowLimit::refuse;
  const InputFormat format = format_of_input(file);
  if (format == InputFormat::las && !(options.x + options.y + options.columns).empty()) {
    throw UsageError(prose("x"_option, ", ", "y"_option, " and ", "columns"_option,
                           " don't apply to LAS files"));
  }
  if (format != InputFormat::vector && !options.layer.empty()) {
    throw UsageError(prose("layer"_option, " is for vector files, and ", file, " isn't one"));
  }
  if (format != InputFormat::table && options.skip_lines > 0) {
    throw UsageError(prose("skip-lines"_option, " is for text tables, and ", file, " isn't one"));
  }
  if (format == InputFormat::table && options.skip_lines == 0 && !options.header)
    refuse_markup(file, first_bytes(input_path(file).path));
  text::check_encoding(options.encoding);
  PlaceTable table = format == InputFormat::table
                         ? text::places_in_table(text::open_text(file, options.encoding), options)
                     : format == InputFormat::las ? places_in_cloud(file)
                                                  : ogr::places_in_layer(file, options);
  if (table.report.skipped == table.x.size())
    throw InputError(prose(Location{file}, "no row has a location"));
  return table;
}

}  // namespace idwgrid
