#include "pipeline/source.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <numeric>
#include <random>
#include <system_error>
#include <utility>

#include "base/big_vector.hpp"
#include "base/message.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "base/system.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// `Points` is a PointSet, const or not.
template <typename Points>
auto columns_in(Points& points, bool has_weights) {
  std::vector columns = {&points.x, &points.y};
  for (auto& band : points.bands) columns.push_back(&band.values);
  if (has_weights) columns.push_back(&points.weights);
  return columns;
}

}  // namespace

std::size_t bytes_for_points(std::size_t points, std::size_t bands) {
  return points * (80 + 2 * sizeof(double) * std::max<std::size_t>(bands, 1));
}

std::size_t room_for_points(std::size_t memory, std::size_t bands) {
  return std::max<std::size_t>(memory / bytes_for_points(1, bands), 1);
}

std::string in_mebibytes(std::size_t bytes) {
  return message((bytes + (1U << 20U) - 1) >> 20U, " MiB");
}

Prose excess_of(std::size_t bytes) {
  return prose("the points take about ", in_mebibytes(bytes), ", which is more than ",
               "memory"_option);
}

PointFile::PointFile(const std::filesystem::path& output) : output_(output) {
  std::random_device random;
  open_vanishing(file_, output.parent_path() / message(".idwgrid-", std::hex, random(), random()));
  check();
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
  for (const auto* column : columns_in(points, batch.has_weights))
    next = write(next, std::as_bytes(std::span(*column).subspan(first, batch.count)));
  return next;
}

PointFile::Batch PointFile::add(const PointSet& points, std::size_t first, std::size_t count) {
  const Batch batch{end_, count, static_cast<std::uint32_t>(points.bands.size()),
                    !points.weights.empty()};
  end_ = write(batch, points, first);
  return batch;
}

void PointFile::deal(PointSet points, const std::function<std::uint32_t(Position)>& list_of,
                     std::vector<std::vector<Batch>>& lists, unsigned threads) {
  std::vector<std::uint32_t> slots(points.size());
  parallel_for(points.size(), 1U << 16U, threads, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) slots[i] = list_of({points.x[i], points.y[i]});
  });
  std::vector<std::uint32_t> starts(lists.size() + 1);
  for (const std::uint32_t list : slots) ++starts[list + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> next = starts;
  for (std::uint32_t& slot : slots) slot = next[slot]++;
  std::vector<double> sorted(points.size());
  for (auto* column : columns_in(points, !points.weights.empty())) {
    for (std::size_t i = 0; i < slots.size(); ++i) sorted[slots[i]] = (*column)[i];
    column->swap(sorted);
  }
  for (std::size_t list = 0; list < lists.size(); ++list) {
    if (const std::size_t count = starts[list + 1] - starts[list]; count > 0)
      lists[list].push_back(add(points, starts[list], count));
  }
}

void PointFile::replace(Batch& batch, const PointSet& points) {
  batch.count = points.size();
  write(batch, points, 0);
}

PointSet PointFile::read(std::span<const Batch> batches) {
  if (batches.empty()) return {};
  std::size_t total = 0;
  for (const Batch& batch : batches) total += batch.count;
  PointSet points{.bands = std::vector<Band>(batches[0].bands)};
  const auto columns = columns_in(points, batches[0].has_weights);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i]->reserve(total);
    prefer_huge_pages(columns[i]->data(), total * sizeof(double));
    for (const Batch& batch : batches)
      append_numbers({batch.start + i * batch.count * sizeof(double), batch.count}, *columns[i]);
  }
  return points;
}

PointFile::Batch PointFile::add_numbers(std::span<const double> numbers) {
  const Batch batch{end_, numbers.size()};
  end_ = write(end_, std::as_bytes(numbers));
  return batch;
}

void PointFile::append_numbers(const Batch& batch, std::vector<double>& numbers) {
  numbers.resize(numbers.size() + batch.count);
  read(batch.start, std::as_writable_bytes(std::span(numbers).last(batch.count)));
}

void PointSource::for_each(const Progress& progress, const Visit& visit) const {
  for (std::size_t i = 0; i < batches; ++i) {
    report_progress(progress, (static_cast<double>(i) + 0.5) / static_cast<double>(batches));
    if (PointSet points = batch(i); points.size() > 0) visit(std::move(points));
  }
}

void PointSource::for_each_band(const Progress& progress, const BandVisit& visit) const {
  if (by_band) return by_band(progress, visit);
  for_each(progress, [&](PointSet points) { visit(std::move(points), 0); });
}

void PointSource::survey(const Progress& progress) {
  const std::size_t largest_sample =
      std::clamp<std::size_t>(room / 16, 4096, std::size_t{1} << 20U);
  std::mt19937_64 random(1);
  // For each band, how many of its points to pass over before the next is sampled.
  std::vector<std::size_t> skips;
  std::size_t found = 0;
  summaries.clear();
  samples.clear();
  for_each_band(progress, [&](const PointSet& points, std::size_t first) {
    const std::size_t last = first + points.bands.size();
    const std::size_t bands = std::max(summaries.size(), last);
    const std::size_t stride = std::max<std::size_t>(32, rows * (last - first) / largest_sample);
    const std::vector<PointSummary> own = summaries_of(points);
    summaries.resize(bands);
    samples.resize(bands, {.bands = {{}}});
    skips.resize(bands);
    found += points.size();
    for (std::size_t band = first; band < last; ++band) {
      const Band& column = points.bands[band - first];
      summaries[band] += own[band - first];
      for (std::size_t i = 0; i < points.size(); ++i) {
        if (!takes_part(points, column, i) || skips[band]-- > 0) continue;
        samples[band].x.push_back(points.x[i]);
        samples[band].y.push_back(points.y[i]);
        samples[band].bands[0].values.push_back(column.values[i]);
        skips[band] = random() % (2 * stride - 1);
      }
    }
  });
  rows = found;
}

PointSet PointSource::all(const Progress& progress) const {
  PointSet joined;
  for_each(progress, [&](const PointSet& points) {
    const bool is_first = joined.size() == 0;
    append_points(joined, points);
    if (!is_first) return;
    for (auto* column : columns_in(joined, !joined.weights.empty())) column->reserve(rows);
  });
  return joined;
}

PointSource PointSource::mapped(std::function<PointSet(PointSet)> change) const {
  const auto changed = [read = batch, change = std::move(change)](std::size_t index) {
    PointSet points = read(index);
    return points.size() == 0 ? std::move(points) : change(std::move(points));
  };
  return {output, room, batches, changed, rows};
}

void PointSource::store(const std::function<void(const Visit&)>& produce,
                        const Progress& progress) {
  const auto file = std::make_shared<PointFile>(output);
  std::vector<PointFile::Batch> kept;
  std::size_t count = 0;
  produce([&](const PointSet& points) {
    kept.push_back(file->add(points));
    count += points.size();
  });
  const auto read = [file, kept](std::size_t index) { return file->read(kept[index]); };
  *this = {output, room, kept.size(), read, count};
  survey(progress);
}

PointSource PointSource::stored(const Progress& progress) const {
  PointSource result{output, room};
  result.store([&](const Visit& take) { for_each(progress, take); }, progress);
  return result;
}

PointSource PointSource::grouped(const std::function<Position(Position)>& group_of,
                                 const std::function<PointSet(PointSet)>& merge, unsigned threads,
                                 const Progress& progress) const {
  const std::size_t fitting = room_for_points(bytes_for_points(room, 1), summaries.size());
  std::vector<std::vector<PointFile::Batch>> buckets(1 + 2 * rows / fitting);
  const auto bucket_of = [&](Position point) {
    return static_cast<std::uint32_t>(hash_of_group(group_of(point)) % buckets.size());
  };
  const auto file = std::make_shared<PointFile>(output);
  for_each(progress,
           [&](PointSet points) { file->deal(std::move(points), bucket_of, buckets, threads); });

  const auto bucket = [&](std::size_t index) { return file->read(buckets[index]); };
  return PointSource{output, room, buckets.size(), bucket}.mapped(merge).stored(progress);
}

}  // namespace idwgrid
