#include <ogrsf_frmts.h>

#include "idwgrid/gdal.hpp"
#include "io/read/survey.hpp"

namespace idwgrid {
namespace {

PointSet points_of(Survey survey, ReadReport* report) {
  if (report != nullptr) *report = std::move(survey.report);
  return std::move(survey.points);
}

}  // namespace

PointSet read_points(const std::filesystem::path& path, const ReadOptions& options,
                     ReadReport* report) {
  return points_of(read_survey({path.string()}, options), report);
}

PointSet read_points(OGRLayer& layer, const ReadOptions& options, ReadReport* report) {
  return points_of(read_layer_survey(OGRLayer::ToHandle(&layer), options), report);
}

}  // namespace idwgrid
