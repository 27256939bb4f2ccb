#ifdef __linux__
#include <sys/resource.h>
#include <unistd.h>
#endif

#include <filesystem>
#include <fstream>

#include "catch.hpp"
#include "opencl/cache.hpp"
#include "support/empty_cache.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

namespace fs = std::filesystem;

TEST_CASE("a cached program comes back under its own key, unless it is damaged") {
  const EmptyCache cache;
  const opencl::Binary binary = {0, '\n', 255, 7};
  opencl::store_cached_program("key", binary);
  CHECK(opencl::load_cached_program("key") == binary);
  CHECK(opencl::load_cached_program("other key").empty());

  std::ofstream(fs::directory_iterator(cache.entries())->path(), std::ios::app) << 'x';
  CHECK(opencl::load_cached_program("key").empty());
}

TEST_CASE("a cache that can't be written is no error") {
  const EmptyCache cache;
  std::ofstream(cache.entries()) << "a file where the folder should be";
  opencl::store_cached_program("key", {1});
  CHECK(opencl::load_cached_program("key").empty());
}

TEST_CASE("what a device can't do is a DeviceError") {
  const opencl::Device device = first_device();
  CHECK_THROWS_AS(device.allocate(device.traits().largest_buffer + 1), DeviceError);
  CHECK_THROWS_WITH(device.build({{"reduce"}, {}}),
                    Catch::Matchers::StartsWith(device.traits().info.name + " could not compile"));
}

#ifdef __linux__
TEST_CASE("the driver's compiler isn't started with too little address space") {
  const opencl::Device device = first_device();
  // Starting a GPU takes address space too.
  const opencl::Buffer started = device.allocate(16);
  rlimit before{};
  getrlimit(RLIMIT_AS, &before);
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit tight{pages * static_cast<rlim_t>(getpagesize()) + (200U << 20U), before.rlim_max};
  REQUIRE(setrlimit(RLIMIT_AS, &tight) == 0);
  CHECK_THROWS_WITH(device.build({{}, {{"NEVER_BUILT", 1}}}),
                    Catch::Matchers::StartsWith("too little address space"));
  setrlimit(RLIMIT_AS, &before);
}
#endif

}  // namespace
}  // namespace idwgrid::test
