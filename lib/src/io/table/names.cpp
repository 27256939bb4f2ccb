#include "io/table/names.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "pipeline/checks/column_names.hpp"

namespace idwgrid::text {
namespace {

/// "% X_Coord (m)" as "xcoord".
std::string bare_name(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of("/%!#"), name.size()));
  std::string bare =
      lower_case(name.substr(0, std::min(name.find_first_of("(["), name.find("\u00B0"))));
  for (const std::string_view unit : {"_m", " m", "_ft", " ft", "_deg", "_dd"}) {
    if (bare.ends_with(unit)) bare.resize(bare.size() - unit.size());
  }
  std::erase_if(bare, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '.'; });
  return bare;
}

}  // namespace

bool is_listed(std::string_view word, std::string_view list) {
  return word.find(' ') == std::string_view::npos &&
         list.find(' ' + std::string(word) + ' ') != std::string_view::npos;
}

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  const auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  for (std::size_t start = 0, i = 0; i <= name.size(); ++i) {
    const bool is_degree_sign =
        name.substr(i).starts_with("\u00B0") || name.substr(i).starts_with("\u00BA");
    const bool is_letter =
        i < name.size() && !is_degree_sign &&
        (is_small(name[i]) || is_capital(name[i]) || static_cast<unsigned char>(name[i]) >= 0x80);
    if (is_letter && !(i > 0 && is_capital(name[i]) && is_small(name[i - 1]))) continue;
    if (i > start) words.push_back(lower_case(name.substr(start, i - start)));
    if (is_degree_sign) ++i;
    start = is_letter ? i : i + 1;
  }
  return words;
}

bool has_word(std::string_view name, std::string_view list) {
  return std::ranges::any_of(words_of(name),
                             [&](const std::string& word) { return is_listed(word, list); });
}

bool is_usual_name(std::string_view name, Axis axis) {
  return is_listed(bare_name(name),
                   axis == Axis::x ? " x xcoord xcoordinate coordx pointx utmx utme east easting "
                                     "eastings lon long lng longitude decimallongitude "
                                   : " y ycoord ycoordinate coordy pointy utmy utmn north northing "
                                     "northings lat latitude decimallatitude ");
}

bool is_rarer_name(std::string_view name, Axis axis) {
  return is_listed(bare_name(name), axis == Axis::x ? " e xlocation rechtswert ostwert "
                                                    : " n ylocation hochwert nordwert ") ||
         (axis_in_degrees(name) == axis && !may_name_length(name));
}

std::optional<Axis> axis_in_degrees(std::string_view name) {
  const DegreeAxis axis = degree_axis(name);
  if (axis == DegreeAxis::none) return std::nullopt;
  return axis == DegreeAxis::longitude ? Axis::x : Axis::y;
}

bool is_value_name(std::string_view name) {
  return is_listed(bare_name(name), " z value ");
}

bool is_label(std::string_view name) {
  return is_listed(
      bare_name(name),
      " id fid oid gid objectid index no nr number p pt point pointid pointno pointnumber name "
      "station stationid site siteid sampleid code date ");
}

bool suggests_id(std::string_view name) {
  const std::string bare = bare_name(name);
  const std::vector<std::string> words = words_of(name);
  constexpr std::string_view ids =
      " id ids uid fid no nr nro num number nummer numero número numéro 编号 番号 номер Номер code "
      "codigo código key idx "
      "ref ";
  constexpr std::string_view things =
      " sample well hole borehole stn sta station site plot point punkt punto record row serial "
      "obs brunnen bohrung messstelle probe pozo pozzo puits sondage estacion estación ";
  if (words.empty()) return name == "#";
  // NO2 is a gas.
  if (bare.find_first_of("0123456789") != std::string::npos) return false;
  // "Number of trees" and "no_birds" are counts.
  if (words.size() > 1 && is_listed(words[0], " id cod code codigo código ")) return true;
  if (is_listed(words.back(), ids) || (words.size() == 1 && is_listed(words[0], things)))
    return true;
  for (std::size_t at = 1; at < bare.size(); ++at) {
    if (is_listed(bare.substr(0, at), things) && is_listed(bare.substr(at), ids)) return true;
  }
  return bare.ends_with("nummer");
}

}  // namespace idwgrid::text
