#include <bitset>

#include "fuzz/readers.hpp"
#include "fuzz/targets.hpp"
#include "io/read/formats.hpp"
#include "io/vector/readers.hpp"

void idwgrid::fuzz::landxml(std::string_view bytes) {
  const std::bitset<8> choice(static_cast<unsigned char>(bytes[0]));
  ReadOptions options{.skip_bad_rows = choice[0], .threads = 1};
  if (choice[1]) options.layer = "CgPoints";
  if (choice[2]) options.where = "z > 1";

  const std::string file = file_with(bytes.substr(1));
  // Anything else would go to GDAL's own drivers.
  if (!ogr::is_landxml(file, bytes.substr(1, 512))) return;
  require_whole(read_input(file, InputFormat::vector, options, {}, {}).points);
}
