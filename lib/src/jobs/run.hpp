// What every job does first: it checks its options and reads its points. A job sees both only
// through the accessors here, and returns what it found as a Report.
#pragma once

#include <deque>
#include <future>
#include <mutex>

#include "base/stopwatch.hpp"
#include "idwgrid/jobs.hpp"
#include "io/gdal/raster_grid.hpp"
#include "io/gdal/staged_file.hpp"
#include "io/read/survey.hpp"
#include "jobs/covariate.hpp"
#include "jobs/inputs.hpp"
#include "model/options/settings.hpp"
#include "pipeline/pipeline.hpp"

namespace idwgrid {

/// What a job asks of the reading, beyond what its options say.
struct JobReading {
  /// The template, whose CRS the points are brought to.
  std::optional<RasterGrid> like = {};
  /// The points' bounds are to be the raster's.
  bool sets_extent = false;
  /// They come after a covariate's column in Survey::extras.
  WantedExtras extras = {};
  /// Temporary files go beside it. Default: the output.
  std::filesystem::path beside = {};
};

class JobRun {
 public:
  /// Refuses whatever it can without the points, since they may take long to read.
  JobRun(Job job, const Request& request);

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] const InputFiles& inputs() const { return inputs_; }
  [[nodiscard]] const OutputRules& rules() const { return rules_; }
  /// One for each model to try, and just one but in `validate`. read() replaces them with ones that
  /// have the lines, the defaults that suit the points, and lengths in the points' unit.
  [[nodiscard]] const std::vector<Settings>& choices() const { return choices_; }
  [[nodiscard]] const Settings& settings() const { return choices_.front(); }
  [[nodiscard]] const std::optional<Covariate>& covariate() const { return covariate_; }

  /// Throws where the page of the option "report" couldn't be written.
  void check_page() const;

  /// Reads the points and the lines.
  void read(JobReading reading);
  /// For a job whose input is a raster in `crs`: the points of Settings::against become the survey.
  void read_checks(const ReadOptions& options, const Crs& crs, const WantedExtras& extras);
  [[nodiscard]] const Survey& survey() const { return survey_; }
  /// The covariate at each point that is in memory.
  [[nodiscard]] const std::vector<double>& covariate_values() const { return covariate_values_; }
  /// The settings' own, but a cloud's scan lines aren't taken for tracks.
  [[nodiscard]] Folds folds() const;

  /// Takes the survey's points, under the first model.
  [[nodiscard]] Readings take_readings();
  /// Takes the survey's points, wherever they are, with notes on what was thinned and fitted.
  [[nodiscard]] Pipeline take_pipeline(const std::optional<Grid>& grid = {});
  /// With the powers fitted, where the settings ask for that.
  [[nodiscard]] Model fitted(const Readings& readings, const Settings& chosen);

  void warn(const std::string& warning);
  void note(const std::string& line) { survey_.report.notes.push_back(line); }
  /// For a writer, which reports 0 before it makes a file.
  [[nodiscard]] Progress writing_progress() const;
  /// The seconds since the last call, or since the start.
  [[nodiscard]] double lap();

  /// Adds the pipeline's points, bands and model to the report, and its notes to the job's.
  void describe(const Pipeline& pipeline, Report& report);
  /// The hidden path for a further output, which appears only if the job reaches finish(). Write it
  /// before the main output is moved into place, so that a failure leaves neither.
  [[nodiscard]] std::filesystem::path stage(const std::string& name);
  /// The same for the page of the option "report", where that is given.
  void stage_page(const Report& report);
  /// Adds what all jobs report, puts the whole into words, and moves the further outputs into
  /// place.
  [[nodiscard]] Report finish(Report report);
  /// The cause and the way on, for a job that has run out of memory.
  [[nodiscard]] std::string lack_of_memory() const;

 private:
  void choose(const InputKind& kind, const std::optional<MapUnits>& map);
  void read_files(const std::vector<std::string>& paths, const JobReading& reading,
                  const std::optional<Bounds>& within);
  /// Lines are joined in memory. Where they and the points along them exceed it, those go to disk.
  void spill_contours(const std::filesystem::path& beside);
  void note_defaults();
  [[nodiscard]] Report in_words(Report report) const;
  [[nodiscard]] std::optional<PowerFit> power_fit(const Settings& chosen) const;
  void note_powers(const Interpolator& fitted, bool pooled);

  Job job_;
  const Request& request_;
  Stopwatch total_;
  InputFiles inputs_;
  std::vector<Settings> choices_;
  OutputRules rules_;
  std::optional<Covariate> covariate_;
  /// Why all the points must be in memory at once; empty where they needn't.
  Prose obstacle_;
  std::optional<Spill> spill_;
  Survey survey_;
  /// How many points were read, where those on disk include more that lie along their lines.
  std::optional<std::size_t> vertices_;
  std::vector<double> covariate_values_;
  std::vector<std::string> warnings_;
  std::deque<StagedFile> staged_;
  double last_lap_ = 0;
  std::once_flag noted_;
  std::future<void> starting_devices_;
};

/// Replaces the run's survey and settings with those for these files. Of a COPC file it reads only
/// the nodes that meet the bounds.
using ReadFiles =
    std::function<void(const std::vector<std::string>&, const std::optional<Bounds>&)>;

/// Calls `read` for ever more of the inputs, until they are enough. `like` is the grid, where a
/// template gives it.
void read_nearby(JobRun& run, const std::optional<Grid>& like, const ReadFiles& read);

/// Reads the barriers, the fixed and flat shapes and the breaklines, also those that the `inputs`
/// bring, into the model of each of the choices, and settles the spacing of the lines among the
/// survey's points. `given` are the user's options.
void read_lines(std::vector<Settings>& choices, const std::vector<std::string>& inputs,
                const Survey& survey, const Options& given, std::vector<std::string>& notes);

/// The model as tiles see it, before the barriers' file is read.
[[nodiscard]] Model model_for_tiles(const Settings& settings);

/// For a survey on disk: its outline with the bands' names, which is what a Pipeline keeps of it.
/// Under the mask "hull" it also has the corners of the hull.
[[nodiscard]] Interpolator outlined_surface(const Survey& survey, const Settings& settings);

[[nodiscard]] Report run_grid(JobRun& run);
[[nodiscard]] Report run_predict(JobRun& run);
[[nodiscard]] Report run_validate(JobRun& run);
[[nodiscard]] Report run_normalize(JobRun& run);

}  // namespace idwgrid
