// Streams runs of points past a patch, on a device with few registers. A block's terms are stored
// first, and then pass a strip of a few rows at a time, whose sums stay in registers.

// Vectors of targets in a strip, and channels that pass it together: 12 sums at most.
#define STRIP_VECTORS (PLACES ? 1 : CHANNELS > 3 ? 2 : 4)
#define STRIP (PATCH_COLUMNS >= STRIP_VECTORS ? 1 : STRIP_VECTORS / PATCH_COLUMNS)
#define PASSES ((CHANNELS * STRIP_VECTORS + 11) / 12)
#define PASS_CHANNELS ((CHANNELS + PASSES - 1) / PASSES)
#define FOR_STRIP UNROLL for (int row = 0; row < STRIP; ++row) FOR_COLUMNS

#if PASSES > 1
// A product of matrices: the first pass finds the weights, and the others read them.
INLINE void add_block(Patch* patch, const Terms* block, uint size) {
  _Pragma("nounroll") for (int top = 0; top < PATCH_ROWS; top += STRIP) {
    lanes weights[BLOCK][STRIP][PATCH_COLUMNS];
    UNROLL for (int first = 0; first < CHANNELS; first += PASS_CHANNELS) {
      lanes sums[STRIP][PATCH_COLUMNS][PASS_CHANNELS];
#define FOR_PASS UNROLL for (int c = 0; c < PASS_CHANNELS; ++c) if (first + c < CHANNELS) FOR_STRIP
      FOR_PASS sums[row][column][c] = patch->sums[top + row][column].block[first + c];
      for (size_t i = 0; i < size; ++i) {
        if (first == 0) {
          FOR_STRIP {
            const lanes squared = squared_at(patch, block + i, top + row, column);
            weights[i][row][column] =
                weight_at(&patch->sums[top + row][column], squared, patch->frame.exponent);
          }
        }
        FOR_PASS {
          sums[row][column][c] = MAD(weights[i][row][column], (lanes)block[i].channels[first + c],
                                     sums[row][column][c]);
        }
      }
      FOR_PASS patch->sums[top + row][column].block[first + c] = sums[row][column][c];
    }
    FOR_STRIP close_block(&patch->sums[top + row][column]);
  }
}
#else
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
#endif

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
