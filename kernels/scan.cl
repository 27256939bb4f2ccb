// Prefix sums, modulo 2^32, along the rows or down the columns of a matrix. A line too long for one
// group or work-item is cut into parts, and the host scans the parts' totals with the same kernels.
//
// ITEM_ELEMENTS  Elements that one work-item sums along a row. Odd, so that neighbouring work-items
//                use different banks of local memory.
// STRIP_ROWS     Rows that one work-item walks down a column.

#define SHARE (GROUP_SIZE * ITEM_ELEMENTS)
// Reads that a work-item starts before it writes, so that they overlap. Divides STRIP_ROWS.
#define BATCH 8

// The sum of the values of the work-items before this one. All of them must call it. Each step
// reads one half of `scratch` and writes the other, so it takes one barrier.
INLINE uint scan_group(uint value, local uint* scratch) {
  const uint item = get_local_id(0);
  uint sum = value;
  uint side = 0;
  UNROLL for (uint reach = 1; reach < GROUP_SIZE; reach *= 2) {
    scratch[side + item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item >= reach) sum += scratch[side + item - reach];
    side = GROUP_SIZE - side;
  }
  return sum - value;
}

// A work-group scans `group_rows` whole rows, or one of the `parts` of a row longer than its share,
// whose total it then stores. It reads and writes global memory GROUP_SIZE apart, and in between a
// work-item sums consecutive elements in local memory. `inclusive` is 0 or 1.
kernel WHOLE_GROUP void scan_rows(global uint* matrix, uint columns, uint rows, uint group_rows,
                                  uint parts, uint inclusive, global uint* totals) {
  local uint sums[SHARE + 1];
  local uint scratch[2 * GROUP_SIZE];
  const uint item = get_local_id(0);
  const uint group = get_group_id(0);
  const uint row = group / parts * group_rows;
  const uint start = group % parts * SHARE;
  const uint width = min(columns - start, (uint)SHARE);
  const uint count = width * min(rows - row, group_rows);
  global uint* values = matrix + (size_t)row * columns + start;

  UNROLL for (uint step = 0; step < ITEM_ELEMENTS; ++step) {
    const uint i = step * GROUP_SIZE + item;
    sums[i + 1] = i < count ? values[i] : 0;
  }
  if (item == 0) sums[0] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint own = item * ITEM_ELEMENTS + 1;
  uint sum = 0;
  UNROLL for (uint step = 0; step < ITEM_ELEMENTS; ++step) sum += sums[own + step];
  sum = scan_group(sum, scratch);
  UNROLL for (uint step = 0; step < ITEM_ELEMENTS; ++step) {
    sum += sums[own + step];
    sums[own + step] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // sums[i] is now the sum of all before element i, the group's earlier rows included.
  const uint advance = GROUP_SIZE % width;
  uint column = item % width;
  for (uint i = item; i < count; i += GROUP_SIZE) {
    values[i] = sums[i + inclusive] - sums[i - column];
    column += advance;
    if (column >= width) column -= width;
  }
  if (parts > 1 && item == 0) totals[group] = sums[SHARE];
}

// A work-group adds to one part of a row the sum of the parts before it.
kernel WHOLE_GROUP void add_to_parts(global uint* matrix, uint columns, uint parts,
                                     global const uint* offsets) {
  const uint group = get_group_id(0);
  const uint start = group % parts * SHARE;
  const uint width = min(columns - start, (uint)SHARE);
  global uint* values = matrix + (size_t)(group / parts) * columns + start;
  const uint offset = offsets[group];
  for (uint i = get_local_id(0); i < width; i += GROUP_SIZE) values[i] += offset;
}

// A work-item totals one column of one strip, beside the work-items of the next columns. The last
// strip, which alone may be short, needs no total.
kernel void total_strips(global const uint* matrix, uint columns, uint strips,
                         global uint* totals) {
  const uint item = get_global_id(0);
  const uint strip = item / columns;
  if (strip >= strips) return;
  global const uint* values = matrix + (size_t)strip * STRIP_ROWS * columns + item % columns;
  uint sum = 0;
  for (uint row = 0; row < STRIP_ROWS; row += BATCH) {
    UNROLL for (uint i = 0; i < BATCH; ++i) sum += values[(size_t)(row + i) * columns];
  }
  totals[item] = sum;
}

// A work-item scans one column of one strip, on from the scanned totals of the strips above.
kernel void scan_strips(global uint* matrix, uint columns, uint rows, global const uint* totals) {
  const uint item = get_global_id(0);
  const size_t top = (size_t)(item / columns) * STRIP_ROWS;
  if (top >= rows) return;
  const uint height = min(rows - (uint)top, (uint)STRIP_ROWS);
  global uint* values = matrix + top * columns + item % columns;
  uint sum = top == 0 ? 0 : totals[item - columns];
  uint row = 0;
  for (; row + BATCH <= height; row += BATCH) {
    uint batch[BATCH];
    UNROLL for (uint i = 0; i < BATCH; ++i) batch[i] = values[(size_t)(row + i) * columns];
    UNROLL for (uint i = 0; i < BATCH; ++i) values[(size_t)(row + i) * columns] = sum += batch[i];
  }
  for (; row < height; ++row) {
    sum += values[(size_t)row * columns];
    values[(size_t)row * columns] = sum;
  }
}
