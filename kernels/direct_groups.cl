// A work-group sums one slice of the points onto one target: each work-item takes every
// GROUP_SIZEth point, and the group reduces. Stores as direct_patches does.
kernel WHOLE_GROUP void direct_groups(global const Frame* shared_frame,
                                      global const real4* positions, global const real* channels,
                                      global const uint2* slices, uint4 window,
                                      global const real* places, global real* results) {
  local real scratch[GROUP_SIZE];
  const Frame frame = *shared_frame;
  const Points points = {positions, channels};
  const Target target = target_at(frame, window, places, get_group_id(0));
  const size_t slice = get_global_id(1);
  const uint first = slices[slice].s0 + get_local_id(0);
  const uint last = slices[slice].s1;

  Accumulator sums;
  clear_accumulator(&sums);
#if SCALED
  for (uint point = first; point < last; point += GROUP_SIZE) {
    sums.nearest = lesser(sums.nearest, squared_distance(frame, target, points, point));
  }
  sums.nearest = reduce_group(MINIMUM, sums.nearest, scratch);
#endif
  for (uint block = first; block < last; block += BLOCK * GROUP_SIZE) {
    for (uint point = block; point < min(last, block + BLOCK * GROUP_SIZE); point += GROUP_SIZE) {
      const real weight =
          weight_at(&sums, squared_distance(frame, target, points, point), frame.exponent);
      UNROLL for (int c = 0; c < CHANNELS; ++c) {
        sums.block[c] = MAD(weight, channels[(size_t)point * CHANNELS + c], sums.block[c]);
      }
    }
    close_block(&sums);
  }
  for (int c = 0; c < CHANNELS; ++c) sums.total[c] = reduce_group(SUM, sums.total[c], scratch);

  if (get_local_id(0) != 0) return;
  const size_t plane = get_num_groups(0);
  global real* result = results + get_group_id(0);
  if (get_global_size(1) == 1) {
    store_values(&sums, result, plane);
  } else {
    store_sums(&sums, result + slice * (CHANNELS + 1) * plane, plane);
  }
}
