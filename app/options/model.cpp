#include "model/checks.hpp"
#include "options/groups.hpp"

namespace idwgrid::app {

OptionGroup model_group() {
  return {"Model: a point weighs (distance^2 + smoothing^2)^(-power/2)",
          {
              {"power", "P", "from 0 up (default: 2)"},
              {"smoothing", "S", "a length (default: 0)"},
          }};
}

Model model_options(const Arguments& arguments) {
  Model model;
  model.power = arguments.number("power").value_or(model.power);
  model.smoothing = arguments.number("smoothing").value_or(model.smoothing);
  check(model);
  return model;
}

}  // namespace idwgrid::app
