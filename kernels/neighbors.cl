// Ranks and weighs a patch's candidates. A work-item takes LANES of the patch's targets. Where
// rounding could change which points a target selects, it sets that target's bit in `open`. Where
// there are `extents`, it stores the squared distance that each target's neighbours lie within.

#define RANKS (NEIGHBORS > 0 ? NEIGHBORS : 1)

typedef struct {
  lanes x;
  lanes y;
  lanes left_out;
  // 1 where the selection is in doubt.
  lanes doubt;
} Targets;

// Infinite for a point outside the area or left out.
INLINE lanes square_if_usable(Frame frame, Rules rules, Targets* targets, real4 position,
                              uint point) {
  lanes squared = squared_between(frame, position, targets->x, targets->y, 0);
#if CIRCLE || ELLIPSE
  const lanes dx = difference_x(frame, position, targets->x);
  const lanes dy = difference_y(frame, position, targets->y);
  const lanes along = (dx * rules.axis_x + dy * rules.axis_y) * rules.per_along;
  const lanes across = (dy * rules.axis_x - dx * rules.axis_y) * rules.per_across;
  const lanes measure = ELLIPSE ? fma(along, along, across * across) : squared;
  const real boundary = ELLIPSE ? 1 : rules.reach;
  const real margin = MARGIN * rules.area_elongation;
  const lanes inside = measure < boundary * (1 - margin) ? squared : INFINITY;
  squared = measure > boundary * (1 + margin) ? INFINITY : squared;
  targets->doubt = squared != inside ? 1 : targets->doubt;
#endif
  return LEAVE_OUT ? (targets->left_out == (real)point ? INFINITY : squared) : squared;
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
  UNROLL for (int rank = 0; rank < RANKS; ++rank) least[rank] = INFINITY;
  for (global const uint* point = first; (NEIGHBORS > 0 || SCALED) && point < last; ++point) {
    const lanes squared = square_if_usable(frame, rules, &targets, positions[*point], *point);
    insert_ranked(lanes, least, RANKS, squared);
  }

  Accumulator sums;
  clear_accumulator(&sums);
  sums.nearest = least[0] + frame.squared_smoothing;
  // A point that ties with the last place, or nearly, makes the count too high.
  const lanes limit = NEIGHBORS > 0
                          ? fma(past_ties(rules, least[RANKS - 1]),
                                (lanes)(1 + MARGIN * rules.metric_elongation), (lanes)REAL_MIN)
                          : (lanes)INFINITY;
  if (extents) store_lanes(limit, extents + patch * SLOTS + slot);
  lanes count = 0;
  for (global const uint* point = first; point < last; close_block(&sums)) {
    for (global const uint* end = point + min((uint)(last - point), (uint)BLOCK); point < end;
         ++point) {
      const lanes squared = square_if_usable(frame, rules, &targets, positions[*point], *point);
      const lanes any_weight = weight_at(&sums, squared + frame.squared_smoothing, frame.exponent);
      const lanes weight = squared < limit ? any_weight : 0;
      count += squared < limit ? (lanes)1 : 0;
      UNROLL for (int c = 0; c < CHANNELS; ++c) {
        sums.block[c] = fma(weight, (lanes)channels[(size_t)*point * CHANNELS + c], sums.block[c]);
      }
    }
  }

  // A point on a target spoils its sums, which must not pass for too few points.
  const lanes spoilt = sums.total[0] > 0 && sums.total[0] < INFINITY ? 0 : count;
  const lanes excess = NEIGHBORS > 0 ? greater(count - NEIGHBORS, 0) : 0;
  real doubts[LANES];
  store_lanes(targets.doubt + spoilt + excess, doubts);
  for (uint lane = 0; lane < LANES; ++lane) {
    if (doubts[lane] > 0)
      atomic_or(open + 2 * patch + (slot + lane) / 32, 1u << (slot + lane) % 32);
  }
  sums.total[0] = count < rules.min_points ? NAN : sums.total[0];
  store_values(&sums, values + cell.s1 * window.s2 + cell.s0, (size_t)window.s2 * window.s3);
}
