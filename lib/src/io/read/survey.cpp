#include "io/read/survey.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "io/gdal/transformation.hpp"
#include "io/las/cloud.hpp"
#include "io/read/empty_table.hpp"
#include "io/read/formats.hpp"
#include "io/read/heights.hpp"
#include "io/read/join.hpp"
#include "io/read/values.hpp"
#include "io/table/doubts.hpp"
#include "io/table/encoding.hpp"
#include "io/vector/features.hpp"
#include "model/checks.hpp"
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

/// Decides what the input is in, where the user, the file or its columns say so.
void settle_crs(Input& input, const std::string& file, const Crs& stated) {
  ReadReport& report = input.report;
  const bool named_as_degrees = input.in_degrees || text::named_as_degrees(report.x, report.y);
  if (stated.known()) {
    if (input.crs.known() && !same_on_the_map(input.crs, stated)) {
      input.warnings.push_back(prose(FileName{file}, " says that it is in ", input.crs.name,
                                     ", and ", "crs"_option, " overrides that\nTo reproject, use ",
                                     "to-crs"_option, "."));
    } else if (named_as_degrees && !stated.geographic &&
               std::ranges::all_of(input.points.y, [](double y) { return std::abs(y) <= 90; })) {
      input.warnings.push_back(prose(FileName{file}, " seems to hold degrees, and ", "crs"_option,
                                     " says that it is in ", stated.name, "\nTo reproject, use ",
                                     "to-crs"_option, "."));
    }
    const Crs own = std::exchange(input.crs, stated);
    if (stated.height_unit.metres == 0) input.crs.height_unit = own.height_unit;
    if (stated.epoch == 0 && own.epoch > 0 && same_on_the_map(own, stated))
      input.crs.epoch = own.epoch;
    if (!stated.heights.known()) {
      input.crs.heights = own.heights;
    } else if (own.heights.known() && !own.heights.are(stated.heights)) {
      input.warnings.push_back(prose(FileName{file}, " says that its heights are in ",
                                     own.heights.name, ", and ", "crs"_option, " overrides that"));
    }
  } else if (!input.crs.known() && named_as_degrees) {
    input.crs = crs_from("EPSG:4326");
    report.notes.push_back(message(report.x, " and ", report.y,
                                   " are taken as EPSG:4326; --crs names another system"));
  } else if (!input.crs.known()) {
    text::doubt_degrees(input, file);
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

void move_points(PointSet& points, const Crs& from, const Crs& to, const std::string& file,
                 unsigned threads, std::vector<Prose>* warnings) {
  if (from.in_degrees)
    check_degrees(points, file, prose("Say what they are in with ", "crs"_option, "."));
  if (!same_on_the_map(from, to)) reproject(points.x, points.y, from, to, file, threads, warnings);
}

/// Brings every input to one CRS, and returns it.
Crs bring_together(std::vector<Input>& inputs, const FileNames& files, const Crs& asked,
                   const Crs& target, unsigned threads) {
  const auto first = std::ranges::find_if(inputs, &Crs::known, &Input::crs);
  Crs assumed = first == inputs.end() ? target : first->crs;
  // A template says where the cells lie, and nothing of the inputs' heights.
  if (first == inputs.end()) assumed.heights = {};
  if (asked.known() && !assumed.known()) {
    throw InputError(prose(FileName{files[0]},
                           " has no CRS to reproject from\nSay what it is in with ", "crs"_option,
                           "."));
  }
  Crs common = target.known() ? target : asked.known() ? asked : assumed;
  if (common.geographic && !common.in_degrees) {
    throw InputError(prose(common.name, " doesn't measure its angles in degrees\n",
                           "Reproject with ", "to-crs"_option, ", such as to EPSG:4326."));
  }
  // Heights that `crs` doesn't name are known only from the file, and are no part of the WKT.
  if (common.heights.known()) common.heights = crs_from(common.wkt).heights;
  settle_epoch(inputs, files, common);
  for (std::size_t i = 0; i < inputs.size() && common.known(); ++i) {
    Input& input = inputs[i];
    if (!input.crs.known()) {
      input.crs = assumed;
      const Prose taken =
          prose(FileName{files[i]}, " has no CRS, and is taken to be in ", assumed.name);
      if (first == inputs.end()) {
        input.report.notes.push_back(taken.text());
      } else {
        input.warnings.push_back(taken);
      }
    }
    const bool is_new = i == 0 || input.crs.wkt != inputs[i - 1].crs.wkt;
    move_points(input.points, input.crs, common, files[i], threads,
                is_new ? &input.warnings : nullptr);
    if (is_new && !same_on_the_map(input.crs, common))
      input.report.notes.push_back("reprojected from " + input.crs.name);
  }
  return common;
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

/// Brings the spilled points to the survey's CRS, and has the others join them.
void gather_spilled(Survey& survey, const std::vector<Input>& inputs, const FileNames& files,
                    Spill& spill, unsigned threads) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Crs& own = inputs[i].crs;
    std::function<void(PointSet&)> move;
    if (own.in_degrees || survey.is_reprojected) {
      move = [&](PointSet& points) {
        move_points(points, own, survey.crs, files[i], threads, nullptr);
      };
    }
    spill.gather(inputs[i], move);
  }
  survey.spilled = spill.release();
}

/// Keeps the bands' names and the CRS.
void replace_columns(PointSet& points, PointSet columns) {
  points.x = std::move(columns.x);
  points.y = std::move(columns.y);
  points.bands[0].values = std::move(columns.bands[0].values);
  points.weights = std::move(columns.weights);
}

void merge_repeats(Survey& survey, const ReadOptions& options) {
  const std::size_t rows = survey.points.size();
  if (options.duplicates != Duplicates::keep)
    survey.points = merge_duplicates(std::move(survey.points), options.duplicates, options.threads);
  survey.report.merged = rows - survey.points.size();
}

void stand_in_for_spilled(Survey& survey) {
  const SpilledPoints& spilled = *survey.spilled;
  replace_columns(survey.points, spilled.sample);
  for (std::size_t i = 0; i < spilled.extremes.size(); ++i)
    append_point(survey.points, spilled.extremes, i);
}

/// `read` gives the input that has this index in `given` and `formats`.
Survey survey_of(const FileNames& given, const std::vector<InputFormat>& formats,
                 const std::function<Input(std::size_t)>& read, const ReadOptions& options,
                 const Crs& target, Spill& spill, std::size_t wanted_extras = 0) {
  const Crs stated = options.crs.empty() ? Crs{} : crs_from(options.crs);
  const Crs asked = options.to_crs.empty() ? Crs{} : crs_from(options.to_crs);
  check_options_apply(formats, options);

  FileNames files;
  std::vector<Input> inputs;
  std::vector<EmptyTable> empty;
  ClassCounts classes;
  std::size_t filtered = 0;
  Bounds cloud_bounds = no_box;
  spill.start(given.size(), options);
  for (std::size_t i = 0; i < given.size(); ++i) {
    try {
      inputs.push_back(read(i));
    } catch (const EmptyTable& table) {
      empty.push_back(table);
      continue;
    }
    files.push_back(given[i]);
    Input& input = inputs.back();
    spill.finish(input);
    settle_crs(input, given[i], stated);
    classes += input.classes;
    filtered += input.filtered;
    cloud_bounds = joined(cloud_bounds, input.cloud_bounds);
    if (input.points.size() == 0 && given.size() > 1) {
      input.report.notes.emplace_back("no usable points");
    }
  }
  if (inputs.empty()) {
    throw InputError(
        prose(Prose::of(empty[0]), empty.size() > 1 ? "\nNor has any other input." : ""));
  }
  const Heights heights = compare_heights(inputs, files, options);

  Survey survey{.crs = bring_together(inputs, files, asked, target, options.threads),
                .report = join_reports(inputs, files),
                .warnings = join_warnings(inputs, files),
                .has_las = std::ranges::count(formats, InputFormat::las) > 0,
                .heights = heights,
                .has_lines = std::ranges::any_of(inputs, &Input::has_lines),
                .cloud_bounds = cloud_bounds};
  survey.is_reprojected = std::ranges::any_of(inputs, [&](const Input& input) {
    return survey.crs.known() && !same_on_the_map(input.crs, survey.crs);
  });
  if (spill.is_used()) gather_spilled(survey, inputs, files, spill, options.threads);
  for (const EmptyTable& table : empty) {
    survey.warnings.push_back(prose(Prose::of(table), "\nThat input is left out."));
    survey.report.skipped += table.skipped;
  }
  std::vector<std::string>& notes = survey.report.notes;
  survey.crs = true_of_values(survey.crs, inputs, options, notes, survey.warnings);
  if (survey.has_las) notes.push_back(las::describe(classes, options));
  if (filtered > 0) notes.push_back(message("left out by --where: ", filtered));

  survey.extras.keyed_values = inputs[0].extras.keyed_values;
  // The locations that the extras belong to.
  PointSet read_at;
  for (const Input& input : inputs) {
    if (std::ranges::all_of(inputs, [](const Input& any) { return any.extras.columns.empty(); }))
      break;
    survey.extras.append(input.extras, wanted_extras, read_at.size(), input.points.size());
    read_at.x.insert(read_at.x.end(), input.points.x.begin(), input.points.x.end());
    read_at.y.insert(read_at.y.end(), input.points.y.begin(), input.points.y.end());
  }
  PointSet& points = survey.points;
  points = options.band_by.empty() ? join_points(inputs, files) : join_keyed_points(inputs);
  if (points.size() == 0) refuse_no_points(files, survey);
  if (!survey.spilled) {
    merge_repeats(survey, options);
  } else if (survey.spilled->summary.count == 0) {
    load_spilled(survey, options);
  } else {
    stand_in_for_spilled(survey);
  }
  if (survey.report.merged > 0 || !options.band_by.empty())
    survey.extras.follow(read_at.x, read_at.y, points);
  points.crs = survey.crs.wkt;
  points.geographic = survey.crs.geographic;
  points.coordinate_epoch = survey.crs.epoch;
  const std::size_t earlier = survey.warnings.size();
  warn_about(points, options, survey.warnings);
  for (std::size_t i = earlier; i < survey.warnings.size() && survey.spilled; ++i)
    survey.warnings[i] = prose("in a sample of the points, ", survey.warnings[i]);
  for (const Prose& warning : survey.warnings) survey.report.warnings.push_back(warning.text());
  return survey;
}

}  // namespace

Survey read_survey(const FileNames& files, const ReadOptions& options, const Crs& target,
                   const WantedExtras& wanted, const ReadLimits& limits,
                   const Purpose& /*purpose*/) {
  std::vector<InputFormat> formats(files.size());
  std::ranges::transform(files, formats.begin(), format_of_input);
  const auto read = [&](std::size_t i) {
    return read_input(files[i], formats[i], options, wanted, limits);
  };
  Spill unused(0, {}, {});
  return survey_of(files, formats, read, options, target,
                   limits.spill != nullptr ? *limits.spill : unused, wanted.columns.size());
}

void load_spilled(Survey& survey, const ReadOptions& options) {
  const std::shared_ptr<SpilledPoints> spilled = std::move(survey.spilled);
  replace_columns(survey.points, spilled->file.read(spilled->batches));
  merge_repeats(survey, options);
}

Survey read_layer_survey(OGRLayerH layer, const ReadOptions& options) {
  if (!options.layer.empty()) {
    throw UsageError("ReadOptions::layer chooses among a file's layers\nLeave it empty.");
  }
  const ogr::Layer borrowed(layer);
  const auto read = [&](std::size_t) { return ogr::read_features(borrowed, options); };
  Spill unused(0, {}, {});
  return survey_of({borrowed.file()}, {InputFormat::vector}, read, options, {}, unused);
}

}  // namespace idwgrid
