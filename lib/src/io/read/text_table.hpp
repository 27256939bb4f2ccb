// Points from a text table, with the bytes, the filter and the CRS that GDAL supplies.
#pragma once

#include "io/read/empty_table.hpp"
#include "io/table/line_blocks.hpp"
#include "io/table/table.hpp"
