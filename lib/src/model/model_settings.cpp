#include "model/model_settings.hpp"

#include <array>
#include <charconv>

#include "model/checks.hpp"
#include "model/names.hpp"

namespace idwgrid {

std::size_t segment_count(const std::vector<Line>& lines) {
  std::size_t count = 0;
  for (const Line& line : lines) count += line.x.empty() ? 0 : line.x.size() - 1;
  return count;
}

std::vector<std::pair<std::string, std::string>> settings_of(const Model& model) {
  std::string powers = spelled(power_of(model, 0));
  for (std::size_t band = 1; band < model.band_powers.size(); ++band) {
    powers += ',' + spelled(model.band_powers[band]);
  }
  std::vector<std::pair<std::string, std::string>> settings{
      {"power", powers},
      {"smoothing", spelled(model.smoothing)},
      {"neighbors", model.neighbors > 0 ? message(model.neighbors) : "all"}};
  if (model.anisotropy) {
    const auto [ratio, angle] = *model.anisotropy;
    settings.emplace_back("anisotropy", message(spelled(ratio), ",", spelled(angle)));
  }
  if (!model.barriers.empty()) {
    settings.emplace_back("barrier-segments", message(segment_count(model.barriers)));
  }
  if (model.radius) settings.emplace_back("radius", spelled(*model.radius));
  if (model.ellipse) {
    const auto [along, across, angle] = *model.ellipse;
    settings.emplace_back("ellipse",
                          message(spelled(along), ",", spelled(across), ",", spelled(angle)));
  }
  if (model.min_points > 1) settings.emplace_back("min-points", message(model.min_points));
  if (model.sectors > 0) settings.emplace_back("sectors", message(model.sectors));
  if (model.per_sector > 0) settings.emplace_back("per-sector", message(model.per_sector));
  if (model.max_gap) settings.emplace_back("max-gap", spelled(*model.max_gap));
  if (model.distance != Distance::automatic) {
    settings.emplace_back("distance", model.distance == Distance::sphere ? "sphere" : "planar");
  }
  std::string names;
  for (const Statistic statistic : model.statistics) {
    names += message(names.empty() ? "" : ",", statistic_name(statistic));
  }
  if (!names.empty()) settings.emplace_back("stats", names);
  return settings;
}

}  // namespace idwgrid
