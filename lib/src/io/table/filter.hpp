// --where on the fields of a table, whose columns have no declared types.
#pragma once

#include <string>
#include <vector>

#include "io/read/where.hpp"
#include "io/table/columns.hpp"

namespace idwgrid::text {

/// Each column as numbers or as text, going by what it holds and by what the condition compares it
/// with. Throws InputError.
[[nodiscard]] std::vector<WhereColumn> typed_for(const std::string& condition,
                                                 const std::vector<Column>& columns,
                                                 const std::string& file);

}  // namespace idwgrid::text
