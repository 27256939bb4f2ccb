// Ordinary kriging. A work-group builds and factors one patch's system in its local memory, with a
// row for each work-item. Then each work-item takes some of the patch's targets.
// lib/src/estimators/kriging/system.hpp has the algebra. A second kernel blends the patches.
//
// MEMBERS        The most members of a system.
// ERRORS         1 gives the standard errors too, behind all the values.
// SQUARE_SIDE    Of the squares of cells that share a list of pieces.
// IS_CPU         1 leaves the long loops rolled, which a CPU's compiler would take minutes over.
// FLOAT_RESULTS  1 rounds the results to single precision.

#if FLOAT_RESULTS
typedef float result;
#else
typedef double result;
#endif

// Unrolled, a target's substitution stays in registers.
#if ERRORS && !IS_CPU
#define UNROLL_FOR_ERRORS UNROLL
#else
#define UNROLL_FOR_ERRORS
#endif

typedef struct {
  double origin[3];
  double sides[3];
  double usual_weight;
  double range;
  double degrees_of_freedom;
  ulong count;
  uint members[MEMBERS];
  // Of the patch's block.
  double centre[3];
  double side;
  // The column and the row of its first cell, and how many it has of each; 0 for listed targets.
  uint cells[4];
  uint targets;
  uint first;
} Piece;

// The parts of `formula`, as in model/patches.hpp.
#define STRETCH(formula) (formula).s012
#define HALF_EXPONENT(formula) (formula).s3
#define SQUARED_SMOOTHING(formula) (formula).s4
#define NUGGET(formula) (formula).s5
#define ON_SITE(formula) (formula).s6
#define JITTER_SHARE(formula) (formula).s7

// The lower half of a matrix, column after column, so that the rows lie in different banks.
#define AT(row, column) ((column) * (2 * MEMBERS - 1 - (column)) / 2 + (row))

INLINE double3 scaled(double8 formula, double3 offset) {
  const double3 stretch = STRETCH(formula);
  return (double3)(stretch.x * offset.x + stretch.y * offset.y, stretch.z * offset.y,
                   stretch.x * offset.z);
}

INLINE double kernel_between(double8 formula, double3 from, double3 to) {
  const double3 d = to - from;
  return real_power(MAD(d.x, d.x, MAD(d.y, d.y, MAD(d.z, d.z, SQUARED_SMOOTHING(formula)))),
                    -HALF_EXPONENT(formula));
}

// As Kernel::for_rougher. `ratio` is that of the two factors.
INLINE double8 for_rougher(double8 formula, double ratio, double3 diagonal) {
  ratio = fmin(ratio, 1e12);
  const double excess = (ratio - 1) * (ratio - 1) / ratio;
  const double squared_spacing = dot(diagonal, diagonal) / 200;
  const double3 spacing = (double3)(sqrt(squared_spacing), 0, 0);
  const double rise = kernel_between(formula, 0, spacing) - ON_SITE(formula);
  SQUARED_SMOOTHING(formula) /=
      1 + fmin(excess, 100) * SQUARED_SMOOTHING(formula) / squared_spacing;
  ON_SITE(formula) = kernel_between(formula, 0, 0);
  if (NUGGET(formula) > 0) {
    NUGGET(formula) *= (kernel_between(formula, 0, spacing) - ON_SITE(formula)) /
                       (rise + excess * NUGGET(formula));
  }
  const double even = sqrt(STRETCH(formula).x * STRETCH(formula).z);
  const double3 no_grain = (double3)(even, 0, even);
  STRETCH(formula) = no_grain + (STRETCH(formula) - no_grain) / (1 + excess / 4);
  return formula;
}

// Fills in M with `damping` added to each member's noise, and turns it into L.
INLINE void factor_system(double8 formula, int last, double damping, local const double* offsets,
                          local const double* noise, local const double* to_last,
                          local const double* differences, local double* factor,
                          local double* inverses) {
  const int item = get_local_id(0);
  for (int i = item; i < last; i += GROUP_SIZE) factor[AT(last, i)] = differences[i];
  // Rows i and last - 1 - i together have as many entries as any other such pair.
  const double shared = noise[last] + damping - ON_SITE(formula);
  for (int entry = item; entry < (last + 1) / 2 * (last + 1); entry += GROUP_SIZE) {
    const int pair = entry / (last + 1);
    const int along = entry % (last + 1);
    const int i = along <= pair ? pair : last - 1 - pair;
    const int j = along <= pair ? along : along - pair - 1;
    if (along > pair && i == pair) continue;
    factor[AT(i, j)] = to_last[i] + (to_last[j] + shared) -
                       kernel_between(formula, vload3(i, offsets), vload3(j, offsets)) +
                       (i == j ? noise[i] + damping : 0);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // Cholesky's method, a column at a time. The diagonal keeps its squares.
  for (int j = 0; j < last; ++j) {
    for (int i = j + item; i <= last; i += GROUP_SIZE) {
      double rest = factor[AT(i, j)];
      for (int k = 0; k < j; ++k) rest = MAD(-factor[AT(i, k)], factor[AT(j, k)], rest);
      factor[AT(i, j)] = rest;
      if (i == j) inverses[j] = rsqrt(fmax(rest, noise[j] + damping));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = j + 1 + item; i <= last; i += GROUP_SIZE) factor[AT(i, j)] *= inverses[j];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// `weights` may be null. `frame` is the grid's north-west corner and its cell size. An entry is a
// spot and a number. The values are given less that of the first member.
kernel WHOLE_GROUP void krige(global const Piece* pieces, global const double* spots,
                              global const double* weights, global const double* values,
                              double8 formula, double greatest_factor, double4 frame,
                              global const double* entries, uint all_targets,
                              global result* results) {
  local double offsets[3 * MEMBERS];
  local double noise[MEMBERS];
  local double to_last[MEMBERS];
  local double inverses[MEMBERS];
  // The values' differences at first, and in the end inverse(M) times them.
  local double multiples[MEMBERS];
  // Its last row holds the values' differences, and then those of inverse(L) times them.
  local double factor[MEMBERS * (MEMBERS + 1) / 2];

  global const Piece* piece = pieces + get_group_id(0);
  const int item = get_local_id(0);
  const int last = (int)piece->count - 1;
  const double3 origin = vload3(0, piece->origin);
  const double last_value = values[piece->members[last]];
  const double3 sides = vload3(0, piece->sides);
  const double3 diagonal = (double3)(sides.x, copysign(sides.y, STRETCH(formula).y), sides.z);

  // Most patches need one round. Kernel::for_rougher may ask for another, and then Kernel::damping.
  double damping = 0;
  double squares = 0;
  double3 last_offset = 0;
  for (int round = 0; round < 3; ++round) {
    last_offset = scaled(formula, vload3(piece->members[last], spots) - origin);
    const double across = kernel_between(formula, 0, scaled(formula, diagonal));
    for (int i = item; i <= last; i += GROUP_SIZE) {
      const uint site = piece->members[i];
      const double3 offset = scaled(formula, vload3(site, spots) - origin);
      vstore3(offset, i, offsets);
      const double weight = weights ? weights[site] : 1;
      const double share = weight < 1e50 ? clamp(piece->usual_weight / weight, 1e-6, 1e6) : 0;
      noise[i] = NUGGET(formula) * share + JITTER_SHARE(formula) * across;
      to_last[i] = kernel_between(formula, offset, last_offset);
      multiples[i] = values[site] - last_value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    factor_system(formula, last, damping, offsets, noise, to_last, multiples, factor, inverses);
    squares = 0;
    for (int k = 0; k < last; ++k) squares = MAD(factor[AT(last, k)], factor[AT(last, k)], squares);
    barrier(CLK_LOCAL_MEM_FENCE);
    const double own_factor = squares / piece->degrees_of_freedom;
    const bool is_rougher = round == 0 && own_factor > greatest_factor;
    const double rise = across - ON_SITE(formula);
    const double excess = squares / piece->range * rise / piece->range / (100 * (last + 1));
    if (!is_rougher && (damping > 0 || !(excess > 1))) break;
    const double capped = fmin(excess, 50);
    if (is_rougher)
      formula = for_rougher(formula, own_factor / greatest_factor, scaled(formula, diagonal));
    else
      damping = JITTER_SHARE(formula) * rise * (capped * capped * capped - 1);
  }
  const double shared = noise[last] + damping - ON_SITE(formula);

  // Back substitution. Each entry of `multiples` is final once its row has been reached.
  for (int k = item; k < last; k += GROUP_SIZE) multiples[k] = factor[AT(last, k)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j = last - 1; j > 0; --j) {
    const double unknown = multiples[j] * inverses[j];
    for (int k = item; k < j; k += GROUP_SIZE)
      multiples[k] = MAD(-factor[AT(j, k)], unknown, multiples[k]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int k = item; k < last; k += GROUP_SIZE) multiples[k] *= inverses[k];
  barrier(CLK_LOCAL_MEM_FENCE);

#if ERRORS
  const double variance_factor = squares / piece->degrees_of_freedom;
#endif
  const uint columns = piece->cells[2];
  for (uint target = item; target < piece->targets; target += GROUP_SIZE) {
    const uint slot = piece->first + target;
    const double3 spot =
        columns == 0 ? vload3(0, entries + 4 * slot)
                     : (double3)(frame.x + (piece->cells[0] + target % columns + 0.5) * frame.z,
                                 frame.y - (piece->cells[1] + target / columns + 0.5) * frame.w, 0);
    const double3 offset = scaled(formula, spot - origin);
    const double own = kernel_between(formula, offset, last_offset) + shared;
    double value = last_value - values[piece->members[0]];
#if ERRORS
    double reduced[MEMBERS];
    double variance = 2 * own - noise[last] - damping + NUGGET(formula);
#endif
    UNROLL_FOR_ERRORS for (int i = 0; i < MEMBERS - 1; ++i) {
      if (i >= last) continue;
      double covariance = own + to_last[i] - kernel_between(formula, offset, vload3(i, offsets));
      value = MAD(multiples[i], covariance, value);
#if ERRORS
      UNROLL_FOR_ERRORS for (int k = 0; k < i; ++k) covariance =
          MAD(-factor[AT(i, k)], reduced[k], covariance);
      reduced[i] = covariance * inverses[i];
      variance = MAD(-reduced[i], reduced[i], variance);
#endif
    }
    results[slot] = (result)value;
#if ERRORS
    results[all_targets + slot] = (result)sqrt(fmax(variance, 0) * variance_factor);
#endif
  }
}

// As Block::blend in model/patches.hpp.
INLINE double blend_along(double offset, double side) {
  const double share = offset * (1 / side);
  const double left = fmax(1 - share * share, 0);
  return left * left;
}

// A work-item adds what `krige` found for one cell of the `part` to that cell's sums of weights, of
// values and of variances. `lists` is from pieces_by_square. The values are given less `centre`.
kernel void blend_patches(global const Piece* pieces, global const uint* lists,
                          global const double* values, double centre, double4 frame, uint4 part,
                          uint all_targets, global const result* found, uint has_sums,
                          global double* sums, global result* results) {
  const uint cell = get_global_id(0);
  const uint cells = part.z * part.w;
  if (cell >= cells) return;
  const uint column = part.x + cell % part.z;
  const uint row = part.y + cell / part.z;
  const double x = frame.x + (column + 0.5) * frame.z;
  const double y = frame.y - (row + 0.5) * frame.w;
  double total[2 + ERRORS];
  for (int k = 0; k < 2 + ERRORS; ++k) total[k] = has_sums ? sums[k * cells + cell] : 0;

  const uint square = cell / part.z / SQUARE_SIDE * ((part.z + SQUARE_SIDE - 1) / SQUARE_SIDE) +
                      cell % part.z / SQUARE_SIDE;
  for (uint i = lists[square]; i < lists[square + 1]; ++i) {
    global const Piece* piece = pieces + lists[i];
    // Before the piece's first cell, these wrap round to large numbers.
    const uint across = column - piece->cells[0];
    const uint down = row - piece->cells[1];
    if (across >= piece->cells[2] || down >= piece->cells[3]) continue;
    const uint slot = piece->first + down * piece->cells[2] + across;
    const double weight = piece->side * blend_along(y - piece->centre[1], piece->side) *
                          blend_along(x - piece->centre[0], piece->side);
    total[0] += weight;
    total[1] += weight * (values[piece->members[0]] + found[slot] - centre);
#if ERRORS
    total[2] += weight * found[all_targets + slot] * found[all_targets + slot];
#endif
  }
  for (int k = 0; k < 2 + ERRORS; ++k) sums[k * cells + cell] = total[k];
  results[cell] = (result)(total[1] / total[0]);
#if ERRORS
  results[cells + cell] = (result)sqrt(total[2] / total[0]);
#endif
}
