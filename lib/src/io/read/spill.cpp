#include "io/read/spill.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <utility>

#include "base/progress.hpp"
#include "model/checks.hpp"
#include "model/plane.hpp"

namespace idwgrid {
namespace {

void summarise(SpilledPoints& spilled, std::size_t largest_sample) {
  const std::size_t stride = std::max<std::size_t>(32, spilled.count / largest_sample);
  std::mt19937_64 random(1);
  PointSummary& summary = spilled.summary;
  std::size_t next = 0;
  // The least and the greatest x, y, value and weight.
  std::array<std::array<double, 2>, 4> ends{};
  ends.fill({HUGE_VAL, -HUGE_VAL});
  for (const PointFile::Batch& batch : spilled.batches) {
    const PointSet points = spilled.file.read(batch);
    check(points);
    spilled.digest.merge(Digest::of(points));
    std::array<std::size_t, 6> holders{};
    holders.fill(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (!has_weight(points, i)) continue;
      const std::array numbers = {points.x[i], points.y[i], points.bands[0].values[i],
                                  points.weights.empty() ? 1 : points.weights[i]};
      for (std::size_t k = 0; k < ends.size(); ++k) {
        if (k < 3 && numbers[k] < ends[k][0]) holders[2 * k] = i;
        if (k < 3 && numbers[k] > ends[k][1]) holders[2 * k + 1] = i;
        ends[k] = {std::min(ends[k][0], numbers[k]), std::max(ends[k][1], numbers[k])};
      }
      if (summary.count++ != next) continue;
      append_point(spilled.sample, points, i);
      next += 1 + random() % (2 * stride - 1);
    }
    for (const std::size_t i : holders) {
      if (i < points.size()) append_point(spilled.extremes, points, i);
    }
  }
  summary.bounds = {ends[0][0], ends[1][0], ends[0][1], ends[1][1]};
  summary.lowest = ends[2][0];
  summary.highest = ends[2][1];
  summary.weight_ratio = ends[3][1] / ends[3][0];
}

void add_stand_ins(PointSet& stand_ins, const PointSet& points) {
  for (std::size_t i = 0; i < points.size() && stand_ins.size() < 256; ++i)
    append_point(stand_ins, points, i);
}

}  // namespace

Spill::Spill(std::size_t room, std::filesystem::path output, Progress progress)
    : room_(room), output_(std::move(output)), progress_(std::move(progress)) {}

void Spill::start(std::size_t inputs, const ReadOptions& options) {
  *this = Spill(room_, output_, progress_);
  inputs_ = inputs;
  options_ = &options;
}

std::size_t Spill::expect(std::size_t rows) {
  current_.expected = rows;
  return output_.empty() ? rows : std::min(rows, 2 * room_);
}

bool Spill::wants(std::size_t rows) const {
  return !output_.empty() && held_ + rows > room_;
}

void Spill::take(PointSet points) {
  current_.taken += points.size();
  Extras none;
  current_.left_out += clean_values(points, *options_, none);
  if (!spilled_) spilled_ = std::make_shared<SpilledPoints>(output_);
  if (points.size() > 0) current_.batches.push_back(spilled_->file.add(points));
  current_.digest.merge(Digest::of(points));
  add_stand_ins(current_.stand_ins, points);
  const auto share = static_cast<double>(current_.taken) /
                     static_cast<double>(std::max(current_.taken + 1, current_.expected));
  report_progress(progress_,
                  (static_cast<double>(finished_) + share) / static_cast<double>(inputs_));
}

Digest Spill::finish(Input& input) {
  PointSet& points = input.points;
  if (current_.taken > 0 || (points.bands.size() == 1 && wants(points.size()))) {
    const std::string name = points.bands[0].name;
    take(std::move(points));
    points = std::move(current_.stand_ins);
    points.bands.resize(1);
    points.bands[0].name = name;
    input.spilled = std::move(current_.batches);
    counted_ += current_.taken;
  } else {
    current_.left_out = clean_values(points, *options_, input.extras);
    current_.digest = Digest::of(points);
    held_ += points.size();
    counted_ += points.size();
  }
  current_.left_out.add_to(input.report);
  ++finished_;
  return std::exchange(current_, {}).digest;
}

void Spill::revise(Input& input, const std::function<void(PointSet&)>& change) {
  if (input.spilled.empty()) return change(input.points);
  PointSet stand_ins;
  for (const Band& band : input.points.bands) stand_ins.bands.push_back({band.name});
  input.points = std::move(stand_ins);
  for (PointFile::Batch& batch : input.spilled) {
    PointSet points = spilled_->file.read(batch);
    change(points);
    spilled_->file.replace(batch, points);
    add_stand_ins(input.points, points);
  }
  std::erase_if(input.spilled, [](const PointFile::Batch& batch) { return batch.count == 0; });
}

void Spill::gather(const Input& input) {
  std::vector<PointFile::Batch>& all = spilled_->batches;
  if (input.spilled.empty() && input.points.size() > 0)
    all.push_back(spilled_->file.add(input.points));
  all.insert(all.end(), input.spilled.begin(), input.spilled.end());
}

std::shared_ptr<SpilledPoints> Spill::release() {
  for (const PointFile::Batch& batch : spilled_->batches) spilled_->count += batch.count;
  summarise(*spilled_, std::clamp<std::size_t>(room_ / 16, 1, std::size_t{1} << 20U));
  return std::move(spilled_);
}

std::size_t Spill::likely_points() const {
  const std::size_t begun = finished_ + (current_.expected > 0 ? 1 : 0);
  return (counted_ + current_.expected) * inputs_ / std::max<std::size_t>(begun, 1);
}

}  // namespace idwgrid
