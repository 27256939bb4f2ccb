// The command's readers, and its choice among a table's columns.
#include <nanobind/stl/pair.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <istream>
#include <map>

#include "base/dates.hpp"
#include "bindings.hpp"
#include "io/las/cloud.hpp"
#include "io/las/records.hpp"
#include "io/read/heights.hpp"
#include "io/read/signatures.hpp"
#include "io/read/survey.hpp"
#include "io/vector/features.hpp"
#include "io/vector/instruments.hpp"
#include "model/options/table.hpp"

namespace idwgrid::python {
namespace {

using Texts = std::vector<std::string>;
/// Each column's name, and whether it holds text.
using TypedNames = std::vector<std::pair<std::string, bool>>;

struct Instrument {
  bool (*is_it)(const std::string& path, std::string_view head);
  Input (*read)(const std::string& file, const ReadOptions&, const WantedExtras&);
};

constexpr std::array instruments{
    Instrument{ogr::is_ply, ogr::read_ply}, Instrument{ogr::is_pcd, ogr::read_pcd},
    Instrument{ogr::is_ptx, ogr::read_ptx}, Instrument{ogr::is_gsi, ogr::read_gsi}};

const Instrument* instrument_of(const std::string& file) {
  const std::string head = first_bytes(file);
  const auto found = std::ranges::find_if(
      instruments, [&](const Instrument& each) { return each.is_it(file, head); });
  return found == instruments.end() ? nullptr : &*found;
}

/// Throws InputError where the file is known to be something other than a table.
void refuse_non_table(const std::string& file, const ReadOptions& options) {
  const std::string head = first_bytes(file);
  if (options.skip_lines == 0) refuse_markup(file, head);
  refuse_document(file, head);
}

text::LineBlocks blocks_of(const std::string& file, const ReadOptions& options) {
  refuse_non_table(file, options);
  const auto read = [file, stream = open_stream(file)](char* buffer, std::size_t size) {
    stream->read(buffer, static_cast<std::streamsize>(size));
    if (!*stream && !stream->eof()) {
      throw InputError(
          prose(Location{file}, "can't be read: ", std::generic_category().message(errno)));
    }
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    return static_cast<std::size_t>(stream->gcount());
  };
  return {file, text::as_utf8(read, options.encoding, file)};
}

/// A Features of _columns.py, which is asked for a column when it is first needed. Needs the GIL.
class FrameFeatures final : public ogr::Features {
 public:
  explicit FrameFeatures(nb::handle given)
      : given_(given), vertices_(nb::cast<decltype(vertices_)>(given.attr("vertices"))) {
    file = nb::cast<std::string>(given.attr("file"));
    for (const auto& [name, is_text] : nb::cast<TypedNames>(given.attr("typed")))
      fields.push_back({name, is_text});
    if (const auto wkt = nb::cast<std::string>(given.attr("wkt")); !wkt.empty())
      crs = crs_of_wkt(wkt);
    has_geometry = may_have_z = nb::cast<bool>(given.attr("has_geometry"));
  }

  void for_each(const std::function<bool()>& visit) override {
    const auto count = nb::cast<std::size_t>(given_.attr("count"));
    for (row_ = last_ = 0; row_ < count; ++row_) {
      first_ = last_;
      while (last_ < vertices_.shape(0) && vertices_(last_, row_of) == static_cast<double>(row_))
        ++last_;
      if (!visit()) return;
    }
  }

  std::int64_t id() override { return static_cast<std::int64_t>(row_); }
  double number(std::size_t field) override { return column(numbers_, "numbers", field)(row_); }

  std::string text(std::size_t field) override {
    if (fields[field].is_text) return column(texts_, "texts", field).at(row_);
    return std::isnan(number(field)) ? "" : spelled(number(field));
  }

  void visit_parts(const ogr::PartVisitor& visit, bool /*needs_z*/) override {
    for (std::size_t i = first_; i < last_; ++i) {
      part_.push_back({vertices_(i, 0), vertices_(i, 1), vertices_(i, 2)});
      if (i + 1 < last_ && vertices_(i + 1, part_of) == vertices_(i, part_of)) continue;
      if (vertices_(i, is_ring) != 0) part_.push_back(part_[0]);
      visit(part_);
      part_.clear();
    }
  }

 private:
  /// What follows the x, y and z of a vertex.
  enum : std::size_t { row_of = 3, part_of, is_ring };

  template <typename Cells>
  const Cells& column(std::map<std::size_t, Cells>& kept, const char* method, std::size_t field) {
    const auto [place, is_new] = kept.try_emplace(field);
    if (is_new) place->second = nb::cast<Cells>(given_.attr(method)(field));
    return place->second;
  }

  nb::handle given_;
  nb::ndarray<const double, nb::ndim<2>, nb::device::cpu> vertices_;
  std::map<std::size_t, Column> numbers_;
  std::map<std::size_t, Texts> texts_;
  /// The feature at hand, and the range of its vertices.
  std::size_t row_ = 0;
  std::size_t first_ = 0;
  std::size_t last_ = 0;
  std::vector<ogr::Vertex> part_;
};

nb::list worded_all(const std::vector<Prose>& lines) {
  nb::list all;
  for (const Prose& line : lines) all.append(worded(Error(line)));
  return all;
}

nb::dict survey_as_dict(Survey survey) {
  PointSet& points = survey.points;
  nb::dict found;
  found["digest"] = to_numpy(Digest::of(points).packed());
  nb::list bands;
  for (Band& band : points.bands)
    bands.append(nb::make_tuple(band.name, to_numpy(std::move(band.values))));
  nb::list extras;
  for (ExtraColumn& column : survey.extras.columns)
    extras.append(nb::make_tuple(column.texts, to_numpy(std::move(column.numbers))));
  std::vector<double> lines;
  for (const LinePart& line : points.lines) {
    const auto [feature, part, is_ring] = line;
    lines.insert(lines.end(), {1.0 * feature, 1.0 * part, is_ring ? 1.0 : 0.0});
  }
  found["x"] = to_numpy(std::move(points.x));
  found["y"] = to_numpy(std::move(points.y));
  found["weights"] = to_numpy(std::move(points.weights));
  found["lines"] = to_numpy(std::move(lines));
  found["bands"] = bands;
  found["extras"] = extras;
  found["keyed_values"] = survey.extras.keyed_values;
  found["names"] = nb::make_tuple(survey.report.x, survey.report.y);
  found["crs"] = survey.crs.wkt;
  found["heights"] = std::move(survey.heights);
  found["has_cloud"] = survey.has_las;
  found["is_ground"] = survey.is_ground;
  found["skipped"] = survey.report.skipped;
  found["notes"] = survey.report.notes;
  found["warnings"] = worded_all(survey.warnings);
  return found;
}

/// `read_other(index)` reads the files that are of the kind "other". It gives Features and the
/// options for them, or the cells of a sheet as CSV. `heights` are those to convert to, and
/// `purpose` names the true fields of Purpose.
nb::dict survey_of_files(const Texts& files, const Texts& kinds, nb::handle read_other,
                         const ReadOptions& options, const Texts& extras, const std::string& target,
                         const std::optional<Heights>& heights, const Texts& purpose) {
  std::vector<InputFormat> formats;
  for (const std::string& kind : kinds) {
    formats.push_back(kind == "las"     ? InputFormat::las
                      : kind == "table" ? InputFormat::table
                                        : InputFormat::vector);
  }
  const auto read = [&](std::size_t i, const WantedExtras& wanted, const ReadLimits& limits) {
    const std::string& file = files[i];
    if (kinds[i] == "las") return las::read_cloud(file, options, wanted, limits);
    if (kinds[i] == "instrument") return instrument_of(file)->read(file, options, wanted);
    if (kinds[i] == "table") {
      std::error_code no_size;
      const std::uintmax_t bytes = std::filesystem::file_size(file, no_size);
      return text::input_from(blocks_of(file, options), no_size ? 0 : bytes, options, wanted,
                              nullptr);
    }
    // The ids of rows aren't worth a second reading.
    if (wanted.all_others) return Input{};
    const nb::gil_scoped_acquire held;
    const nb::object rows = read_other(i);
    if (nb::isinstance<nb::str>(rows))
      return text::read_rows(nb::cast<std::string>(rows), file, options, wanted);
    FrameFeatures features(rows[0]);
    return ogr::points_in(features, nb::cast<const ReadOptions&>(rows[1]), wanted);
  };
  const auto has = [&](const char* field) { return std::ranges::count(purpose, field) > 0; };
  const SurveyRequest request{
      .target = target.empty() ? Crs{} : crs_from(target),
      .wanted = {extras},
      .limits = {.heights = heights.value_or(Heights{}), .finds_contours = has("finds_contours")},
      .purpose = {.sets_extent = has("sets_extent"),
                  .keeps_flat = has("keeps_flat"),
                  .measures_lengths = has("measures_lengths"),
                  .has_transform = has("has_transform"),
                  .interpolates = has("interpolates"),
                  .wants_metres = has("wants_metres")}};
  return survey_as_dict(interruptibly(
      [&](const Progress&) { return survey_of(files, formats, read, options, request); }));
}

void bind_files(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Heights>(module, "Heights")
      .def("converted",
           [](const Heights& to, const Column& x, const Column& y, const Column& z,
              const std::string& crs, const std::string& file) -> std::optional<NumPyColumn> {
             std::vector<double> heights = copy_of(z);
             if (!convert_heights(span_of(x), span_of(y), heights, crs_from(crs), to, file))
               return std::nullopt;
             return to_numpy(std::move(heights));
           });
  nb::class_<ReadOptions>(module, "ReadOptions")
      .def("__init__",
           [](ReadOptions* self, const std::vector<std::pair<std::string, std::string>>& words) {
             new (self) ReadOptions(settings_from({words.begin(), words.end()}, Job::grid).read);
             // Python merges the points itself, and keeps them unmerged for new values.
             self->duplicates = Duplicates::keep;
             self->lines = true;
           })
      .def_ro("missing", &ReadOptions::missing)
      .def_ro("finds_missing", &ReadOptions::finds_missing)
      .def_ro("value_scale", &ReadOptions::value_scale)
      .def_ro("value_offset", &ReadOptions::value_offset);
  module.def("reading_options", [] {
    nb::list rows;
    for (const OptionRow& row : option_table()) {
      if (row.group == OptionGroup::input && row.is_for(Job::grid))
        rows.append(nb::make_tuple(row.name, row.has_twin));
    }
    return rows;
  });
  module.def("kind_of_file", [](const std::string& file) {
    const std::string head = first_bytes(file);
    if (head.starts_with("LASF") && head.find('\0') != std::string::npos) return "las";
    if (instrument_of(file) != nullptr) return "instrument";
    return text_grid_kind(head).empty() ? "" : "other";
  });
  module.def("refuse_non_table", [](const std::string& file) { refuse_non_table(file, {}); });
  module.def("survey", survey_of_files, "files"_a, "kinds"_a, "read_other"_a, "options"_a,
             "extras"_a, "target"_a, "heights"_a.none(), "purpose"_a);
  // Of a table's path, or of Features.
  module.def("places_in", [](nb::handle given, const ReadOptions& options) {
    std::optional<FrameFeatures> features;
    PlaceTable table =
        nb::isinstance<nb::str>(given)
            ? text::places_in_table(blocks_of(nb::cast<std::string>(given), options), options)
            : ogr::places_in(features.emplace(given), options);
    const bool in_degrees =
        table.in_degrees || text::named_as_degrees(table.report.x, table.report.y);
    return nb::make_tuple(to_numpy(std::move(table.x)), to_numpy(std::move(table.y)), table.crs.wkt,
                          in_degrees, worded_all(table.warnings));
  });
  module.def("dates_of", [](const Texts& entries) {
    const text::Dates dates = text::dates_of(entries);
    std::vector<std::int64_t> milliseconds;
    for (const text::Instant& each : dates.instants)
      milliseconds.push_back(each.time_since_epoch().count());
    return milliseconds;
  });
}

void bind_fields(nb::module_& module) {
  // The z of the geometries has the place after the fields.
  module.def("choose_values", [](nb::handle given, const ReadOptions& options) {
    FrameFeatures features(given);
    ReadReport unheard;
    return ogr::choose_fields(features, options, unheard).values;
  });
  module.def("choose_coordinates",
             [](const TypedNames& fields, ReadOptions options, const std::string& file) {
               std::vector<text::Column> columns;
               for (const auto& [name, is_text] : fields)
                 columns.push_back({name, is_text ? 0U : 1U});
               // Letters that have no z are then in order.
               options.values = {"1"};
               return text::choose_coordinates(columns, options, file);
             });
  module.def("find_column",
             [](const Texts& names, const std::string& choice, const std::string& file) {
               return find_column(names, choice, file);
             });
}

/// The count of its points, the CRS, its unit of heights, the notes,
/// and each field's name with its place in Field::Type, or 0 where it isn't a whole number.
nb::tuple cloud_described(const std::string& file) {
  const las::Header header = las::read_header(file);
  Texts notes;
  const Crs crs = las::crs_in(header, notes);
  nb::dict fields;
  for (const las::Field& field : las::fields_of(header)) {
    const bool is_whole = field.start >= 12 && field.type < las::Field::f32 && field.scale == 1 &&
                          field.offset == 0 && std::isnan(field.no_data);
    fields[nb::bytes(field.name.c_str()).attr("decode")("utf-8", "replace")] =
        is_whole ? static_cast<int>(field.type) : 0;
  }
  return nb::make_tuple(header.points, crs.wkt,
                        nb::make_tuple(crs.height_unit.name, crs.height_unit.metres), notes,
                        fields);
}

using ClassTally = std::array<std::size_t, 256>;

/// The columns x, y and then the values, how many points each class has, and how many were kept.
nb::tuple cloud_part(const std::string& file, const ReadOptions& options, std::uint64_t first,
                     std::uint64_t last) {
  Input input = interruptibly([&](const Progress&) {
    return las::read_cloud(file, options, {}, {.records = {{first, last}}});
  });
  nb::list columns;
  columns.append(to_numpy(std::move(input.points.x)));
  columns.append(to_numpy(std::move(input.points.y)));
  for (Band& band : input.points.bands) columns.append(to_numpy(std::move(band.values)));
  return nb::make_tuple(columns, input.classes.of_class, input.classes.kept);
}

/// Whether the default is the ground, for files with these points in each class, of which those
/// would be kept. Throws as las::keep_to_ground does.
bool means_ground(const Texts& files, const std::vector<std::array<ClassTally, 2>>& tallies) {
  std::vector<Input> inputs;
  for (const auto& [of_class, kept] : tallies) {
    inputs.push_back(
        {.points = {.bands = {{"z"}}}, .is_ground = of_class[2] > 0, .classes = {of_class, kept}});
  }
  const bool has_ground = std::ranges::any_of(inputs, &Input::is_ground);
  las::keep_to_ground(inputs, files, {});
  return has_ground;
}

}  // namespace
}  // namespace idwgrid::python

void bind_reading(nanobind::module_& module) {
  idwgrid::python::bind_files(module);
  idwgrid::python::bind_fields(module);
  module.def("cloud_described", idwgrid::python::cloud_described);
  module.def("cloud_part", idwgrid::python::cloud_part);
  module.def("means_ground", idwgrid::python::means_ground);
}
