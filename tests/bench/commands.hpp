// The commands that are timed. Each reads the input's file in a folder, and writes beside it.
#pragma once

#include <cpl_json.h>

#include <string>

#include "bench/inputs.hpp"
#include "harness/process.hpp"

namespace idwgrid::bench {

struct Command {
  test::Words words;
  std::string output;

  /// Removes the last run's output first, which is no part of the time. Throws where it fails.
  test::Outcome run(const test::Setting& setting = {}) const;
};

/// `idwgrid grid` over the input's extent, into the file `name`.
[[nodiscard]] Command own_command(const Input& input, GridSize size, const test::Words& options,
                                  const test::Scratch& folder, const std::string& name);

/// `idwgrid validate`. It writes its output, residuals.csv, only where `options` ask for that.
[[nodiscard]] Command validate_command(const Input& input, const test::Words& options,
                                       const test::Scratch& folder);

/// What either printed.
[[nodiscard]] CPLJSONObject summary(const test::Outcome& outcome);

[[nodiscard]] bool has_peer();

/// gdal_grid, into peer.tif.
[[nodiscard]] Command peer_command(const Input& input, const std::string& algorithm,
                                   const Grid& grid, const test::Scratch& folder);

[[nodiscard]] bool has_loop();

/// The nanoflann loop, into loop.tif, on square cells. It prints the seconds that count.
[[nodiscard]] Command loop_command(std::size_t neighbors, const Grid& grid,
                                   const test::Scratch& folder);

}  // namespace idwgrid::bench
