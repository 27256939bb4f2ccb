#include "io/read/spill.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/progress.hpp"
#include "geometry/plane.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// As the file keeps them.
PointSet with_extra_band(PointSet points, const Extras& extras) {
  if (!extras.columns.empty()) points.bands.push_back({"", extras.columns[0].numbers});
  return points;
}

/// Takes any band beyond `bands` off the points again.
Extras extra_band_of(PointSet& points, std::size_t bands) {
  if (points.bands.size() <= bands) return {};
  Extras extras{
      {{"", std::vector<std::string>(points.size()), std::move(points.bands.back().values)}}};
  points.bands.pop_back();
  return extras;
}

/// Adds every `stride`-th point that has a weight, and the outermost ones.
void add_to_sample(PointSet& sample, const PointSet& points, std::size_t stride) {
  // Longitudes may end at the gap that they leave around 0 or 180 degrees.
  const auto measures = [&](std::size_t i) {
    const double x = points.x[i];
    return std::array{x, points.y[i], x < 0 ? x + 360 : x, x > 180 ? x - 360 : x};
  };
  std::array<std::pair<double, std::size_t>, 8> ends{};
  ends.fill({HUGE_VAL, 0});
  std::size_t seen = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!has_weight(points, i)) continue;
    if (seen++ % stride == 0) append_point(sample, points, i);
    const std::array own = measures(i);
    for (std::size_t k = 0; k < own.size(); ++k) {
      if (own[k] < ends[2 * k].first) ends[2 * k] = {own[k], i};
      if (-own[k] < ends[2 * k + 1].first) ends[2 * k + 1] = {-own[k], i};
    }
  }
  for (std::size_t k = 0; seen > 0 && k < ends.size(); ++k)
    append_point(sample, points, ends[k].second);
}

void add_stand_ins(PointSet& stand_ins, const PointSet& points) {
  for (std::size_t i = 0; i < points.size() && stand_ins.size() < 256; ++i)
    append_point(stand_ins, points, i);
}

}  // namespace

Spill::Spill(std::size_t room, std::filesystem::path output, Progress progress)
    : room_(room), output_(std::move(output)), progress_(std::move(progress)) {}

void Spill::start(std::size_t inputs, const ReadOptions& options, bool has_extra) {
  *this = Spill(room_, output_, progress_);
  has_extra_ = has_extra;
  inputs_ = inputs;
  options_ = &options;
}

std::size_t Spill::expect(std::size_t rows, std::size_t bands) {
  current_.expected = rows;
  return output_.empty() ? rows
                         : std::min(rows, 2 * room_for_points(bytes_for_points(room_, 1), bands));
}

bool Spill::wants(std::size_t rows, std::size_t bands) const {
  return !output_.empty() &&
         held_bytes_ + bytes_for_points(rows, bands) > bytes_for_points(room_, 1);
}

void Spill::take(PointSet points) {
  Extras extras = extra_band_of(points, points.bands.size() - (has_extra_ ? 1 : 0));
  current_.taken += points.size();
  current_.left_out += clean_values(points, *options_, extras);
  current_.digest.merge(Digest::of(points));
  add_stand_ins(current_.stand_ins, points);
  if (!file_) file_ = std::make_shared<PointFile>(output_);
  if (points.size() > 0)
    current_.batches.push_back(file_->add(with_extra_band(std::move(points), extras)));
  const auto share = static_cast<double>(current_.taken) /
                     static_cast<double>(std::max(current_.taken + 1, current_.expected));
  report_progress(progress_,
                  (static_cast<double>(finished_) + share) / static_cast<double>(inputs_));
}

Digest Spill::finish(Input& input) {
  PointSet& points = input.points;
  if (current_.taken > 0 || wants(points.size(), points.bands.size())) {
    std::vector<std::string> names;
    for (const Band& band : points.bands) names.push_back(band.name);
    take(with_extra_band(std::move(points), input.extras));
    input.extras.keep({});
    points = std::move(current_.stand_ins);
    points.bands.resize(names.size());
    for (std::size_t band = 0; band < names.size(); ++band) points.bands[band].name = names[band];
    input.spilled = std::move(current_.batches);
    counted_ += current_.taken;
  } else {
    current_.left_out = clean_values(points, *options_, input.extras);
    current_.digest = Digest::of(points);
    held_bytes_ += bytes_for_points(points.size(), points.bands.size());
    counted_ += points.size();
  }
  current_.left_out.add_to(input.report);
  ++finished_;
  return std::exchange(current_, {}).digest;
}

void Spill::revise(Input& input, const std::function<void(PointSet&, Extras&)>& change) {
  if (input.spilled.empty()) return change(input.points, input.extras);
  PointSet stand_ins;
  for (const Band& band : input.points.bands) stand_ins.bands.push_back({band.name});
  input.points = std::move(stand_ins);
  for (PointFile::Batch& batch : input.spilled) {
    PointSet points = file_->read(batch);
    Extras extras = extra_band_of(points, input.points.bands.size());
    change(points, extras);
    add_stand_ins(input.points, points);
    file_->replace(batch, with_extra_band(std::move(points), extras));
  }
  std::erase_if(input.spilled, [](const PointFile::Batch& batch) { return batch.count == 0; });
}

SpilledPoints Spill::release(const std::vector<Input>& inputs) {
  std::vector<PointFile::Batch> batches;
  for (const Input& input : inputs) {
    if (input.spilled.empty() && input.points.size() > 0)
      batches.push_back(file_->add(with_extra_band(input.points, input.extras)));
    batches.insert(batches.end(), input.spilled.begin(), input.spilled.end());
  }
  const auto read = [file = std::move(file_), batches](std::size_t i) {
    return file->read(batches[i]);
  };
  SpilledPoints spilled{{output_, room_, batches.size(), read}};
  for (const PointFile::Batch& batch : batches) spilled.source.rows += batch.count;

  // The pass that surveys the points also checks them, and takes their digest and their sample.
  const std::size_t bands = inputs[0].points.bands.size();
  const std::size_t largest_sample = std::clamp<std::size_t>(room_ / 16 / bands, 1, 1U << 20U);
  const std::size_t stride = std::max<std::size_t>(31, spilled.source.rows / largest_sample) | 1U;
  spilled.source = spilled.source.mapped([&](PointSet points) {
    add_to_sample(spilled.sample, points, stride);
    const Extras extras = extra_band_of(points, bands);
    check(points);
    spilled.digest.merge(Digest::of(points));
    return with_extra_band(std::move(points), extras);
  });
  spilled.source.survey({});
  spilled.source.batch = read;
  spilled.sample_extras = extra_band_of(spilled.sample, bands);
  return spilled;
}

std::size_t Spill::likely_points() const {
  const std::size_t begun = finished_ + (current_.expected > 0 ? 1 : 0);
  return (counted_ + current_.expected) * inputs_ / std::max<std::size_t>(begun, 1);
}

}  // namespace idwgrid
