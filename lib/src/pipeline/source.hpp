// Points that are too many for memory: a temporary file of them, and a source that hands them out
// a batch at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/message.hpp"
#include "idwgrid/engine.hpp"
#include "model/point_summary.hpp"

namespace idwgrid {

/// How many points of so many bands fit Engine::memory, with their copies and their index.
[[nodiscard]] std::size_t room_for_points(std::size_t memory, std::size_t bands = 1);
[[nodiscard]] std::size_t bytes_for_points(std::size_t points, std::size_t bands);
[[nodiscard]] std::string in_mebibytes(std::size_t bytes);
/// Starts a note on points that take so much.
[[nodiscard]] Prose excess_of(std::size_t bytes);

/// It lies beside the output, since the system's temporary folder is often held in memory. Where
/// the system allows, it loses its name once it is open, so not even a kill leaves it behind.
/// Failures are OutputErrors.
class PointFile {
 public:
  /// Where some points lie, as one column after another. The bands' names aren't kept.
  struct Batch {
    std::uint64_t start = 0;
    std::size_t count = 0;
    std::uint32_t bands = 0;
    bool has_weights = false;
  };

  explicit PointFile(const std::filesystem::path& output);

  Batch add(const PointSet& points) { return add(points, 0, points.size()); }
  Batch add(const PointSet& points, std::size_t first, std::size_t count);
  /// Adds each point to the list that `list_of` gives it, in one batch for each list.
  void deal(PointSet points, const std::function<std::uint32_t(Position)>& list_of,
            std::vector<std::vector<Batch>>& lists, unsigned threads);
  /// With no more points than it had, and the same columns.
  void replace(Batch& batch, const PointSet& points);
  /// The batches have the same columns.
  [[nodiscard]] PointSet read(std::span<const Batch> batches);
  [[nodiscard]] PointSet read(const Batch& batch) { return read({&batch, 1}); }

  /// For plain numbers.
  Batch add_numbers(std::span<const double> numbers);
  void append_numbers(const Batch& batch, std::vector<double>& numbers);

  /// For a caller that lays out the whole file itself. Writing returns where it ended.
  std::uint64_t write(std::uint64_t start, std::span<const std::byte> bytes);
  void read(std::uint64_t start, std::span<std::byte> bytes);

 private:
  std::uint64_t write(const Batch& batch, const PointSet& points, std::size_t first);
  void check() const;

  std::filesystem::path output_;
  std::fstream file_;
  std::uint64_t end_ = 0;
};

/// Copies share their file, which goes with the last of them.
struct PointSource {
  /// Temporary files go beside it.
  std::filesystem::path output;
  /// How many points of one band fit in memory.
  std::size_t room = 0;
  std::size_t batches = 0;
  /// Called from one thread at a time.
  std::function<PointSet(std::size_t)> batch;
  /// No fewer than the points in all the batches.
  std::size_t rows = 0;

  /// From survey(), for each band.
  std::vector<PointSummary> summaries = {};
  /// Each is one band's points, of which every one is as likely to be taken.
  std::vector<PointSet> samples = {};

  /// Some points with a run of the bands, and the index of the first of those.
  using BandVisit = std::function<void(PointSet, std::size_t)>;
  /// Where it is set, it visits the same readings a band at a time, without the points that have no
  /// value in that band. The sources that are made from this one lack it.
  std::function<void(const Progress&, const BandVisit&)> by_band = {};

  using Visit = std::function<void(PointSet)>;
  /// Calls `visit` for each batch that has points.
  void for_each(const Progress& progress, const Visit& visit) const;
  /// Replaces the batches with those that `produce` hands over, in a new file, and surveys them.
  void store(const std::function<void(const Visit&)>& produce, const Progress& progress);
  /// The quickest way through all the readings, for a caller that takes each band by itself.
  void for_each_band(const Progress& progress, const BandVisit& visit) const;
  /// Goes through the readings for the summaries and the samples. It counts the rows that it
  /// visits.
  void survey(const Progress& progress);
  [[nodiscard]] PointSet all(const Progress& progress) const;

  /// `change` is applied to each batch whenever it is read. The result isn't surveyed.
  [[nodiscard]] PointSource mapped(std::function<PointSet(PointSet)> change) const;
  /// The same points in a new file, so that no change is made twice. The result is surveyed.
  [[nodiscard]] PointSource stored(const Progress& progress) const;
  /// Brings the points of each group together, and keeps what `merge` makes of them in a new file.
  /// It is given many whole groups at a time. The result is surveyed.
  [[nodiscard]] PointSource grouped(const std::function<Position(Position)>& group_of,
                                    const std::function<PointSet(PointSet)>& merge,
                                    unsigned threads, const Progress& progress) const;
};

}  // namespace idwgrid
