#include "bindings.hpp"

void bind_dask(nanobind::module_& /*module*/) {}
