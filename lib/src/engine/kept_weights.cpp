#include "idwgrid/kept_weights.hpp"

#include <vector>

#include "base/message.hpp"
#include "engine/kept_rows.hpp"

namespace idwgrid {

KeptWeights::KeptWeights(const Interpolator& surface, const Grid& grid, const Progress& progress)
    : rows_(std::make_shared<const KeptRows>(surface, grid, progress)) {}

KeptWeights::KeptWeights(const Interpolator& surface, const Places& places,
                         const Progress& progress)
    : rows_(std::make_shared<const KeptRows>(surface, places, progress)) {}

std::size_t KeptWeights::targets() const {
  return rows_->targets();
}

std::size_t KeptWeights::points() const {
  return rows_->points();
}

void KeptWeights::apply(std::span<const double> values, std::span<double> results) const {
  if (values.size() % points() != 0) {
    throw InputError(message("there are ", values.size(), " values for ", points(),
                             " points\nGive a value for each point, band after band."));
  }
  std::vector<std::span<const double>> bands;
  for (std::size_t first = 0; first < values.size(); first += points())
    bands.push_back(values.subspan(first, points()));
  rows_->apply(bands, results);
}

std::size_t KeptWeights::entries() const {
  return rows_->entries();
}

void KeptWeights::copy_rows(int* starts, int* columns, double* weights) const {
  rows_->copy_rows(starts, columns, weights);
}

}  // namespace idwgrid
