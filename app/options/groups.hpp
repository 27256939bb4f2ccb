// The groups of options that commands share. Each has a file, with a function that declares its
// options and one that turns what was given into the library's struct, checked as far as it can be.
#pragma once

#include <string>

#include "idwgrid/io.hpp"
#include "options/arguments.hpp"
#include "options/lengths.hpp"

namespace idwgrid::app {

[[nodiscard]] OptionGroup input_group();
[[nodiscard]] ReadOptions read_options(const Arguments& arguments);

[[nodiscard]] OptionGroup grid_group();
[[nodiscard]] GridOptions grid_options(const Arguments& arguments, const Ruler& ruler = {});

[[nodiscard]] OptionGroup model_group();
[[nodiscard]] Model model_options(const Arguments& arguments, const Ruler& ruler = {});

[[nodiscard]] OptionGroup engine_group();
[[nodiscard]] Engine engine_options(const Arguments& arguments);

[[nodiscard]] OptionGroup output_group();
[[nodiscard]] std::string output_path(const Arguments& arguments);
[[nodiscard]] WriteOptions write_options(const Arguments& arguments);

}  // namespace idwgrid::app
