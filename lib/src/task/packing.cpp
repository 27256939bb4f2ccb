#include "task/packing.hpp"

#include "base/parallel.hpp"

namespace idwgrid {
namespace {

constexpr std::size_t packing_grain = 1U << 14U;

}  // namespace

template <typename Real>
void PointList::pack_positions(const Packer<Real>& packer, std::size_t first,
                               std::span<PackedPosition<Real>> positions) const {
  parallel_for(positions.size(), packing_grain, task_->engine.threads,
               [&](std::size_t from, std::size_t to) {
                 for (std::size_t i = from; i < to; ++i) {
                   const auto [at, offset] = position(first + i);
                   positions[i] = packer.pack(at, offset);
                 }
               });
}

template <typename Real>
void PointList::pack_channels(std::size_t first, std::span<Real> packed,
                              std::size_t padding) const {
  const std::size_t count = task_->channels() + padding;
  parallel_for(packed.size() / count, packing_grain, task_->engine.threads,
               [&](std::size_t from, std::size_t to) {
                 std::array<double, Sources::max_bands + 1> own{};
                 for (std::size_t i = from; i < to; ++i) {
                   channels(first + i, own.data());
                   for (std::size_t c = 0; c < count; ++c) {
                     packed[i * count + c] = static_cast<Real>(own[c]);
                   }
                 }
               });
}

template void PointList::pack_positions(const Packer<float>&, std::size_t,
                                        std::span<PackedPosition<float>>) const;
template void PointList::pack_positions(const Packer<double>&, std::size_t,
                                        std::span<PackedPosition<double>>) const;
template void PointList::pack_channels(std::size_t, std::span<float>, std::size_t) const;
template void PointList::pack_channels(std::size_t, std::span<double>, std::size_t) const;

SortedPoints::SortedPoints(const Task& task, Indexes::Kind kind)
    : PointList(task),
      tree_(task.indexes.tree(task.sources, kind, task.engine.threads)),
      bands_(task.bands()),
      values_(task.sources.size() * bands_),
      weights_(task.sources.has_weights() ? task.sources.size() : 0),
      ranks_(task.targets.leave_out() ? task.sources.size() : 0) {
  const auto entries = tree_->entries();
  parallel_for(entries.size(), 1U << 15U, task.engine.threads,
               [&](std::size_t first, std::size_t last) {
                 for (std::size_t band = 0; band < bands_; ++band) {
                   for (std::size_t i = first; i < last; ++i) {
                     task.sources.prefetch_value(entries[std::min(i + 32, last - 1)].index);
                     values_[i * bands_ + band] = task.sources.value(entries[i].index, band);
                   }
                 }
                 for (std::size_t i = first; !weights_.empty() && i < last; ++i) {
                   weights_[i] = task.sources.weight(entries[i].index);
                 }
                 for (std::size_t i = first; !ranks_.empty() && i < last; ++i) {
                   ranks_[entries[i].index] = static_cast<std::uint32_t>(i);
                 }
               });
}

std::size_t SortedPoints::left_out(std::size_t column) const {
  if (ranks_.empty()) return no_point;
  const std::size_t source = PointList::left_out(column);
  return source == no_point ? no_point : ranks_[source];
}

std::array<Position, 2> SortedPoints::position(std::size_t point) const {
  return {tree_->entries()[point].position, {}};
}

void SortedPoints::channels(std::size_t point, double* channels) const {
  channels[0] = weight(point);
  for (std::size_t band = 0; band < bands_; ++band)
    channels[band + 1] = channels[0] * value(point, band);
}

}  // namespace idwgrid
