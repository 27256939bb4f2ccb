// All that the command does, from C++: two surveys in different CRSs onto the grid of a template
// raster, with barriers.
#include <cstdio>
#include <idwgrid/jobs.hpp>

int main(int argc, char** argv) try {
  if (argc != 6) {
    std::fputs("usage: whole_job POINTS MORE_POINTS TEMPLATE BARRIERS RASTER\n", stderr);
    return 2;
  }
  const idwgrid::Request request{
      .inputs = {argv[1], argv[2]},
      .options = {{"like", argv[3]}, {"barriers", argv[4]}, {"radius", "2km"}, {"output", argv[5]}},
      .warn = [](const std::string& warning) { std::fprintf(stderr, "%s\n", warning.c_str()); }};
  const idwgrid::Report report = idwgrid::run(idwgrid::Job::grid, request);
  std::puts(report.summary.c_str());
} catch (const idwgrid::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
