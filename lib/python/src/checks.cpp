// The core's checks on points and on targets, which the command runs too.
#include "pipeline/checks/checks.hpp"

#include <algorithm>
#include <tuple>

#include "bindings.hpp"
#include "io/gdal/services.hpp"
#include "model/lines.hpp"
#include "model/longitudes.hpp"
#include "pipeline/checks/column_names.hpp"
#include "pipeline/checks/targets.hpp"

namespace idwgrid::python {
namespace {

using Numbers = std::vector<double>;
/// The fields of Mends, in their order.
using MendsRow =
    std::tuple<Numbers, std::vector<Numbers>, Numbers, Numbers, std::vector<std::array<double, 2>>>;

MendsRow row_of_mends(const Mends& mends) {
  MendsRow row{mends.missing, mends.codes, mends.x_codes, mends.y_codes, {}};
  for (const Position at : mends.no_fix) std::get<4>(row).push_back({at.x, at.y});
  return row;
}

PointSet mended_points(const Column& x, const Column& y, const std::vector<Column>& values,
                       const Column& weights, const MendsRow& row) {
  const auto& [missing, codes, x_codes, y_codes, no_fix] = row;
  Mends mends{missing, codes, x_codes, y_codes};
  for (const auto& at : no_fix) mends.no_fix.push_back({at[0], at[1]});
  PointSet points{.x = copy_of(x), .y = copy_of(y), .weights = copy_of(weights)};
  for (const Column& band : values) points.bands.push_back({"", copy_of(band)});
  mends.apply(points);
  return points;
}

/// The field keeps its default where the dict has no entry for it.
template <typename Field>
void read_entry(const nb::dict& given, const char* name, Field& field) {
  if (given.contains(name)) field = nb::cast<Field>(given[name]);
}

PointFacts point_facts(const nb::dict& given) {
  const auto& read = nb::cast<const ReadSettings&>(given["settings"]).read;
  PointFacts facts{.missing = read.missing,
                   .finds_missing = read.finds_missing,
                   .expects_repeats = read.expects_repeats};
  if (const auto wkt = nb::cast<std::string>(given["crs"]); !wkt.empty()) {
    facts.crs = facts_of(crs_of_wkt(wkt));
  } else if (nb::cast<bool>(given["in_degrees"])) {
    facts.crs = {.name = "longitude and latitude", .geographic = true};
  }
  read_entry(given, "file", facts.file);
  read_entry(given, "x", facts.x);
  read_entry(given, "y", facts.y);
  read_entry(given, "weight", facts.weight);
  read_entry(given, "values", facts.values);
  read_entry(given, "geometry_z", facts.geometry_z);
  read_entry(given, "values_are_chosen", facts.values_are_chosen);
  read_entry(given, "repeats_by_nature", facts.repeats_by_nature);
  read_entry(given, "is_cloud", facts.is_cloud);
  read_entry(given, "sets_extent", facts.purpose.sets_extent);
  read_entry(given, "keeps_flat", facts.purpose.keeps_flat);
  read_entry(given, "measures_lengths", facts.purpose.measures_lengths);
  read_entry(given, "has_transform", facts.purpose.has_transform);
  read_entry(given, "interpolates", facts.purpose.interpolates);
  return facts;
}

/// `summarise(mends)` gives a digest for each batch of points. Returns the mends, the digest of
/// all, whether the points are in degrees, the notes, and any outlier's x, y and description.
nb::tuple run_checks(const nb::dict& given, nb::handle summarise, const std::string& scope) {
  const bool values_only = given.contains("values_only");
  const auto merged = [&](const Mends& mends) {
    Digest all;
    for (const Column& part : nb::cast<std::vector<Column>>(summarise(row_of_mends(mends))))
      all.merge(Digest::unpacked(span_of(part)));
    if (values_only) {
      all.x = all.y = all.weights = {};
      all.near_origin.clear();
    }
    return all;
  };
  const Findings found = check_points(point_facts(given), merged,
                                      scope == "input"    ? CheckScope::input
                                      : scope == "joined" ? CheckScope::joined
                                                          : CheckScope::both);
  nb::list notes;
  for (const Prose& note : found.notes) notes.append(worded(Error(note)));
  nb::object outlier = nb::none();
  if (found.outlier)
    outlier = nb::make_tuple(found.outlier->at.x, found.outlier->at.y, found.outlier->text);
  return nb::make_tuple(row_of_mends(found.mends), to_numpy(found.digest.packed()),
                        found.in_degrees, notes, outlier);
}

/// The points are the corners of their bounds, and `heights` their first band. `unplaced` names
/// the options whose shapes have no CRS.
void check_model_lines(const ReadSettings& settings, const Edges& edges, const Column& heights,
                       const std::vector<std::string>& unplaced) {
  const Model& model = settings.model;
  const PointSet corners{.x = {edges[0], edges[2]},
                         .y = {edges[1], edges[3]},
                         .geographic = model.distance == Distance::sphere};
  const auto check_near_points = [&](const std::vector<Line>& lines, const OptionName& option) {
    PointSet vertices;
    for (const Line& line : lines) {
      vertices.x.insert(vertices.x.end(), line.x.begin(), line.x.end());
      vertices.y.insert(vertices.y.end(), line.y.begin(), line.y.end());
    }
    if (vertices.size() == 0 || std::ranges::count(unplaced, option.name) == 0) return;
    check_shapes_near(corners, bounds_of_all({&vertices}, false), prose(option),
                      prose("Give it in the points' CRS."));
  };
  check_near_points(model.barriers, "barriers"_option);
  check_near_points(model.breaklines, "breaklines"_option);
  for (const Fixed& fixed : model.fixed)
    check_near_points(fixed.lines, fixed.is_flat ? "flatten"_option : "fixed"_option);
  Numbers z;
  for (const Line& line : model.breaklines) z.insert(z.end(), line.z.begin(), line.z.end());
  if (settings.read.finds_missing && !z.empty())
    check_zero_heights(z, copy_of(heights), "breaklines");
}

void bind_point_checks(nb::module_& module) {
  module.def("check_points", run_checks);
  module.def("digest", [](const Column& x, const Column& y, const std::vector<Column>& values,
                          const Column& weights, const MendsRow& mends) {
    return to_numpy(interruptibly([&](const Progress&) {
      return Digest::of(mended_points(x, y, values, weights, mends)).packed();
    }));
  });
  module.def("site_of", [](const Column& packed) {
    const Digest digest = Digest::unpacked(span_of(packed));
    return std::tuple(edges_from(digest.bounds()), digest.middle().x, digest.middle().y);
  });
  module.def("utm_code", [](double x, double y) { return utm_code({x, y}); });
  module.def("mended", [](const Column& x, const Column& y, const std::vector<Column>& values,
                          const Column& weights, const MendsRow& mends) {
    PointSet points = mended_points(x, y, values, weights, mends);
    nb::list bands;
    for (Band& band : points.bands) bands.append(to_numpy(std::move(band.values)));
    return nb::make_tuple(to_numpy(std::move(points.x)), bands);
  });
  module.def("degree_axis", [](std::string_view name) {
    const DegreeAxis axis = degree_axis(name);
    return axis == DegreeAxis::none ? "" : axis == DegreeAxis::longitude ? "longitude" : "latitude";
  });
  module.def("quantity_named", [](std::string_view name) {
    switch (quantity_named(name)) {
      case Quantity::unnamed:
        return "unnamed";
      case Quantity::height:
        return "height";
      case Quantity::depth:
        return "depth";
      default:
        return "other";
    }
  });
}

void bind_target_checks(nb::module_& module) {
  module.def("check_lines", check_model_lines);
  module.def("check_near", [](const ReadSettings& settings, const Edges& covered,
                              const Edges& targets, const std::string& what) {
    check_near(bounds_from(covered), false, settings.model, bounds_from(targets), prose(what),
               prose("Give it in the points' CRS, or reproject them."));
  });
  module.def("check_covariate",
             [](const Column& column, const Column& raster, const std::string& name) {
               check_covariate(span_of(column), span_of(raster), name, "the covariate's raster");
             });
}

}  // namespace
}  // namespace idwgrid::python

void bind_checks(nanobind::module_& module) {
  idwgrid::python::bind_point_checks(module);
  idwgrid::python::bind_target_checks(module);
}
