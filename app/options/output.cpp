#include "options/groups.hpp"

namespace idwgrid::app {

OptionGroup output_group() {
  return {
      "Output",
      {
          {"output,o", "FILE", "the GeoTIFF to write"},
          {"type", "TYPE", "Float32 (default), Float64, Int16, Byte or another real type"},
          {"nodata", "V", "marks cells without a value (default: NaN, or an integer's extreme)"},
          {"co", "KEY=VALUE", "a GeoTIFF creation option; may be repeated", true},
          {"overwrite", "", "replace the output if it exists"},
          {"verify", "CELLS", "recompute this many cells exactly, and fail above the tolerance"},
          {"quiet", "", "print only warnings and errors"},
          {"json", "", "print the summary as JSON on standard output"},
      }};
}

std::string output_path(const Arguments& arguments) {
  if (const auto path = arguments.text("output")) return *path;
  throw UsageError("no output was given\nName one with -o, such as -o surface.tif.");
}

WriteOptions write_options(const Arguments& arguments) {
  WriteOptions options{.nodata = arguments.number("nodata"),
                       .creation_options = arguments.texts("co"),
                       .overwrite = arguments.has("overwrite"),
                       .verify = arguments.count("verify").value_or(0)};
  options.type = arguments.text("type").value_or(options.type);
  return options;
}

}  // namespace idwgrid::app
