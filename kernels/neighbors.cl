// Ranks and weighs a patch's candidates. A work-item takes LANES of the patch's targets. Where
// rounding could change which points a target selects, it sets that target's bit in `open`. Where
// there are `extents`, it stores the squared distance that each target's neighbours lie within.

#define RANKS (NEIGHBORS > 0 ? NEIGHBORS : 1)

// The weighted mean of the points under the limit.
INLINE void weigh_means(Frame frame, Rules rules, Targets* targets, Points points,
                        global const uint* first, global const uint* last, lanes least, lanes limit,
                        global real* values, size_t plane) {
  Accumulator sums;
  clear_accumulator(&sums);
  sums.nearest = least + frame.squared_smoothing;
  lanes in_area;
  lanes count = 0;
  for (global const uint* point = first; point < last; close_block(&sums)) {
    for (global const uint* end = point + min((uint)(last - point), (uint)BLOCK); point < end;
         ++point) {
      const lanes squared =
          square_if_usable(frame, rules, targets, points.positions[*point], *point, &in_area);
      const lanes any_weight = weight_at(&sums, squared + frame.squared_smoothing, frame.exponent);
      const lanes weight = squared < limit ? any_weight : 0;
      count += squared < limit ? (lanes)1 : 0;
      UNROLL for (int c = 0; c < CHANNELS; ++c) {
        sums.block[c] =
            MAD(weight, (lanes)points.channels[(size_t)*point * CHANNELS + c], sums.block[c]);
      }
    }
  }

  // A point on a target spoils its sums, which must not pass for too few points.
  const lanes spoilt = sums.total[0] > 0 && sums.total[0] < INFINITY ? 0 : count;
  const lanes excess = NEIGHBORS > 0 ? greater(count - (NEIGHBORS - rules.spare), 0) : 0;
  targets->doubt += spoilt + excess;
  sums.total[0] = count < rules.min_points ? NAN : sums.total[0];
  store_values(&sums, values, plane);
}

kernel AS_TUNED void weigh_neighbors(global const Frame* shared_frame,
                                     global const Rules* shared_rules,
                                     global const real4* positions, global const real* channels,
                                     uint4 window, global const real* places,
                                     global const uint* starts, global const uint* lists,
                                     global real* values, global uint* open, global real* extents) {
  const uint patch = get_global_id(0) / (SLOTS / LANES);
  const uint slot = get_global_id(0) % (SLOTS / LANES) * LANES;
  if (patch >= patch_count(window)) return;
  const Frame frame = *shared_frame;
  const Rules rules = *shared_rules;
  const uint2 cell = slot_in_window(window, patch, slot);
  global const uint* first = lists + starts[patch];
  global const uint* last = lists + starts[patch + 1];
#if PLACES
  Targets targets = {load_lanes(places + cell.s0), load_lanes(places + window.s2 + cell.s0),
                     load_lanes(places + 2 * window.s2 + cell.s0), (lanes)0};
#else
  Targets targets = {column_x(frame, (real)(window.s0 + cell.s0) + load_lanes(counting)),
                     (lanes)row_y(frame, (real)(window.s1 + cell.s1)), (lanes)0, (lanes)0};
#endif

  lanes least[RANKS];
  lanes closest = INFINITY;
  lanes nearest = 0;
  lanes in_area;
  clear_ranks(least, RANKS, rules);
  for (global const uint* point = first; (NEIGHBORS > 0 || SCALED || PLANE) && point < last;
       ++point) {
    const lanes squared =
        square_if_usable(frame, rules, &targets, positions[*point], *point, &in_area);
    if (PLANE) nearest = squared < closest ? (lanes)(point - first) : nearest;
    closest = lesser(closest, squared);
    insert_ranked(lanes, least, RANKS, squared);
  }

  // A point that ties with the last place, or nearly, makes the count too high.
  const lanes limit = NEIGHBORS > 0
                          ? MAD(past_ties(rules, least[RANKS - 1]),
                                (lanes)(1 + MARGIN * rules.metric_elongation), (lanes)REAL_MIN)
                          : (lanes)INFINITY;
  if (extents) store_lanes(limit, extents + patch * SLOTS + slot);
  const Points points = {positions, channels};
  global real* own_values = values + cell.s1 * window.s2 + cell.s0;
  const size_t plane = (size_t)window.s2 * window.s3;
#if PLANE
  fit_planes(frame, rules, &targets, points, first, last, closest, nearest,
             NEIGHBORS > 0 ? least[RANKS - 1] : (lanes)INFINITY, limit, own_values, plane);
#else
  weigh_means(frame, rules, &targets, points, first, last, closest, limit, own_values, plane);
#endif

  real doubts[LANES];
  store_lanes(targets.doubt, doubts);
  for (uint lane = 0; lane < LANES; ++lane) {
    if (doubts[lane] > 0)
      atomic_or(open + 2 * patch + (slot + lane) / 32, 1u << (slot + lane) % 32);
  }
}
