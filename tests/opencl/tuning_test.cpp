#include "opencl/tuning.hpp"

#include <fstream>

#include "support/empty_cache.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

const DeviceInfo some_card = {.name = "Card 9", .driver = "Maker 1.2"};
const opencl::Tuning some_tuning = {{"direct-single", {64, 4, 8}}, {"tree-double", {128, 0, 0}}};

// Users hold files like this one, so every later release must read it.
const std::string first_format =
    "idwgrid tuning 1\ndevice Card 9\ndriver Maker 1.2\n"
    "direct-single 64 4 8\ntree-double 128 0 0\nchecksum 2cb7bea883be51a6\n";

void put_tuning(const EmptyCache& cache, const std::string& text) {
  std::filesystem::create_directories(cache.entries());
  std::ofstream(cache.entries() / "tuning-a23a9e6ddea3c46d.txt", std::ios::binary) << text;
}

TEST_CASE("a tuning file of format 1 opens") {
  const EmptyCache cache;
  CHECK(opencl::load_tuning(some_card).empty());
  put_tuning(cache, first_format);
  CHECK(opencl::load_tuning(some_card) == some_tuning);
}

TEST_CASE("tuning belongs to one device and driver, which finds it on starting") {
  const DeviceInfo own = first_device().traits().info;
  const EmptyCache cache;
  opencl::store_tuning(own, some_tuning);
  CHECK(first_device().traits().tuning == some_tuning);
  CHECK(opencl::load_tuning({.name = own.name, .driver = own.driver + ".1"}).empty());
  std::filesystem::rename(opencl::tuning_file(own), opencl::tuning_file(some_card));
  CHECK(opencl::load_tuning(some_card).empty());
}

TEST_CASE("a tuning file that is cut short or has any byte changed means the defaults") {
  const EmptyCache cache;
  for (std::size_t byte = 0; byte < first_format.size(); ++byte) {
    CAPTURE(byte);
    put_tuning(cache, first_format.substr(0, byte));
    CHECK(opencl::load_tuning(some_card).empty());
    std::string changed = first_format;
    changed[byte] ^= 1;
    put_tuning(cache, changed);
    CHECK(opencl::load_tuning(some_card).empty());
  }
}

TEST_CASE("tuning that can't be stored is an error") {
  const EmptyCache cache;
  std::ofstream(cache.entries()) << "a file where the folder should be";
  CHECK_THROWS_AS(opencl::store_tuning(some_card, some_tuning), OutputError);
}

}  // namespace
}  // namespace idwgrid::test
