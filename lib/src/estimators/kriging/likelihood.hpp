// Fits a variogram by the restricted likelihood of a sample of patches. Each patch has a variance
// of its own, so smooth ground and rough ground both have a say, and one shape serves them both.
#pragma once

#include "estimators/kriging/sites.hpp"

namespace idwgrid::kriging {

/// Its numbers have three digits, so that its text is short. It suits the model's lines, and keeps
/// the model's anisotropy.
[[nodiscard]] Variogram likeliest_variogram(const Sites& sites, std::size_t band,
                                            const Model& model, unsigned threads);

}  // namespace idwgrid::kriging
