// A temporary file of points with one band.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <vector>

#include "idwgrid/points.hpp"

namespace idwgrid {

/// It lies beside the output, since the system's temporary folder is often held in memory. Where
/// the system allows, it loses its name once it is open, so not even a kill leaves it behind.
/// Failures are OutputErrors.
class PointFile {
 public:
  /// Where `count` points or records lie.
  struct Batch {
    std::uint64_t start = 0;
    std::size_t count = 0;
  };

  explicit PointFile(const std::filesystem::path& output);
  PointFile(const PointFile&) = delete;
  PointFile& operator=(const PointFile&) = delete;
  ~PointFile();

  /// Either all the points of a file have weights, or none.
  Batch add(const PointSet& points) { return add(points, 0, points.size()); }
  Batch add(const PointSet& points, std::size_t first, std::size_t count);
  /// With no more points than it had.
  void replace(Batch& batch, const PointSet& points);
  [[nodiscard]] PointSet read(std::span<const Batch> batches);
  [[nodiscard]] PointSet read(const Batch& batch) { return read({&batch, 1}); }

  template <typename Record>
  Batch add_records(const std::vector<Record>& records) {
    const Batch batch{end_, records.size()};
    end_ = write(end_, std::as_bytes(std::span(records)));
    return batch;
  }
  template <typename Record>
  void append_records(const Batch& batch, std::vector<Record>& records) {
    records.resize(records.size() + batch.count);
    read(batch.start, std::as_writable_bytes(std::span(records).last(batch.count)));
  }

 private:
  /// Both return where they ended.
  std::uint64_t write(std::uint64_t start, std::span<const std::byte> bytes);
  std::uint64_t write(const Batch& batch, const PointSet& points, std::size_t first);
  void read(std::uint64_t start, std::span<std::byte> bytes);
  void check() const;

  std::filesystem::path output_;
  std::filesystem::path path_;
  std::fstream file_;
  std::uint64_t end_ = 0;
  bool has_weights_ = false;
};

}  // namespace idwgrid
