// What the kernels of the neighbors method share.
//
// NEIGHBORS        How many of the nearest points a target keeps; 0 for all.
// CIRCLE, ELLIPSE  The shape of the area, if there is one.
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

// Puts `squared` into its place among the `count` least so far, with no branch.
#define insert_ranked(type, least, count, squared)                              \
  UNROLL for (int rank = (count)-1; rank >= 0; --rank) {                        \
    const type below = rank > 0 ? (least)[rank > 0 ? rank - 1 : 0] : (squared); \
    const type entrant = below > (squared) ? below : (squared);                 \
    (least)[rank] = (least)[rank] < entrant ? (least)[rank] : entrant;          \
  }
