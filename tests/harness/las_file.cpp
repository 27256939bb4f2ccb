#include "harness/las_file.hpp"

#include <cmath>

namespace idwgrid::test {
namespace {

template <typename Length>
std::string record_bytes(const LasRecord& record) {
  std::string preamble(52 + sizeof(Length), '\0');
  preamble.replace(2, record.user.size(), record.user);
  put(preamble, 18, record.id);
  put(preamble, 20, static_cast<Length>(record.data.size()));
  return preamble + record.data;
}

}  // namespace

std::string LasFile::bytes() const {
  constexpr std::array lengths{20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
  const std::size_t length = lengths.at(format) + extra_bytes.size();
  std::string file(minor == 5 ? 393 : minor == 4 ? 375 : minor == 3 ? 235 : 227, '\0');
  file.replace(0, 4, "LASF");
  put<std::uint16_t>(file, 6, format >= 6 ? 0x10 : 0);
  put<std::uint8_t>(file, 24, 1);
  put<std::uint8_t>(file, 25, minor);
  put<std::uint16_t>(file, 94, file.size());
  put<std::uint32_t>(file, 100, records.size());
  put<std::uint8_t>(file, 104, format);
  put<std::uint16_t>(file, 105, length);
  put<std::uint32_t>(file, 107, format >= 6 ? 0 : points.size());
  put(file, 131, std::array{0.001, 0.001, 0.001});
  put(file, 155, offset);
  if (bounds)
    put(file, 179, std::array{(*bounds)[2], (*bounds)[0], (*bounds)[3], (*bounds)[1], 1e3, -1e3});
  for (const LasRecord& record : records) file += record_bytes<std::uint16_t>(record);
  if (minor == 0) file += "\xDD\xCC";
  put<std::uint32_t>(file, 96, file.size());

  std::string record = std::string(lengths.at(format), '\0') + extra_bytes;
  for (const LasPoint& point : points) {
    const std::array place{point.x, point.y, point.z};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      put<std::int32_t>(record, 4 * axis, std::lround((place[axis] - offset[axis]) * 1000));
    }
    put(record, 12, point.intensity);
    if (format >= 6) {
      put<std::uint8_t>(record, 15, point.withheld ? 4 : 0);
      put(record, 16, point.classification);
    } else {
      put<std::uint8_t>(record, 15, point.classification | (point.withheld ? 0x80 : 0));
    }
    file += record;
  }
  if (minor >= 4) {
    put<std::uint64_t>(file, 235, file.size());
    put<std::uint32_t>(file, 243, later_records.size());
    put<std::uint64_t>(file, 247, points.size());
    for (const LasRecord& later : later_records) file += record_bytes<std::uint64_t>(later);
  }
  return file;
}

LasRecord geo_keys(const std::vector<std::array<std::uint16_t, 2>>& keys) {
  using Entry = std::array<std::uint16_t, 4>;
  std::string data(8 * (keys.size() + 1), '\0');
  put(data, 0, Entry{1, 1, 0, static_cast<std::uint16_t>(keys.size())});
  for (std::size_t i = 0; i < keys.size(); ++i) {
    put(data, 8 * (i + 1), Entry{keys[i][0], 0, 1, keys[i][1]});
  }
  return {34735, data};
}

}  // namespace idwgrid::test
