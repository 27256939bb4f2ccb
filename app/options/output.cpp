#include "options/groups.hpp"

namespace idwgrid::app {

OptionGroup output_group() {
  return {
      "Output",
      {
          {"output,o", "FILE", "the raster to write; its extension gives the format"},
          {"format", "NAME", "GTiff, COG or another of GDAL's raster formats"},
          {"mask", "FILE|hull",
           "keep only the cells in these polygons, this raster or the points' hull"},
          {"mask-layer", "NAME", "the mask's layer, in a file with several"},
          {"preview", "PNG", "also draw a map of the first band, with the points and a legend"},
          {"type", "TYPE", "Float32 (default), Float64, Int16, Byte or another real type"},
          {"nodata", "V", "marks cells without a value (default: NaN, or an integer's extreme)"},
          {"co", "KEY=VALUE", "a creation option of the format; may be repeated", true},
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
  WriteOptions options{.format = arguments.text("format").value_or(""),
                       .nodata = arguments.number("nodata"),
                       .creation_options = arguments.texts("co"),
                       .overwrite = arguments.has("overwrite"),
                       .mask = arguments.text("mask").value_or(""),
                       .mask_layer = arguments.text("mask-layer").value_or(""),
                       .preview = arguments.text("preview").value_or(""),
                       .verify = arguments.count("verify").value_or(0)};
  for (const char* name : {"format", "mask", "mask-layer", "preview"}) {
    if (arguments.text(name) == "") arguments.refuse(name, "a name");
  }
  options.type = arguments.text("type").value_or(options.type);
  return options;
}

}  // namespace idwgrid::app
