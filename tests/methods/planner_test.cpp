#include "catch.hpp"
#include "support/scenes.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

using Devices = std::vector<opencl::Device>;

Plan plan_for(std::size_t points, std::size_t side, const Engine& engine,
              const DeviceFinder& find) {
  Random random(1);
  const Grid grid = utm_grid(side, side);
  return Computation(Interpolator(scattered(random, points, grid.extent()), {}, engine),
                     Targets(grid), find)
      .plan();
}

DeviceFinder finding(const opencl::Traits& traits) {
  return [traits](unsigned) { return Devices{first_device().imitating(traits)}; };
}

TEST_CASE("a small job starts no driver") {
  bool started = false;
  const Plan plan = plan_for(155, 100, {}, [&](unsigned) {
    started = true;
    return Devices{};
  });
  CHECK(plan.device == "host");
  CHECK(plan.advice.empty());
  CHECK_FALSE(started);
}

TEST_CASE("a large job goes to the device, or to the host with advice where there is none") {
  const Plan plan = plan_for(10000, 50000, {}, opencl::Device::all);
  CHECK(plan.device != "host");
  CHECK_FALSE(plan.double_precision);

  const DeviceFinder none = [](unsigned) { return Devices{}; };
  const Plan without = plan_for(10000, 50000, {}, none);
  CHECK(without.device == "host");
  CHECK(without.advice.find("pocl-opencl-icd") != std::string::npos);
  CHECK_THROWS_AS(plan_for(10, 10, {.device = "gpu"}, none), DeviceError);
}

TEST_CASE("many points go to the tree, unless the tolerance allows no approximation") {
  CHECK(plan_for(100000, 2000, {}, opencl::Device::all).method == Method::tree);
  CHECK(plan_for(100000, 2000, {.device = "host"}, opencl::Device::all).method == Method::tree);
  CHECK(plan_for(100000, 2000, {.tolerance = 0}, opencl::Device::all).method == Method::direct);
  CHECK_THROWS_WITH(plan_for(10, 10, {.tolerance = 0, .method = Method::tree}, opencl::Device::all),
                    Catch::Matchers::Matches(".*--tolerance.*\n.*"));
}

TEST_CASE("a device that can't keep the tolerance is passed over, or refused when named") {
  opencl::Traits traits = first_device().traits();
  traits.info.double_precision = false;
  CHECK(plan_for(10000, 50000, {.tolerance = 1e-9}, finding(traits)).device == "host");
  CHECK_THROWS_AS(plan_for(10, 10, {.tolerance = 1e-9, .device = "0"}, finding(traits)),
                  DeviceError);
}

TEST_CASE("a device that fails to start is passed over, with the reason") {
  opencl::Traits traits = first_device().traits();
  traits.lanes = 5;
  const Plan plan = plan_for(10000, 50000, {}, finding(traits));
  CHECK(plan.device == "host");
  CHECK(plan.advice.find("could not compile") != std::string::npos);
}

TEST_CASE("a device with little memory works in batches") {
  opencl::Traits traits = first_device().traits();
  traits.largest_buffer = 40000;
  Random random(2);
  const Grid grid = utm_grid(130, 70);
  const opencl::Device small = first_device().imitating(traits);
  check_promise({survey(random, 50, grid)}, Targets(grid),
                {{Method::weights, small}, {Method::direct, small}, {Method::tree, small}});
}

TEST_CASE("a device with small groups and no doubles keeps the promise") {
  opencl::Traits traits = first_device().traits();
  traits.lanes = 1;
  traits.largest_group = traits.group_size = 16;
  traits.info.double_precision = false;
  const opencl::Device small = first_device().imitating(traits);
  Random random(3);
  const Grid grid = utm_grid(75, 58);
  const PointSet points = scattered(random, 200, grid.extent());
  check_promise({points}, Targets(grid), {{Method::weights, small}, {Method::direct, small}});
  check_promise({points, {.neighbors = 12}}, Targets(grid), {{Method::neighbors, small}});
}

TEST_CASE("a device that runs out of memory gives the right answer or a DeviceError") {
  const Method method = GENERATE(Method::direct, Method::tree, Method::neighbors);
  Random random(4);
  const Grid grid = utm_grid(75, 58);
  const Scene scene = {scattered(random, 200, grid.extent()),
                       {.neighbors = method == Method::neighbors ? 12U : 0U}};
  const std::vector<double> exact = exact_values(scene, Targets(grid));
  opencl::Traits traits = first_device().traits();
  std::array<int, 2> refused_and_done = {};
  for (traits.largest_buffer = 1000; traits.largest_buffer < 100000; traits.largest_buffer *= 2) {
    try {
      const Result result =
          compute(scene, Targets(grid), {method, first_device().imitating(traits)});
      CHECK(share_of_promise(scene, result.values, exact) <= 1);
      ++refused_and_done[1];
    } catch (const DeviceError&) {
      ++refused_and_done[0];
    }
  }
  CHECK(std::ranges::min(refused_and_done) > 0);
}

}  // namespace
}  // namespace idwgrid::test
