#include "io/pictures/canvas.hpp"

#include <cairo/cairo.h>
#include <cpl_conv.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <sstream>

#include "base/message.hpp"
#include "base/system.hpp"
#include "io/gdal/messages.hpp"
#include "io/gdal/output_rules.hpp"

namespace idwgrid {
namespace {

/// Cairo is loaded on first use. Linked, it and the X libraries would add a tenth to the start of
/// every run.
void* cairo_function(const char* name) {
  const GdalMessages messages;
  if (void* function = CPLGetSymbol(library_file("cairo", 2).c_str(), name)) return function;
  throw OutputError(message("pictures need Cairo, which can't be loaded",
                            messages.failures.empty() ? "" : ": " + messages.failures[0],
                            "\nInstall it. Debian and Ubuntu call it libcairo2."));
}

#define CAIRO(name)                                               \
  [] {                                                            \
    static void* const function = cairo_function("cairo_" #name); \
    return reinterpret_cast<decltype(&cairo_##name)>(function);   \
  }()

/// A sans-serif font's size over the height of its capitals.
constexpr double size_per_capital = 1.35;

std::shared_ptr<cairo_t> new_context(int width, int height) {
  cairo_surface_t* image = CAIRO(image_surface_create)(CAIRO_FORMAT_RGB24, width, height);
  std::shared_ptr<cairo_t> context(CAIRO(create)(image), CAIRO(destroy));
  CAIRO(surface_destroy)(image);
  return context;
}

void use_colour(cairo_t* context, Colour colour) {
  CAIRO(set_source_rgb)(context, colour.red / 255.0, colour.green / 255.0, colour.blue / 255.0);
}

/// Chooses the font, and returns the width of `words` in it.
double use_font(cairo_t* context, const std::string& words, double size) {
  // No name gives each system's usual font, which is sans-serif.
  CAIRO(select_font_face)(context, "", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  CAIRO(set_font_size)(context, size * size_per_capital);
  // Coloured fringes suit only one kind of screen.
  cairo_font_options_t* options = CAIRO(font_options_create)();
  CAIRO(font_options_set_antialias)(options, CAIRO_ANTIALIAS_GRAY);
  CAIRO(set_font_options)(context, options);
  CAIRO(font_options_destroy)(options);
  cairo_text_extents_t extents;
  CAIRO(text_extents)(context, words.c_str(), &extents);
  return extents.x_advance;
}

/// Text that isn't UTF-8 would stop all drawing, so it keeps only its ASCII.
std::string drawable(std::string words) {
  const auto trial = new_context(1, 1);
  CAIRO(show_text)(trial.get(), words.c_str());
  if (CAIRO(status)(trial.get()) == CAIRO_STATUS_INVALID_STRING) {
    std::ranges::replace_if(
        words, [](unsigned char c) { return c > 127; }, '?');
  }
  return words;
}

}  // namespace

void check_drawing() {
  cairo_function("cairo_create");
}

int text_width(const std::string& words, double size) {
  return static_cast<int>(std::ceil(use_font(new_context(1, 1).get(), drawable(words), size)));
}

Canvas::Canvas(int width, int height, Colour background) : context_(new_context(width, height)) {
  use_colour(context_.get(), background);
  CAIRO(paint)(context_.get());
  CAIRO(translate)(context_.get(), 0.5, 0.5);
  CAIRO(set_line_cap)(context_.get(), CAIRO_LINE_CAP_ROUND);
  if (CAIRO(status)(context_.get()) != CAIRO_STATUS_SUCCESS) throw std::bad_alloc();
}

void Canvas::pixel(int x, int y, Colour colour, double opacity) {
  // Filling a square for each of a map's pixels would take many times longer.
  cairo_surface_t* image = CAIRO(get_target)(context_.get());
  const int width = CAIRO(image_surface_get_width)(image);
  if (x < 0 || x >= width || y < 0 || y >= CAIRO(image_surface_get_height)(image)) return;
  CAIRO(surface_flush)(image);
  auto& under =
      reinterpret_cast<std::uint32_t*>(CAIRO(image_surface_get_data)(image))[y * width + x];
  const auto mixed = [&](unsigned shift, double over) {
    const double share = std::lerp(static_cast<double>((under >> shift) & 255U), over, opacity);
    return static_cast<std::uint32_t>(std::lround(share)) << shift;
  };
  under = mixed(24, 255) | mixed(16, colour.red) | mixed(8, colour.green) | mixed(0, colour.blue);
  CAIRO(surface_mark_dirty)(image);
}

void Canvas::line(Spot from, Spot to, Colour colour, double width) {
  use_colour(context_.get(), colour);
  CAIRO(set_line_width)(context_.get(), width);
  CAIRO(move_to)(context_.get(), from.x, from.y);
  CAIRO(line_to)(context_.get(), to.x, to.y);
  CAIRO(stroke)(context_.get());
}

void Canvas::text(Spot at, const std::string& words, Colour colour, double size, Align align) {
  const std::string letters = drawable(words);
  const double width = use_font(context_.get(), letters, size);
  if (align != Align::left) at.x -= width / (align == Align::centre ? 2 : 1);
  use_colour(context_.get(), colour);
  CAIRO(move_to)(context_.get(), std::round(at.x) - 0.5, std::round(at.y) + 0.5);
  CAIRO(show_text)(context_.get(), letters.c_str());
}

std::string Canvas::png(const std::string& name) const {
  std::ostringstream all;
  const auto append = [](void* stream, const unsigned char* bytes, unsigned size) {
    const bool is_written = static_cast<std::ostringstream*>(stream)
                                ->write(reinterpret_cast<const char*>(bytes), size)
                                .good();
    return is_written ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_NO_MEMORY;
  };
  cairo_status_t status = CAIRO(status)(context_.get());
  if (status == CAIRO_STATUS_SUCCESS)
    status = CAIRO(surface_write_to_png_stream)(CAIRO(get_target)(context_.get()), append, &all);
  if (status == CAIRO_STATUS_SUCCESS) return all.str();
  throw OutputError(prose(Location{name}, "can't be drawn: ", CAIRO(status_to_string)(status)));
}

void Canvas::write_png(const std::filesystem::path& path, const std::string& name) const {
  // Cairo's own files overlook a failure to close.
  std::ofstream file(path, std::ios::binary);
  file << png(name);
  file.close();
  if (!file) refuse_unwritable(name, {errno, std::generic_category()});
}

}  // namespace idwgrid
