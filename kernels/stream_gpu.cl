// Streams runs of points past a patch, on a device with the registers to take each as it comes.

// Points whose loads are in flight together.
#define STEP 4

INLINE void add_step(Patch* patch, const Terms* terms) {
  UNROLL for (int i = 0; i < STEP; i += SHARING) {
#if SHARING > 1
    Numerators numerators[SHARING / 2];
    UNROLL for (int k = 0; k < SHARING / 2; ++k) find_numerators(terms + i + 2 * k, numerators + k);
    FOR_ROWS FOR_COLUMNS add_sharing(terms + i, numerators, row, column, &patch->sums[row][column]);
#else
    FOR_ROWS FOR_COLUMNS add_point(patch, terms + i, row, column, &patch->sums[row][column]);
#endif
  }
}

INLINE void add_runs(Patch* patch, Points points, global const uint2* runs, uint count) {
  if (SCALED) find_nearest(patch, points, runs, count);
  uint room = BLOCK;
  for (uint i = 0; i < count; ++i) {
    const uint2 run = runs[i];
    for (uint point = run.s0; point < run.s1;) {
      const uint last = min(run.s1, point + room);
      room -= last - point;
      Terms terms[STEP];
      _Pragma("nounroll") for (; point + STEP <= last; point += STEP) {
        UNROLL for (int k = 0; k < STEP; ++k)
            find_terms(patch, points, (size_t)point + k, terms + k);
        add_step(patch, terms);
      }
      _Pragma("nounroll") for (; point < last; ++point) {
        find_terms(patch, points, point, terms);
        FOR_ROWS FOR_COLUMNS add_point(patch, terms, row, column, &patch->sums[row][column]);
      }
      if (room < STEP) {
        FOR_ROWS FOR_COLUMNS close_block(&patch->sums[row][column]);
        room = BLOCK;
      }
    }
  }
  FOR_ROWS FOR_COLUMNS close_block(&patch->sums[row][column]);
}
