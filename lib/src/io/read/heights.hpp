// Brings heights to one unit and datum, and labels the output with a vertical CRS only where that
// is true of its values.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/read/input.hpp"
#include "io/read/spill.hpp"

namespace idwgrid {

/// Turns `z`, as a file in `from` has it, into heights of the kind `to`, and returns true. Returns
/// false, and changes nothing, where either kind is unknown. Throws InputError where the datums
/// differ and PROJ has no grid between them.
bool convert_heights(std::span<const double> x, std::span<const double> y, std::span<double> z,
                     const Crs& from, const Heights& to, const std::string& file);

/// Converts the inputs' heights, and then applies `value_scale` and `value_offset` to every band.
/// The heights become `asked` where that is known, or else the first input's kind. Where `settled`
/// is known they become that instead, which the scale is already a part of. Returns the kind that
/// they end as. Throws InputError for heights that can't be reconciled.
Heights unify_values(std::vector<Input>& inputs, const std::vector<std::string>& files,
                     const ReadOptions& options, const Heights& asked, const Heights& settled,
                     Spill& spill);

/// `common`, with its vertical part only where that is true of values of the kind `values`. Says
/// what it leaves out.
[[nodiscard]] Crs true_of_values(const Crs& common, const Heights& values,
                                 const std::vector<Input>& inputs, const ReadOptions& options,
                                 std::vector<std::string>& notes);

}  // namespace idwgrid
