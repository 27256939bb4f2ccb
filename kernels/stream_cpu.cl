// Streams runs of points past a patch, on a device with few registers. A block's terms are stored
// first, and then pass a strip of a few rows at a time, whose sums stay in registers.

#define STRIP (PLACES || CHANNELS > 3 || PATCH_COLUMNS >= 4 ? 1 : 4 / PATCH_COLUMNS)
#define FOR_STRIP UNROLL for (int row = 0; row < STRIP; ++row) FOR_COLUMNS

INLINE void add_block(Patch* patch, const Terms* block, uint size) {
#if SHARING > 1
  const uint shared = size / SHARING * SHARING;
  Numerators numerators[BLOCK / 2];
  for (size_t pair = 0; pair < shared / 2; ++pair)
    find_numerators(block + 2 * pair, numerators + pair);
#else
  const uint shared = 0;
#endif
  _Pragma("nounroll") for (int top = 0; top < PATCH_ROWS; top += STRIP) {
    Accumulator sums[STRIP][PATCH_COLUMNS];
    FOR_STRIP sums[row][column] = patch->sums[top + row][column];
#if SHARING > 1
    const Numerators* pairs = numerators;
    for (const Terms* terms = block; terms < block + shared;
         terms += SHARING, pairs += SHARING / 2) {
      FOR_STRIP add_sharing(terms, pairs, top + row, column, &sums[row][column]);
    }
#endif
    for (const Terms* terms = block + shared; terms < block + size; ++terms) {
      FOR_STRIP add_point(patch, terms, top + row, column, &sums[row][column]);
    }
    FOR_STRIP {
      close_block(&sums[row][column]);
      patch->sums[top + row][column] = sums[row][column];
    }
  }
}

INLINE void add_runs(Patch* patch, Points points, global const uint2* runs, uint count) {
  if (SCALED) find_nearest(patch, points, runs, count);
  size_t point = 0;
  size_t last = 0;
  for (uint next = 0; next < count || point < last;) {
    Terms block[BLOCK];
    uint size = 0;
    while (size < BLOCK && (next < count || point < last)) {
      if (point == last) {
        point = runs[next].s0;
        last = runs[next++].s1;
      }
      const uint taken = min(BLOCK - size, (uint)(last - point));
      for (size_t i = 0; i < taken; ++i) find_terms(patch, points, point + i, block + size + i);
      size += taken;
      point += taken;
    }
    add_block(patch, block, size);
  }
}
