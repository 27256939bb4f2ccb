#define CATCH_CONFIG_RUNNER
#include "catch.hpp"

#include <cstdlib>
#include <iostream>

std::filesystem::path idwgrid::test::data_file(const std::filesystem::path& name) {
  const char* folder = std::getenv("IDWGRID_TEST_DATA");
  if (folder == nullptr || *folder == '\0') {
    std::cerr << "skipped: IDWGRID_TEST_DATA is not set\n";
    std::exit(77);
  }
  return folder / name;
}

int main(int argc, char** argv) {
  // Conda lets PROJ download datum grids, which would make results depend on the network.
#ifndef _WIN32
  setenv("PROJ_NETWORK", "OFF", 1);
#endif
  return Catch::Session().run(argc, argv);
}
