#include "io/read/survey.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "io/las/cloud.hpp"
#include "io/read/bands_by.hpp"
#include "io/read/check_inputs.hpp"
#include "io/read/heights.hpp"
#include "io/read/join.hpp"
#include "io/read/values.hpp"
#include "io/table/blocks.hpp"
#include "io/table/dialect.hpp"
#include "model/checks.hpp"
#include "model/lines.hpp"
#include "model/longitudes.hpp"

namespace idwgrid {
namespace {

using FileNames = std::vector<std::string>;

/// An option that no input heeds would be passed over in silence.
void check_options_apply(const std::vector<InputFormat>& formats, const ReadOptions& options) {
  const auto has = [&](InputFormat format) { return std::ranges::count(formats, format) > 0; };
  if (!options.classes.empty() && !has(InputFormat::las)) {
    throw UsageError(prose("classes"_option, " is for LAS files, and no input is one\nFilter with ",
                           "where"_option, "."));
  }
  if (!options.layer.empty() && !has(InputFormat::vector)) {
    throw UsageError(prose("layer"_option, " is for vector files, and no input is one"));
  }
  if (!(options.x + options.y + options.columns).empty() && !has(InputFormat::table) &&
      !has(InputFormat::vector)) {
    throw UsageError(prose("x"_option, ", ", "y"_option, " and ", "columns"_option,
                           " don't apply to LAS files"));
  }
  if ((options.skip_lines > 0 || !options.encoding.empty()) && !has(InputFormat::table) &&
      !has(InputFormat::vector)) {
    throw UsageError(
        prose("skip-lines"_option, " and ", "encoding"_option, " don't apply to LAS files"));
  }
  text::check_encoding(options.encoding);
}

/// Puts the CRS that the user stated in the place of the file's own.
void override_crs(Input& input, const std::string& file, const Crs& stated) {
  const Crs own = std::exchange(input.crs, stated);
  if (own.known() && !(stated.known() && same_on_the_map(own, stated))) {
    input.warnings.push_back(prose(FileName{file}, " says that it is in ", own.name, ", and ",
                                   "crs"_option, " overrides that\nTo reproject, use ",
                                   "to-crs"_option, "."));
  } else if (own.known() && stated.epoch == 0) {
    input.crs.epoch = own.epoch;
  }
  if (stated.height_unit.metres == 0) input.crs.height_unit = own.height_unit;
  if (!stated.heights.known()) {
    input.crs.heights = own.heights;
  } else if (own.heights.known() && !own.heights.are(stated.heights)) {
    input.warnings.push_back(prose(FileName{file}, " says that its heights are in ",
                                   own.heights.name, ", and ", "crs"_option, " overrides that"));
  }
}

/// Points keep their epoch in a CRS in which the ground moves, since PROJ doesn't move them in
/// time.
void settle_epoch(std::vector<Input>& inputs, const FileNames& files, Crs& common) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Crs& own = inputs[i].crs;
    if (own.epoch == 0) continue;
    if (common.epoch == 0 && (common.dynamic || same_on_the_map(own, common)))
      common.epoch = own.epoch;
    if (common.epoch == 0 || common.epoch == own.epoch) continue;
    inputs[i].warnings.push_back(prose(FileName{files[i]}, " has the coordinate epoch ", own.epoch,
                                       ", and the output ", common.epoch,
                                       "\nIts points are not moved in time. To allow for that, "
                                       "reproject to a CRS that is fixed to the plate with ",
                                       "to-crs"_option, "."));
  }
}

/// The CRS that the inputs meet in. Those that have none are given the first one's.
Crs common_crs(std::vector<Input>& inputs, const FileNames& files, const Crs& asked,
               const Crs& target) {
  const auto first = std::ranges::find_if(inputs, &Crs::known, &Input::crs);
  Crs assumed = first == inputs.end() ? target : first->crs;
  Crs common = target.known() ? target : asked.known() ? asked : assumed;
  // A template says where the cells lie, and nothing of the inputs' heights.
  if (first == inputs.end()) assumed.heights = {};
  if (common.geographic && !common.in_degrees) {
    throw InputError(prose(common.name, " doesn't measure its angles in degrees\n",
                           "Reproject with ", "to-crs"_option, ", such as to EPSG:4326."));
  }
  // Heights that `crs` doesn't name are known only from the file, and are no part of the WKT.
  if (common.heights.known()) common.heights = crs_from(common.wkt).heights;
  settle_epoch(inputs, files, common);
  for (std::size_t i = 0; i < inputs.size() && common.known(); ++i) {
    if (inputs[i].crs.known()) continue;
    inputs[i].crs = assumed;
    inputs[i].report.notes.push_back(files[i] + " has no CRS, and is taken to be in " +
                                     assumed.name);
  }
  return common;
}

/// What `to_crs` asks for, or the UTM zone that a job needs for its metres.
Crs asked_crs(const std::vector<Input>& inputs, const std::vector<Digest>& digests,
              const FileNames& files, const std::string& to_crs, bool wants_metres,
              InputChecks& checks) {
  const auto first = std::ranges::find_if(inputs, &Crs::known, &Input::crs);
  const bool has_crs = first != inputs.end();
  if (to_crs.empty() && !(wants_metres && has_crs && first->crs.geographic)) return {};
  if (!has_crs) {
    throw InputError(prose(FileName{files[0]},
                           " has no CRS to reproject from\nSay what it is in with ", "crs"_option,
                           "."));
  }
  if (!to_crs.empty() && lower_case(to_crs) != "utm") return crs_from(to_crs);
  Digest all;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].crs.wkt == first->crs.wkt) all.merge(digests[i]);
  }
  return checks.utm_zone(first->crs, all);
}

/// Returns whether any input had to be reprojected.
bool bring_to(const Crs& common, std::vector<Input>& inputs, const std::vector<Digest>& digests,
              const FileNames& files, Spill& spill, unsigned threads) {
  const Prose remedy = prose("Say what they are in with ", "crs"_option, ".");
  // One operation serves all the inputs in a CRS, so that their points stay in step.
  std::map<std::string, Bounds> areas;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    Bounds& area = areas.try_emplace(inputs[i].crs.wkt, no_box).first->second;
    area = joined(area, digests[i].bounds());
    if (inputs[i].crs.in_degrees) check_degrees(digests[i].outermost(), files[i], remedy);
  }
  std::map<std::pair<std::string, double>, PointMover> ways;
  for (std::size_t i = 0; i < inputs.size() && common.known(); ++i) {
    const Crs& own = inputs[i].crs;
    if (digests[i].empty() || same_on_the_map(own, common)) continue;
    PointMover& way = ways[{own.wkt, own.epoch}];
    if (!way.move) {
      way = point_mover(own, common, areas[own.wkt], files[i], remedy);
      inputs[i].report.notes.push_back(way.description);
    }
    spill.revise(inputs[i], [&](PointSet& points, Extras& /*extras*/) {
      way.move(points.x, points.y, threads);
    });
  }
  return !ways.empty();
}

[[noreturn]] void refuse_no_points(const FileNames& files, const Survey& survey) {
  Prose text =
      prose(files.size() == 1 ? prose(Location{files[0]}) : Prose{}, "there are no usable points");
  for (const std::string& note : survey.report.notes) text.add('\n' + note);
  for (const Prose& warning : survey.warnings) text.add(prose('\n', warning));
  if (survey.report.skipped > 0) {
    text.add(message("\nrows without a location", survey.report.weight.empty() ? "" : ", a weight",
                     " or a value: ", survey.report.skipped));
  }
  if (survey.has_las) text.add(prose("\nChoose among the classes with ", "classes"_option, "."));
  throw NoPoints(text);
}

/// A file of stations has a band for each of its times, without being asked.
void widen_own_series(Input& input, const ReadOptions& options, Spill& spill) {
  if (input.extras.keys.empty()) return;
  const BandsBy bands_by({&input, 1}, options, spill);
  const PointSet rows = std::move(input.points);
  input.points = bands_by.widened(rows, std::exchange(input.extras.key_of, {}));
  input.extras.follow(rows, input.points);
  input.extras.keyed_values = bands_by.values();
}

/// The survey has the inputs' rows, joined, and gets a band for each of their entries.
void widen(Survey& survey, const BandsBy& bands_by, const std::vector<Input>& inputs) {
  std::vector<double> key_of;
  for (const Input& input : inputs) {
    if (!survey.spilled)
      key_of.insert(key_of.end(), input.extras.key_of.begin(), input.extras.key_of.end());
  }
  survey.points = bands_by.widened(survey.points, key_of);
  survey.extras.keyed_values = bands_by.values();
}

void merge_repeats(Survey& survey, const ReadOptions& options) {
  const std::size_t rows = survey.points.size();
  if (options.duplicates != Duplicates::keep)
    survey.points = merge_duplicates(std::move(survey.points), options.duplicates, options.threads);
  survey.report.merged = rows - survey.points.size();
}

/// The one pass that surveys the points also checks them, and takes their outline and their digest.
Digest survey_on_disk(Survey& survey, const std::optional<BandsBy>& bands_by) {
  PointSource& source = *survey.spilled;
  Digest digest;
  const auto note = [&](const PointSet& points) {
    survey.outline = outline_of(points, std::move(survey.outline));
    digest.merge(Digest::of(points));
  };
  if (bands_by) {
    source = bands_by->widened(source, note);
    // The checks of joined points ask only for each band's range.
    digest.bands.clear();
    for (const PointSummary& band : std::span(source.summaries).first(bands_by->bands())) {
      ColumnEnds& ends = digest.bands.emplace_back();
      if (band.count > 0) ends = {{{.value = band.lowest}}, {{.value = band.highest}}};
    }
    return digest;
  }
  const auto read = source.batch;
  source = source.mapped([&](PointSet points) {
    const Extras extras = without_extras(points, !survey.extras.columns.empty(), false);
    check(points);
    note(points);
    return with_extras(std::move(points), extras);
  });
  source.survey({});
  source.batch = read;
  return digest;
}

void merge_repeats_on_disk(Survey& survey, const ReadOptions& options) {
  PointSource& source = *survey.spilled;
  if (options.duplicates == Duplicates::keep) return;
  const std::size_t rows = source.rows;
  const auto merge = [&](PointSet points) {
    if (survey.extras.columns.empty())
      return merge_duplicates(std::move(points), options.duplicates, options.threads);
    // The extra column is a covariate, which takes the mean whatever the values do.
    PointSet merged = merge_duplicates(points, options.duplicates, options.threads);
    merged.bands.back() =
        merge_duplicates(std::move(points), Duplicates::mean, options.threads).bands.back();
    return merged;
  };
  source = source.grouped(std::identity(), merge, options.threads, {});
  survey.report.merged = rows - source.rows;
}

/// Reading a small file again costs less than keeping the ids of every file.
Input with_ids(const InputReader& read, std::size_t index, const std::string& file,
               InputFormat format) {
  std::error_code is_no_file;
  if (format == InputFormat::las || std::filesystem::file_size(file, is_no_file) > 4'000'000)
    return {};
  return read(index, {.all_others = true}, {});
}

}  // namespace

Survey survey_of(const FileNames& given, const std::vector<InputFormat>& formats,
                 const InputReader& read, const ReadOptions& options,
                 const SurveyRequest& request) {
  // A mistyped CRS is refused before the points are read.
  const Crs stated = options.crs.empty() ? Crs{} : crs_from(options.crs);
  if (!options.to_crs.empty() && lower_case(options.to_crs) != "utm")
    std::ignore = crs_from(options.to_crs);
  check_options_apply(formats, options);

  FileNames files;
  std::vector<Input> inputs;
  std::vector<Digest> digests;
  std::vector<std::size_t> places;
  std::vector<text::EmptyTable> empty;
  Spill unused(0, {}, {});
  Spill& spill = request.limits.spill != nullptr ? *request.limits.spill : unused;
  spill.start(given.size(), options, !request.wanted.columns.empty());
  for (std::size_t i = 0; i < given.size(); ++i) {
    try {
      inputs.push_back(read(i, request.wanted, request.limits));
    } catch (const text::EmptyTable& table) {
      empty.push_back(table);
      continue;
    }
    files.push_back(given[i]);
    places.push_back(i);
    if (options.band_by.empty()) widen_own_series(inputs.back(), options, spill);
    digests.push_back(spill.finish(inputs.back()));
    if (!options.crs.empty()) override_crs(inputs.back(), given[i], stated);
  }
  if (inputs.empty()) {
    throw InputError(
        prose(Prose::of(empty[0]), empty.size() > 1 ? "\nNor has any other input." : ""));
  }

  las::keep_to_ground(inputs, files, options);

  Survey survey{.has_las = std::ranges::count(formats, InputFormat::las) > 0,
                .has_lines = std::ranges::any_of(inputs, &Input::has_lines)};
  std::size_t filtered = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    Input& input = inputs[i];
    survey.classes += input.classes;
    filtered += input.filtered;
    survey.cloud_bounds = joined(survey.cloud_bounds, input.cloud_bounds);
    if (input.points.size() > 0) continue;
    digests[i] = {};
    if (given.size() > 1) input.report.notes.emplace_back("no usable points");
  }
  survey.is_ground = std::ranges::all_of(
      inputs, [](const Input& input) { return input.is_ground || input.points.size() == 0; });

  const Crs& target = request.target;
  InputChecks checks(options, request.purpose);
  checks.compare_names(inputs, files);
  checks.mend(inputs, digests, files, target, spill, [&](std::size_t i) {
    return with_ids(read, places[i], files[i], formats[places[i]]);
  });
  const Crs asked = target.known() ? Crs{}
                                   : asked_crs(inputs, digests, files, options.to_crs,
                                               request.purpose.wants_metres, checks);
  survey.heights =
      unify_values(inputs, files, options, asked.heights, request.limits.heights, spill);
  survey.crs = common_crs(inputs, files, asked, target);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].crs.in_degrees) checks.check_destination(digests[i], files[i], survey.crs);
  }
  survey.is_reprojected = bring_to(survey.crs, inputs, digests, files, spill, options.threads);
  survey.report = join_reports(inputs, files);
  survey.warnings = join_warnings(inputs, files);
  align_bands(inputs, files, spill);
  std::optional<BandsBy> bands_by;
  if (!options.band_by.empty()) bands_by.emplace(inputs, options, spill);
  if (spill.is_used() || (bands_by && spill.wants(count_locations(inputs), bands_by->bands())))
    survey.spilled = spill.release(inputs);
  for (const text::EmptyTable& table : empty) {
    survey.warnings.push_back(prose(Prose::of(table), "\nThat input is left out."));
    survey.report.skipped += table.skipped;
  }
  std::vector<std::string>& notes = survey.report.notes;
  survey.crs = true_of_values(survey.crs, survey.heights, inputs, options, notes);
  if (survey.has_las) notes.push_back(las::describe(survey.classes, survey.is_ground));
  if (filtered > 0) notes.push_back(message("left out by --where: ", filtered));

  survey.extras.keyed_values = inputs[0].extras.keyed_values;
  // The locations that the extras belong to.
  PointSet read_at;
  for (const Input& input : inputs) {
    if (std::ranges::all_of(inputs, [](const Input& any) { return any.extras.columns.empty(); }))
      break;
    survey.extras.append(input.extras, request.wanted.columns.size(), read_at.size(),
                         input.points.size());
    read_at.x.insert(read_at.x.end(), input.points.x.begin(), input.points.x.end());
    read_at.y.insert(read_at.y.end(), input.points.y.begin(), input.points.y.end());
    read_at.weights.insert(read_at.weights.end(), input.points.weights.begin(),
                           input.points.weights.end());
  }
  PointSet& points = survey.points;
  points = join_points(inputs);
  if (points.size() == 0) refuse_no_points(files, survey);
  if (request.limits.finds_contours && !are_contours(points)) points.lines.clear();
  if (survey.spilled) points = rows_of(points, {});
  if (bands_by) widen(survey, *bands_by, inputs);
  if (survey.spilled) {
    checks.check_joined(survey, survey_on_disk(survey, bands_by), files);
    merge_repeats_on_disk(survey, options);
  } else {
    const bool is_as_read = inputs.size() == 1 && !survey.is_reprojected && !bands_by;
    checks.check_joined(survey, is_as_read ? digests[0] : Digest::of(points), files);
    survey.outline = outline_of(points, {}, options.threads);
    merge_repeats(survey, options);
    if (survey.report.merged > 0 || bands_by) survey.extras.follow(read_at, points);
  }
  for (PointSet* each : {&points, &survey.outline}) {
    each->crs = survey.crs.wkt;
    each->geographic = survey.crs.geographic;
    each->coordinate_epoch = survey.crs.epoch;
  }
  for (const Prose& warning : survey.warnings) survey.report.warnings.push_back(warning.text());
  return survey;
}

}  // namespace idwgrid
