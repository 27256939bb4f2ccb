#include "io/gdal/point_file.hpp"

#include <cerrno>
#include <system_error>

#include "base/big_vector.hpp"
#include "base/message.hpp"
#include "io/gdal/output_rules.hpp"

namespace idwgrid {

PointFile::PointFile(const std::filesystem::path& output)
    : output_(output), path_(hidden_name_beside(behind_links(output))) {
  file_.rdbuf()->pubsetbuf(nullptr, 0);
  file_.open(path_, std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
  check();
  if (std::error_code in_use; std::filesystem::remove(path_, in_use)) path_.clear();
}

PointFile::~PointFile() {
  file_.close();
  std::error_code absent;
  std::filesystem::remove(path_, absent);
}

void PointFile::check() const {
  if (file_) return;
  throw OutputError(prose(Location{output_.string()},
                          "the points that don't fit in memory can't be kept beside it: ",
                          std::generic_category().message(errno),
                          "\nMake room, choose another disk, or raise ", "memory"_option, "."));
}

std::uint64_t PointFile::write(std::uint64_t start, std::span<const std::byte> bytes) {
  file_.seekp(static_cast<std::streamoff>(start));
  file_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  check();
  return start + bytes.size();
}

void PointFile::read(std::uint64_t start, std::span<std::byte> bytes) {
  file_.seekg(static_cast<std::streamoff>(start));
  file_.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  check();
}

std::uint64_t PointFile::write(const Batch& batch, const PointSet& points, std::size_t first) {
  std::uint64_t next = batch.start;
  for (const auto* column : {&points.x, &points.y, &points.bands[0].values, &points.weights}) {
    if (column->empty()) continue;
    next = write(next, std::as_bytes(std::span(*column).subspan(first, batch.count)));
  }
  return next;
}

PointFile::Batch PointFile::add(const PointSet& points, std::size_t first, std::size_t count) {
  has_weights_ |= !points.weights.empty();
  const Batch batch{end_, count};
  end_ = write(batch, points, first);
  return batch;
}

void PointFile::replace(Batch& batch, const PointSet& points) {
  batch.count = points.size();
  write(batch, points, 0);
}

PointSet PointFile::read(std::span<const Batch> batches) {
  std::size_t total = 0;
  for (const Batch& batch : batches) total += batch.count;
  PointSet points{.bands = {{}}};
  std::vector columns = {&points.x, &points.y, &points.bands[0].values};
  if (has_weights_) columns.push_back(&points.weights);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i]->reserve(total);
    prefer_huge_pages(columns[i]->data(), total * sizeof(double));
    for (const auto& [start, count] : batches)
      append_records({start + i * count * sizeof(double), count}, *columns[i]);
  }
  return points;
}

}  // namespace idwgrid
