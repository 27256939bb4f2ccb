#include <filesystem>

#include "opencl/tuning.hpp"
#include "support/empty_cache.hpp"
#include "task/shapes.hpp"

namespace idwgrid::test {
namespace {

TEST_CASE("each method finds its shapes in a tuning file that the release wrote") {
  const EmptyCache cache;
  std::filesystem::copy(IDWGRID_RELEASED_CACHE, cache.entries());
  const opencl::Tuning released = {{tuning_name(Method::direct, false), {16, 2, 8}},
                                   {tuning_name(Method::direct, true), {32, 2, 4}},
                                   {tuning_name(Method::tree, false), {48, 2, 8}},
                                   {tuning_name(Method::tree, true), {64, 2, 4}},
                                   {tuning_name(Method::neighbors, false), {80, 0, 0}},
                                   {tuning_name(Method::neighbors, true), {96, 0, 0}},
                                   {tuning_name(Method::weights, false), {112, 0, 0}},
                                   {tuning_name(Method::weights, true), {128, 0, 0}}};
  CHECK(opencl::load_tuning({.name = "Card 9 (16 GB)", .driver = "Maker 1.2"}) == released);
}

}  // namespace
}  // namespace idwgrid::test
