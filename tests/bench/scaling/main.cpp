// Times each way to grid against the number of points: prints a Markdown table, and writes a plot.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include "bench/figures.hpp"
#include "bench/scaling/plot.hpp"
#include "bench/scaling/series.hpp"
#include "idwgrid/engine.hpp"

namespace idwgrid::bench {
namespace {

constexpr std::size_t fewest_points = 100;
constexpr double target_ratio = 1.3;

struct Request {
  std::size_t last_points = 10'000'000;
  std::string plot = "scaling.svg";
};

Request request_in(const std::vector<std::string>& words) {
  Request request;
  for (const std::string& word : words) {
    const std::string value = word.substr(word.find('=') + 1);
    if (word.starts_with("--up-to=")) {
      request.last_points = std::stoul(value);
    } else if (word.starts_with("--plot=")) {
      request.plot = value;
    } else {
      throw std::invalid_argument("Usage: idwgrid_scaling [--up-to=POINTS] [--plot=FILE.svg]");
    }
  }
  if (request.last_points < 10 * fewest_points) {
    throw std::invalid_argument(message("--up-to must be at least ", 10 * fewest_points));
  }
  return request;
}

void print_row(const std::vector<std::string>& cells) {
  for (const std::string& cell : cells)
    std::cout << "| " << std::left << std::setw(13) << cell << ' ';
  std::cout << '|' << std::endl;
}

/// Of the last timings. Auto is the first series.
double auto_ratio(const std::vector<Series>& all) {
  double best = std::numeric_limits<double>::infinity();
  for (const Series& series : all) {
    if (series.is_forced()) best = std::min(best, series.timings.back().seconds);
  }
  return all.front().timings.back().seconds / best;
}

void run(const Request& request) {
  std::vector<Series> all = every_series();
  std::vector<std::string> heading{"Points"};
  for (const Series& series : all) heading.push_back(series.label());
  heading.insert(heading.end(), {"auto chose", "auto / best", "Error"});
  print_row(heading);
  print_row(std::vector<std::string>(heading.size(), "---"));

  for (std::size_t points = fewest_points; points <= request.last_points; points *= 10) {
    const Findings findings = extend(all, points);
    std::vector<std::string> row{message(points)};
    for (const Series& series : all) {
      const Timing& timing = series.timings.back();
      row.push_back(figure(timing.seconds) + (timing.scaled ? "*" : ""));
    }
    const double ratio = auto_ratio(all);
    row.insert(
        row.end(),
        {findings.choice, figure(ratio) + (ratio <= target_ratio ? "" : " MISSED"),
         error_text(findings.error) + (findings.error <= Engine{}.tolerance ? "" : " MISSED")});
    print_row(row);
  }
  std::cout << "\nTimes are seconds for whole commands onto " << scaling_grid.columns << " x "
            << scaling_grid.rows
            << " cells: medians, or one run where\nthat takes over 1.5 s and twice as long as the "
               "quickest way. "
               "* marks a run left out as too slow:\nits time is scaled along the line through the "
               "last two that were measured. "
               "The target for auto is\nat most "
            << target_ratio
            << " times the best forced way. Errors are the worst of idwgrid's sampled cells, as a "
               "share\nof the range.\n";

  std::ofstream file(request.plot);
  if (!(file << scaling_plot(all) << std::flush)) {
    throw std::runtime_error(request.plot + " can't be written");
  }
}

}  // namespace
}  // namespace idwgrid::bench

int main(int argc, char** argv) {
  try {
    idwgrid::bench::run(idwgrid::bench::request_in({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
