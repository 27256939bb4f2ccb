#include "bench/commands.hpp"

#include <filesystem>
#include <stdexcept>

#include "model/checks.hpp"

namespace idwgrid::bench {

using test::joined;
using test::Outcome;
using test::Scratch;
using test::Words;

Outcome Command::run(const test::Setting& setting) const {
  std::filesystem::remove(output);
  Outcome outcome = test::Process(words, setting).wait();
  if (outcome.status == 0) return outcome;
  throw std::runtime_error(message(words[0], " exited ", outcome.status, "\n", outcome.err));
}

Command own_command(const Input& input, GridSize size, const Words& options, const Scratch& folder,
                    const std::string& name) {
  const Bounds extent = input.extent();
  Words command{
      test::idwgrid_program(),
      "grid",
      folder / input.file(),
      "-o",
      folder / name,
      "--json",
      "--value=" + input.value(),
      message("--extent=", extent.west, ",", extent.south, ",", extent.east, ",", extent.north),
      message("--size=", size.columns, ",", size.rows)};
  if (!input.crs().empty()) command.push_back("--crs=" + input.crs());
  return {joined(command, options), folder / name};
}

Command validate_command(const Input& input, const Words& options, const Scratch& folder) {
  return {joined({test::idwgrid_program(), "validate", folder / input.file(), "--json",
                  "--value=" + input.value()},
                 options),
          folder / "residuals.csv"};
}

CPLJSONObject summary(const Outcome& outcome) {
  CPLJSONDocument document;
  if (!document.LoadMemory(outcome.out)) throw std::runtime_error("idwgrid printed no JSON");
  return document.GetRoot();
}

bool has_peer() {
  return test::Process({test::program("gdal_grid"), "--version"}).wait().status == 0;
}

Command peer_command(const Input& input, const std::string& algorithm, const Grid& grid,
                     const Scratch& folder) {
  const std::string layer = folder.write(
      "points.vrt", message(R"(<OGRVRTDataSource><OGRVRTLayer name="points">)",
                            R"(<SrcDataSource relativeToVRT="1">points.csv</SrcDataSource>)",
                            R"(<GeometryField encoding="PointFromColumns" x="x" y="y" z=")",
                            input.value(), R"("/></OGRVRTLayer></OGRVRTDataSource>)"));
  const Bounds part = grid.extent();
  Words command{test::program("gdal_grid"), "-q", "-a", algorithm, "-ot", "Float32"};
  if (!input.crs().empty()) command = joined(command, {"-a_srs", input.crs()});
  command = joined(command, {"-txe", message(part.west), message(part.east)});
  command = joined(command, {"-tye", message(part.north), message(part.south)});
  command = joined(command, {"-outsize", message(grid.columns()), message(grid.rows())});
  const std::string output = folder / "peer.tif";
  return {joined(command, {layer, output}), output};
}

bool has_loop() {
  return std::filesystem::exists(test::program("idwgrid_nanoflann"));
}

Command loop_command(std::size_t neighbors, const Grid& grid, const Scratch& folder) {
  const std::string output = folder / "loop.tif";
  return {{test::program("idwgrid_nanoflann"), folder / "points.csv", message(neighbors),
           message(grid.extent().west), message(grid.extent().north), message(grid.cell().width),
           message(grid.columns()), message(grid.rows()), output},
          output};
}

}  // namespace idwgrid::bench
