#include <bitset>

#include "fuzz/readers.hpp"
#include "fuzz/targets.hpp"
#include "io/las/cloud.hpp"

void idwgrid::fuzz::las(std::string_view bytes) {
  const std::bitset<8> choice(static_cast<unsigned char>(bytes[0]));
  ReadOptions options{.skip_bad_rows = choice[0], .threads = 1};
  if (choice[1]) options.values = {"*"};
  if (choice[2]) options.weight = choice[7] ? "depth" : "intensity";
  if (choice[3]) options.band_by = choice[7] ? "depth" : "classification";
  if (choice[4]) options.where = "z > 1 AND withheld = 0";
  if (choice[5]) options.classes = {2, 7};

  require_whole(las::read_cloud(file_with(bytes.substr(1)), options).points);
}
