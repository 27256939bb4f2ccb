// What the weights method does before and after `weigh`. Over a range of points by targets, a
// work-group takes its share of one target's row.

kernel WHOLE_GROUP void find_distances(global const Frame* shared_frame,
                                       global const real4* positions, uint4 window,
                                       global const real* places, global real* matrix,
                                       uint length) {
  const Frame frame = *shared_frame;
  const Points points = {positions, 0};
  const Target target = target_at(frame, window, places, get_global_id(1));
  global real* row = matrix + get_global_id(1) * length;
  UNROLL for (uint step = 0; step < ITEM_ELEMENTS; ++step) {
    const uint point = element_column(step);
    if (point < length) row[point] = sqrt(squared_distance(frame, target, points, point));
  }
}

kernel WHOLE_GROUP void apply_weights(global const real* matrix, uint length,
                                      global const real* channels, uint channel,
                                      global real* partials) {
  local real scratch[GROUP_SIZE];
  global const real* row = matrix + get_global_id(1) * length;
  real sum = 0;
  UNROLL for (uint step = 0; step < ITEM_ELEMENTS; ++step) {
    const uint point = element_column(step);
    if (point < length) sum = MAD(row[point], channels[(size_t)point * CHANNELS + channel], sum);
  }
  store_partial(SUM, sum, scratch, partials);
}

// A work-item finishes one target's value in one band, and stores it as store_values does.
kernel void divide_sums(global const real* weighted, global const real* weight_sum,
                        global const real* scales, uint targets, uint band, global real* values) {
  const size_t target = get_global_id(0);
  if (target >= targets) return;
  values[band * targets + target] = weighted[target] / weight_sum[target];
#if WEIGHT_SUMS
  values[BANDS * targets + target] = weight_sum[target];
  values[(BANDS + 1) * targets + target] = scales[target] * scales[target];
#endif
}
