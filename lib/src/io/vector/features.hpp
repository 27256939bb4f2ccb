// Points and places from the features of a layer. It needs no GDAL, so the layer may be one of
// GDAL's or a DataFrame in Python.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "io/gdal/place_table.hpp"
#include "io/read/input.hpp"
#include "io/table/where.hpp"

namespace idwgrid::ogr {

/// x, y and z, which is NaN in a flat geometry.
using Vertex = std::array<double, 3>;
using PartVisitor = std::function<void(std::span<const Vertex>)>;

/// A cursor over a layer's features.
class Features {
 public:
  virtual ~Features() = default;

  /// Moves from the first feature on, while `visit` returns true.
  virtual void for_each(const std::function<bool()>& visit) = 0;

  // Of the feature at hand. A null is NaN, or empty text.
  [[nodiscard]] virtual std::int64_t id() = 0;
  /// For a field that doesn't hold text.
  [[nodiscard]] virtual double number(std::size_t field) = 0;
  [[nodiscard]] virtual std::string text(std::size_t field) = 0;
  /// Each point, line and ring. With `needs_z`, it throws InputError for one that has lost its z.
  virtual void visit_parts(const PartVisitor& visit, bool needs_z) = 0;

  /// After the last feature: throws InputError where these fields, or with `reads_z` the z of the
  /// geometries, have given wrong numbers.
  virtual void check_read(const std::vector<std::string>& /*names*/, bool /*reads_z*/) {}

  /// Whether x and y come from fields, rather than from the geometry.
  [[nodiscard]] bool has_coordinate_fields(const ReadOptions& options) const {
    return !has_geometry || !options.x.empty() || !options.y.empty();
  }

  std::string file;
  std::vector<WhereColumn> fields;
  Crs crs;
  bool has_geometry = false;
  bool may_have_z = false;
};

struct Schema {
  /// The fields, then the geometry's z where it has one.
  std::vector<WhereColumn> columns;
  /// The place after the fields.
  std::size_t z = 0;
  /// Unset where the geometry gives them.
  std::optional<std::array<std::size_t, 2>> coordinates;
  std::vector<std::size_t> values;
  /// The field to make bands by.
  std::optional<std::size_t> key;
  std::optional<std::size_t> weight;
};

/// Names its choices in `report`. Throws InputError where one is in doubt.
[[nodiscard]] Schema choose_fields(Features& layer, const ReadOptions& options, ReadReport& report);

/// Each vertex is a point, but for the one that closes a ring.
[[nodiscard]] Input points_in(Features& layer, const ReadOptions& options,
                              const WantedExtras& wanted);

/// The location of each feature, without its fields.
[[nodiscard]] PlaceTable places_in(Features& layer, ReadOptions options);

}  // namespace idwgrid::ogr
