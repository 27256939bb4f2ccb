// Lists, for each patch of targets, the points that any of them may select. One work-item takes a
// patch. Discs around the patch's corners bound its neighbours; see finder.cpp.

#define ANCHORS (NEIGHBORS + LEAVE_OUT)
// Reading a point once for the patch costs this many times less than ranking it for every target.
#define READS_PER_CANDIDATE 8

// See bins.hpp.
typedef struct {
  real4 layout;
  uint2 size;
  global const uint* starts;
  global const uint* points;
} Bins;

typedef struct {
  Frame frame;
  Rules rules;
  global const real4* positions;
  Bins bins;
  // The patch's corners: south-west, south-east, north-west, north-east.
  real4 x;
  real4 y;
} Search;

// A work-item puts one point at its rank in its bin.
kernel void fill_bins(global const uint2* slots, uint count, global const uint* starts,
                      global uint* points) {
  const uint point = get_global_id(0);
  if (point < count) points[starts[slots[point].s0] + slots[point].s1] = point;
}

INLINE void find_corners(Search* search, uint4 window, global const real* places, uint patch) {
  real4 box = (real4)(INFINITY, INFINITY, -INFINITY, -INFINITY);
  for (uint slot = 0; slot < SLOTS; slot += PLACES ? 1 : SLOTS - 1) {
    const uint2 cell = slot_in_window(window, patch, slot);
    const Target target = target_at(search->frame, window, places, cell.s1 * window.s2 + cell.s0);
    box = (real4)(fmin(box.s0, target.x), fmin(box.s1, target.y), fmax(box.s2, target.x),
                  fmax(box.s3, target.y));
  }
  search->x = box.s0202;
  search->y = box.s1133;
}

// Takes (west, south, east, north), and gives the bins that cover it in that order.
INLINE uint4 bins_over(const Bins* bins, real4 box) {
  const real4 origin = bins->layout.s0101;
  const real4 rounding = (real4)(-MARGIN, -MARGIN, MARGIN, MARGIN) * (fabs(box) + fabs(origin));
  const real4 last = (real4)(bins->size.s0, bins->size.s1, bins->size.s0, bins->size.s1) - 1;
  return convert_uint4(clamp((box + rounding - origin) * bins->layout.s2323, (real4)1, last));
}

INLINE uint count_in(const Bins* bins, global const uint* table, uint4 range) {
  global const uint* below = table + (range.s1 - 1) * bins->size.s0;
  global const uint* top = table + range.s3 * bins->size.s0;
  return top[range.s2] - top[range.s0 - 1] - below[range.s2] + below[range.s0 - 1];
}

// A row of bins is one run of points.
#define FOR_POINTS_IN(bins, range, point)                                        \
  for (uint row = (range).s1; row <= (range).s3; ++row)                          \
    for (uint next = (bins).starts[row * (bins).size.s0 + (range).s0],           \
              end = (bins).starts[row * (bins).size.s0 + (range).s2 + 1], point; \
         next < end && (point = (bins).points[next], true); ++next)

INLINE real4 squares_to_corners(const Search* search, real4 position) {
  const real4 dx = difference_x(search->frame, position, search->x);
  const real4 dy = difference_y(search->frame, position, search->y);
  return fma(dx, dx, dy * dy);
}

INLINE real greatest(real4 values) {
  return fmax(fmax(values.s0, values.s1), fmax(values.s2, values.s3));
}

// The discs' squared radii: infinite where no anchors are found, and negative where finding them
// would read more than `most` points.
INLINE real4 find_discs(const Search* search, global const uint* table, uint most) {
#if NEIGHBORS > 0
  const Bins* bins = &search->bins;
  const real centre_x = (search->x.s0 + search->x.s1) / 2;
  const real centre_y = (search->y.s0 + search->y.s2) / 2;
  const uint2 centre = bins_over(bins, (real4)(centre_x, centre_y, centre_x, centre_y)).s01;
  const real reach_in_bins = sqrt(search->rules.reach) * bins->layout.s2;
  uint4 range;
  uint count;
  for (uint step = 1;; step += (step + 2) / 3) {
    range = (uint4)(max(centre, step + 1) - step, min(centre + step, bins->size - 1));
    count = count_in(bins, table, range);
    if (count >= ANCHORS * 3 / 2 || step > reach_in_bins ||
        step > max(bins->size.s0, bins->size.s1))
      break;
  }
  if (count < ANCHORS) return INFINITY;
  if (count > most) return -1;

#define square_to_centre(position)                           \
  square_of(difference_x(search->frame, position, centre_x), \
            difference_y(search->frame, position, centre_y))
#define square_of(dx, dy) ((dx) * (dx) + (dy) * (dy))
  real least[ANCHORS];
  UNROLL for (int rank = 0; rank < ANCHORS; ++rank) least[rank] = INFINITY;
  FOR_POINTS_IN(*bins, range, point) {
    const real squared = square_to_centre(search->positions[point]);
    if (count < 4 * ANCHORS || squared < least[ANCHORS - 1])
      insert_ranked(real, least, ANCHORS, squared);
  }
  real4 discs = 0;
  FOR_POINTS_IN(*bins, range, point) {
    const real4 position = search->positions[point];
    const real4 squares = squares_to_corners(search, position);
    const real4 anchored = square_to_centre(position) <= least[ANCHORS - 1] ? squares : (real4)0;
    discs = discs > anchored ? discs : anchored;
  }
  discs *= 1 + 2 * MARGIN;
  // An anchor outside a target's ellipse takes none of its places.
  if (!ELLIPSE || greatest(discs) < search->rules.inner_reach) return discs;
#endif
  return INFINITY;
}

INLINE uint4 bins_to_search(const Search* search, real4 discs) {
  const real4 across = sqrt(discs) * (1 + MARGIN);
  const real4 down = across / search->frame.aspect;
  const real reach = sqrt(search->rules.reach) * (1 + MARGIN);
  const real reach_down = reach / search->frame.aspect;
  const real4 x = search->x;
  const real4 y = search->y;
  return bins_over(&search->bins, (real4)(fmax(-greatest(across - x), x.s0 - reach),
                                          fmax(-greatest(down - y), y.s0 - reach_down),
                                          fmin(greatest(x + across), x.s3 + reach),
                                          fmin(greatest(y + down), y.s3 + reach_down)));
}

INLINE bool is_candidate(const Search* search, real4 discs, real4 position) {
  if (NEIGHBORS > 0 && !any(squares_to_corners(search, position) <= discs)) return false;
  if (!CIRCLE && !ELLIPSE) return true;
  const real4 dx = difference_x(search->frame, position, search->x);
  const real4 dy = difference_y(search->frame, position, search->y);
  const real gap_x = fmax(fmax(-dx.s0, dx.s3), 0);
  const real gap_y = fmax(fmax(-dy.s0, dy.s3), 0);
  return gap_x * gap_x + gap_y * gap_y <= search->rules.reach * (1 + MARGIN);
}

// Leaves a patch with more than `most` candidates to the host, by setting all its bits in
// `open`. A last count of 0 follows the patches', where their scan will leave the total.
kernel void count_candidates(global const Frame* frame, global const Rules* rules,
                             global const real4* positions, global const real4* layout, uint2 size,
                             global const uint* bin_starts, global const uint* table,
                             global const uint* points, uint4 window, global const real* places,
                             uint most, global real4* all_discs, global uint* counts,
                             global uint2* open) {
  const uint patch = get_global_id(0);
  if (patch == patch_count(window)) counts[patch] = 0;
  if (patch >= patch_count(window)) return;
  Search search = {*frame, *rules, positions, {*layout, size, bin_starts, points}};
  find_corners(&search, window, places, patch);
  const real4 discs = find_discs(&search, table, READS_PER_CANDIDATE * most);
  const uint4 range = bins_to_search(&search, fabs(discs));
  uint count = UINT_MAX;
  if (discs.s0 >= 0 && count_in(&search.bins, table, range) <= READS_PER_CANDIDATE * most) {
    count = 0;
    FOR_POINTS_IN(search.bins, range, point)
    count += is_candidate(&search, discs, positions[point]);
  }
  all_discs[patch] = discs;
  counts[patch] = count > most ? 0 : count;
  open[patch] = count > most ? UINT_MAX : 0;
}

kernel void list_candidates(global const Frame* frame, global const Rules* rules,
                            global const real4* positions, global const real4* layout, uint2 size,
                            global const uint* bin_starts, global const uint* points, uint4 window,
                            global const real* places, global const real4* all_discs,
                            global const uint* starts, global uint* lists) {
  const uint patch = get_global_id(0);
  if (patch >= patch_count(window) || starts[patch] == starts[patch + 1]) return;
  Search search = {*frame, *rules, positions, {*layout, size, bin_starts, points}};
  find_corners(&search, window, places, patch);
  const real4 discs = all_discs[patch];
  const uint4 range = bins_to_search(&search, discs);
  uint place = starts[patch];
  const uint last = starts[patch + 1];
  FOR_POINTS_IN(search.bins, range, point) {
    // Storing every point and keeping some costs less than a branch that can't be predicted.
    lists[place] = point;
    place += is_candidate(&search, discs, positions[point]);
    if (place == last) return;
  }
}
