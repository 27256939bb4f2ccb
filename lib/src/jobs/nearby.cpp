// Reads only those clouds of a folder, and those nodes of a COPC file, that can affect a grid.
#include <algorithm>
#include <cmath>

#include "io/las/cloud.hpp"
#include "io/las/records.hpp"
#include "io/read/formats.hpp"
#include "jobs/run.hpp"
#include "model/checks.hpp"
#include "model/estimator.hpp"
#include "model/variogram.hpp"
#include "task/method.hpp"

namespace idwgrid {
namespace {

/// A variogram depends on all the points, so a project of up to this many is read whole for it.
/// They take about ten seconds to decompress.
constexpr std::uint64_t affordable_points = 30'000'000;

struct NearbyInput {
  std::string path;
  /// Only one from a folder may be left unread as a whole.
  bool is_optional = false;
  /// Empty where all of it is read anyway.
  std::vector<las::CloudPart> parts;
  /// The records that give its CRS.
  std::string crs;

  [[nodiscard]] bool is_read(const Bounds& within) const {
    return !is_optional || std::ranges::any_of(parts, [&](const las::CloudPart& part) {
      return squared_gap(part.box, within) == 0;
    });
  }
};

NearbyInput look_at(const std::string& path, bool is_from_folder) {
  if (format_of_input(path) != InputFormat::las) return {path};
  const las::Header header = las::peek_at_header(path);
  NearbyInput input{path, is_from_folder, las::copc_nodes(header),
                    header.wkt + header.geo_keys + header.geo_doubles};
  if (!is_from_folder || !input.parts.empty()) return input;
  const Bounds box = {header.least[0], header.least[1], header.greatest[0], header.greatest[1]};
  const double rounding = std::max(std::abs(header.scale[0]), std::abs(header.scale[1]));
  // Some writers leave the bounds unset, or wrong.
  input.is_optional =
      box.west < box.east && box.south < box.north && las::are_bounds_plausible(header);
  if (!input.is_optional) return input;
  input.parts = {{0, header.points, grown_by(box, rounding), header.least[2], header.greatest[2]}};
  return input;
}

/// They hold every point that a cell may select, judged by those that have been read. There are
/// none where those are too few to judge by.
std::vector<Disc> discs_needed(const JobRun& run, const Grid& grid) {
  const Survey& survey = run.survey();
  const PointSet& points = survey.spilled ? survey.spilled->samples[0] : survey.points;
  PointSet sample;
  for (std::size_t i = 0; i < points.size(); i += 1 + (points.size() >> 18U)) {
    if (has_weight(points, i)) append_point(sample, points, i);
  }
  if (sample.size() == 0) return {};
  // Only distinct locations are sure to be as many neighbours.
  sample = merge_duplicates(std::move(sample), Duplicates::min, 1);
  sample.weights.clear();
  const Settings& settings = run.settings();
  // A patch of kriging reaches across gaps, and so several times as far as the nearest points lie.
  const bool has_patches = uses_variograms(settings.model);
  Model model =
      settings.model.fit == Fit::kriging ? Model{.neighbors = 200} : model_for_tiles(settings);
  model.statistics.clear();
  const TileJob job(model, settings.engine, grid, summaries_of(sample)[0]);
  const Tiler tiler(job, std::move(sample), SIZE_MAX);
  std::vector<Disc> discs;
  for_each_piece(grid.whole(), {divide_up(grid.columns(), 4), divide_up(grid.rows(), 4)},
                 [&](const Window& window) {
                   std::ranges::copy(tiler.discs_over(window), std::back_inserter(discs));
                 });
  for (Disc& disc : discs) disc[2] *= has_patches ? 3 : 1;
  return std::isinf(discs[0][2]) ? std::vector<Disc>() : discs;
}

/// With no discs, the one that is nearest to the extent.
std::vector<Bounds> boxes_needed(const std::vector<las::CloudPart>& unread,
                                 const std::vector<Disc>& discs, const Bounds& extent) {
  if (discs.empty()) {
    const auto gap = [&](const las::CloudPart& part) { return squared_gap(part.box, extent); };
    return {std::ranges::min_element(unread, {}, gap)->box};
  }
  std::vector<Bounds> boxes;
  for (const las::CloudPart& part : unread) {
    const auto meets = [&](const Disc& disc) {
      return squared_gap(part.box, box_at({disc[0], disc[1]})) <= disc[2] * disc[2];
    };
    if (std::ranges::any_of(discs, meets)) boxes.push_back(part.box);
  }
  return boxes;
}

/// Bounds tell where points lie only in the CRS of the grid, and in the plane.
bool do_bounds_apply(const JobRun& run, const std::vector<NearbyInput>& inputs,
                     const Bounds& within) {
  const auto is_like_one_read = [&](const NearbyInput& input) {
    return std::ranges::any_of(inputs, [&](const NearbyInput& other) {
      return other.crs == input.crs && other.is_read(within);
    });
  };
  return !run.survey().is_reprojected && run.survey().points.bands.size() == 1 &&
         !is_on_sphere(run.settings().model.distance, run.survey().crs.geographic) &&
         std::ranges::all_of(inputs, is_like_one_read);
}

std::vector<las::CloudPart> parts_outside(const std::vector<NearbyInput>& inputs,
                                          const Bounds& within) {
  std::vector<las::CloudPart> outside;
  for (const NearbyInput& input : inputs) {
    std::ranges::copy_if(input.parts, std::back_inserter(outside), [&](const las::CloudPart& part) {
      return squared_gap(part.box, within) > 0;
    });
  }
  return outside;
}

std::uint64_t points_in(const std::vector<las::CloudPart>& parts) {
  std::uint64_t points = 0;
  for (const las::CloudPart& part : parts) points += part.count;
  return points;
}

/// A plane is clamped to the range of all the points. So a cell at an end of the range of those
/// that were read depends on any unread point that may lie beyond that end. Only computing the
/// cells can tell, which is much quicker than reading the rest.
bool is_clamped_too_soon(const JobRun& run, const Grid& grid,
                         const std::vector<las::CloudPart>& unread) {
  const Settings& settings = run.settings();
  if (estimator_of(settings.model).range != Estimator::Range::clamped) return false;
  if (!settings.barriers.empty() || !settings.fixed.empty()) return true;
  const Survey& survey = run.survey();
  const PointSummary read =
      survey.spilled ? survey.spilled->summaries[0] : summaries_of(survey.points)[0];
  const double margin = settings.engine.tolerance * (read.highest - read.lowest);
  const ReadOptions& options = settings.read;
  const bool are_heights =
      options.values.empty() && options.value_scale == 1 && options.value_offset == 0;
  Clamp safe;
  for (const las::CloudPart& part : unread) {
    if (!are_heights || part.lowest < read.lowest) safe.lowest = read.lowest + margin;
    if (!are_heights || part.highest > read.highest) safe.highest = read.highest - margin;
  }
  if (safe == Clamp{}) return false;

  Model model = settings.model;
  model.statistics.clear();
  const Progress& progress = run.request().progress;
  Pipeline pipeline =
      survey.spilled ? Pipeline(outlined_surface(survey, settings).with(model, settings.engine),
                                *survey.spilled, {}, progress)
                     : Pipeline({Interpolator(survey.points, model, settings.engine)});
  pipeline.divide(grid, progress);
  const CellSource source = pipeline.on(grid).source;
  bool is_clamped = false;
  for_each_piece(grid.whole(), {4 * quick_side, 4 * quick_side}, [&](const Window& window) {
    if (is_clamped) return;
    std::vector<double> cells(window.cells());
    source.read(window, std::span(cells), progress);
    is_clamped =
        std::ranges::any_of(cells, [&](double z) { return z <= safe.lowest || z >= safe.highest; });
  });
  return is_clamped;
}

void report_unread(JobRun& run, const std::vector<NearbyInput>& inputs, const Bounds& within) {
  const auto files = std::ranges::count_if(
      inputs, [&](const NearbyInput& input) { return !input.is_read(within); });
  const std::uint64_t points = points_in(parts_outside(inputs, within));
  if (points == 0) return;
  run.note(
      message("not read, as too far from the extent by the bounds that the files state: ",
              counted(points, "point"),
              files > 0 ? message(", with ", files, " of the ", inputs.size(), " files") : ""));
  const Model& model = run.settings().model;
  if (uses_variograms(model) && model.variograms.empty()) {
    run.note(
        "the variogram is fitted to the points that were read; pass it as --variogram to the "
        "other tiles, so that they match at their edges");
  }
}

}  // namespace

void read_nearby(JobRun& run, const std::optional<Grid>& like, const ReadFiles& read) {
  const auto read_all = [&] { read(run.inputs().paths, {}); };
  const Settings first = run.settings();
  const Model& model = first.model;
  const bool is_local =
      model.neighbors > 0 || model.radius || model.ellipse || model.fit == Fit::kriging;
  // What is fitted, thinned or verified depends on all the points, and lines may hide the near
  // ones.
  const bool needs_all = first.stages != Stages{} || first.fits_power || first.write.verify > 0 ||
                         !first.breaklines.empty() || !first.flatten.empty();
  if (!(like || first.grid.extent) || !is_local || needs_all || first.write.mask == "hull" ||
      !first.read.to_crs.empty())
    return read_all();

  std::vector<NearbyInput> inputs;
  std::uint64_t all_points = 0;
  for (const std::string& path : run.inputs().paths) {
    inputs.push_back(look_at(path, run.inputs().from_folders.contains(path)));
    all_points += points_in(inputs.back().parts);
  }
  const auto wants_all = [&] {
    return uses_variograms(run.settings().model) && all_points <= affordable_points;
  };
  if (wants_all()) return read_all();
  const Bounds extent = like ? like->extent() : *first.grid.extent;
  const auto grid = [&] { return like ? *like : Grid::fitted(extent, run.settings().grid); };
  // A guess that mostly spares a second reading.
  Bounds within =
      grown_by(extent, std::min(longer_side(extent) / 48, model.radius.value_or(HUGE_VAL)));
  for (;;) {
    std::vector<std::string> paths;
    for (const NearbyInput& input : inputs) {
      if (input.is_read(within)) paths.push_back(input.path);
    }
    const std::vector<las::CloudPart> unread = parts_outside(inputs, within);
    if (unread.empty()) return read(paths, {});
    std::vector<Disc> discs;
    try {
      if (!paths.empty()) {
        read(paths, within);
        // The tiles of a lake may have no ground, in a project that has.
        const bool may_lack_ground = las::may_mean_ground(first.read) && !run.survey().is_ground &&
                                     las::is_classified(run.survey().classes);
        // The vertices of contours lie closer than their points, and would understate the reach.
        if (may_lack_ground || wants_all() || run.settings().model.line_spacing ||
            !do_bounds_apply(run, inputs, within))
          return read_all();
        discs = discs_needed(run, grid());
      }
    } catch (const NoPoints&) {
      // The points that the options keep lie farther away.
    }
    const std::vector<Bounds> needed = boxes_needed(unread, discs, extent);
    if (needed.empty())
      return is_clamped_too_soon(run, grid(), unread) ? read_all()
                                                      : report_unread(run, inputs, within);
    const Position middle = centre_of(extent);
    for (const Bounds& box : needed) {
      within = joined(within, box_at({std::clamp(middle.x, box.west, box.east),
                                      std::clamp(middle.y, box.south, box.north)}));
    }
    // Reading again for each next file would take time by the square of their number.
    if (discs.empty() && !paths.empty()) within = grown_by(within, longer_side(within) / 2);
  }
}

}  // namespace idwgrid
