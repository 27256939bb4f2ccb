// A work-item sums one slice of the points onto one patch of the window, whose sides are whole
// patches. With a single slice it stores values; otherwise sums, for merge_slices.
kernel AS_TUNED void direct_patches(global const Frame* frame, global const real4* positions,
                                    global const real* channels, global const uint2* slices,
                                    uint4 window, global const real* places, global real* results) {
  const uint across = window.s2 / PATCH_WIDTH;
  const uint left = get_global_id(0) % across * PATCH_WIDTH;
  const uint top = get_global_id(0) / across * PATCH_ROWS;
  if (top >= window.s3) return;
  const size_t slice = get_global_id(1);
  const Points points = {positions, channels};

  Patch patch;
  place_patch(&patch, *frame, window, places, left, top);
  add_runs(&patch, points, slices + slice, 1);

  const size_t plane = (size_t)window.s2 * window.s3;
  FOR_ROWS FOR_COLUMNS {
    global real* result = results + (top + row) * window.s2 + left + column * LANES;
    if (get_global_size(1) == 1) {
      store_values(&patch.sums[row][column], result, plane);
    } else {
      store_sums(&patch.sums[row][column], result + slice * (CHANNELS + 1) * plane, plane);
    }
  }
}
