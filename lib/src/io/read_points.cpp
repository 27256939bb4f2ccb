#include "idwgrid/io.hpp"
#include "io/survey.hpp"

namespace idwgrid {

PointSet read_points(const std::filesystem::path& path, const ReadOptions& options,
                     ReadReport* report) {
  Survey survey = read_survey({path.string()}, options);
  if (report != nullptr) *report = std::move(survey.report);
  return std::move(survey.points);
}

}  // namespace idwgrid
