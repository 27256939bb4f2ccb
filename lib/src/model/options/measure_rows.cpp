// The rows of the option table for measure and contour. Most only check their words, which the jobs
// read once they know the raster's units.
#include "model/options/fields.hpp"

namespace idwgrid::fields {
namespace {

template <typename Kind>
OptionField checked_as(Kind kind) {
  return {[=](Settings& /*all*/, const Words& words) { std::ignore = kind(words); }};
}

double level_step(const Words& words) {
  constexpr std::string_view form = "a step above 0, such as 0.5 or 50cm";
  const double step = words.length(form);
  if (!(step > 0 && std::isfinite(step))) words.refuse(form);
  return step;
}

bool level_list(const Words& words) {
  for (const Words& part : words.parts()) finite(part);
  return true;
}

}  // namespace

std::vector<OptionRow> measure_rows() {
  const std::vector both = {Job::measure, Job::contour};
  // clang-format off
  std::vector<OptionRow> rows = {
    {"base", "LEVEL|RASTER|edge", "design.tif",
     "measure from this level (default: 0), from another raster, or from a TIN over each zone's boundary",
     checked_as(name), {Job::measure}},
    {"zones", "FILE", "parcels.gpkg", "give a row to each polygon in this vector file",
     checked_as(name), {Job::measure}},
    {.name = "zone-field", .value = "COL", .example = "name",
     .help = "the field that names the zones (default: name or id, or the first with text)",
     .field = checked_as(name), .jobs = {Job::measure}, .needs = "zones"},
    {.name = "zones-layer", .value = "NAME", .example = "parcels",
     .help = "the zones' layer, in a file with several",
     .field = checked_as(name), .jobs = {Job::measure}, .needs = "zones"},
    {"levels", "STEP", "0.5", "give a row to each level, this far apart, over the range of the values",
     checked_as(level_step), {Job::measure}},
    {.name = "interval", .value = "D", .example = "0.5", .help = "draw each multiple of this step",
     .field = checked_as(level_step), .jobs = {Job::contour}, .excludes = {"levels"}},
    {"levels", "LIST", "10,20,50", "draw these levels, instead of an interval", checked_as(level_list), {Job::contour}},
    {"polygons", "", "", "write the areas between the levels, instead of lines",
     checked_as(on), {Job::contour}},
    {"min-area", "A", "0.5ha", "leave out rings, or merge patches, smaller than this, such as 200, 200m2, 0.5ha or 1ac",
     checked_as(name), {Job::contour}},
    {"band", "NAME|N", "2", "only this band (default: all of them)", checked_as(name), {Job::measure}},
    {"band", "NAME|N", "2", "the band to draw (default: the first)", checked_as(name), {Job::contour}},
    {"crs", "CRS", "EPSG:28992", "what the raster is in, where it doesn't say so rightly",
     checked_as(name), both},
    {"units", "TEXT", "ft", "what the values are in (default: as the raster says, or the map's unit)",
     field(&Settings::units, name), both},
    {"memory", "SIZE", "256M", "the memory to work in, such as 256M (default: 1G)",
     field(&Engine::memory, bytes), both},
    {"output", "TABLE", "volumes.csv", "write the rows as .csv, .xlsx, .ods or .gpkg, instead of printing them",
     field(&Settings::output, name), {Job::measure}},
    {"output", "FILE", "contours.gpkg", "a vector file, such as .gpkg, .dxf, .shp or .geojson",
     field(&Settings::output, name), {Job::contour}},
    {"overwrite", "", "", "replace the output if it exists", field(&WriteOptions::overwrite, on), both},
  };
  // clang-format on
  for (OptionRow& row : rows) {
    const bool is_of_output = row.name == "output" || row.name == "overwrite";
    row.group = is_of_output ? OptionGroup::output : OptionGroup::raster;
  }
  return rows;
}

}  // namespace idwgrid::fields
