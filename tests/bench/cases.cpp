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
      {.name = "all-points",
       .input = {uniform, 1'000'000},
       .size = {4096, 4096},
       .peer = "invdist:power=2",
       .peer_rows = 16,
       .target = {.speedup = 1000}},
      {.name = "all-times-10",
       .input = {uniform, 10'000'000, 12'953},
       .size = {12'953, 12'953},
       .target = {.times = 13, .baseline = "all-points", .peak_memory = 2'000'000'000}},
      {.name = "all-clustered",
       .input = {clustered, 1'000'000},
       .size = {4096, 4096},
       .target = {.times = 3, .baseline = "all-points"}},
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
