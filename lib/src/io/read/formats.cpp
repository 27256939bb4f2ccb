#include "io/read/formats.hpp"

#include <algorithm>

#include "io/gdal/paths.hpp"
#include "io/las/cloud.hpp"
#include "io/read/other_formats.hpp"
#include "io/table/table.hpp"
#include "io/vector/features.hpp"
#include "io/vector/layer.hpp"

namespace idwgrid {

namespace {

Input read_text_input(const std::string& file, const ReadOptions& options,
                      const WantedExtras& wanted, Spill* spill) {
  if (options.skip_lines == 0) refuse_markup(file, first_bytes(input_path(file).path));
  return text::read_table(file, options, wanted, spill);
}

}  // namespace

InputFormat format_of_input(const std::string& file) {
  const std::string path = input_path(file).path;
  const std::string head = first_bytes(path);
  if (head.starts_with("LASF") && head.find('\0') != std::string::npos) return InputFormat::las;
  return ogr::is_vector_file(path, head) ? InputFormat::vector : InputFormat::table;
}

Input read_input(const std::string& file, InputFormat format, const ReadOptions& options,
                 const WantedExtras& wanted, const ReadLimits& limits) {
  Input input = format == InputFormat::las ? las::read_cloud(file, options, wanted, limits)
                : format == InputFormat::vector
                    ? ogr::read_features(file, options, wanted)
                    : read_text_input(file, options, wanted, limits.spill);
  if (const std::string member = input_path(file).member; !member.empty()) {
    input.report.notes.push_back(message(file, ": read from ", member));
  }
  return input;
}

}  // namespace idwgrid
