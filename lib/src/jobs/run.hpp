// What grid, predict and validate share: their options, their points, and what they say of both.
#pragma once

#include <mutex>

#include "base/stopwatch.hpp"
#include "idwgrid/jobs.hpp"
#include "io/mask/sources.hpp"
#include "io/read/survey.hpp"
#include "jobs/covariate.hpp"
#include "jobs/inputs.hpp"
#include "jobs/json.hpp"
#include "model/options/settings.hpp"
#include "pipeline/pipeline.hpp"

namespace idwgrid {

class JobRun {
 public:
  /// Refuses whatever it can without the points, since they may take long to read.
  JobRun(Job job, const Request& given);

  /// Reads the points and the lines. Lengths in the settings are then in the points' unit.
  /// `target` is as read_survey takes it, and `like` is the grid of a template.
  void read(const Crs& target = {}, const std::optional<Grid>& like = {});
  /// The first step of that, which may be repeated.
  void read_files(const std::vector<std::string>& paths, const Crs& target,
                  const std::optional<Bounds>& within);
  /// Of all the inputs, even where reading them has failed.
  [[nodiscard]] std::size_t likely_points() const { return spill_ ? spill_->likely_points() : 0; }

  /// Takes the survey's points, under the first model.
  [[nodiscard]] Readings take_readings();
  /// With the powers fitted, where the settings ask for that.
  [[nodiscard]] Model fitted(const Readings& readings, const Settings& chosen);
  /// Takes the survey's points, wherever they are, with notes on what was thinned and fitted.
  [[nodiscard]] Pipeline take_pipeline();

  /// The settings' own, but a cloud's scan lines aren't taken for tracks.
  [[nodiscard]] Folds folds() const;

  void warn(const std::string& warning);
  void note(const std::string& line) { survey.report.notes.push_back(line); }
  /// For a writer, which reports 0 before it makes a file.
  [[nodiscard]] Progress writing_progress() const;

  /// Adds the time since the last call, or since the start, to `stage`.
  void charge(double& stage);

  /// `text` follows the lines on the points and the notes; `json` gains the keys that all jobs
  /// have.
  [[nodiscard]] Report finish(const PointSet& points, std::size_t count, const std::string& text,
                              Json json);
  /// The same, with the pipeline's notes.
  [[nodiscard]] Report finish(const Pipeline& pipeline, const std::string& text, Json json);

  [[nodiscard]] const Settings& settings() const { return choices.front(); }

  const Request& request;
  InputFiles inputs;
  /// One for each model to try, and just one but in `validate`.
  std::vector<Settings> choices;
  OutputRules rules;
  /// What read() keeps in Survey::extras.
  WantedExtras wanted_extras;
  /// For the residuals, where they are those of check points.
  Extras check_extras;
  Survey survey;
  /// Why all the points must be in memory at once; empty where they needn't.
  Prose obstacle;
  /// Temporary files go beside it.
  std::filesystem::path beside_output;
  bool reads_every_input = false;
  /// Of the values that the points which weren't read may have.
  std::array<double, 2> unread_range = {HUGE_VAL, -HUGE_VAL};
  std::optional<Covariate> covariate;
  /// A vector mask that is to set the extent.
  std::optional<MaskShells> mask;
  Report report;
  struct {
    double read = 0;
    double compute = 0;
    double write = 0;
  } seconds;
  Stopwatch total;

 private:
  [[nodiscard]] Purpose purpose() const;
  [[nodiscard]] std::optional<PowerFit> power_fit(const Settings& chosen) const;
  void note_powers(const Interpolator& fitted, bool pooled);
  void choose(const std::optional<MapUnits>& map);

  Job job_;
  std::optional<Spill> spill_;
  /// The covariate's, for each of the survey's points.
  std::vector<double> heights_;
  InputKind kind_;
  double charged_ = 0;
  std::once_flag noted_;
};

[[nodiscard]] Json model_as_json(const Model& model, const Stages& stages);
/// Adds how many points thinning left, and each band's gradient.
void describe_steps(const Pipeline& surface, Json& json);
/// A line of the summary.
[[nodiscard]] std::string plan_in_words(const Plan& plan);

[[nodiscard]] Report run_grid(JobRun& run);
[[nodiscard]] Report run_predict(JobRun& run);
[[nodiscard]] Report run_validate(JobRun& run);
[[nodiscard]] Report run_normalize(JobRun& run);

}  // namespace idwgrid
