// Reductions over the rows of a matrix. A row longer than one group's share gives one partial
// result for each group, and the host launches again on those.
//
// ITEM_ELEMENTS  Elements that one work-item reads, GROUP_SIZE apart.

#define SUM 0
#define MINIMUM 1

INLINE real combine(int operation, real a, real b) {
  return operation == SUM ? a + b : fmin(a, b);
}

// Gives every work-item the combination of the whole group's values. All of them must call it.
INLINE real reduce_group(int operation, real value, local real* scratch) {
  const uint item = get_local_id(0);
  scratch[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  // The upper half folds onto the lower, which keeps the middle of an odd count.
  UNROLL for (uint count = GROUP_SIZE; count > 1; count = (count + 1) / 2) {
    const uint stride = (count + 1) / 2;
    if (item + stride < count) {
      scratch[item] = combine(operation, scratch[item], scratch[item + stride]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  const real result = scratch[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  return result;
}

// The column of this work-item's `step`th element.
INLINE uint element_column(uint step) {
  return ((uint)get_group_id(0) * ITEM_ELEMENTS + step) * GROUP_SIZE + (uint)get_local_id(0);
}

// Reduces the group's values into its place in a matrix of rows by groups.
INLINE void store_partial(int operation, real value, local real* scratch, global real* partials) {
  const real result = reduce_group(operation, value, scratch);
  if (get_local_id(0) == 0) {
    partials[get_global_id(1) * get_num_groups(0) + get_group_id(0)] = result;
  }
}

// A work-group reduces its share of one row.
kernel WHOLE_GROUP void reduce_rows(int operation, global const real* matrix, uint length,
                                    global real* partials) {
  local real scratch[GROUP_SIZE];
  global const real* row = matrix + get_global_id(1) * length;
  real value = operation == SUM ? 0 : INFINITY;
  UNROLL for (uint step = 0; step < ITEM_ELEMENTS; ++step) {
    const uint column = element_column(step);
    if (column < length) value = combine(operation, value, row[column]);
  }
  store_partial(operation, value, scratch, partials);
}
