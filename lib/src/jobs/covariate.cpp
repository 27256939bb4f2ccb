#include "jobs/covariate.hpp"

#include <cpl_vsi.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "io/gdal/messages.hpp"
#include "jobs/run.hpp"
#include "model/cell_source.hpp"
#include "pipeline/checks/targets.hpp"

namespace idwgrid {
namespace {

bool names_a_file(const std::string& words) {
  const std::string start = words.substr(0, words.find('='));
  VSIStatBufL status;
  return start.starts_with("/vsi") || start.find("://") != std::string::npos ||
         VSIStatL(words.c_str(), &status) == 0;
}

/// The points with the covariate's column as their one band, and NaN for its codes.
PointSet mended_column(const PointSet& points, const std::vector<double>& numbers,
                       const Mends& mends) {
  PointSet column{points.x, points.y, {{"", numbers}}};
  mends.apply(column);
  return column;
}

/// Puts the covariate's column through the checks on values, and compares it with the raster.
Mends codes_in_column(const Survey& survey, JobRun& run) {
  const ReadOptions& options = run.settings().read;
  const ExtraColumn& column = survey.extras.columns[0];
  PointSet compared;
  const auto summarise = [&](const Mends& so_far) {
    Digest all;
    compared = {};
    const auto add = [&](const PointSet& points, const std::vector<double>& numbers) {
      const PointSet mended = mended_column(points, numbers, so_far);
      all.merge(Digest::of(mended));
      for (const std::size_t i : spread_sample(mended.size(), 2000))
        append_point(compared, mended, i);
    };
    if (survey.spilled) {
      survey.spilled->for_each(run.request().progress, [&](const PointSet& points) {
        add(points, points.bands.back().values);
      });
    } else {
      add(survey.points, column.numbers);
    }
    return all;
  };
  const Findings found = check_points({.values = {column.name},
                                       .values_are_chosen = true,
                                       .missing = options.missing,
                                       .finds_missing = options.finds_missing,
                                       .expects_repeats = true},
                                      summarise, CheckScope::input);
  for (const Prose& line : found.notes) run.note(line.text());
  const Mends mends{found.mends.missing, found.mends.codes};
  if (const std::string& file = run.covariate()->file(); !file.empty()) {
    mends.apply(compared);
    check_covariate(compared.bands[0].values, run.covariate()->at(compared.x, compared.y),
                    column.name, file);
  }
  return mends;
}

/// Warns where only some of `all` the points were `kept` for having a height, and throws where too
/// few were.
void report_lacking(Survey& survey, bool has_column, std::size_t all, std::size_t kept,
                    const std::string& kind, JobRun& run) {
  if (kept == all) return;
  const std::string source =
      has_column ? "the column " + shown(survey.extras.columns[0].name) : run.covariate()->file();
  if (kept == 0) {
    throw InputError(prose(source, " has no number at any ", kind, "\n",
                           has_column
                               ? prose("Give ", "covariate"_option, " another column.")
                               : prose("Check its CRS, and the points' ", "crs"_option, ".")));
  }
  if (&survey == &run.survey() && 2 * kept < all) {
    throw InputError(
        prose(source, " has no number at ", all - kept, " of ", counted(all, kind),
              ", so the map would rest on the few others\n",
              has_column ? "Give " : "Use a raster that covers them, or give ", "covariate"_option,
              has_column ? " the raster alone." : " their column too, as in elev=dem.tif.",
              " To do without those points, leave them out with ", "where"_option, "."));
  }
  run.warn(message("skipped ", all - kept, " of ", counted(all, kind), " where ", source,
                   " has no number"));
  survey.report.skipped += all - kept;
}

}  // namespace

Covariate::Covariate(const std::string& words, Job job, std::size_t memory) : file_(words) {
  register_drivers();
  const GdalMessages unheard;
  if (!names_a_file(words)) {
    if (const std::size_t sign = words.find('='); sign != std::string::npos) {
      column_ = words.substr(0, sign);
      file_ = words.substr(sign + 1);
    } else if (job == Job::validate && GDALIdentifyDriver(words.c_str(), nullptr) == nullptr) {
      std::swap(column_, file_);
    }
  }
  if (job != Job::validate || !file_.empty() || column_.empty())
    raster_.emplace(file_, "covariate"_option, "", memory / 4);
}

std::string Covariate::label() const {
  const std::string name = CPLGetFilename(file_.substr(0, file_.find('?')).c_str());
  return column_ + (column_.empty() || name.empty() ? "" : "=") + name;
}

void Covariate::follow_survey(JobRun& run) {
  if (!raster_) return;
  const Crs& survey = run.survey().crs;
  const Crs& own = raster_->crs();
  in_degrees_ = (own.known() ? own : survey).in_degrees;
  if (own.known() && !survey.known()) {
    run.note("the inputs have no CRS, and are taken to be in that of " + file_ + ", " + own.name);
  } else if (!own.known() && survey.known()) {
    run.note(file_ + " has no CRS, and is taken to be in the points'");
  } else if (own.known() && !same_on_the_map(own, survey)) {
    from_survey_.emplace(survey, own, file_, prose("Check its CRS and that of the points."),
                         area_of(run.survey().outline));
    run.note(file_ + ": sampled in " + own.name + from_survey_->method());
  }
}

std::vector<double> Covariate::at(std::span<const double> x, std::span<const double> y) const {
  std::vector<double> east(x.begin(), x.end());
  std::vector<double> north(y.begin(), y.end());
  if (from_survey_) {
    std::vector<int> placed(x.size(), 1);
    from_survey_->try_to_move(east, north, placed);
    for (std::size_t i = 0; i < placed.size(); ++i) {
      if (placed[i] == 0) east[i] = std::nan("");
    }
  }
  return raster_->at(0, east, north, in_degrees_);
}

std::vector<double> heights_of(Survey& survey, bool has_column, const std::string& kind,
                               JobRun& run) {
  PointSet& points = survey.points;
  std::vector<double> heights;
  if (has_column) {
    const Mends mends = codes_in_column(survey, run);
    heights =
        std::move(mended_column(points, survey.extras.columns[0].numbers, mends).bands[0].values);
  } else {
    heights = run.covariate()->at(points.x, points.y);
  }
  std::vector<std::size_t> rows;
  for (std::size_t i = 0; i < heights.size(); ++i) {
    if (std::isfinite(heights[i])) rows.push_back(i);
  }
  report_lacking(survey, has_column, points.size(), rows.size(), kind, run);
  if (rows.size() == points.size()) return heights;
  const auto keep = [&](auto& column) {
    if (column.empty()) return;
    for (std::size_t i = 0; i < rows.size(); ++i) column[i] = column[rows[i]];
    column.resize(rows.size());
  };
  for (auto* column : {&points.x, &points.y, &points.weights, &heights}) keep(*column);
  for (Band& band : points.bands) keep(band.values);
  keep(points.lines);
  survey.extras.keep(rows);
  survey.outline = outline_of(points, rows_of(survey.outline, {}));
  return heights;
}

void add_covariate(Survey& survey, JobRun& run) {
  const Covariate& covariate = *run.covariate();
  const bool has_column = !covariate.column().empty();
  const Mends mends = has_column ? codes_in_column(survey, run) : Mends{};
  survey.outline = rows_of(survey.outline, {});
  const auto add = [&](PointSet points) {
    const std::vector<double> heights =
        has_column ? mended_column(points, points.bands.back().values, mends).bands[0].values
                   : covariate.at(points.x, points.y);
    if (has_column) points.bands.pop_back();
    std::vector<std::uint32_t> rows;
    for (std::uint32_t i = 0; i < heights.size(); ++i) {
      if (std::isfinite(heights[i])) rows.push_back(i);
    }
    points = rows_of(with_covariate(std::move(points), heights), rows);
    survey.outline = outline_of(points, std::move(survey.outline));
    return points;
  };
  const std::size_t count = survey.spilled->rows;
  survey.spilled = survey.spilled->mapped(add).stored(run.request().progress);
  report_lacking(survey, has_column, count, survey.spilled->rows, "point", run);
}

}  // namespace idwgrid
