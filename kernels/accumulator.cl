// The sums behind one value.
//
// SCALED       Weights would leave the type's range, so each is taken relative to the nearest
// point's. WEIGHT_SUMS  The host wants each target's sum of weights as well as its values.

// Terms that are summed plainly before they join the total. Bounds the rounding: see
// docs/contributing/methods.md.
#define BLOCK 64

typedef struct {
  // The least squared distance, where SCALED.
  lanes nearest;
  lanes total[CHANNELS];
  lanes block[CHANNELS];
} Accumulator;

INLINE void clear_accumulator(Accumulator* sums) {
  sums->nearest = INFINITY;
  UNROLL for (int c = 0; c < CHANNELS; ++c) sums->total[c] = sums->block[c] = 0;
}

INLINE lanes weight_at(const Accumulator* sums, lanes squared, real exponent) {
  const lanes weight = inverse_power(SCALED ? squared / sums->nearest : squared, exponent);
  return LEAVE_OUT ? (squared < INFINITY ? weight : 0) : weight;
}

// Moves the block into the total. What rounding leaves over starts the next block.
INLINE void close_block(Accumulator* sums) {
  UNROLL for (int c = 0; c < CHANNELS; ++c) {
    const lanes total = sums->total[c] + sums->block[c];
    sums->block[c] -= total - sums->total[c];
    sums->total[c] = total;
  }
}

// Each band's values lie `plane` apart. Under WEIGHT_SUMS, the sum of weights and the squared
// distance whose weight counts as 1 follow them.
INLINE void store_values(const Accumulator* sums, global real* values, size_t plane) {
  UNROLL for (int band = 0; band < BANDS; ++band) {
    store_lanes(sums->total[band + 1] / sums->total[0], values + band * plane);
  }
#if WEIGHT_SUMS
  store_lanes(sums->total[0], values + BANDS * plane);
  store_lanes(SCALED ? sums->nearest : (lanes)1, values + (BANDS + 1) * plane);
#endif
}

// Sums over some of the points take CHANNELS + 1 planes, the scale last.
INLINE void store_sums(const Accumulator* sums, global real* partial, size_t plane) {
  UNROLL for (int c = 0; c < CHANNELS; ++c) store_lanes(sums->total[c], partial + c * plane);
  store_lanes(sums->nearest, partial + CHANNELS * plane);
}

// A work-item merges the sums that `slices` sets of points gave for LANES targets, in order.
kernel void merge_slices(global const Frame* frame, global const real* partials, uint slices,
                         uint plane, global real* values) {
  const size_t target = get_global_id(0) * LANES;
  if (target >= plane) return;
  const size_t slice_size = (size_t)(CHANNELS + 1) * plane;
  global const real* first = partials + target;
  global const real* scales = first + (size_t)CHANNELS * plane;
  Accumulator sums;
  clear_accumulator(&sums);
  for (uint slice = 0; SCALED && slice < slices; ++slice) {
    sums.nearest = lesser(sums.nearest, load_lanes(scales + slice * slice_size));
  }
  for (uint slice = 0; slice < slices; ++slice) {
    const lanes scale =
        SCALED ? weight_at(&sums, load_lanes(scales + slice * slice_size), frame->exponent) : 1;
    UNROLL for (int c = 0; c < CHANNELS; ++c) {
      sums.block[c] += scale * load_lanes(first + slice * slice_size + (size_t)c * plane);
    }
    close_block(&sums);
  }
  store_values(&sums, values + target, plane);
}
