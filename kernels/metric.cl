// Points and targets, and the distances between them.
//
// A point's position is (x whole, x part, y whole, y part). In single precision the whole is the
// nearest cell centre, counted in cells, so that subtracting a target from it is exact and the part
// keeps its digits however close the two lie. In double precision only the tree's proxies have a
// part.
//
// BANDS      Values for each point. Its channels are its weight, then weight times each value.
// PLACES     Targets are scattered places, read from a buffer, instead of cells.
// LEAVE_OUT  Each place names a point that it must not use.

#define CHANNELS (BANDS + 1)

typedef struct {
  real cell_width;
  real cell_height;
  // Turns a difference in y into the unit of x.
  real aspect;
  real squared_smoothing;
  real exponent;
} Frame;

typedef struct {
  global const real4* positions;
  global const real* channels;
} Points;

// Each lane's column, from the first.
constant real counting[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Both take scalars or vectors.
#define column_x(frame, column) (((column) + LITERAL(0.5)) * (frame).cell_width)
#define row_y(frame, row) (((row) + LITERAL(0.5)) * -(frame).cell_height)
#if DOUBLE
#define difference_x(frame, position, target) ((position).s0 - (target))
#define difference_y(frame, position, target) ((position).s2 - (target))
#else
#define difference_x(frame, position, target) (((position).s0 - (target)) + (position).s1)
#define difference_y(frame, position, target) \
  ((((position).s2 - (target)) + (position).s3) * (frame).aspect)
#endif

typedef struct {
  real x;
  real y;
  // A point's index, or -1.
  real left_out;
} Target;

// The `index`th target of a window: (first column, first row, columns, rows). A buffer of places
// holds the window's x, then its y, then the points left out.
INLINE Target target_at(Frame frame, uint4 window, global const real* places, uint index) {
#if PLACES
  const Target target = {places[index], places[window.s2 + index], places[2 * window.s2 + index]};
#else
  const Target target = {column_x(frame, (real)(window.s0 + index % window.s2)),
                         row_y(frame, (real)(window.s1 + index / window.s2)), -1};
#endif
  return target;
}

// With the smoothing; infinite for the point left out.
INLINE real squared_distance(Frame frame, Target target, Points points, uint point) {
  const real4 position = points.positions[point];
  const real dx = difference_x(frame, position, target.x);
  const real dy = difference_y(frame, position, target.y);
  if (LEAVE_OUT && point == target.left_out) return INFINITY;
  return dx * dx + fma(dy, dy, frame.squared_smoothing);
}
