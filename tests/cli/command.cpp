#include "cli/command.hpp"

#include <iterator>
#include <sstream>

#include "catch.hpp"
#include "model/checks.hpp"

namespace idwgrid::test {

Words words(const std::string& line) {
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::vector<std::string> every_engine() {
  return {"--method auto",
          "--method reference",
          "--method direct --device host",
          "--method direct --device 0",
          "--method tree --device host",
          "--method tree --device 0",
          "--method weights --device host",
          "--method weights --device 0"};
}

Words GridJob::command(const std::string& options) const {
  return joined({idwgrid_program(), "grid", input_, "-o", output()}, words(options));
}

Outcome GridJob::run(const std::string& options, const Setting& setting) const {
  return Process(command(options), setting).wait();
}

RasterFile GridJob::raster(const std::string& options) const {
  const Outcome outcome = run(options);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return RasterFile(output());
}

CPLJSONObject summary(const Outcome& outcome) {
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  CPLJSONDocument document;
  REQUIRE(document.LoadMemory(outcome.out));
  return document.GetRoot();
}

std::string scattered_table(int count) {
  std::string table = "x,y,z\n";
  for (int i = 0; i < count; ++i) {
    table += message(i * 379 % 997 + 0.25, ",", i * 613 % 991 + 0.75, ",", i % 101, "\n");
  }
  return table;
}

}  // namespace idwgrid::test
