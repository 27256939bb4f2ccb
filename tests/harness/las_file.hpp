// Writes uncompressed LAS files, from the specification and with none of the reader's code.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

namespace idwgrid::test {

struct LasPoint {
  double x = 0;
  double y = 0;
  double z = 0;
  std::uint8_t classification = 2;
  std::uint16_t intensity = 0;
  bool withheld = false;
};

struct LasRecord {
  std::uint16_t id = 0;
  std::string data;
  std::string user = "LASF_Projection";
};

struct LasFile {
  std::vector<LasPoint> points;
  int minor = 2;
  int format = 0;
  std::vector<LasRecord> records;
  /// After the points, in LAS 1.4.
  std::vector<LasRecord> later_records;
  /// Added to each point's record.
  std::string extra_bytes;
  std::array<double, 3> offset{};
  /// What the header claims: west, south, east and north, with heights within 1,000 of 0.
  std::optional<std::array<double, 4>> bounds;

  /// Coordinates are stored in thousandths.
  [[nodiscard]] std::string bytes() const;
};

/// From pairs of a key's id and its value.
[[nodiscard]] LasRecord geo_keys(const std::vector<std::array<std::uint16_t, 2>>& keys);

template <typename Number>
void put(std::string& bytes, std::size_t place, Number number) {
  std::memcpy(&bytes.at(place), &number, sizeof number);
}

}  // namespace idwgrid::test
