#include <exception>

#include "bindings.hpp"
#include "idwgrid/errors.hpp"

namespace idwgrid::python {
namespace {

void set_error(const char* kind, const Error& error) {
  const nb::module_ errors = nb::module_::import_("idwgrid._errors");
  const nb::object raised = errors.attr(kind)(worded(error));
  raised.attr("option") = errors.attr("argument_named")(error.option());
  PyErr_SetObject(nb::object(errors.attr(kind)).ptr(), raised.ptr());
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const UsageError& error) {
    set_error("UsageError", error);
  } catch (const InputError& error) {
    set_error("InputError", error);
  } catch (const DeviceError& error) {
    set_error("DeviceError", error);
  } catch (const Error& error) {
    set_error("Error", error);
  }
}

}  // namespace

nb::str worded(const Error& error) {
  return nb::str(nb::module_::import_("idwgrid._errors").attr("worded")(Prose::of(error).parts));
}

void warn_of(const std::vector<Prose>& lines) {
  for (const Prose& line : lines)
    nb::module_::import_("idwgrid._errors").attr("warn")(worded(Error(line)));
}

}  // namespace idwgrid::python

NB_MODULE(_core, module) {
  // Worker threads and caches rightly hold objects until the interpreter ends.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(idwgrid::python::translate_error);
  module.attr("__version__") = IDWGRID_WHEEL_VERSION;
  bind_reading(module);
  bind_options(module);
  bind_interpolator(module);
  bind_stages(module);
  bind_checks(module);
  bind_dask(module);
  bind_weights(module);
  bind_shapes(module);
  bind_fill(module);
}
