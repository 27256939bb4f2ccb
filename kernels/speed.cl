// Work of a known size, for timing a device. A work-item weighs 1,024 made-up points on each of
// four targets in each lane, and stores their sum only where that is negative, which it never is.

kernel void time_pairs(global real* sink, real start) {
  const real own = start + (real)(get_global_id(0) % 64);
  lanes weights[4] = {0, 0, 0, 0};
  lanes values[4] = {0, 0, 0, 0};
  lanes x = (lanes)own + load_lanes(sink);
  for (int point = 0; point < 1024; ++point) {
    x += start;
    UNROLL for (int target = 0; target < 4; ++target) {
      const lanes weight = reciprocal(MAD(x, x, (lanes)(own + target)));
      weights[target] += weight;
      values[target] = MAD(weight, x, values[target]);
    }
  }
  lanes sum = 0;
  UNROLL for (int target = 0; target < 4; ++target) sum += weights[target] + values[target];
  if (first_lane(sum) < 0) store_lanes(sum, sink);
}
