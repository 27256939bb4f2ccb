#include "io/read/heights.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <string_view>

namespace idwgrid {
namespace {

/// By its first word, so that a unit may follow.
bool names_heights(const std::string& name, const Heights& kind) {
  using namespace std::string_view_literals;
  // A column without a name is z by its place or its letter.
  constexpr std::array either{"z"sv, "geometry"sv, "column"sv};
  constexpr std::array upwards{"h"sv,  "height"sv, "elev"sv,  "elevation"sv, "alt"sv,  "altitude"sv,
                               "rl"sv, "höhe"sv,   "hoehe"sv, "hoogte"sv,    "cota"sv, "quota"sv};
  constexpr std::array downwards{"depth"sv, "tiefe"sv, "diepte"sv, "profondeur"sv};
  const auto end =
      std::ranges::find_if(name, [](unsigned char c) { return c < 0x80 && std::isalpha(c) == 0; });
  const std::string word = lower_case({name.begin(), end});
  const auto among = [&](const auto& words) { return std::ranges::count(words, word) > 0; };
  return among(either) || (kind.metres < 0 ? among(downwards) : among(upwards));
}

bool holds_only_heights(const PointSet& points, const ReadOptions& options, const Heights& kind) {
  // Bands from `band_by` are named after its entries.
  std::vector<std::string> names = options.values;
  if (options.band_by.empty()) {
    names.clear();
    for (const Band& band : points.bands) names.push_back(band.name);
  }
  return !names.empty() && std::ranges::all_of(names, [&](const std::string& name) {
    return names_heights(name, kind);
  });
}

void check_height_units(std::vector<Input>& inputs, const std::vector<std::string>& files) {
  const auto agree = [](const LengthUnit& one, const LengthUnit& other) {
    return one.metres == 0 || other.metres == 0 || one.is_about(other.metres);
  };
  const auto likely_unit = [](const Crs& crs) {
    return crs.height_unit.metres > 0 ? crs.height_unit : crs.unit;
  };
  std::optional<std::size_t> declared;
  std::optional<std::size_t> likely;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].has_heights) continue;
    const Crs& crs = inputs[i].crs;
    if (!declared && crs.height_unit.metres > 0) declared = i;
    if (!likely && likely_unit(crs).metres > 0) likely = i;
    if (declared && !agree(crs.height_unit, inputs[*declared].crs.height_unit)) {
      throw InputError(prose(
          "the inputs have different vertical units: ", inputs[*declared].crs.height_unit.name,
          " in ", files[*declared], " and ", crs.height_unit.name, " in ", files[i],
          "\nConvert the heights of one, or grid them apart."));
    }
    if (likely && !agree(likely_unit(crs), likely_unit(inputs[*likely].crs))) {
      inputs[i].warnings.push_back(
          prose(FileName{files[i]}, " may have its heights in another unit (",
                likely_unit(crs).name, ") than ", files[*likely], " (",
                likely_unit(inputs[*likely].crs).name, ")\nThey are used as they are."));
    }
  }
}

/// Why `label` isn't true of the input's values. Empty where it is.
std::string why_untrue(const Heights& label, const Input& input, const ReadOptions& options) {
  const Heights& own = input.crs.heights;
  if (!holds_only_heights(input.points, options, own.known() ? own : label))
    return "the values are not z, nor named as heights";
  if (!own.known()) return "an input doesn't say what its heights are; --crs can";
  if (options.value_offset != 0) return "--value-offset changes the heights";
  if (own.are(label, options.value_scale)) return "";
  if (options.value_scale != 1)
    return message("the values are ", own.name, " times ", options.value_scale);
  return "heights in " + own.name + " are used as they are";
}

}  // namespace

std::optional<Prose> mixed_heights(const std::string& file, const Heights& own,
                                   const std::string& other_file, const Heights& other) {
  if (!own.known() || !other.known() || own.are(other)) return std::nullopt;
  return prose(FileName{file}, " has heights of another kind (", own.name, ") than ", other_file,
               " (", other.name,
               "), and they are used as they are\nConvert those of one to the other's vertical "
               "CRS, or grid them apart.");
}

Heights compare_heights(std::vector<Input>& inputs, const std::vector<std::string>& files,
                        const ReadOptions& options) {
  check_height_units(inputs, files);
  std::optional<std::size_t> first;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Heights& own = inputs[i].crs.heights;
    // One column may serve both heights and depths, and then has the name of either.
    const auto are_named = [&](double metres) {
      return holds_only_heights(inputs[i].points, options, {.metres = metres});
    };
    if (!own.known() || !(inputs[i].has_heights || are_named(1) || are_named(-1))) continue;
    if (!first) first = i;
    if (const auto mixed = mixed_heights(files[i], own, files[*first], inputs[*first].crs.heights))
      inputs[i].warnings.push_back(*mixed);
  }
  return first ? inputs[*first].crs.heights : Heights{};
}

Crs true_of_values(const Crs& common, const std::vector<Input>& inputs, const ReadOptions& options,
                   std::vector<std::string>& notes, std::vector<Prose>& warnings) {
  const Heights& label = common.heights;
  for (const Input& input : inputs) {
    const Heights& own = input.crs.heights;
    const bool are_heights = own.known() && holds_only_heights(input.points, options, own);
    if (!label.known()) {
      if (!are_heights) continue;
      notes.push_back(message("the output has no vertical CRS: heights are read in ", own.name,
                              ", which ", common.name, " doesn't say"));
      return common;
    }
    const std::string cause = why_untrue(label, input, options);
    if (cause.empty()) continue;
    notes.push_back(
        message("the output has no vertical CRS, rather than ", label.name, ": ", cause));
    // Whoever names a vertical CRS for the output expects a conversion.
    const bool is_asked_for = std::ranges::none_of(
        inputs, [&](const Input& each) { return each.crs.heights.are(label); });
    if (is_asked_for && are_heights && options.value_scale == 1 && options.value_offset == 0) {
      warnings.push_back(prose(
          "heights are not converted from ", own.name, " to ", label.name, '\n',
          own.datum == label.datum ? prose("Pass ", "value-scale"_option, '=',
                                           own.metres / label.metres, " to convert them.")
                                   : prose("Convert them first, or add a constant difference with ",
                                           "value-offset"_option, ".")));
    }
    return without_heights(common);
  }
  return common;
}

}  // namespace idwgrid
