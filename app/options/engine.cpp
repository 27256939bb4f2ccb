#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "io/read/text/records.hpp"
#include "model/checks.hpp"
#include "model/names.hpp"
#include "options/groups.hpp"

namespace idwgrid::app {
namespace {

/// "512M", "1.5GB" or "2GiB", all in powers of 1,024; or plain bytes.
std::optional<std::size_t> bytes_in(const std::string& size) {
  double number = 0;
  const char* end = size.data() + size.size();
  const char* stop = std::from_chars(size.data(), end, number).ptr;
  std::string unit = lower_case({stop, end});
  std::erase(unit, ' ');
  const std::size_t prefix = unit.empty() ? std::string::npos : std::string("kmgt").find(unit[0]);
  if (prefix != std::string::npos) {
    number = std::ldexp(number, 10 * static_cast<int>(prefix + 1));
    unit.erase(0, unit.ends_with("ib") ? 2 : 1);
  }
  if (!(number > 0 && number < 1e18) || !(unit.empty() || unit == "b")) return std::nullopt;
  return static_cast<std::size_t>(number);
}

}  // namespace

OptionGroup engine_group() {
  return {
      "Engine",
      {
          {"tolerance", "T", "the error allowed, as a share of the values' range (default: 1e-5)"},
          {"method", "NAME", "auto (default), direct, tree, neighbors, weights or reference"},
          {"device", "NAME",
           "auto (default), gpu, cpu, host, or a number from \"idwgrid devices\""},
          {"threads", "N", "the most CPU threads to use (default: all)"},
          {"memory", "SIZE", "working memory beyond the points, such as 512M (default: 1G)"},
      }};
}

Engine engine_options(const Arguments& arguments) {
  Engine engine;
  engine.tolerance = arguments.number("tolerance").value_or(engine.tolerance);
  if (const auto name = arguments.text("method")) engine.method = method_named(*name);
  engine.device = arguments.text("device").value_or(engine.device);
  engine.threads = static_cast<unsigned>(std::min<std::size_t>(
      arguments.count("threads").value_or(engine.threads), std::numeric_limits<unsigned>::max()));
  if (const auto size = arguments.text("memory")) {
    const std::optional<std::size_t> bytes = bytes_in(*size);
    if (!bytes) arguments.refuse("memory", "a size such as 512M or 2G");
    engine.memory = *bytes;
  }
  check(engine);
  return engine;
}

}  // namespace idwgrid::app
