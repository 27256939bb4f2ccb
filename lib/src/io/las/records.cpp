#include "io/las/records.hpp"

#include <algorithm>
#include <cmath>
#include <istream>
#include <utility>

#include "base/message.hpp"
#include "io/las/file_stream.hpp"
#include "io/las/laz.hpp"

namespace idwgrid::las {

RecordReader record_reader(const Header& header, std::span<const Field> only) {
  if (header.compressed) return decompressing_reader(header, only);
  return [&header, stream = open_stream(header.path), next = UINT64_MAX](
             std::uint64_t first, std::size_t count, char* records) mutable {
    if (first != std::exchange(next, first + count))
      stream->seekg(
          static_cast<std::streamoff>(header.points_start + first * header.record_length));
    if (!stream->read(records, static_cast<std::streamsize>(count * header.record_length))) {
      refuse_damaged(header.file, "its points can't be read");
    }
  };
}

std::vector<CloudPart> copc_nodes(const Header& header) {
  struct Entry {
    std::int32_t level;
    std::array<std::int32_t, 3> cell;
    std::uint64_t offset;
    std::int32_t bytes;
    std::int32_t points;
  };
  if (header.copc_info.size() < 32 || header.points > UINT32_MAX) return {};
  const auto centre = load<std::array<double, 3>>(header.copc_info.data());
  const auto half_side = load<double>(&header.copc_info[24]);
  std::vector<Entry> entries;
  for (std::size_t at = 0; at + sizeof(Entry) <= header.copc_index.size(); at += sizeof(Entry)) {
    const auto entry = load<Entry>(&header.copc_index[at]);
    if (entry.points > 0) entries.push_back(entry);
  }
  std::ranges::sort(entries, {}, &Entry::offset);

  std::vector<CloudPart> nodes;
  std::uint64_t first = 0;
  for (const Entry& entry : entries) {
    const double side = std::ldexp(2 * half_side, -std::clamp(entry.level, 0, 64));
    if (!(side > 0) || !std::isfinite(side + centre[0] + centre[1] + centre[2])) return {};
    // A point is put in its node before its coordinates are rounded.
    const auto edge = [&](std::size_t axis, double end) {
      return centre[axis] - half_side + side * (entry.cell[axis] + end) +
             (2 * end - 1) * std::abs(header.scale[axis]);
    };
    nodes.push_back({first,
                     static_cast<std::uint64_t>(entry.points),
                     {edge(0, 0), edge(1, 0), edge(0, 1), edge(1, 1)},
                     edge(2, 0),
                     edge(2, 1)});
    first += nodes.back().count;
  }
  return first == header.points ? nodes : std::vector<CloudPart>();
}

bool are_bounds_plausible(const Header& header) {
  if (header.uncounted > 0) return false;
  const bool has_chunks = header.compressed && header.compression.size() >= 2 &&
                          load<std::uint16_t>(header.compression.data()) >= 2;
  const auto stream = open_stream(header.path);
  const std::uint64_t looks = std::min<std::uint64_t>(header.points, header.compressed ? 1 : 16);
  for (std::uint64_t look = 0; look < looks; ++look) {
    const std::uint64_t point = look == 0 ? 0 : (header.points - 1) * look / (looks - 1);
    std::array<char, 8> record{};
    stream->seekg(static_cast<std::streamoff>(header.points_start + (has_chunks ? 8 : 0) +
                                              point * header.record_length));
    if (stream->read(record.data(), record.size()) && !header.holds(record.data())) return false;
  }
  return true;
}

void check_decompressed(const Header& header, const StoredRange& found, std::size_t axes) {
  if (!header.compressed) return;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const auto is_within = [&](double spans) {
      return header.holds(axis, found.least[axis], spans) &&
             header.holds(axis, found.greatest[axis], spans);
    };
    if (is_within(0)) continue;
    if (header.chunks_end > 0) return check_chunk_ends(header);
    // Layers have no ends to check. A header that is merely wrong is unset, is in another place or
    // unit altogether, or is a little too small.
    const auto [least, greatest] =
        std::minmax({found.least[axis] * header.scale[axis] + header.offset[axis],
                     found.greatest[axis] * header.scale[axis] + header.offset[axis]});
    const bool is_set = header.least[axis] < header.greatest[axis] &&
                        header.least[axis] < greatest && header.greatest[axis] > least;
    if (!is_set || is_within(10) || !are_bounds_plausible(header)) continue;
    refuse_damaged(
        header.file,
        message("its header has ", "xyz"[axis], " from ", header.least[axis], " to ",
                header.greatest[axis], ", and its points decompress to ", least, " to ", greatest));
  }
}

}  // namespace idwgrid::las
