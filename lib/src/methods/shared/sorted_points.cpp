#include "methods/shared/sorted_points.hpp"

#include "base/parallel.hpp"

namespace idwgrid {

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
