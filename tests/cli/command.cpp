#include "cli/command.hpp"

#include <cmath>
#include <iterator>
#include <sstream>

#include "catch.hpp"
#include "model/checks.hpp"

namespace idwgrid::test {

Words words(const std::string& line) {
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

Words words_in(const Scratch& folder, const std::string& line) {
  Words all = words(line);
  for (std::string& word : all) {
    if (const auto dot = word.find("./"); dot < 2) word.replace(dot, 1, folder.path().string());
  }
  return all;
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

std::vector<std::string> selecting_engines() {
  return {"--method reference", "--method neighbors --device host",
          "--method neighbors --device cpu"};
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

void check_cell(const std::string& table, const std::string& options, double expected,
                double range) {
  CAPTURE(table, options);
  const std::vector<double> cells = GridJob(table).raster(options).cells();
  REQUIRE(cells.size() == 1);
  CHECK(std::abs(cells[0] - expected) <= 1e-5 * range);
}

void check_refusal(const std::string& table, const std::string& options, int status,
                   const std::string& cause) {
  CAPTURE(table, options);
  const GridJob job(table);
  const Outcome outcome = job.run(options);
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, mentions(cause));
  CHECK(outcome.out.empty());
  CHECK(job.left_nothing());
}

std::string scattered_table(int count) {
  std::string table = "x,y,z\n";
  for (int i = 0; i < count; ++i) {
    table += message(i * 379 % 997 + 0.25, ",", i * 613 % 991 + 0.75, ",", i % 101, "\n");
  }
  return table;
}

}  // namespace idwgrid::test
