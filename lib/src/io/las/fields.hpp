// The named numbers in a point record.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "io/las/header.hpp"

namespace idwgrid::las {

struct Field {
  /// Numbered as in the descriptions of extra bytes.
  enum Type { u8 = 1, i8, u16, i16, u32, i32, u64, i64, f32, f64 };

  std::string name;
  std::size_t start = 0;
  Type type = u8;
  /// A field of type u8 is so many bits of its byte, from the lowest one on.
  unsigned lowest_bit = 0;
  unsigned bits = 8;
  double scale = 1;
  double offset = 0;
  /// What is stored for a missing value.
  double no_data = std::numeric_limits<double>::quiet_NaN();

  [[nodiscard]] unsigned bits_in(const char* record) const {
    return (load<std::uint8_t>(record + start) >> lowest_bit) & ((1U << bits) - 1);
  }

  /// The field in each of `count` records, `stride` bytes apart; NaN where it is missing.
  void read(const char* records, std::size_t stride, std::size_t count, double* values) const;
};

/// The places in the list of the fields that every format has.
enum FieldIndex : std::size_t { x_field, y_field, z_field, class_field, withheld_field };

/// Those of the point format, then the extra ones that the file describes.
[[nodiscard]] std::vector<Field> fields_of(const Header& header);

}  // namespace idwgrid::las
