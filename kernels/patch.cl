// A patch of targets that one work-item owns while points stream past it. The cells of a column
// share dx^2 and those of a row dy^2, which in the plane leaves one addition for each distance.
// stream_gpu.cl or stream_cpu.cl follows, with add_runs.
//
// PATCH_COLUMNS  Vectors of LANES targets across. 1 for places.
// PATCH_ROWS     Rows: 2, 4, 8 or 16. 1 for places, where each lane has its own y.
// UNIT_WEIGHTS   Every point's first channel is 1.
// NODES          Targets are offsets from a centre that no point is near.

#define PATCH_WIDTH (PATCH_COLUMNS * LANES)
#define FOR_COLUMNS UNROLL for (int column = 0; column < PATCH_COLUMNS; ++column)
// A GPU keeps the whole patch in registers, and a CPU in its first cache.
#if LANES == 1
#define FOR_ROWS UNROLL for (int row = 0; row < PATCH_ROWS; ++row)
#else
#define FOR_ROWS _Pragma("nounroll") for (int row = 0; row < PATCH_ROWS; ++row)
#endif

// One number for each row, computed a vector at a time. For places, one vector.
#define ROW_VECTORS ((PATCH_ROWS + LANES - 1) / LANES)
#define FOR_ROW_VECTORS UNROLL for (int vector = 0; vector < ROW_VECTORS; ++vector)
typedef union {
  lanes all[ROW_VECTORS];
#if PLACES
  lanes each[1];
#else
  real each[ROW_VECTORS * LANES];
#endif
} Rows;

typedef struct {
  Frame frame;
  real centre_x;
  real centre_y;
  lanes x[PATCH_COLUMNS];
  Rows y;
  lanes left_out;
  Accumulator sums[PATCH_ROWS][PATCH_COLUMNS];
} Patch;

// What a patch needs of one point.
typedef struct {
  lanes across[PATCH_COLUMNS];
  Rows down;
#if METRIC != PLANAR
  Rows slope;
#endif
#if LEAVE_OUT
  // Infinite where the point is left out, else 0.
  lanes barred;
#endif
  real channels[CHANNELS];
} Terms;

INLINE void clear_patch(Patch* patch, Frame frame) {
  patch->frame = frame;
  FOR_ROW_VECTORS patch->y.all[vector] = 0;
  FOR_ROWS FOR_COLUMNS clear_accumulator(&patch->sums[row][column]);
}

// Puts the patch's first target at (left, top) of the window; see target_at.
INLINE void place_patch(Patch* patch, Frame frame, uint4 window, global const real* places,
                        uint left, uint top) {
  clear_patch(patch, frame);
#if PLACES
  patch->x[0] = load_lanes(places + left);
  patch->y.all[0] = load_lanes(places + window.s2 + left);
  patch->left_out = load_lanes(places + 2 * window.s2 + left);
#else
  FOR_COLUMNS {
    const real first = window.s0 + left + column * LANES;
    patch->x[column] = column_x(frame, first + load_lanes(counting));
  }
  FOR_ROWS patch->y.each[row] = row_y(frame, (real)(window.s1 + top + row));
#endif
}

INLINE void find_terms(const Patch* patch, Points points, size_t point, Terms* terms) {
  real4 position = points.positions[point];
  if (NODES) {
    // Adding -0 changes nothing, so the compiler leaves it out.
    position = (real4)((position.s0 - patch->centre_x) + position.s1, -LITERAL(0.0),
                       (position.s2 - patch->centre_y) + position.s3, -LITERAL(0.0));
  }
  FOR_COLUMNS terms->across[column] = column_term(patch->frame, position, patch->x[column]);
  FOR_ROW_VECTORS {
    const RowTerms own =
        row_terms(patch->frame, position, patch->y.all[vector], patch->frame.squared_smoothing);
    terms->down.all[vector] = own.down;
#if METRIC != PLANAR
    terms->slope.all[vector] = own.slope;
#endif
  }
#if LEAVE_OUT
  terms->barred = patch->left_out == (real)point ? (lanes)INFINITY : 0;
#endif
  UNROLL for (int c = 0; c < CHANNELS; ++c) {
    terms->channels[c] = UNIT_WEIGHTS && c == 0 ? 1 : points.channels[point * CHANNELS + c];
  }
}

// With the smoothing.
INLINE lanes squared_at(const Patch* patch, const Terms* point, int row, int column) {
#if METRIC == PLANAR
  const lanes slope = 0;
#else
  const lanes slope = point->slope.each[row];
#endif
  const lanes squared = join_terms(patch->frame, point->across[column], point->down.each[row],
                                   slope, patch->frame.squared_smoothing);
#if LEAVE_OUT
  return squared + point->barred;
#else
  return squared;
#endif
}

INLINE void add_point(const Patch* patch, const Terms* point, int row, int column,
                      Accumulator* sums) {
  const lanes weight =
      weight_at(sums, squared_at(patch, point, row, column), patch->frame.exponent);
  UNROLL for (int c = 0; c < CHANNELS; ++c) {
    sums->block[c] = UNIT_WEIGHTS && c == 0
                         ? sums->block[c] + weight
                         : MAD(weight, (lanes)point->channels[c], sums->block[c]);
  }
}

// The pass that comes first where SCALED. A run of points is (first, one past the last).
INLINE void find_nearest(Patch* patch, Points points, global const uint2* runs, uint count) {
  for (uint i = 0; i < count; ++i) {
    for (uint point = runs[i].s0; point < runs[i].s1; ++point) {
      Terms terms;
      find_terms(patch, points, point, &terms);
      FOR_ROWS FOR_COLUMNS {
        Accumulator* sums = &patch->sums[row][column];
        sums->nearest = lesser(sums->nearest, squared_at(patch, &terms, row, column));
      }
    }
  }
}
