#include <memory>

#include "idwgrid/errors.hpp"
#include "io/gdal/paths.hpp"
#include "io/read/las/file_stream.hpp"
#include "io/read/las/records.hpp"
#include "model/checks.hpp"

#ifdef IDWGRID_HAS_LASZIP

// LASzip's header opens namespace std where it is included, so it is kept in one of its own. The
// standard headers that it needs come first.
#include <cstdio>
#include <fstream>
#include <istream>
namespace idwgrid::las::zip {
#include <laszip/laszip_api.h>
}
// This one has C++ linkage, so its namespace matters.
int laszip_open_reader_stream(void* handle, std::istream& stream, int* is_compressed);

namespace idwgrid::las {
namespace {

template <typename... Numbers>
char* store(char* bytes, Numbers... numbers) {
  ((std::memcpy(bytes, &numbers, sizeof numbers), bytes += sizeof numbers), ...);
  return bytes;
}

void lay_out(const zip::laszip_point& point, const Header& header, char* record) {
  const auto byte = [](int bits) { return static_cast<std::uint8_t>(bits); };
  const int flags = point.synthetic_flag | point.keypoint_flag << 1 | point.withheld_flag << 2;
  const int scan = point.scan_direction_flag << 6 | point.edge_of_flight_line << 7;
  char* next = store(record, point.X, point.Y, point.Z, point.intensity);
  if (header.extended()) {
    next = store(next, byte(point.extended_return_number | point.extended_number_of_returns << 4),
                 byte(flags | point.extended_classification_flags |
                      point.extended_scanner_channel << 4 | scan),
                 point.extended_classification, point.user_data, point.extended_scan_angle);
  } else {
    next = store(next, byte(point.return_number | point.number_of_returns << 3 | scan),
                 byte(point.classification | flags << 5), point.scan_angle_rank, point.user_data);
  }
  next = store(next, point.point_source_ID);
  if (header.has_time()) next = store(next, point.gps_time);
  if (header.has_colour()) next = store(next, point.rgb[0], point.rgb[1], point.rgb[2]);
  if (header.has_infrared()) store(next, point.rgb[3]);
  const std::size_t standard = format_lengths[header.format];
  if (header.record_length > standard) {
    std::memcpy(record + standard, point.extra_bytes, header.record_length - standard);
  }
}

class Decompressor {
 public:
  explicit Decompressor(const Header& header) : header_(header) {
    void* handle = nullptr;
    if (zip::laszip_create(&handle) != 0) throw std::bad_alloc();
    zip::laszip_BOOL compressed = 0;
    // LASzip reads a file faster by its name than through a stream.
    if (InputPath{header.path}.is_virtual()) stream_ = open_stream(header.path);
    // LASzip frees wild pointers when it destroys a reader that failed to open, so that one leaks.
    if ((stream_ ? ::laszip_open_reader_stream(handle, *stream_, &compressed)
                 : zip::laszip_open_reader(handle, header.path.c_str(), &compressed)) != 0)
      refuse(handle);
    zip_.reset(handle);
    require(zip::laszip_get_point_pointer(handle, &point_));
    if (format_lengths[header.format] + point_->num_extra_bytes != header.record_length) {
      refuse_damaged(header.file, "its header and its compressed points differ in their format");
    }
  }

  void read(std::uint64_t first, std::size_t count, char* records) {
    if (first != next_) require(zip::laszip_seek_point(zip_.get(), static_cast<int64_t>(first)));
    for (std::size_t i = 0; i < count; ++i) {
      require(zip::laszip_read_point(zip_.get()));
      lay_out(*point_, header_, records + i * header_.record_length);
    }
    next_ = first + count;
  }

 private:
  struct Close {
    void operator()(void* handle) const {
      zip::laszip_close_reader(handle);
      zip::laszip_destroy(handle);
    }
  };

  void require(int status) const {
    if (status != 0) refuse(zip_.get());
  }

  [[noreturn]] void refuse(void* handle) const {
    char* cause = nullptr;
    zip::laszip_get_error(handle, &cause);
    refuse_damaged(header_.file, message("its header claims ", header_.points,
                                         " points, and they can't be decompressed (", cause, ")"));
  }

  const Header& header_;
  std::shared_ptr<std::istream> stream_;
  std::unique_ptr<void, Close> zip_;
  zip::laszip_point* point_ = nullptr;
  std::uint64_t next_ = 0;
};

}  // namespace

RecordReader decompressing_reader(const Header& header) {
  return std::bind_front(&Decompressor::read, std::make_shared<Decompressor>(header));
}

}  // namespace idwgrid::las

#else

idwgrid::las::RecordReader idwgrid::las::decompressing_reader(const Header& header) {
  throw InputError(prose(FileName{header.file},
                         " is compressed (LAZ), and this idwgrid was built without LASzip\n"
                         "Install LASzip (conda-forge calls it laszip) and build with "
                         "-DLASzip_ROOT=ITS_PREFIX, or unpack the file to LAS."));
}

#endif
