// Finds the columns that options name, in any format. An unnamed column has an empty name.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/message.hpp"

namespace idwgrid {

/// The index of the column with this name, in any case, or with this number from 1. Where both
/// exist, "name:4" or "column:4" must say which, unless the numbered one is among the `taken`.
[[nodiscard]] std::size_t find_column(const std::vector<std::string>& names,
                                      const std::string& choice, const std::string& file,
                                      const std::vector<std::size_t>& taken = {});

/// The same for each choice in turn, which may also be a range of names or numbers (`4..368`,
/// `jan..dec`) or a glob with * and ?. A glob passes over the columns in `taken`.
[[nodiscard]] std::vector<std::size_t> find_columns(const std::vector<std::string>& names,
                                                    const std::vector<std::string>& choices,
                                                    const std::string& file,
                                                    const std::vector<std::size_t>& taken = {});

/// Throws InputError with the file, the cause, the remedy and a list of the columns, as the
/// functions above do.
[[noreturn]] void refuse_columns(const std::vector<std::string>& names, const std::string& file,
                                 const Prose& cause, const Prose& remedy);

}  // namespace idwgrid
