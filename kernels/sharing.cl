// At power 2 several points can share one reciprocal, as in 1/a + 1/b = (a + b) / (ab).
//
// SHARING  How many do: 1, 2 or 4.

#if SHARING > 1
// Two points' numerator, za b + zb a, splits into a column's part and a row's as the distances do.
typedef struct {
  lanes across[CHANNELS][PATCH_COLUMNS];
  Rows down[CHANNELS];
} Numerators;

INLINE void find_numerators(const Terms* pair, Numerators* numerators) {
  UNROLL for (int c = UNIT_WEIGHTS; c < CHANNELS; ++c) {
    const real first = pair[0].channels[c];
    const real second = pair[1].channels[c];
    FOR_COLUMNS {
      numerators->across[c][column] =
          MAD(pair[0].across[column], (lanes)second, pair[1].across[column] * first);
    }
    FOR_ROW_VECTORS {
      numerators->down[c].all[vector] =
          MAD(pair[0].down.all[vector], (lanes)second, pair[1].down.all[vector] * first);
    }
  }
}

// Adds SHARING points for one division.
INLINE void add_sharing(const Terms* terms, const Numerators* numerators, int row, int column,
                        Accumulator* sums) {
  lanes products[SHARING / 2];
  lanes additions[SHARING / 2];
  UNROLL for (int pair = 0; pair < SHARING / 2; ++pair) {
    const lanes a = terms[2 * pair].across[column] + terms[2 * pair].down.each[row];
    const lanes b = terms[2 * pair + 1].across[column] + terms[2 * pair + 1].down.each[row];
    products[pair] = a * b;
    additions[pair] = a + b;
  }
  const lanes shared =
      reciprocal(SHARING == 2 ? products[0] : products[0] * products[SHARING / 2 - 1]);
  UNROLL for (int c = 0; c < CHANNELS; ++c) {
    lanes both[SHARING / 2];
    UNROLL for (int pair = 0; pair < SHARING / 2; ++pair) {
      both[pair] = UNIT_WEIGHTS && c == 0
                       ? additions[pair]
                       : numerators[pair].across[c][column] + numerators[pair].down[c].each[row];
    }
#if SHARING == 4
    both[0] = MAD(both[0], products[1], both[1] * products[0]);
#endif
    sums->block[c] = MAD(both[0], shared, sums->block[c]);
  }
}
#endif
