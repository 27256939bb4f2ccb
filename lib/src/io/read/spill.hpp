// Takes points from the readers once they no longer fit in memory, and keeps them on disk.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "io/gdal/point_file.hpp"
#include "io/read/input.hpp"
#include "io/read/values.hpp"
#include "model/point_summary.hpp"
#include "pipeline/digest.hpp"

namespace idwgrid {

/// What a point of one band takes at most while it is gridded, with its copies and its index.
inline constexpr std::size_t bytes_for_point = 96;

/// A survey's points on disk, in no order.
struct SpilledPoints {
  explicit SpilledPoints(const std::filesystem::path& output) : file(output) {}

  PointFile file;
  std::vector<PointFile::Batch> batches;
  /// With those of weight 0.
  std::size_t count = 0;
  PointSummary summary;
  /// Each of the points with a weight is as likely to be in it.
  PointSet sample;
  /// Those that give the summary its bounds and its range.
  PointSet extremes;
  Digest digest;
};

class Spill {
 public:
  /// `room` points fit in memory. Without an `output` to keep the others beside, it only counts.
  Spill(std::size_t room, std::filesystem::path output, Progress progress);

  // For a reader of points with one band:

  /// Notes that the input may have about `rows`, and returns how many to reserve memory for.
  std::size_t expect(std::size_t rows);
  /// Whether the `rows` that the reader holds should be handed over.
  [[nodiscard]] bool wants(std::size_t rows) const;
  /// With the values as the file has them.
  void take(PointSet points);
  /// Forgets what the reader has handed over of its input.
  void discard() { current_ = {}; }

  // For the survey:

  /// `options` must outlive the reading.
  void start(std::size_t inputs, const ReadOptions& options);
  /// Cleans the input's values. Where they go to disk, a few of its points stay to stand for them.
  Digest finish(Input& input);
  /// Lets `change` alter or drop the points of a finished input, wherever they are.
  void revise(Input& input, const std::function<void(PointSet&)>& change);
  [[nodiscard]] bool is_used() const { return spilled_ != nullptr; }
  /// Adds the points of an input that stayed in memory, or else its batches.
  void gather(const Input& input);
  /// Once all the inputs are gathered.
  [[nodiscard]] std::shared_ptr<SpilledPoints> release();

  /// Of all the inputs, judged from those that have been read or begun.
  [[nodiscard]] std::size_t likely_points() const;

 private:
  std::size_t room_;
  std::filesystem::path output_;
  Progress progress_;
  const ReadOptions* options_ = nullptr;
  std::shared_ptr<SpilledPoints> spilled_;
  std::size_t inputs_ = 1;
  std::size_t finished_ = 0;
  /// Of the finished inputs: all their points, and those in memory.
  std::size_t counted_ = 0;
  std::size_t held_ = 0;

  struct {
    std::size_t expected = 0;
    std::size_t taken = 0;
    std::vector<PointFile::Batch> batches;
    PointSet stand_ins;
    LeftOut left_out;
    Digest digest;
  } current_;
};

}  // namespace idwgrid
