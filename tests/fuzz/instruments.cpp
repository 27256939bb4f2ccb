#include <array>

#include "fuzz/readers.hpp"
#include "fuzz/targets.hpp"
#include "io/vector/readers.hpp"

void idwgrid::fuzz::instruments(std::string_view bytes) {
  constexpr std::array readers{ogr::read_ply, ogr::read_pcd, ogr::read_ptx, ogr::read_gsi};
  const auto read = readers[static_cast<unsigned char>(bytes[0]) % readers.size()];
  require_whole(read(file_with(bytes.substr(1)), {.threads = 1}, {}).points);
}
