// What the kernels of the neighbors method share.
//
// NEIGHBORS        At least as many of the nearest points as a target keeps; 0 for all.
// SECTORS          There are sectors.
// CIRCLE, ELLIPSE  The shape of the area, if there is one.
// PLANE            A plane is fitted to the neighbours, instead of taking their mean.
// SLOTS            Targets in a patch: 8 by 8 cells, or some places.

#define SIDE 8
#define EPSILON (DOUBLE ? LITERAL(0x1p-52) : LITERAL(0x1p-23))
// Two lengths or squares that differ by more than this share do so on the host too. On the sphere
// it covers the haversine near the antipode, and in double precision the share by which they tie.
#define MARGIN (METRIC == SPHERE ? LITERAL(1e-7) : (DOUBLE ? 48 : 16) * EPSILON)

typedef struct {
  // The square of the area's greatest radius, and of a distance by the metric that stays inside it.
  real reach;
  real inner_reach;
  // How much an ellipse and the anisotropy magnify rounding.
  real area_elongation;
  real metric_elongation;
  // The direction of an ellipse's first radius, and the reciprocals of both.
  real axis_x;
  real axis_y;
  real per_along;
  real per_across;
  // On the sphere, the points' longitudes lie between these.
  real west_seam;
  real east_seam;
  real min_points;
  // Above 0. Distances that differ by more than this and the margin don't tie.
  real tie;
  real tolerance;
  // By which NEIGHBORS exceeds the limit.
  real spare;
} Rules;

// Takes scalars or vectors.
#define past_ties(rules, squared) ((squared) + (rules).tie * (2 * sqrt(squared) + (rules).tie))

INLINE uint patch_count(uint4 window) {
  return window.s2 * window.s3 / SLOTS;
}

// The column and row, within the window, of a patch's slot.
INLINE uint2 slot_in_window(uint4 window, uint patch, uint slot) {
  if (PLACES) return (uint2)(patch * SLOTS + slot, 0);
  const uint across = window.s2 / SIDE;
  return (uint2)(patch % across * SIDE + slot % SIDE, patch / across * SIDE + slot / SIDE);
}

typedef struct {
  lanes x;
  lanes y;
  lanes left_out;
  // 1 where the selection is in doubt.
  lanes doubt;
} Targets;

// Infinite for a point outside the area or left out. `in_area` is 1 on an ellipse's edge.
INLINE lanes square_if_usable(Frame frame, Rules rules, Targets* targets, real4 position,
                              uint point, lanes* in_area) {
  lanes squared = squared_between(frame, position, targets->x, targets->y, 0);
#if CIRCLE || ELLIPSE
  const lanes dx = difference_x(frame, position, targets->x);
  const lanes dy = difference_y(frame, position, targets->y);
  const lanes along = (dx * rules.axis_x + dy * rules.axis_y) * rules.per_along;
  const lanes across = (dy * rules.axis_x - dx * rules.axis_y) * rules.per_across;
  const lanes measure = ELLIPSE ? MAD(along, along, across * across) : squared;
  *in_area = measure;
  const real boundary = ELLIPSE ? 1 : rules.reach;
  const real margin = MARGIN * rules.area_elongation;
  const lanes inside = measure < boundary * (1 - margin) ? squared : INFINITY;
  squared = measure > boundary * (1 + margin) ? INFINITY : squared;
  targets->doubt = squared != inside ? 1 : targets->doubt;
#endif
  return LEAVE_OUT ? (targets->left_out == (real)point ? INFINITY : squared) : squared;
}

// The spare ranks are taken from the start, so that the last is always the limit's.
#define clear_ranks(least, count, rules)                           \
  UNROLL for (int rank = 0; rank < (count); ++rank)(least)[rank] = \
      rank < (rules).spare ? -1 : INFINITY

// Puts `squared` into its place among the `count` least so far, with no branch.
#define insert_ranked(type, least, count, squared)                              \
  UNROLL for (int rank = (count)-1; rank >= 0; --rank) {                        \
    const type below = rank > 0 ? (least)[rank > 0 ? rank - 1 : 0] : (squared); \
    const type entrant = below > (squared) ? below : (squared);                 \
    (least)[rank] = (least)[rank] < entrant ? (least)[rank] : entrant;          \
  }
