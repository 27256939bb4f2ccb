#include "bench/scaling/plot.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <map>
#include <sstream>
#include <string_view>

#include "model/checks.hpp"

namespace idwgrid::bench {
namespace {

// In pixels.
constexpr double plot_width = 780;
constexpr double plot_height = 500;
constexpr double plot_left = 84;
constexpr double plot_right = 640;
constexpr double plot_top = 60;
constexpr double plot_bottom = 444;
constexpr double text_height = 16;

// There is no background, so every colour is a middle tone that shows on white and on black.
constexpr std::string_view ink = "#78808a";

std::string_view colour_of(const Series& series) {
  static const std::map<std::string, std::string_view> colours{{"auto", ink},
                                                               {"tree", "#2f81e0"},
                                                               {"direct", "#1a9a6c"},
                                                               {"weights", "#b562c9"},
                                                               {"gdal_grid", "#d9621e"}};
  return colours.at(series.method);
}

/// From 10^first at the pixel `from` to 10^last at `to`.
struct Axis {
  int first;
  int last;
  double from;
  double to;

  [[nodiscard]] double at(double value) const {
    return std::lerp(from, to, (std::log10(value) - first) / (last - first));
  }
};

template <typename Figure>
Axis axis_over(const std::vector<Series>& all, Figure Timing::*figure, double from, double to) {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = 0;
  for (const Series& series : all) {
    for (const Timing& timing : series.timings) {
      lowest = std::min(lowest, static_cast<double>(timing.*figure));
      highest = std::max(highest, static_cast<double>(timing.*figure));
    }
  }
  return {static_cast<int>(std::floor(std::log10(lowest))),
          static_cast<int>(std::ceil(std::log10(highest))), from, to};
}

/// Such as 0.1 or 10,000.
std::string power_of_ten(int exponent) {
  if (exponent < 0) return message(std::pow(10, exponent));
  std::string text = "1";
  for (int zeros = exponent; zeros > 0; --zeros) text += zeros % 3 == 0 ? ",0" : "0";
  return text;
}

class Plot {
 public:
  explicit Plot(const std::vector<Series>& all)
      : across_(axis_over(all, &Timing::points, plot_left, plot_right)),
        up_(axis_over(all, &Timing::seconds, plot_bottom, plot_top)) {
    svg_ << std::fixed << std::setprecision(1) << "<svg xmlns='http://www.w3.org/2000/svg' width='"
         << plot_width << "' height='" << plot_height << "' viewBox='0 0 " << plot_width << ' '
         << plot_height << "' font-family='sans-serif' font-size='13'>\n";
    draw_frame();
    for (const Series& series : all) draw_series(series);
    draw_labels(all);
    svg_ << "</svg>\n";
  }

  [[nodiscard]] std::string svg() const { return svg_.str(); }

 private:
  struct Pixel {
    double x;
    double y;
  };

  [[nodiscard]] Pixel at(const Timing& timing) const {
    return {across_.at(static_cast<double>(timing.points)), up_.at(timing.seconds)};
  }

  void line(Pixel from, Pixel to, std::string_view colour, std::string_view style) {
    svg_ << "<path d='M" << from.x << ' ' << from.y << 'L' << to.x << ' ' << to.y << "' stroke='"
         << colour << "' " << style << "/>\n";
  }

  /// `place` is level with the middle of the letters.
  void text(Pixel place, const std::string& words, std::string_view anchor,
            std::string_view colour = ink) {
    svg_ << "<text x='" << place.x << "' y='" << place.y + 4.5 << "' text-anchor='" << anchor
         << "' fill='" << colour << "'>" << words << "</text>\n";
  }

  void draw_frame() {
    text({plot_left, 16},
         message("Time of the whole command: all points onto ", scaling_grid.columns, " x ",
                 scaling_grid.rows, " cells, at power 2"),
         "start");
    text({plot_left, 16 + text_height},
         "Marks are measured. Dashed lines are scaled from the last two marks.", "start");
    constexpr std::string_view faint = "stroke-opacity='0.3'";
    for (int exponent = across_.first; exponent <= across_.last; ++exponent) {
      const double x = across_.at(std::pow(10, exponent));
      line({x, plot_top}, {x, plot_bottom}, ink, faint);
      text({x, plot_bottom + text_height}, power_of_ten(exponent), "middle");
    }
    text({(plot_left + plot_right) / 2, plot_bottom + 2.5 * text_height}, "points", "middle");
    for (int exponent = up_.first; exponent <= up_.last; ++exponent) {
      const double y = up_.at(std::pow(10, exponent));
      line({plot_left, y}, {plot_right, y}, ink, faint);
      text({plot_left - 10, y}, power_of_ten(exponent) + " s", "end");
    }
  }

  /// Auto is a broad band, since it lies under the line of whatever it chose.
  void draw_series(const Series& series) {
    const std::string_view colour = colour_of(series);
    const bool is_auto = series.method == "auto";
    const std::string style =
        is_auto ? "stroke-width='9' stroke-opacity='0.45'" : "stroke-width='1.8'";
    for (std::size_t i = 0; i < series.timings.size(); ++i) {
      const Timing& timing = series.timings[i];
      const Pixel place = at(timing);
      if (i > 0) {
        line(at(series.timings[i - 1]), place, colour,
             style + (timing.scaled ? " stroke-dasharray='5 4'" : ""));
      }
      if (timing.scaled || is_auto) continue;
      svg_ << "<circle cx='" << place.x << "' cy='" << place.y << "' r='3.5' stroke='" << colour
           << "' stroke-width='1.5' fill='" << (series.device == "host" ? "none" : colour)
           << "'/>\n";
    }
  }

  /// At the lines' ends, moved up where they would overlap.
  void draw_labels(std::vector<Series> all) {
    std::ranges::sort(all, {}, [](const Series& series) { return series.timings.back().seconds; });
    double lowest_free = plot_bottom;
    for (const Series& series : all) {
      const Pixel end = at(series.timings.back());
      const double y = std::min(end.y, lowest_free);
      line({end.x + 6, end.y}, {end.x + 20, y}, colour_of(series), "stroke-width='0.8'");
      text({end.x + 24, y}, series.label(), "start", colour_of(series));
      lowest_free = y - text_height;
    }
  }

  Axis across_;
  Axis up_;
  std::ostringstream svg_;
};

}  // namespace

std::string scaling_plot(const std::vector<Series>& all) {
  return Plot(all).svg();
}

}  // namespace idwgrid::bench
