// What the readers ask of GDAL in the command, done here with plain files, pyproj and lazrs. Any
// thread may call these, with or without the GIL.
#include <nanobind/stl/pair.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include "bindings.hpp"
#include "io/gdal/services.hpp"
#include "io/las/records.hpp"
#include "pipeline/checks/checks.hpp"

namespace idwgrid {
namespace {

namespace nb = nanobind;
using Gil = nb::gil_scoped_acquire;

template <typename... Arguments>
nb::object ask_pyproj(const char* function, const Arguments&... arguments) {
  return nb::module_::import_("idwgrid._systems").attr(function)(arguments...);
}

/// From what _systems.described gives. None is an unknown CRS.
Crs crs_described(nb::handle given) {
  if (given.is_none()) return {};
  using Unit = std::pair<std::string, double>;
  const auto [wkt, name, geographic, in_degrees, unit, height_unit, heights] =
      nb::cast<std::tuple<std::string, std::string, bool, bool, Unit, Unit,
                          std::tuple<std::string, std::string, double>>>(given);
  const auto& [kind, datum, metres] = heights;
  return {wkt,
          name,
          geographic,
          in_degrees,
          {unit.first, unit.second},
          {height_unit.first, height_unit.second},
          {kind, datum, metres, kind.empty() ? "" : wkt, metres}};
}

/// For Python to read, or to change in place, during one call.
template <typename Number>
nb::object borrowed(std::span<Number> numbers) {
  return nb::cast(nb::ndarray<nb::numpy, Number, nb::ndim<1>>(numbers.data(), {numbers.size()}),
                  nb::rv_policy::reference);
}

nb::bytes as_bytes(const std::string& text) {
  return nb::bytes(text.data(), text.size());
}

nb::object laz_file(const las::Header& header) {
  return nb::module_::import_("idwgrid._laz")
      .attr("LazFile")(header.path, as_bytes(header.compression), header.points_start,
                       header.points, header.record_length);
}

}  // namespace

/// Python has unpacked any archive.
InputPath input_path(const std::string& name) {
  return {name};
}

std::shared_ptr<std::istream> open_stream(const std::string& path) {
  return std::make_shared<std::ifstream>(path, std::ios::binary);
}

std::string all_bytes(const std::string& path, const std::string& file) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw InputError(prose(FileName{file}, " can't be read"));
  return {std::istreambuf_iterator(stream), {}};
}

std::string first_bytes(const std::string& path, std::size_t count) {
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return "";
  std::string head(count, '\0');
  std::ifstream stream(path, std::ios::binary);
  head.resize(stream.read(head.data(), std::ssize(head)).gcount());
  return head;
}

Crs crs_from(const std::string& definition) {
  if (definition == "none") return {};
  const Gil held;
  Crs crs = crs_described(ask_pyproj("named", definition));
  if (!crs.known()) throw UsageError(prose(shown(definition), " is not a known CRS"));
  return crs;
}

Crs crs_of_wkt(const std::string& wkt) {
  const Gil held;
  return crs_described(ask_pyproj("of_wkt", as_bytes(wkt)));
}

Crs crs_of_keys(const GeoKeys& keys, const std::string& file, std::vector<std::string>& notes) {
  const Gil held;
  const auto unit = [](const LengthUnit& own) { return nb::make_tuple(own.name, own.metres); };
  const nb::object found =
      ask_pyproj("of_keys", keys.projected, keys.code, unit(keys.unit), keys.vertical_code,
                 unit(keys.height_unit), as_bytes(keys.tiff));
  if (!found[1].is_none()) notes.push_back(file + ": " + nb::cast<std::string>(found[1]));
  return crs_described(found[0]);
}

Crs without_heights(const Crs& crs) {
  const Gil held;
  return crs_described(ask_pyproj("without_heights", crs.wkt));
}

bool same_on_the_map(const Crs& one, const Crs& other) {
  const Gil held;
  return one.wkt == other.wkt || nb::cast<bool>(ask_pyproj("same", one.wkt, other.wkt));
}

CrsFacts facts_of(const Crs& crs) {
  CrsFacts facts{.name = crs.name, .geographic = crs.geographic, .metres = crs.unit.metres};
  if (!crs.known() || (crs.geographic && !crs.in_degrees)) return facts;
  const Gil held;
  const auto [area, radius, to_degrees] =
      nb::cast<std::tuple<std::optional<python::Edges>, double, nb::object>>(
          ask_pyproj("facts", crs.wkt));
  if (area) facts.area = python::bounds_from(*area);
  if (to_degrees.is_none()) return facts;
  facts.radius = radius;
  facts.to_degrees = [wkt = crs.wkt](Position at) {
    const Gil again;
    const nb::object place = ask_pyproj("facts", wkt)[2](at.x, at.y);
    return Position{nb::cast<double>(place[0]), nb::cast<double>(place[1])};
  };
  return facts;
}

PointMover point_mover(const Crs& from, const Crs& to, const Bounds& area, const std::string& file,
                       const Prose& /*remedy*/) {
  const auto move = [=](std::span<double> x, std::span<double> y, unsigned /*threads*/) {
    const Gil held;
    ask_pyproj("move", borrowed(x), borrowed(y), from.wkt, to.wkt,
               nb::make_tuple(area.west, area.south, area.east, area.north), file);
  };
  return {"reprojected from " + from.name, move};
}

bool shift_heights(std::span<const double> x, std::span<const double> y, std::span<double> z,
                   const std::string& from, const std::string& to) {
  const Gil held;
  return nb::cast<bool>(
      ask_pyproj("shift_heights", borrowed(x), borrowed(y), borrowed(z), from, to));
}

las::RecordReader las::decompressing_reader(const Header& header, std::span<const Field> only) {
  // The class is the last of the fields that every job reads.
  const bool needs_few = !only.empty() && std::ranges::all_of(only, [](const Field& field) {
    return field.start <= 16;
  });
  // `run` holds whole chunks, from the record numbered `start` on.
  return [&header, needs_few, run = std::string(), start = std::uint64_t{}](
             std::uint64_t first, std::size_t count, char* records) mutable {
    const std::size_t length = header.record_length;
    while (count > 0) {
      if (first < start || first >= start + run.size() / length) {
        const Gil held;
        const nb::object found = laz_file(header).attr("run")(first, stretch_points, needs_few);
        const auto bytes = nb::cast<nb::bytearray>(found[1]);
        start = nb::cast<std::uint64_t>(found[0]);
        run.assign(bytes.c_str(), bytes.size());
      }
      const std::size_t copied = run.copy(records, count * length, (first - start) * length);
      records += copied;
      first += copied / length;
      count -= copied / length;
    }
  };
}

void las::check_chunk_ends(const Header& header) {
  const Gil held;
  laz_file(header).attr("check_chunk_ends")();
}

}  // namespace idwgrid
