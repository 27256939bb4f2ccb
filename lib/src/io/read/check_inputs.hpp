// Tells the table of checks what the readers and the options know, and acts on what it finds.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "io/read/spill.hpp"
#include "io/read/survey.hpp"

namespace idwgrid {

class InputChecks {
 public:
  /// `options` must outlive it.
  InputChecks(const ReadOptions& options, const Purpose& purpose);

  /// Mends each input as its file has it, and renews its digest. One without a CRS gets EPSG:4326
  /// where it holds degrees by name. The others stay without, and are checked in the first known
  /// CRS or else in `target`. `with_ids` reads an input again with its other columns, or gives an
  /// empty one.
  void mend(std::vector<Input>& inputs, std::vector<Digest>& digests,
            const std::vector<std::string>& files, const Crs& target, Spill& spill,
            const std::function<Input(std::size_t)>& with_ids);

  /// Throws InputError where inputs of one band each have named it for different things.
  void compare_names(const std::vector<Input>& inputs, const std::vector<std::string>& files) const;

  /// `digest` is that of all the survey's points, before repeats are merged.
  void check_joined(Survey& survey, const Digest& digest, const std::vector<std::string>& files);

  /// Throws InputError where points in degrees lie far from the area of the CRS that they go to.
  void check_destination(const Digest& degrees, const std::string& file, const Crs& to);

  /// The UTM zone at the middle of points in `crs`.
  [[nodiscard]] Crs utm_zone(const Crs& crs, const Digest& digest);

 private:
  const CrsFacts& facts_for(const Crs& crs);
  [[nodiscard]] PointFacts facts_for(const ReadReport& report, const PointSet& points) const;

  const ReadOptions& options_;
  Purpose purpose_;
  /// By their WKT, since a folder's tiles share theirs and PROJ is slow to look one up.
  std::map<std::string, CrsFacts> systems_;
};

}  // namespace idwgrid
