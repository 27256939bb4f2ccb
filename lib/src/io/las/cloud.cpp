#include "io/las/cloud.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>

#include "base/big_vector.hpp"
#include "base/parallel.hpp"
#include "io/las/header.hpp"
#include "io/las/records.hpp"
#include "io/read/spill.hpp"
#include "io/read/values.hpp"
#include "io/table/columns.hpp"
#include "io/table/where.hpp"
#include "model/checks.hpp"

namespace idwgrid::las {
namespace {

/// Of records that are decoded together, while they are in the cache.
constexpr std::size_t batch_bytes = std::size_t{128} << 10U;

using Columns = std::vector<std::vector<double>>;

enum PointClass {
  never_classified,
  unassigned,
  ground,
  low_noise = 7,
  key_point,
  water,
  overlap = 12,
  high_noise = 18,
  seabed = 40
};

std::size_t total(const std::array<std::size_t, 256>& counts) {
  return std::reduce(counts.begin(), counts.end());
}

std::array<bool, 256> classes_kept(const ReadOptions& options) {
  std::array<bool, 256> kept{};
  for (int i = 0; i < 256; ++i) {
    kept[i] = options.classes.empty() ? i != low_noise && i != high_noise
                                      : std::ranges::count(options.classes, i) > 0;
  }
  return kept;
}

/// One thread's way from records to columns.
class Decoder {
 public:
  Decoder(const Header& header, const std::vector<Field>& fields,
          const std::vector<std::size_t>& wanted, const ReadOptions& options)
      : columns(wanted.size()),
        fields_(fields),
        wanted_(wanted),
        stride_(header.record_length),
        kept_(classes_kept(options)),
        records_(batch_bytes) {
    std::vector<Field> used = {fields[class_field], fields[withheld_field]};
    for (const std::size_t field : wanted) used.push_back(fields[field]);
    if (!options.where.empty()) {
      std::vector<WhereColumn> named;
      for (const Field& field : fields) named.push_back({field.name});
      where_ = filter_for(options.where, named, header.file);
      keeps_withheld_ = std::ranges::count(where_->used(), withheld_field) > 0;
      for (const std::size_t field : where_->used()) used.push_back(fields[field]);
    }
    read_ = record_reader(header, used);
  }

  /// Replaces `columns` with the points kept from `first` up to `last`.
  void decode(std::uint64_t first, std::uint64_t last, bool stops_at_ground) {
    for (std::vector<double>& column : columns) column.clear();
    while (first < last && !(stops_at_ground && has_seen_ground())) {
      const std::size_t count = std::min<std::uint64_t>(batch_bytes / stride_, last - first);
      read_(first, count, records_.data());
      first += count;
      const std::size_t kept = select(count);
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const std::size_t end = columns[i].size();
        columns[i].resize(end + kept);
        fields_[wanted_[i]].read(records_.data(), stride_, kept, columns[i].data() + end);
      }
    }
  }

  [[nodiscard]] bool has_seen_ground() const { return counts.of_class[ground] > 0; }

  Columns columns;
  ClassCounts counts;
  std::size_t filtered = 0;
  /// Of all the records, kept or not.
  StoredRange stored;

 private:
  /// Moves the records to keep to the front, and returns their number.
  std::size_t select(std::size_t count) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const char* record = &records_[i * stride_];
      stored.add(load<std::array<std::int32_t, 3>>(record));
      if (!keeps(record)) continue;
      ++counts.kept[fields_[class_field].bits_in(record)];
      if (kept != i) std::memcpy(&records_[kept * stride_], record, stride_);
      ++kept;
    }
    return kept;
  }

  bool keeps(const char* record) {
    if (!keeps_withheld_ && fields_[withheld_field].bits_in(record) != 0) {
      ++counts.withheld;
      return false;
    }
    const unsigned its_class = fields_[class_field].bits_in(record);
    ++counts.of_class[its_class];
    if (!kept_[its_class]) return false;
    if (!where_) return true;
    for (const std::size_t field : where_->used()) {
      double number = 0;
      fields_[field].read(record, stride_, 1, &number);
      where_->set(field, number);
    }
    const bool holds = where_->holds();
    filtered += holds ? 0 : 1;
    return holds;
  }

  const std::vector<Field>& fields_;
  const std::vector<std::size_t>& wanted_;
  std::size_t stride_;
  std::array<bool, 256> kept_;
  RecordReader read_;
  std::vector<char> records_;
  std::unique_ptr<RowFilter> where_;
  bool keeps_withheld_ = false;
};

void check_count(std::uint64_t points, const Header& header) {
  if (points <= max_points) return;
  throw InputError(prose(Location{header.file}, "its header claims ", header.points,
                         " points, which is past the limit of ", max_points,
                         "\nIf that is true, keep fewer with ", "classes"_option, " or ",
                         "where"_option, "."));
}

/// The first record of each, and the one after its last.
std::vector<std::array<std::uint64_t, 2>> stretches_to_read(const Header& header,
                                                            const ReadLimits& limits) {
  if (limits.records) return {*limits.records};
  const std::optional<Bounds>& within = limits.within;
  std::vector<std::array<std::uint64_t, 2>> stretches;
  const std::vector<CloudPart> nodes =
      header.seekable ? copc_nodes(header) : std::vector<CloudPart>();
  for (const CloudPart& node : nodes) {
    if (within && squared_gap(node.box, *within) > 0) continue;
    const bool runs_on = !stretches.empty() && stretches.back()[1] == node.first &&
                         node.first - stretches.back()[0] < stretch_points;
    if (!runs_on) stretches.push_back({node.first, node.first});
    stretches.back()[1] += node.count;
  }
  // A compressed file's count is only a claim so far, so its last stretch takes what is left.
  for (std::uint64_t first = 0; nodes.empty() && first < header.points; first += stretch_points) {
    const bool is_last = stretches.size() > header.bytes;
    stretches.push_back(
        {first,
         is_last ? header.points : std::min<std::uint64_t>(first + stretch_points, header.points)});
    if (is_last) break;
  }
  return stretches;
}

/// In a cloud of heights above the ground, the ground itself would make a map of zeros.
void refuse_flat_ground(const Header& header, const ClassCounts& counts, std::size_t at_zero) {
  const std::size_t on_ground = counts.kept[ground];
  if (at_zero < 3 || at_zero < on_ground - on_ground / 100 || total(counts.of_class) == on_ground)
    return;
  throw InputError(prose(FileName{header.file}, " has z = 0 at ", at_zero, " of its ", on_ground,
                         " ground points, so it seems to hold heights above the ground\nFor the "
                         "canopy, pass ",
                         "where"_option, " \"return_number = 1\". For every point, pass ",
                         "classes"_option, " all, and for the ground, ", "classes"_option, " 2."));
}

/// `hand_over` is given the points so far whenever the spill wants them. With `stops_at_ground`,
/// nothing is returned once a point of the ground turns up.
std::optional<Columns> decode_all(const Header& header, const std::vector<Field>& fields,
                                  const std::vector<std::size_t>& wanted,
                                  const ReadOptions& options, const ReadLimits& limits,
                                  const std::function<void(Columns)>& hand_over,
                                  bool stops_at_ground, Input& input) {
  // Pages that stay unused cost no memory, and few compressed files take under a byte a point.
  std::size_t room = std::min<std::uint64_t>({header.points, header.bytes, max_points});
  if (limits.records)
    room = std::min<std::uint64_t>(room, (*limits.records)[1] - (*limits.records)[0]);
  if (limits.spill != nullptr) room = limits.spill->expect(room, wanted.size() - 2);
  const bool may_spill = hand_over && limits.spill->wants(max_points, wanted.size() - 2);
  if (options.classes.empty() && options.where.empty() && !may_spill && !limits.within &&
      !limits.records)
    check_count(header.points, header);
  const auto stretches = stretches_to_read(header, limits);
  const std::size_t threads = std::clamp<std::size_t>(
      stretches.size(), 1, header.seekable ? thread_count(options.threads) : 1);
  std::vector<Decoder> decoders;
  decoders.reserve(threads);
  while (decoders.size() < threads) decoders.emplace_back(header, fields, wanted, options);

  const auto empty_columns = [&] {
    Columns columns(wanted.size());
    for (std::vector<double>& column : columns) {
      column.reserve(room);
      prefer_huge_pages(column.data(), column.capacity() * sizeof(double));
    }
    return columns;
  };
  Columns all = empty_columns();
  std::size_t at_zero = 0;
  for (std::size_t start = 0; start < stretches.size(); start += threads) {
    if (may_spill && limits.spill->wants(all[0].size(), wanted.size() - 2))
      hand_over(std::exchange(all, empty_columns()));
    const std::span working(decoders.data(), std::min(threads, stretches.size() - start));
    parallel_for(working.size(), 1, options.threads, [&](std::size_t i, std::size_t) {
      working[i].decode(stretches[start + i][0], stretches[start + i][1], stops_at_ground);
    });
    if (stops_at_ground && std::ranges::any_of(working, &Decoder::has_seen_ground)) return {};
    for (std::size_t i = 0; i < working.size() && input.is_ground; ++i) {
      at_zero += std::ranges::count_if(working[i].columns[z_field],
                                       [](double z) { return std::abs(z) < 1e-9; });
    }
    parallel_for(all.size(), 1, options.threads, [&](std::size_t i, std::size_t) {
      for (const Decoder& decoder : working) {
        all[i].insert(all[i].end(), decoder.columns[i].begin(), decoder.columns[i].end());
      }
    });
    check_count(all[0].size(), header);
  }
  StoredRange stored;
  for (const Decoder& decoder : decoders) {
    input.classes += decoder.counts;
    input.filtered += decoder.filtered;
    if (decoder.stored.least[0] > decoder.stored.greatest[0]) continue;
    for (const auto& corner : {decoder.stored.least, decoder.stored.greatest}) {
      stored.add(corner);
      input.cloud_bounds =
          joined(input.cloud_bounds, box_at({corner[0] * header.scale[0] + header.offset[0],
                                             corner[1] * header.scale[1] + header.offset[1]}));
    }
  }
  if (stored.least[0] <= stored.greatest[0])
    check_decompressed(header, stored, input.has_heights ? 3 : 2);
  refuse_flat_ground(header, input.classes, at_zero);
  return all;
}

/// The weights are the last column, called `name`. Returns how many points were dropped.
std::size_t drop_weightless(Columns& columns, const std::string& name, const ReadOptions& options,
                            const std::string& file) {
  const std::size_t count = columns[0].size();
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double weight = columns.back()[i];
    if (is_weight(weight)) {
      for (std::vector<double>& column : columns) column[kept] = column[i];
      ++kept;
    } else if (!std::isnan(weight) && !options.skip_bad_rows) {
      throw InputError(prose(Location{file}, "the point at (", columns[0][i], ", ", columns[1][i],
                             "): ", weight_fault(name, weight)));
    }
  }
  for (std::vector<double>& column : columns) column.resize(kept);
  return count - kept;
}

Input read_fields(const std::string& file, ReadOptions options, const ReadLimits& limits,
                  bool seeks_ground) {
  const Header header = read_header(file);
  const std::vector<Field> fields = fields_of(header);
  std::vector<std::string> names;
  for (const Field& field : fields) names.push_back(field.name);

  const bool weighted = !options.weight.empty();
  const std::size_t weight = weighted ? find_column(names, options.weight, file) : x_field;
  if (weight == z_field && options.values.empty()) {
    refuse_columns(names, file, prose("z is the weight, and so isn't the value"),
                   prose("Choose with ", "value"_option));
  }
  const std::vector<std::size_t> values =
      options.values.empty()
          ? std::vector<std::size_t>{z_field}
          : find_columns(names, options.values, file, {x_field, y_field, weight});
  std::vector<std::size_t> wanted{x_field, y_field};
  wanted.insert(wanted.end(), values.begin(), values.end());
  if (!options.band_by.empty()) wanted.push_back(find_column(names, options.band_by, file));
  if (weighted) wanted.push_back(weight);

  Input input{.report = {"x", "y"}, .has_heights = std::ranges::count(values, z_field) > 0};
  if (weighted) input.report.weight = names[weight];
  std::map<double, double> key_places;
  // With `band_by`, each point's place among the keys is a last band.
  const auto points_of = [&](Columns columns) {
    PointSet points;
    if (weighted) {
      input.report.skipped += drop_weightless(columns, names[weight], options, file);
      points.weights = std::move(columns.back());
      columns.pop_back();
    }
    points.x = std::move(columns[0]);
    points.y = std::move(columns[1]);
    for (std::size_t i = 0; i < values.size(); ++i)
      points.bands.push_back({names[values[i]], std::move(columns[2 + i])});
    if (options.band_by.empty()) return points;
    for (double& key : columns.back()) {
      // NaN has no place in an order.
      const auto [place, is_new] = key_places.try_emplace(std::isnan(key) ? HUGE_VAL : key,
                                                          static_cast<double>(key_places.size()));
      if (is_new) input.extras.keys.push_back(message(key));
      key = place->second;
    }
    points.bands.push_back({"", std::move(columns.back())});
    return points;
  };
  std::function<void(Columns)> hand_over;
  if (limits.spill != nullptr)
    hand_over = [&](Columns columns) { limits.spill->take(points_of(std::move(columns))); };
  // An unclassified cloud is read once, and in another the ground mostly turns up at the start.
  auto columns =
      decode_all(header, fields, wanted, options, limits, hand_over, seeks_ground, input);
  if (!columns) {
    if (limits.spill != nullptr) limits.spill->discard();
    input.report.skipped = 0;
    key_places.clear();
    input.extras.keys.clear();
    input.is_ground = true;
    options.classes = {ground};
    columns = decode_all(header, fields, wanted, options, limits, hand_over, false, input);
  }
  input.points = points_of(std::move(*columns));
  if (!options.band_by.empty()) {
    input.extras.key_of = std::move(input.points.bands.back().values);
    input.points.bands.pop_back();
  }
  input.crs = crs_in(header, input.report.notes);
  if (header.uncounted > 0) {
    input.report.notes.push_back(message(file, ": its header counts ",
                                         header.points - header.uncounted, " of its ",
                                         header.points, " points, and all were read"));
  }
  return input;
}

bool is_value_z(const ReadOptions& options) {
  return std::ranges::all_of(options.values, [](const std::string& name) {
    return lower_case(name) == "z" || name == "3";
  });
}

}  // namespace

bool may_mean_ground(const ReadOptions& options) {
  return is_value_z(options) && options.classes.empty() && options.where.empty() &&
         lower_case(options.band_by) != "classification";
}

Input read_cloud(const std::string& file, const ReadOptions& options, const WantedExtras& wanted,
                 const ReadLimits& limits) {
  if (wanted.columns.empty()) return read_fields(file, options, limits, may_mean_ground(options));
  if (!options.band_by.empty()) {
    throw UsageError(prose(Location{file}, "a cloud's field ", shown(wanted.columns[0]),
                           " can't be read together with ", "band-by"_option));
  }
  // Every field of a cloud is a number, so extra ones are read as more values.
  ReadOptions wider = options;
  if (wider.values.empty()) wider.values = {"z"};
  wider.values.insert(wider.values.end(), wanted.columns.begin(), wanted.columns.end());
  Input input = read_fields(file, wider, limits, may_mean_ground(options));
  std::vector<Band>& bands = input.points.bands;
  for (Band& band : std::span(bands).last(wanted.columns.size())) {
    std::vector<std::string> texts(band.values.size());
    std::ranges::transform(band.values, texts.begin(), spelled);
    input.extras.columns.push_back({band.name, std::move(texts), std::move(band.values)});
  }
  bands.resize(bands.size() - wanted.columns.size());
  return input;
}

bool is_classified(const ClassCounts& counts) {
  std::size_t unnamed = 0;
  for (const int each : {never_classified, unassigned, low_noise, overlap, high_noise})
    unnamed += counts.of_class[each];
  return unnamed < total(counts.of_class);
}

void keep_to_ground(std::vector<Input>& inputs, const std::vector<std::string>& files,
                    const ReadOptions& options) {
  const auto with_ground = std::ranges::find_if(inputs, &Input::is_ground);
  std::size_t largest = 0;
  for (const Input& input : inputs) largest = std::max(largest, total(input.classes.of_class));
  for (std::size_t i = 0; i < inputs.size() && with_ground != inputs.end(); ++i) {
    Input& input = inputs[i];
    const std::size_t kept = total(input.classes.kept);
    if (input.is_ground || kept == 0) continue;
    // A sliver at the edge of a project may hold no ground by chance.
    if (!is_classified(input.classes) && kept > largest / 100) {
      throw InputError(prose(FileName{files[i]}, " is not classified, and ",
                             files[with_ground - inputs.begin()], " has ground points\nPass ",
                             "classes"_option, " 2 for the ground alone, or ", "classes"_option,
                             " all for every point of every file."));
    }
    PointSet& points = input.points;
    points = {.bands = {{points.bands[0].name}}};
    input.extras.keys.clear();
    input.spilled.clear();
    input.extras.keep({});
    input.classes.kept = {};
  }
  ClassCounts all;
  for (const Input& input : inputs) all += input.classes;
  const auto& kept = all.kept;
  const bool is_ground = is_value_z(options) && kept[ground] > 0 &&
                         kept[ground] + kept[key_point] + kept[water] + kept[seabed] == total(kept);
  for (Input& input : inputs) input.is_ground = is_ground && total(input.classes.kept) > 0;
}

std::string describe(const ClassCounts& counts, bool is_ground) {
  std::string kept;
  std::string left_out;
  const auto add = [](std::string& list, const std::string& name, std::size_t count) {
    if (count > 0) list += message(list.empty() ? "" : ", ", name, ": ", count);
  };
  for (std::size_t i = 0; i < counts.kept.size(); ++i) {
    add(kept, message("class ", i), counts.kept[i]);
    add(left_out, message("class ", i), counts.of_class[i] - counts.kept[i]);
  }
  add(left_out, "withheld", counts.withheld);
  return prose("LAS points kept: ", kept.empty() ? "none" : kept,
               is_ground && !left_out.empty()
                   ? prose(" (the ground; ", "classes"_option, " chooses others)")
                   : Prose(),
               left_out.empty() ? "" : "; left out: ", left_out)
      .text();
}

}  // namespace idwgrid::las
