#include "idwgrid/io.hpp"
#include "io/crs.hpp"
#include "io/text/table.hpp"

namespace idwgrid {

PointSet read_points(const std::filesystem::path& path, const ReadOptions& options,
                     ReadReport* report) {
  const Crs crs = options.crs.empty() ? Crs{} : crs_from(options.crs);
  ReadReport found;
  PointSet points = text::read_table(path, options, found);
  if (options.duplicates != Duplicates::keep) {
    const std::size_t rows = points.size();
    points = merge_duplicates(std::move(points), options.duplicates, options.threads);
    found.merged = rows - points.size();
  }
  points.crs = crs.wkt;
  if (crs.geographic) {
    found.warnings.push_back(crs.name + " is geographic, and its degrees are treated as planar");
  }
  if (report != nullptr) *report = std::move(found);
  return points;
}

}  // namespace idwgrid
