#include "io/vector/features.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/read/values.hpp"
#include "io/table/blocks.hpp"
#include "io/table/coordinates.hpp"
#include "model/checks.hpp"

namespace idwgrid::ogr {
namespace {

/// Sets `value` and returns nothing, unless the field has text or an infinity to be read.
std::optional<std::string> cell_in(Features& layer, std::size_t field, double& value) {
  value = layer.fields[field].is_text ? HUGE_VAL : layer.number(field);
  if (!std::isinf(value)) return std::nullopt;
  return std::string(text::trimmed(layer.text(field)));
}

/// `report` has the names of the two fields, and only those of degrees may hold angles.
std::optional<text::CellFault> read_axis(std::string_view cell, bool is_x, const ReadReport& report,
                                         const text::CellReader& cells, double& value) {
  const bool in_degrees = text::named_as_degrees(report.x, report.y);
  return text::read_coordinate(cell, is_x ? text::Axis::x : text::Axis::y,
                               in_degrees ? text::Angles::any : text::Angles::none, cells, value);
}

/// Fields named as longitude and latitude aren't in the CRS of a projected geometry.
Crs crs_of_coordinates(const Features& layer, const ReadReport& report) {
  return layer.crs.geographic || !text::named_as_degrees(report.x, report.y) ? layer.crs : Crs();
}

/// Turns features into points, one after the other.
class Collector {
 public:
  Collector(Features& layer, const ReadOptions& options, const WantedExtras& wanted)
      : layer_(layer),
        options_(options),
        schema_(choose_fields(layer, options, input_.report)),
        cells_(options) {
    for (const std::size_t column : schema_.values) {
      input_.points.bands.push_back({schema_.columns[column].name});
      input_.has_heights |= column == schema_.z;
    }
    input_.is_geometry_z = input_.has_heights;
    if (!options.where.empty()) where_ = filter_for(options.where, schema_.columns, layer.file);

    std::vector<std::string> names;
    for (std::size_t i = 0; i < schema_.z; ++i) names.push_back(schema_.columns[i].name);
    std::vector<std::size_t> taken = schema_.values;
    if (schema_.key) taken.push_back(*schema_.key);
    if (schema_.coordinates)
      taken.insert(taken.end(), schema_.coordinates->begin(), schema_.coordinates->end());
    for (const std::size_t column : taken) {
      if (column < schema_.z) read_fields_.push_back(names[column]);
    }
    if (schema_.weight) read_fields_.push_back(names[*schema_.weight]);
    taken.push_back(names.size());
    if (std::ranges::count(names, "feature", lower_case) == 0) names.emplace_back("feature");
    extras_ = input_.extras.choose(wanted, names, taken, layer.file);
  }

  void add() {
    const bool filters_vertices = where_ && std::ranges::count(where_->used(), schema_.z) > 0;
    if (where_) {
      for (const std::size_t column : where_->used()) {
        if (schema_.columns[column].is_text) {
          where_->set(column, layer_.text(column));
        } else {
          where_->set(column, number(column));
        }
      }
      if (!filters_vertices && !passes()) return;
    }

    ++features_;
    is_bad_ = false;
    values_.clear();
    const std::size_t bad_before = bad_values_;
    for (const std::size_t column : schema_.values) values_.push_back(number(column));
    if (bad_values_ - bad_before == values_.size()) {
      bad_values_ = bad_before;
      is_bad_ = true;
    }
    if (schema_.weight) weight_ = weight(*schema_.weight);
    collect_vertices();
    const std::string key = schema_.key ? layer_.text(*schema_.key) : "";
    if (is_bad_ || vertices_.empty() || std::isnan(weight_) || (schema_.key && key.empty())) {
      ++input_.report.skipped;
      bad_ += is_bad_ ? 1 : 0;
      return;
    }
    for (const auto& [vertex, line] : vertices_) {
      if (filters_vertices) where_->set(schema_.z, vertex[2]);
      if (filters_vertices && !passes()) continue;
      add_point(vertex, key);
      on_lines_ += line.feature > 0 ? 1 : 0;
      if (options_.lines && !schema_.key) input_.points.lines.push_back(line);
    }
  }

  Input finish() {
    input_.has_lines = !schema_.key && 2 * on_lines_ > input_.points.size();
    layer_.check_read(read_fields_, input_.has_heights);
    refuse_bad_features();
    if (bad_ > 0) input_.report.notes.push_back(message("features skipped as bad: ", bad_));
    if (bad_values_ > 0)
      input_.report.notes.push_back(message("bad values left out of their bands: ", bad_values_));
    for (const std::string& key : input_.extras.keys) text::require_utf8(key, {layer_.file});
    for (const Band& band : input_.points.bands) text::require_utf8(band.name, {layer_.file});
    const ReadReport& report = input_.report;
    for (const std::string* name : {&report.x, &report.y, &report.weight})
      text::require_utf8(*name, {layer_.file});
    input_.crs = crs_of_coordinates(layer_, input_.report);
    return std::move(input_);
  }

 private:
  bool passes() {
    const bool holds = where_->holds();
    input_.filtered += holds ? 0 : 1;
    return holds;
  }

  /// NaN for a null, and for the geometry's z.
  double number(std::size_t column) {
    double value = std::nan("");
    const auto cell = column == schema_.z ? std::nullopt : cell_in(layer_, column, value);
    if (!cell) return value;
    const bool is_value = std::ranges::count(schema_.values, column) > 0;
    std::optional<text::CellFault> fault;
    if (schema_.coordinates && std::ranges::count(*schema_.coordinates, column) > 0) {
      fault = read_axis(*cell, column == (*schema_.coordinates)[0], input_.report, cells_, value);
    } else if (!(is_value ? cells_.read_value(*cell, value) : cells_.read_number(*cell, value))) {
      fault = cells_.fault(*cell, is_value);
    }
    if (!fault) return value;
    const Prose cause = prose(Location{layer_.file}, "feature ", layer_.id(), ": field ",
                              shown(schema_.columns[column].name), " ", fault->cause);
    if (!fault->may_skip) throw InputError(cause);
    if (first_fault_.empty()) first_fault_ = cause;
    if (is_value) {
      ++bad_values_;
    } else {
      is_bad_ = true;
    }
    return std::nan("");
  }

  double weight(std::size_t column) {
    const double given = number(column);
    if (std::isnan(given) || is_weight(given)) return given;
    is_bad_ = true;
    if (options_.skip_bad_rows) return given;
    throw InputError(prose(Location{layer_.file}, "feature ", layer_.id(), ": ",
                           weight_fault(schema_.columns[column].name, given)));
  }

  void collect_vertices() {
    vertices_.clear();
    std::uint32_t parts = 0;
    const auto take = [&](std::span<const Vertex> part) {
      const bool is_closed =
          part.size() > 1 && part.front()[0] == part.back()[0] && part.front()[1] == part.back()[1];
      const std::span own = part.first(part.size() - (is_closed ? 1 : 0));
      if (own.size() > 1 && parts == 0) ++line_features_;
      const LinePart line =
          own.size() > 1 ? LinePart{line_features_, parts++, is_closed} : LinePart();
      for (const Vertex& vertex : own) vertices_.emplace_back(vertex, line);
    };
    layer_.visit_parts(std::ref(take), input_.has_heights);
    if (schema_.coordinates) {
      const double z = vertices_.size() == 1 ? vertices_[0].first[2] : std::nan("");
      vertices_ = {{{number((*schema_.coordinates)[0]), number((*schema_.coordinates)[1]), z}, {}}};
    }
    std::erase_if(vertices_,
                  [](const auto& each) { return std::isnan(each.first[0] + each.first[1]); });
  }

  void add_point(const Vertex& vertex, const std::string& key) {
    PointSet& points = input_.points;
    points.x.push_back(vertex[0]);
    points.y.push_back(vertex[1]);
    if (schema_.weight) points.weights.push_back(weight_);
    for (std::size_t i = 0; i < values_.size(); ++i) {
      points.bands[i].values.push_back(schema_.values[i] == schema_.z ? vertex[2] : values_[i]);
    }
    for (std::size_t i = 0; i < extras_.size(); ++i) {
      const bool is_id = extras_[i] == schema_.z;
      const std::string text = is_id ? message(layer_.id()) : layer_.text(extras_[i]);
      double number = 0;
      const bool is_text = !is_id && schema_.columns[extras_[i]].is_text;
      const bool is_number =
          is_text ? cells_.read_number(text, number) : text::Notation{}.parse(text, number);
      // Ids start again in each file.
      input_.extras.columns[i].add(is_id ? layer_.file + ':' + text : text,
                                   is_number ? number : NAN);
    }
    if (schema_.key) input_.extras.add_key(key);
  }

  void refuse_bad_features() const {
    if (first_fault_.empty()) return;
    if (text::are_mostly_bad(bad_, features_ - bad_)) {
      throw InputError(prose(first_fault_, "\nMost features are like it (", bad_, " of ", features_,
                             "), so check that ", "value"_option, " names the right field."));
    }
    if (!options_.skip_bad_rows)
      throw InputError(prose(first_fault_, " Or pass ", "skip-bad-rows"_option, "."));
  }

  Features& layer_;
  const ReadOptions& options_;
  Input input_;
  Schema schema_;
  text::CellReader cells_;
  std::unique_ptr<RowFilter> where_;
  /// Fields, or the place after them for the id.
  std::vector<std::size_t> extras_;
  std::size_t bad_ = 0;
  std::size_t bad_values_ = 0;
  std::size_t features_ = 0;
  Prose first_fault_;
  /// The names of those that give numbers or the bands' keys.
  std::vector<std::string> read_fields_;
  std::uint32_t line_features_ = 0;
  std::size_t on_lines_ = 0;

  // Of the feature at hand.
  std::vector<double> values_;
  double weight_ = 1;
  std::vector<std::pair<Vertex, LinePart>> vertices_;
  bool is_bad_ = false;
};

}  // namespace

Input points_in(Features& layer, const ReadOptions& options, const WantedExtras& wanted) {
  Collector collector(layer, options, wanted);
  layer.for_each([&] {
    collector.add();
    return true;
  });
  return collector.finish();
}

PlaceTable places_in(Features& layer, ReadOptions options) {
  PlaceTable table{.report = {"geometry", "geometry"}};
  std::optional<std::array<std::size_t, 2>> axes;
  if (layer.has_coordinate_fields(options) || !options.columns.empty()) {
    std::vector<text::Column> columns;
    for (const WhereColumn& field : layer.fields) columns.push_back({field.name, 1});
    // Letters that have no z are then in order.
    options.values = {"1"};
    axes = text::choose_coordinates(columns, options, layer.file);
    table.report = {columns[(*axes)[0]].name, columns[(*axes)[1]].name};
  }
  table.crs = crs_of_coordinates(layer, table.report);
  const text::CellReader cells(options);
  layer.for_each([&] {
    const auto refuse = [&](const auto&... cause) {
      throw InputError(prose(Location{layer.file}, "feature ", layer.id(), cause...));
    };
    Vertex place{NAN, NAN};
    std::size_t count = 0;
    for (std::size_t i = 0; axes && i < 2; ++i) {
      const auto cell = cell_in(layer, (*axes)[i], place[i]);
      if (const auto fault =
              cell ? read_axis(*cell, i == 0, table.report, cells, place[i]) : std::nullopt)
        refuse(": the coordinate ", fault->cause);
    }
    const auto take = [&](std::span<const Vertex> part) {
      place = part[0];
      count += part.size();
    };
    if (!axes) layer.visit_parts(take, false);
    if (count > 1) {
      refuse(" has ", count,
             " vertices, and a place has one\nGive points, or name the coordinates with ",
             "x"_option, " and ", "y"_option, ".");
    }
    table.add(place[0], place[1]);
    return true;
  });
  return table;
}

}  // namespace idwgrid::ogr
