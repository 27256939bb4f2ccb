// Turns a matrix of distances, a row for each target, into weights.
//
// The range is points by targets. A work-group takes one target's row, or its share of a long one,
// writes 1 / d^p over the distances, and reduces them in local memory into `weight_sum`.
// A row whose nearest distance lies outside [safe.s0, safe.s1] is first divided by it.
kernel WHOLE_GROUP void weigh(global real* matrix, uint length, real power, real2 safe,
                              global const real* nearest, global real* scales,
                              global real* weight_sum) {
  local real scratch[GROUP_SIZE];
  const size_t target = get_global_id(1);
  global real* row = matrix + target * length;
  const real least = nearest[target] < REAL_MIN ? 0 : nearest[target];
  const real scale = isinf(least) || (least >= safe.s0 && least <= safe.s1) ? 1 : least;
  if (get_global_id(0) == 0) scales[target] = scale;

  // All the reads come before the writes, so that they wait for memory together.
  real distances[ITEM_ELEMENTS];
  UNROLL for (uint step = 0; step < ITEM_ELEMENTS; ++step) {
    distances[step] = element_column(step) < length ? row[element_column(step)] : INFINITY;
  }
  real sum = 0;
  UNROLL for (uint step = 0; step < ITEM_ELEMENTS; ++step) {
    const real distance = scale == 1 ? distances[step] : distances[step] / scale;
    const real weight = scale == 0        ? (distances[step] < REAL_MIN ? 1 : 0)
                        : isinf(distance) ? 0
                                          : inverse_power(distance, power);
    if (element_column(step) < length) row[element_column(step)] = weight;
    sum += weight;
  }
  store_partial(SUM, sum, scratch, weight_sum);
}
