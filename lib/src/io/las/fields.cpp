#include "io/las/fields.hpp"

#include <cmath>

namespace idwgrid::las {
namespace {

void add_extra_fields(const Header& header, std::vector<Field>& fields) {
  constexpr std::size_t description_length = 192;
  constexpr std::array<std::size_t, 10> sizes{1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  std::size_t start = format_lengths[header.format];
  for (std::size_t i = 0; i < header.extra_bytes.size() / description_length; ++i) {
    const char* description = &header.extra_bytes[i * description_length];
    const unsigned type = load<std::uint8_t>(description + 2);
    const unsigned options = load<std::uint8_t>(description + 3);
    // Type 0 is a run of undescribed bytes, and 11 to 30 are pairs and triples.
    const std::size_t size = type == 0 ? options : sizes[(type - 1) % 10] * ((type + 9) / 10);
    if (type > 30 || start + size > header.record_length) return;
    if (type >= Field::u8 && type <= Field::f64) {
      Field field{{description + 4, strnlen(description + 4, 32)}, start, Field::Type(type)};
      if ((options & 1U) != 0) {
        field.no_data = type >= Field::f32 ? load<double>(description + 40)
                        : type % 2 == 0
                            ? static_cast<double>(load<std::int64_t>(description + 40))
                            : static_cast<double>(load<std::uint64_t>(description + 40));
        if (type == Field::f32) field.no_data = static_cast<float>(field.no_data);
      }
      if ((options & 8U) != 0) field.scale = load<double>(description + 112);
      if ((options & 16U) != 0) field.offset = load<double>(description + 136);
      fields.push_back(field);
    }
    start += size;
  }
}

}  // namespace

void Field::read(const char* records, std::size_t stride, std::size_t count, double* values) const {
  const auto read_as = [&]<typename Stored>(Stored) {
    for (std::size_t i = 0; i < count; ++i) {
      const char* record = records + i * stride;
      const double stored = std::is_same_v<Stored, std::uint8_t>
                                ? bits_in(record)
                                : static_cast<double>(load<Stored>(record + start));
      values[i] = stored == no_data ? std::nan("") : stored * scale + offset;
    }
  };
  switch (type) {
    case u8:
      return read_as(std::uint8_t{});
    case i8:
      return read_as(std::int8_t{});
    case u16:
      return read_as(std::uint16_t{});
    case i16:
      return read_as(std::int16_t{});
    case u32:
      return read_as(std::uint32_t{});
    case i32:
      return read_as(std::int32_t{});
    case u64:
      return read_as(std::uint64_t{});
    case i64:
      return read_as(std::int64_t{});
    case f32:
      return read_as(float{});
    case f64:
      return read_as(double{});
  }
}

std::vector<Field> fields_of(const Header& header) {
  using enum Field::Type;
  std::vector<Field> fields;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    fields.push_back({.name = std::string(1, "xyz"[axis]),
                      .start = 4 * axis,
                      .type = i32,
                      .scale = header.scale[axis],
                      .offset = header.offset[axis]});
  }
  if (header.extended()) {
    fields.insert(fields.end(), {{"classification", 16},
                                 {"withheld", 15, u8, 2, 1},
                                 {"synthetic", 15, u8, 0, 1},
                                 {"key_point", 15, u8, 1, 1},
                                 {"overlap", 15, u8, 3, 1},
                                 {"return_number", 14, u8, 0, 4},
                                 {"number_of_returns", 14, u8, 4, 4},
                                 {.name = "scan_angle", .start = 18, .type = i16, .scale = 0.006}});
  } else {
    // LAS 1.0 has no flags, and gives the class the whole byte.
    const unsigned flag = header.minor == 0 ? 0 : 1;
    fields.insert(fields.end(), {{"classification", 15, u8, 0, 8 - 3 * flag},
                                 {"withheld", 15, u8, 7, flag},
                                 {"synthetic", 15, u8, 5, flag},
                                 {"key_point", 15, u8, 6, flag},
                                 {"return_number", 14, u8, 0, 3},
                                 {"number_of_returns", 14, u8, 3, 3},
                                 {"scan_angle", 16, i8}});
  }
  fields.insert(fields.end(), {{"intensity", 12, u16}, {"user_data", 17}});

  std::size_t start = header.extended() ? 20 : 18;
  const auto add = [&](const char* name, Field::Type type) {
    fields.push_back({name, start, type});
    start += type == f64 ? 8 : 2;
  };
  add("point_source_id", u16);
  if (header.has_time()) add("gps_time", f64);
  if (header.has_colour()) {
    for (const char* colour : {"red", "green", "blue"}) add(colour, u16);
  }
  if (header.has_infrared()) add("nir", u16);
  add_extra_fields(header, fields);
  return fields;
}

}  // namespace idwgrid::las
