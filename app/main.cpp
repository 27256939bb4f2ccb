#include <array>
#include <cstdlib>
#include <exception>
#include <iomanip>
#include <iostream>
#include <new>
#include <string_view>

#include "commands.hpp"
#include "idwgrid/errors.hpp"
#include "interrupts.hpp"
#include "messages.hpp"
#include "system.hpp"

namespace idwgrid::app {
namespace {

struct Command {
  std::string_view name;
  std::string_view purpose;
  void (*run)(const std::vector<std::string>&);
};

constexpr std::array commands{
    Command{"grid", "turn points into a raster", run_grid},
    Command{"predict", "compute values at given places", run_predict},
    Command{"validate", "measure how well models predict, and rank them", run_validate},
    Command{"measure", "find a raster's areas and volumes, by zone and level", run_measure},
    Command{"contour", "draw a raster's contours, as lines or polygons", run_contour},
    Command{"normalize", "turn lidar heights into heights above the ground", run_normalize},
    Command{"fill", "fill a raster's holes, or patch points into it", run_fill},
    Command{"gdal-grid", "grid points with gdal_grid's arguments", run_gdal_grid},
    Command{"devices", "list the devices to compute on", run_devices},
    Command{"tune", "find the quickest kernel shapes for each device", run_tune},
};

void print_help() {
  std::cout << "idwgrid turns scattered survey points into rasters by inverse distance weighting.\n"
               "\nUsage: idwgrid COMMAND [options]\n\n";
  for (const Command& command : commands) {
    std::cout << "  " << std::left << std::setw(11) << command.name << command.purpose << '\n';
  }
  std::cout
      << "\nExample:\n"
         "  idwgrid grid survey.csv --value depth --crs EPSG:32631 --cell 0.5 -o depth.tif\n"
         "\n\"idwgrid COMMAND --help\" lists a command's main options, and \"idwgrid --version\" "
         "gives the version.\n";
}

void run(const std::vector<std::string>& words) {
  const std::string way_out = "\n\"idwgrid --help\" lists the commands.";
  if (words.empty()) throw UsageError("no command was given" + way_out);
  if (words[0] == "--help" || words[0] == "-h") return print_help();
  if (words[0] == "--version") {
    std::cout << "idwgrid " IDWGRID_VERSION "\n";
    return;
  }
  for (const Command& command : commands) {
    if (command.name == words[0]) return command.run({words.begin() + 1, words.end()});
  }
  throw UsageError("there is no command \"" + words[0] + '"' + way_out);
}

/// HDF5's exit handler crashes on a netCDF file that it has failed to close.
[[noreturn]] void end_without_handlers() {
  end_if_interrupted();
  std::cout.flush();
  std::_Exit(1);
}

}  // namespace
}  // namespace idwgrid::app

int main(int argc, char** argv) {
  using namespace idwgrid;
  app::prepare_process();
  try {
    app::run({argv + 1, argv + argc});
    const bool is_printed = !std::cout.flush().fail();
    app::end_if_interrupted();
    if (is_printed) return 0;
    app::say("standard output can't be written");
  } catch (const Cancelled&) {
    app::say("interrupted, and nothing was written");
  } catch (const UsageError& error) {
    app::say(error.what());
    return 2;
  } catch (const OutputError& error) {
    app::say(error.what());
    app::end_without_handlers();
  } catch (const std::bad_alloc& error) {
    // A job says how much it needs.
    const std::string text = error.what();
    app::say(text.starts_with("out of memory") ? text
                                               : "out of memory\nUse fewer points or cells.");
    app::end_without_handlers();
  } catch (const std::exception& error) {
    app::say(error.what());
  }
  app::end_if_interrupted();
  return 1;
}
