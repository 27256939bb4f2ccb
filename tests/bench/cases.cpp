#include "bench/cases.hpp"

namespace idwgrid::bench {

std::vector<Case> cases() {
  using enum Input::Kind;
  return {
      {.name = "direct-2",
       .input = {uniform, 100'000},
       .size = {1024, 1024},
       .options = {"--method", "direct"},
       .peer = "invdist:power=2",
       .target = {.speedup = 2}},
      {.name = "direct-2-clustered",
       .input = {clustered, 100'000},
       .size = {1024, 1024},
       .options = {"--method", "direct"},
       .target = {.times = 3, .baseline = "direct-2"}},
      {.name = "direct-3",
       .input = {uniform, 10'000},
       .size = {1024, 1024},
       .options = {"--method", "direct", "--power", "3"},
       .model = {.power = 3},
       .peer = "invdist:power=3",
       .peer_rows = 32,
       .target = {.speedup = 50}},
      {.name = "read",
       .input = {uniform, 1'000'000},
       .size = {1, 1},
       .peer = "invdist:power=2",
       .target = {.read_seconds = 0.15}},
      {.name = "meuse",
       .input = {meuse, 155},
       .size = {78, 104},
       .peer = "invdist:power=2",
       .target = {.speedup = 1 / 1.2}},
  };
}

}  // namespace idwgrid::bench
