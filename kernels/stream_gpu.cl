// Streams runs of points past a patch, on a device with the registers to take each as it comes.

INLINE void add_pair(Patch* patch, const Terms* first, const Terms* second) {
  FOR_ROWS FOR_COLUMNS {
    Accumulator* sums = &patch->sums[row][column];
#if SHARING > 1
    const lanes a = first->across[column] + first->down.each[row];
    const lanes b = second->across[column] + second->down.each[row];
    const lanes shared = reciprocal(a * b);
    UNROLL for (int c = 0; c < CHANNELS; ++c) {
      const lanes both =
          UNIT_WEIGHTS && c == 0 ? a + b : fma(a, second->channels[c], b * first->channels[c]);
      sums->block[c] = fma(both, shared, sums->block[c]);
    }
#else
    add_point(patch, first, row, column, sums);
    add_point(patch, second, row, column, sums);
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
      Terms first, second;
      for (; point + 1 < last; point += 2) {
        find_terms(patch, points, point, &first);
        find_terms(patch, points, point + 1, &second);
        add_pair(patch, &first, &second);
      }
      if (point < last) {
        find_terms(patch, points, point++, &first);
        FOR_ROWS FOR_COLUMNS add_point(patch, &first, row, column, &patch->sums[row][column]);
      }
      if (room < 2) {
        FOR_ROWS FOR_COLUMNS close_block(&patch->sums[row][column]);
        room = BLOCK;
      }
    }
  }
  FOR_ROWS FOR_COLUMNS close_block(&patch->sums[row][column]);
}
