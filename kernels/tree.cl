// The tree method's sums. A task is a box of nodes or a leaf of targets, and a work-item takes one
// patch of it: it starts from the sums at its parent's nodes, and adds its own runs of points.
//
// ORDER                    Chebyshev nodes on a box's side; 0 where there are no boxes.
// TASK_COLUMNS, TASK_ROWS  The size of a task.

#define NO_PARENT UINT_MAX
#define TASK_ACROSS (TASK_COLUMNS / PATCH_WIDTH)
#define TASK_ITEMS (TASK_ACROSS * (TASK_ROWS / PATCH_ROWS))
#define BOX_SIZE (CHANNELS * ORDER * ORDER)

typedef struct {
  uint first_run;
  uint run_count;
  uint parent;
  uint left;
  uint top;
} Task;

typedef struct {
  // The nodes in [-1, 1], then their scales; see chebyshev.hpp.
  global const real* rule;
  // Centre, then half of each side.
  global const real4* boxes;
  // For each box, channel after channel, each row after row.
  global const real* sums;
} Nodes;

#define patch_left() ((uint)get_global_id(0) % TASK_ITEMS % TASK_ACROSS * PATCH_WIDTH)
#define patch_top() ((uint)get_global_id(0) % TASK_ITEMS / TASK_ACROSS * PATCH_ROWS)

#if ORDER > 0
INLINE void find_shares(global const real* rule, lanes u, lanes* shares) {
  lanes product = 1;
  UNROLL for (int i = 0; i < ORDER; ++i) {
    shares[i] = rule[ORDER + i] * product;
    product *= u - rule[i];
  }
  product = 1;
  UNROLL for (int i = ORDER - 1; i >= 0; --i) {
    shares[i] *= product;
    product *= u - rule[i];
  }
}

// Interpolates the parent's sums onto the patch, along x and then along y.
INLINE void inherit(Patch* patch, Nodes nodes, uint parent) {
  if (parent == NO_PARENT) return;
  const real4 box = nodes.boxes[parent];
  const real from_x = NODES ? box.s0 - patch->centre_x : box.s0;
  const real from_y = NODES ? box.s1 - patch->centre_y : box.s1;
  const real per_x = box.s2 >= REAL_MIN ? 1 / box.s2 : 0;
  const real per_y = box.s3 >= REAL_MIN ? 1 / box.s3 : 0;
  lanes down[PATCH_ROWS][ORDER];
  FOR_ROWS find_shares(nodes.rule, (patch->y.each[row] - from_y) * per_y, down[row]);
  FOR_COLUMNS {
    lanes across[ORDER];
    find_shares(nodes.rule, (patch->x[column] - from_x) * per_x, across);
    _Pragma("nounroll") for (int j = 0; j < ORDER; ++j) {
      global const real* line = nodes.sums + (size_t)parent * BOX_SIZE + j * ORDER;
      lanes along[CHANNELS];
      UNROLL for (int c = 0; c < CHANNELS; ++c) {
        along[c] = 0;
        UNROLL for (int i = 0; i < ORDER; ++i) {
          along[c] = MAD(across[i], (lanes)line[c * ORDER * ORDER + i], along[c]);
        }
      }
      FOR_ROWS UNROLL for (int c = 0; c < CHANNELS; ++c) {
        lanes* total = &patch->sums[row][column].total[c];
        *total = MAD(down[row][j], along[c], *total);
      }
    }
  }
}
#else
#define inherit(patch, nodes, parent)
#endif

#if NODES
kernel AS_TUNED void sum_onto_nodes(global const Frame* frame, global const real4* positions,
                                    global const real* channels, global const uint2* runs,
                                    global const Task* tasks, uint first, uint count,
                                    global const real* rule, global const real4* boxes,
                                    global real* sums) {
  if (get_global_id(0) / TASK_ITEMS >= count) return;
  const Task task = tasks[first + get_global_id(0) / TASK_ITEMS];
  const Points points = {positions, channels};
  const Nodes nodes = {rule, boxes, sums};
  const real4 box = boxes[task.left];

  Patch patch;
  clear_patch(&patch, *frame);
  patch.centre_x = box.s0;
  patch.centre_y = box.s1;
  patch.frame.north += box.s1 * frame->degrees;
  FOR_COLUMNS patch.x[column] = box.s2 * load_lanes(rule + patch_left() + column * LANES);
  FOR_ROWS patch.y.each[row] = box.s3 * rule[patch_top() + row];
  inherit(&patch, nodes, task.parent);
  add_runs(&patch, points, runs + task.first_run, task.run_count);

  global real* corner = sums + (size_t)task.left * BOX_SIZE + patch_top() * ORDER + patch_left();
  FOR_ROWS FOR_COLUMNS UNROLL for (int c = 0; c < CHANNELS; ++c) {
    store_lanes(patch.sums[row][column].total[c],
                corner + (c * ORDER + row) * ORDER + column * LANES);
  }
}
#else
kernel AS_TUNED void sum_onto_leaves(global const Frame* frame, global const real4* positions,
                                     global const real* channels, global const uint2* runs,
                                     global const Task* tasks, uint count, global const real* rule,
                                     global const real4* boxes, global const real* sums,
                                     uint4 window, global const real* places, global real* values) {
  if (get_global_id(0) / TASK_ITEMS >= count) return;
  const Task task = tasks[get_global_id(0) / TASK_ITEMS];
  const Points points = {positions, channels};
  const Nodes nodes = {rule, boxes, sums};
  const uint left = task.left + patch_left();
  const uint top = task.top + patch_top();

  Patch patch;
  place_patch(&patch, *frame, window, places, left, top);
  inherit(&patch, nodes, task.parent);
  add_runs(&patch, points, runs + task.first_run, task.run_count);

  FOR_ROWS FOR_COLUMNS {
    store_values(&patch.sums[row][column], values + (top + row) * window.s2 + left + column * LANES,
                 (size_t)window.s2 * window.s3);
  }
}
#endif
