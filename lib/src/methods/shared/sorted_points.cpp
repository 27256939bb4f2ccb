#include "methods/shared/sorted_points.hpp"

#include "base/parallel.hpp"

namespace idwgrid {

SortedPoints::SortedPoints(const Job& job, Indexes::Kind kind)
    : PointList(job),
      tree_(job.indexes.tree(job.sources, kind, job.engine.threads)),
      bands_(job.bands()),
      values_(job.sources.size() * bands_),
      weights_(job.sources.has_weights() ? job.sources.size() : 0),
      ranks_(job.targets.leave_out() ? job.sources.size() : 0) {
  const auto entries = tree_->entries();
  parallel_for(entries.size(), 1U << 15U, job.engine.threads,
               [&](std::size_t first, std::size_t last) {
                 for (std::size_t band = 0; band < bands_; ++band) {
                   for (std::size_t i = first; i < last; ++i) {
                     values_[i * bands_ + band] = job.sources.value(entries[i].index, band);
                   }
                 }
                 for (std::size_t i = first; !weights_.empty() && i < last; ++i) {
                   weights_[i] = job.sources.weight(entries[i].index);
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
