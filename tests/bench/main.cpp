// Times idwgrid beside gdal_grid and nanoflann, and prints a Markdown table.
#include <algorithm>
#include <array>
#include <iomanip>
#include <iostream>
#include <map>
#include <stdexcept>

#include "bench/figures.hpp"
#include "bench/measure.hpp"
#include "idwgrid/engine.hpp"
#include "model/checks.hpp"

namespace idwgrid::bench {
namespace {

using Words = std::vector<std::string>;

struct Request : Conditions {
  std::vector<Case> cases;
};

Request request_in(const Words& words) {
  const std::vector<Case> known = cases();
  Request request;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") {
      request.options.assign(word + 1, words.end());
      break;
    }
    if (word->starts_with("--runs=")) {
      request.runs = std::stoul(word->substr(word->find('=') + 1));
    } else if (word->starts_with("--release=")) {
      request.release = word->substr(word->find('=') + 1);
    } else if (*word == "--no-peers") {
      request.with_peers = false;
    } else if (*word == "--ways") {
      request.with_ways = true;
    } else if (const auto job = std::ranges::find(known, *word, &Case::name); job != known.end()) {
      request.cases.push_back(*job);
    } else {
      std::string usage =
          "Usage: idwgrid_bench [--runs=N] [--release=PROGRAM] [--ways] [--no-peers] [CASE...] "
          "[-- IDWGRID_OPTIONS]\nCases:";
      for (const Case& each : known) usage += ' ' + each.name;
      throw std::invalid_argument(usage);
    }
  }
  if (request.cases.empty()) request.cases = known;
  return request;
}

/// `earlier` holds the seconds of the cases so far.
std::string verdict(const Target& target, const Result& result,
                    const std::map<std::string, double>& earlier) {
  if (!(result.own.error <= Engine{}.tolerance)) return "MISSED: the error is over the tolerance";
  std::string text;
  const auto add = [&](const std::string& goal, bool measured, bool met) {
    text += message(text.empty() ? "" : "; ", goal, ": ",
                    !measured ? "not measured" : (met ? "met" : "MISSED"));
  };
  const double seconds = target.is_cold ? result.cold_seconds : result.own.seconds;
  if (target.seconds > 0 && target.times == 0)
    add(message(target.seconds, " s"), true, seconds <= target.seconds);
  if (target.release_speedup > 0) {
    add(figure(target.release_speedup) + "x the release", result.release_seconds.has_value(),
        result.release_seconds >= target.release_speedup * seconds);
  }
  if (target.cold_times > 0) {
    add(message("cold within ", target.cold_times), true,
        result.cold_seconds <= target.cold_times * seconds);
  }
  if (result.best_way) {
    const auto [warm, cold] = *result.best_way;
    const double ratio = std::max(result.own.seconds / warm, result.cold_seconds / cold);
    add(message(figure(ratio), " of the best way (", figure(warm), " s; cold ", figure(cold),
                " s), within 1.3"),
        true, ratio <= 1.3);
  }
  if (target.speedup > 0) {
    add(figure(target.speedup) + "x", result.peer.has_value(),
        result.peer && result.peer->seconds >= target.speedup * result.own.seconds);
  }
  if (target.loop_speedup > 0) {
    add(figure(target.loop_speedup) + "x nanoflann", result.loop.has_value(),
        result.loop && result.loop->seconds >= target.loop_speedup * result.own.seconds);
  }
  if (target.read_seconds > 0) {
    add(message("read in ", target.read_seconds), true, result.read_seconds <= target.read_seconds);
  }
  if (target.times > 0) {
    const bool measured = earlier.contains(target.baseline);
    const double base = measured ? earlier.at(target.baseline) : 0;
    const std::string allowed =
        target.seconds > 0 ? message(target.seconds, " s more") : figure(target.times);
    add(message(measured ? figure(seconds / base) : "?", " times ", target.baseline, ", within ",
                allowed),
        measured, seconds <= target.times * base + target.seconds);
  }
  if (target.peak_memory > 0) {
    add(message(target.peak_memory >> 20U, " MiB"), true, result.peak_memory <= target.peak_memory);
  }
  return text.empty() ? "-" : text;
}

void print_row(const Words& cells) {
  constexpr std::array widths{19, 8, 13, 7, 7, 7, 7, 5, 7, 9, 9, 7, 26};
  for (std::size_t i = 0; i < cells.size(); ++i) {
    std::cout << "| " << std::left << std::setw(widths.at(i)) << cells[i] << ' ';
  }
  std::cout << '|' << std::endl;
}

void run(const Request& request) {
  const Words heading{"Case", "Points", "Grid",      "idwgrid",   "Cold",  "Release", "Read",
                      "MiB",  "Error",  "gdal_grid", "Its error", "Ratio", "Target"};
  print_row(heading);
  print_row(Words(heading.size(), "---"));
  std::map<std::string, double> earlier;
  std::string notes;
  for (const Case& job : request.cases) {
    const Result result = measure(job, request);
    const bool scaled = result.peer && job.peer_rows > 0;
    print_row({job.name, message(job.input.points),
               job.validates ? "-" : message(job.size.columns, " x ", job.size.rows),
               figure(result.own.seconds), figure(result.cold_seconds),
               result.release_seconds ? figure(*result.release_seconds) : "-",
               job.validates ? "-" : figure(result.read_seconds),
               message(result.peak_memory >> 20U), error_text(result.own.error),
               result.peer ? figure(result.peer->seconds) + (scaled ? "*" : "") : "-",
               result.peer ? error_text(result.peer->error) : "-",
               result.peer ? figure(result.peer->seconds / result.own.seconds) + "x" : "-",
               verdict(job.target, result, earlier)});
    earlier[job.name] = result.own.seconds;
    if (result.plan.empty()) continue;
    notes += message("- ", job.name, ": ", result.plan);
    if (scaled) {
      notes += message("; *gdal_grid ran ", job.peer_rows, " rows, and its compute time is scaled");
    }
    if (result.loop) {
      notes += message("; the nanoflann loop, with no reading or writing, took ",
                       figure(result.loop->seconds), " s (",
                       figure(result.loop->seconds / result.own.seconds), "x), with an error of ",
                       error_text(result.loop->error));
    }
    notes += '\n';
  }
  std::cout << "\nTimes are seconds for whole commands: medians of at least " << request.runs
            << " runs, or one run with empty\nkernel caches for Cold. Errors are the worst of "
               "sampled cells, as a share of the range.\n\n"
            << notes;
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
