#include "io/las/header.hpp"

#include <algorithm>
#include <mutex>
#include <tuple>
#include <utility>

#include "model/checks.hpp"

namespace idwgrid::las {
namespace {

/// Id, the tag that holds the value (0 for the key itself), count and value.
using GeoKey = std::array<std::uint16_t, 4>;

constexpr std::uint16_t model_key = 1024;
constexpr std::uint16_t geographic_key = 2048;
constexpr std::uint16_t projected_key = 3072;
constexpr std::uint16_t projection_key = 3074;
constexpr std::uint16_t method_key = 3075;
constexpr std::uint16_t unit_key = 3076;
constexpr std::uint16_t vertical_key = 4096;
constexpr std::uint16_t height_unit_key = 4099;
constexpr std::uint16_t user_defined = 32767;

/// Without the empty keys that some writers pad the list with.
std::vector<GeoKey> keys_in(const std::string& directory) {
  std::vector<GeoKey> keys;
  for (std::size_t i = 1; i < directory.size() / sizeof(GeoKey); ++i) {
    const auto key = load<GeoKey>(&directory[i * sizeof(GeoKey)]);
    if (key[0] != 0 && i <= load<GeoKey>(directory.data())[3]) keys.push_back(key);
  }
  return keys;
}

/// 0 where the key is absent.
int key_value(const std::vector<GeoKey>& keys, std::uint16_t id) {
  const auto key = std::ranges::find(keys, id, [](const GeoKey& each) { return each[0]; });
  return key == keys.end() || (*key)[1] != 0 ? 0 : (*key)[3];
}

LengthUnit unit_coded(int code) {
  if (code == 9001) return {"metre", 1};
  if (code == 9002) return {"foot", 0.3048};
  if (code == 9003) return {"US survey foot", 1200.0 / 3937};
  return {};
}

template <typename... Numbers>
std::string packed(Numbers... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

/// A TIFF of one pixel that carries the keys, which is the only form that GDAL reads them in.
std::string tiff_with(std::vector<GeoKey> keys, const Header& header) {
  std::erase_if(keys, [](const GeoKey& key) { return key[0] >= vertical_key; });
  enum Type : std::uint16_t { ascii = 2, word = 3, real = 12 };
  std::string directory = packed(GeoKey{1, 1, 0, static_cast<std::uint16_t>(keys.size())});
  for (const GeoKey& key : keys) directory += packed(key);

  std::string data;
  std::string entries;
  constexpr std::size_t data_start = 8;
  const auto add = [&](std::uint16_t tag, Type type, std::size_t count, std::size_t value) {
    entries +=
        packed(tag, type, static_cast<std::uint32_t>(count), static_cast<std::uint32_t>(value));
  };
  const auto add_list = [&](std::uint16_t tag, Type type, std::size_t size, std::string list) {
    list.resize(list.size() / 8 * 8 + 8);  // Never short enough to belong in the entry itself.
    add(tag, type, list.size() / size, data_start + data.size());
    data += list;
  };
  add(256, word, 1, 1);           // Width
  add(257, word, 1, 1);           // Height
  add(258, word, 1, 8);           // Bits in a pixel
  add(262, word, 1, 1);           // Greyscale
  add(273, word, 1, data_start);  // Where the pixel is
  add(279, word, 1, 1);           // Its bytes
  add_list(34735, word, 2, directory);
  add_list(34736, real, 8, header.geo_doubles);
  // LAS ends each text with a null where GeoTIFF has a bar.
  std::string text = header.geo_text;
  std::ranges::replace(text, '\0', '|');
  add_list(34737, ascii, 1, text);
  return "II" + packed(std::uint16_t{42}, static_cast<std::uint32_t>(data_start + data.size())) +
         data + packed(static_cast<std::uint16_t>(entries.size() / 12)) + entries +
         packed(std::uint32_t{0});
}

GeoKeys geo_keys_of(const Header& header) {
  const std::vector<GeoKey> keys = keys_in(header.geo_keys);
  const bool projected = key_value(keys, model_key) == 1 ||
                         (key_value(keys, model_key) != 2 && key_value(keys, projected_key) != 0);
  const int code = key_value(keys, projected ? projected_key : geographic_key);
  const bool may_spell_out =
      projected ? key_value(keys, projection_key) + key_value(keys, method_key) > 0 : code != 0;
  const LengthUnit height_unit = unit_coded(key_value(keys, height_unit_key));
  int vertical = key_value(keys, vertical_key);
  // GeoTIFF 1.0 lists the codes of five datums, such as 5103 for NAVD88, as those of their systems.
  if (vertical >= 5101 && vertical <= 5105) vertical += 600;
  // The American datums have a code for each unit.
  if (vertical == 5703 && height_unit.is_about(0.3048))
    vertical = height_unit.name == "foot" ? 8228 : 6360;
  if (vertical == 5702 && height_unit.is_about(1)) vertical = 7968;
  return {.projected = projected,
          .code = code == user_defined ? 0 : code,
          .unit = projected ? unit_coded(key_value(keys, unit_key)) : LengthUnit{},
          .vertical_code = vertical,
          .height_unit = height_unit,
          .tiff = may_spell_out ? tiff_with(keys, header) : ""};
}

Crs crs_of_records(const Header& header, std::vector<std::string>& notes) {
  Crs written = crs_of_wkt(header.wkt);
  if (written.known() && header.prefers_wkt) return written;
  const GeoKeys keys = geo_keys_of(header);
  Crs crs = crs_of_keys(keys, header.file, notes);
  if (!crs.known()) crs = std::move(written);
  if (keys.height_unit.metres > 0) crs.height_unit = keys.height_unit;
  if (!crs.known()) notes.push_back(header.file + ": its CRS records name no known system");
  return crs;
}

}  // namespace

std::string keys_without_datum(const std::string& directory) {
  std::vector<GeoKey> keys = keys_in(directory);
  const auto is_of_datum = [](const GeoKey& key) {
    return key[0] >= vertical_key && key[0] < height_unit_key;
  };
  if (std::erase_if(keys, is_of_datum) == 0) return directory;
  std::string rest = directory.substr(0, 6) + packed(static_cast<std::uint16_t>(keys.size()));
  for (const GeoKey& key : keys) rest += packed(key);
  return rest;
}

Crs crs_in(const Header& header, std::vector<std::string>& notes) {
  if (header.wkt.empty() && header.geo_keys.empty()) return {};
  // A project's tiles have the same records, and PROJ takes long to look them up. Notes name their
  // file, so a result with any isn't kept.
  const auto records = std::tuple(header.wkt, header.prefers_wkt, header.geo_keys,
                                  header.geo_doubles, header.geo_text);
  static std::mutex mutex;
  static std::remove_const_t<decltype(records)> last_records;
  static Crs last;
  if (const std::scoped_lock lock(mutex); records == last_records) return last;
  const std::size_t noted = notes.size();
  Crs crs = crs_of_records(header, notes);
  const std::scoped_lock lock(mutex);
  if (notes.size() == noted) std::tie(last_records, last) = std::tie(records, crs);
  return crs;
}

}  // namespace idwgrid::las
