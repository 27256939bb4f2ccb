// The binned points, and a walk over those near some positions; see on_device.hpp.

typedef struct {
  real4 layout;
  uint2 size;
  global const uint* starts;
  global const uint* table;
  global const uint* points;
} Bins;

// Boxes and ranges of bins are (west, south, east, north).
#define OUTWARDS ((real4)(-1, -1, 1, 1))

INLINE real4 widened(const Bins* bins, real4 box) {
  return box + OUTWARDS * 16 * EPSILON * (fabs(box) + fabs(bins->layout.s0101));
}

INLINE uint4 bins_over(const Bins* bins, real4 box) {
  const real4 last = (real4)(bins->size.s0, bins->size.s1, bins->size.s0, bins->size.s1) - 1;
  const real4 place = (widened(bins, box) - bins->layout.s0101) * bins->layout.s2323;
  return convert_uint4(clamp(place, (real4)1, last));
}

INLINE real4 box_of(const Bins* bins, uint4 range) {
  const real4 edges = (real4)(range.s0, range.s1, range.s2 + 1, range.s3 + 1);
  const real4 box = widened(bins, bins->layout.s0101 + edges / bins->layout.s2323);
  return (real4)(range.s0 == 1 ? -INFINITY : box.s0, range.s1 == 1 ? -INFINITY : box.s1,
                 range.s2 + 1 == bins->size.s0 ? INFINITY : box.s2,
                 range.s3 + 1 == bins->size.s1 ? INFINITY : box.s3);
}

INLINE uint count_in(const Bins* bins, uint4 range) {
  global const uint* below = bins->table + (range.s1 - 1) * bins->size.s0;
  global const uint* top = bins->table + range.s3 * bins->size.s0;
  return top[range.s2] - top[range.s0 - 1] - below[range.s2] + below[range.s0 - 1];
}

INLINE uint4 square_around(const Bins* bins, uint2 bin, uint step) {
  return (uint4)(max(bin, (uint2)(step + 1)) - step, min(bin + step, bins->size - 1));
}

// A flat map of the ground around a patch: x' = x dx + shear dy, and y' = y dy.
typedef struct {
  real x;
  real shear;
  real y;
} Map;

// Discs around four positions.
typedef struct {
  real4 x;
  real4 y;
  real4 squared;
} Discs;

INLINE real4 gaps_to(real4 low, real4 high) {
  return fmax(fmax(low, -high), (real4)0);
}

INLINE bool meets_discs(Frame frame, Map map, real4 box, const Discs* discs) {
  const real4 south = (box.s1 - discs->y) * frame.aspect;
  const real4 north = (box.s3 - discs->y) * frame.aspect;
  real4 west = (box.s0 - discs->x) * map.x;
  real4 east = (box.s2 - discs->x) * map.x;
  if (METRIC == STRETCHED) {
    west += fmin(south * map.shear, north * map.shear);
    east += fmax(south * map.shear, north * map.shear);
  }
  const real4 across = gaps_to(west, east);
  const real4 down = gaps_to(south, north) * map.y;
  return any(across * across + down * down <= discs->squared * LITERAL(1.001));
}

// Halves ranges of bins, the half nearer the discs first, and passes over those that are empty or
// outside the discs. The summed-area table makes a void cost a few steps.
typedef struct {
  uint4 stack[36];
  uint depth;
  // The rows left of the range being read. A row of bins is one run of points.
  uint4 rows;
  // With SECTORS, it keeps to within `slack` of the wedge at the first disc's centre whose sides
  // have these normals.
  real4 inwards;
  real slack;
} Walk;

INLINE bool meets_wedge(const Walk* walk, Frame frame, real4 box, const Discs* discs) {
  const real2 scale = (real2)(1, frame.aspect);
  const real4 offsets = (box - (real2)(discs->x.s0, discs->y.s0).s0101) * scale.s0101;
  const real4 normals = walk->inwards;
  const real4 corners = normals > 0 ? offsets.s2323 : normals < 0 ? offsets.s0101 : (real4)0;
  const real4 terms = normals * corners + 8 * EPSILON * fabs(normals * corners);
  return fmin(terms.s0 + terms.s1, terms.s2 + terms.s3) >= -walk->slack;
}

INLINE void start_walk(Walk* walk, uint4 range) {
  walk->stack[0] = range;
  walk->depth = 1;
  walk->rows = (uint4)(1, 1, 0, 0);
}

static bool next_run(Walk* walk, const Bins* bins, const Frame* frame, Map map, const Discs* discs,
                     uint2* run) {
  while (walk->rows.s1 > walk->rows.s3) {
    if (walk->depth == 0) return false;
    const uint4 range = walk->stack[--walk->depth];
    const uint count = count_in(bins, range);
    if (count == 0 || !meets_discs(*frame, map, box_of(bins, range), discs)) continue;
    if (SECTORS && !meets_wedge(walk, *frame, box_of(bins, range), discs)) continue;
    const uint2 span = range.s23 - range.s01;
    if ((count <= 96 && span.s1 < 16) || span.s0 + span.s1 == 0) {
      walk->rows = range;
      continue;
    }
    const bool by_x = span.s0 > span.s1;
    const uint2 middle = range.s01 + span / 2;
    const uint4 low =
        by_x ? (uint4)(range.s01, middle.s0, range.s3) : (uint4)(range.s012, middle.s1);
    const uint4 high =
        by_x ? (uint4)(middle.s0 + 1, range.s123) : (uint4)(range.s0, middle.s1 + 1, range.s23);
    const real2 place = ((real2)(discs->x.s0, discs->y.s0) - bins->layout.s01) * bins->layout.s23;
    const bool low_first = by_x ? place.s0 < middle.s0 + 1 : place.s1 < middle.s1 + 1;
    walk->stack[walk->depth++] = low_first ? high : low;
    walk->stack[walk->depth++] = low_first ? low : high;
  }
  global const uint* row = bins->starts + walk->rows.s1++ * bins->size.s0;
  *run = (uint2)(row[walk->rows.s0], row[walk->rows.s2 + 1]);
  return true;
}
