// Lists, for each patch of targets, the points that any of them may select. One work-item takes a
// patch. Discs around the patch's corners bound its neighbours; see gatherer.hpp. On the sphere
// they are drawn on a flat map, and grown by as much as that map distorts.

#define ANCHORS (NEIGHBORS + LEAVE_OUT)
// Reading a point once for the patch costs this many times less than ranking it for every target.
#define READS_PER_CANDIDATE 8

typedef struct {
  Frame frame;
  Rules rules;
  global const real4* positions;
  Bins bins;
  Map map;
  // The squared reach of the area, on the ground or the sphere's flat map.
  real reach;
  // At the patch's corners: south-west, south-east, north-west, north-east.
  Discs discs;
} Search;

#define FOR_RUNS(search, range, discs, run) \
  Walk walk;                                \
  start_walk(&walk, range);                 \
  for (uint2 run; next_run(&walk, &(search)->bins, &(search)->frame, (search)->map, discs, &run);)

INLINE real greatest(real4 values) {
  return fmax(fmax(values.s0, values.s1), fmax(values.s2, values.s3));
}

// A squared length that holds, on the flat map, whatever `squared` does on the ground or the other
// way round; infinite where the map is no good that far out.
INLINE real undistorted(const Search* search, real squared) {
#if METRIC == SPHERE
  const real degrees = search->frame.degrees;
  const real4 y = search->discs.y;
  const real latitude = fabs(search->frame.north + (y.s0 + y.s3) / 2 * degrees);
  const real band = ((y.s3 - y.s0) / 2 + 1.5 * sqrt(squared) / search->map.y) * degrees;
  if (!(latitude + band < 90)) return INFINITY;
  const lanes widest = sine(90 - fmax(latitude - band, 0));
  const real distortion = first_lane(widest / sine(90 - latitude - band));
  return distortion < 1.5 ? squared * distortion * distortion : INFINITY;
#else
  return squared;
#endif
}

INLINE void find_corners(Search* search, uint4 window, global const real* places, uint patch) {
  const Frame frame = search->frame;
  real4 box = -OUTWARDS * INFINITY;
  for (uint slot = 0; slot < SLOTS; slot += PLACES ? 1 : SLOTS - 1) {
    const uint2 cell = slot_in_window(window, patch, slot);
    const Target target = target_at(frame, window, places, cell.s1 * window.s2 + cell.s0);
    box = (real4)(fmin(box.s01, (real2)(target.x, target.y)),
                  fmax(box.s23, (real2)(target.x, target.y)));
  }
  search->discs.x = box.s0202;
  search->discs.y = box.s1133;
#if METRIC == SPHERE
  const real scale = frame.diameter * frame.degrees * (M_PI / 360);
  const real parallel = first_lane(parallel_at(frame, (box.s1 + box.s3) / 2));
  const Map map = {scale * fmax(parallel, 1e-30), 0, scale};
#else
  const Map map = {frame.stretch_x, frame.shear, frame.stretch_y};
#endif
  search->map = map;
  search->reach = undistorted(search, search->rules.reach) * (1 + MARGIN);
}

INLINE real4 squares_to(const Search* search, const Discs* discs, real4 position) {
  real4 dx = difference_x(search->frame, position, discs->x);
  real4 dy = difference_y(search->frame, position, discs->y);
  if (METRIC != PLANAR) {
    dx = dx * search->map.x + dy * search->map.shear;
    dy *= search->map.y;
  }
  return MAD(dx, dx, dy * dy);
}

// The discs' squared radii: infinite where no anchors are found, and negative where finding them
// would read more than `most` points.
INLINE real4 find_discs(const Search* search, uint most) {
#if NEIGHBORS > 0
  const Bins* bins = &search->bins;
  Discs centre = {(real4)((search->discs.x.s0 + search->discs.x.s3) / 2),
                  (real4)((search->discs.y.s0 + search->discs.y.s3) / 2), (real4)INFINITY};
  const uint2 bin =
      bins_over(bins, (real4)(centre.x.s0, centre.y.s0, centre.x.s0, centre.y.s0)).s01;
  const real reach = sqrt(search->reach) / (METRIC == SPHERE ? search->map.x : 1);
  const real widest = fmin(reach * bins->layout.s2, (real)max(bins->size.s0, bins->size.s1));
  const uint wanted = ANCHORS - (uint)search->rules.spare;
  uint step = 1;
  while (count_in(bins, square_around(bins, bin, step)) < wanted * 3 / 2 && step <= widest)
    step += (step + 2) / 3;
  // Across a void, the nearest points may lie outside the first square that holds any.
  const uint4 range = square_around(bins, bin, step > 3 ? step + step / 2 : step);
  if (count_in(bins, range) < wanted) return INFINITY;

  real least[ANCHORS];
  clear_ranks(least, ANCHORS, search->rules);
  uint reads = 0;
  {
    FOR_RUNS(search, range, &centre, run) {
      reads += run.s1 - run.s0;
      if (reads > most) return -1;
      for (uint i = run.s0; i < run.s1; ++i) {
        const real squared = squares_to(search, &centre, search->positions[bins->points[i]]).s0;
        if (reads < 4 * ANCHORS || squared < least[ANCHORS - 1])
          insert_ranked(real, least, ANCHORS, squared);
      }
      centre.squared = least[ANCHORS - 1];
    }
  }
  real4 discs = 0;
  uint anchors = 0;
  FOR_RUNS(search, range, &centre, run) {
    for (uint i = run.s0; i < run.s1; ++i) {
      const real4 position = search->positions[bins->points[i]];
      const bool is_anchor = squares_to(search, &centre, position).s0 <= centre.squared.s0;
      const real4 squares = squares_to(search, &search->discs, position) * (real)is_anchor;
      discs = discs > squares ? discs : squares;
      anchors += is_anchor;
    }
  }
  discs = past_ties(search->rules, discs);
  const real largest = fmax(greatest(discs), REAL_MIN);
  discs *=
      (1 + 2 * MARGIN * search->rules.metric_elongation) * (undistorted(search, largest) / largest);
  // An anchor outside a target's ellipse takes none of its places.
  const bool count_everywhere = !ELLIPSE || greatest(discs) < search->rules.inner_reach;
  if (anchors >= wanted && count_everywhere && all(isfinite(discs))) return discs;
#endif
  return INFINITY;
}

INLINE real4 box_to_search(const Search* search) {
  const Map map = search->map;
  const real4 x = search->discs.x;
  const real4 y = search->discs.y;
  const real4 radii = sqrt(search->discs.squared) * LITERAL(1.001);
  const real4 across = radii * (hypot(map.shear, map.y) / (map.x * map.y));
  const real4 down = radii / (map.y * search->frame.aspect);
  const real reach = sqrt(search->reach) * (1 + MARGIN);
  const real reach_across = METRIC == SPHERE ? reach / map.x : reach;
  const real reach_down = reach / (METRIC == SPHERE ? map.y : search->frame.aspect);
  return (real4)(fmax(-greatest(across - x), x.s0 - reach_across),
                 fmax(-greatest(down - y), y.s0 - reach_down),
                 fmin(greatest(x + across), x.s3 + reach_across),
                 fmin(greatest(y + down), y.s3 + reach_down));
}

INLINE bool is_candidate(const Search* search, real4 position) {
  if (NEIGHBORS > 0 && !any(squares_to(search, &search->discs, position) <= search->discs.squared))
    return false;
  if (!CIRCLE && !ELLIPSE) return true;
  const real4 dx = difference_x(search->frame, position, search->discs.x);
  const real4 dy = difference_y(search->frame, position, search->discs.y);
  const real gap_x = fmax(fmax(-dx.s0, dx.s3), 0) * (METRIC == SPHERE ? search->map.x : 1);
  const real gap_y = fmax(fmax(-dy.s0, dy.s3), 0) * (METRIC == SPHERE ? search->map.y : 1);
  return gap_x * gap_x + gap_y * gap_y <= search->reach;
}

// More than `most` where the host had better take the patch.
INLINE uint count_of(const Search* search, uint most) {
  if (search->discs.squared.s0 < 0) return UINT_MAX;
  const real4 box = box_to_search(search);
  const bool meets_seam = box.s0 <= search->rules.west_seam || box.s2 >= search->rules.east_seam;
  if (METRIC == SPHERE && meets_seam && isfinite(box.s0)) return UINT_MAX;
  uint count = 0;
  uint reads = 0;
  FOR_RUNS(search, bins_over(&search->bins, box), &search->discs, run) {
    reads += run.s1 - run.s0;
    if (reads > READS_PER_CANDIDATE * most || count > most) return UINT_MAX;
    for (uint i = run.s0; i < run.s1; ++i)
      count += is_candidate(search, search->positions[search->bins.points[i]]);
  }
  return count;
}

// Leaves a patch with more than `most` candidates to the host, by setting all its bits in `open`. A
// last count of 0 follows the patches', where their scan will leave the total.
kernel AS_TUNED void count_candidates(global const Frame* frame, global const Rules* rules,
                                      global const real4* positions, global const real4* layout,
                                      uint2 size, global const uint* bin_starts,
                                      global const uint* table, global const uint* points,
                                      uint4 window, global const real* places, uint most,
                                      global real4* discs, global uint* counts,
                                      global uint2* open) {
  const uint patch = get_global_id(0);
  if (patch == patch_count(window)) counts[patch] = 0;
  if (patch >= patch_count(window)) return;
  Search search = {*frame, *rules, positions, {*layout, size, bin_starts, table, points}};
  find_corners(&search, window, places, patch);
  discs[patch] = search.discs.squared = find_discs(&search, READS_PER_CANDIDATE * most);
  const uint count = count_of(&search, most);
  counts[patch] = count > most ? 0 : count;
  open[patch] = count > most ? UINT_MAX : 0;
}

kernel AS_TUNED void list_candidates(global const Frame* frame, global const Rules* rules,
                                     global const real4* positions, global const real4* layout,
                                     uint2 size, global const uint* bin_starts,
                                     global const uint* table, global const uint* points,
                                     uint4 window, global const real* places,
                                     global const real4* discs, global const uint* starts,
                                     global uint* lists) {
  const uint patch = get_global_id(0);
  if (patch >= patch_count(window) || starts[patch] == starts[patch + 1]) return;
  Search search = {*frame, *rules, positions, {*layout, size, bin_starts, table, points}};
  find_corners(&search, window, places, patch);
  search.discs.squared = discs[patch];
  uint place = starts[patch];
  const uint last = starts[patch + 1];
  FOR_RUNS(&search, bins_over(&search.bins, box_to_search(&search)), &search.discs, run) {
    for (uint i = run.s0; i < run.s1; ++i) {
      // Storing every point and keeping some costs less than a branch that can't be predicted.
      lists[place] = points[i];
      place += is_candidate(&search, positions[points[i]]);
      if (place == last) return;
    }
  }
}
