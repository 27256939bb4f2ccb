// What grid, predict and validate share: their options, their points, and what they say of both.
#pragma once

#include <mutex>

#include "analysis/stepped_surface.hpp"
#include "base/stopwatch.hpp"
#include "idwgrid/jobs.hpp"
#include "io/gdal/output_rules.hpp"
#include "io/read/survey.hpp"
#include "jobs/covariate.hpp"
#include "jobs/json.hpp"
#include "model/options/settings.hpp"

namespace idwgrid {

struct InputFiles {
  /// Replaces each @FILE by the names that it lists, and refuses a file that is named twice.
  explicit InputFiles(const std::vector<std::string>& given);

  /// Protects these, their lists, and every file that an option names.
  [[nodiscard]] OutputRules output_rules(const Settings& settings, const Options& options) const;

  std::vector<std::string> paths;
  std::vector<std::string> lists;
};

class JobRun {
 public:
  /// Refuses whatever it can without the points, since they may take long to read.
  JobRun(Job job, const Request& given);

  /// Reads the points and the lines. Lengths in the settings are then in the points' unit.
  /// `target` is as read_survey takes it.
  void read(const Crs& target = {});

  /// Takes the survey's points, under the first model.
  [[nodiscard]] Readings take_readings();
  /// With the powers fitted, where the settings ask for that.
  [[nodiscard]] Model fitted(const Readings& readings, const Settings& chosen);
  /// Both, and the steps, with notes on what those did.
  [[nodiscard]] SteppedSurface take_surface();

  void warn(const std::string& warning);
  void note(const std::string& line) { survey.report.notes.push_back(line); }
  /// For a writer, which reports 0 before it makes a file.
  [[nodiscard]] Progress writing_progress() const;

  /// Adds the time since the last call, or since the start, to `stage`.
  void charge(double& stage);

  /// `text` follows the lines on the points and the notes; `json` gains the keys that all jobs
  /// have.
  [[nodiscard]] Report finish(const PointSet& points, const std::string& text, Json json);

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
  std::optional<Covariate> covariate;
  Report report;
  struct {
    double read = 0;
    double compute = 0;
    double write = 0;
  } seconds;
  Stopwatch total;

 private:
  void choose(const std::optional<MapUnits>& map);

  Job job_;
  /// The covariate's, for each of the survey's points.
  std::vector<double> heights_;
  bool has_las_default_ = false;
  double charged_ = 0;
  std::once_flag noted_;
};

[[nodiscard]] Json model_as_json(const Model& model, const Steps& steps);
/// Adds how many points thinning left, and each band's gradient.
void describe_steps(const SteppedSurface& surface, Json& json);
/// A line of the summary.
[[nodiscard]] std::string plan_in_words(const Plan& plan);

[[nodiscard]] Report run_grid(JobRun& run);
[[nodiscard]] Report run_predict(JobRun& run);
[[nodiscard]] Report run_validate(JobRun& run);

}  // namespace idwgrid
