// Points and targets, and the distances between them.
//
// A point's position is (x whole, x part, y whole, y part). In single precision the whole is the
// nearest cell centre, counted in cells, so that subtracting a target from it is exact and the part
// keeps its digits however close the two lie. In double precision only the tree's proxies have a
// part.
//
// METRIC     PLANAR, STRETCHED or SPHERE, which is always in double precision.
// ARC_TERMS  Of the series that gives every arc from its haversine; 0 where some are too long.
// BANDS      Values for each point. Its channels are its weight, then weight times each value.
// PLACES     Targets are scattered places, read from a buffer, instead of cells.
// LEAVE_OUT  Each place names a point that it must not use.

#define PLANAR 0
#define STRETCHED 1
#define SPHERE 2
#define CHANNELS (BANDS + 1)

typedef struct {
  real cell_width;
  real cell_height;
  // Turns a difference in y into the unit of x.
  real aspect;
  real squared_smoothing;
  real exponent;
  // Anisotropy: x' = stretch_x dx + shear dy, and y' = stretch_y dy.
  real stretch_x;
  real shear;
  real stretch_y;
  // The sphere: degrees in a unit of position, the latitude where y is 0, and its diameter.
  real degrees;
  real north;
  real diameter;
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

// A squared distance is made of a term for the target's column and two for its row.
typedef struct {
  lanes down;
  lanes slope;
} RowTerms;

#if METRIC == SPHERE
// Up to 90 degrees either way.
INLINE lanes sine(lanes degrees) {
  const lanes x = degrees * (M_PI / 180);
  real coefficients[11] = {1};
  UNROLL for (int k = 1; k < 11; ++k) coefficients[k] =
      coefficients[k - 1] / (-2 * k * (2 * k + 1));
  lanes series = coefficients[10];
  UNROLL for (int k = 9; k >= 0; --k) series = MAD(series, x * x, (lanes)coefficients[k]);
  return x * series;
}

INLINE lanes parallel_at(Frame frame, lanes y) {
  return sine(90 - fabs(frame.north + y * frame.degrees));
}

// The square of the arcsine of the root.
INLINE lanes squared_half_arc(lanes haversine) {
  lanes h = haversine;
#if ARC_TERMS == 0
  // The series converges fast enough once the angle is halved twice.
  const lanes squared_cosine = (1 + sqrt(greater(1 - h, 0))) / 2;
  h /= 8 * squared_cosine * (1 + sqrt(squared_cosine));
#endif
  const int terms = ARC_TERMS > 0 ? ARC_TERMS : 18;
  real coefficients[18] = {1};
  UNROLL for (int k = 1; k < terms; ++k) coefficients[k] =
      coefficients[k - 1] * (2.0 * k * k / ((k + 1) * (2 * k + 1)));
  lanes series = coefficients[terms - 1];
  UNROLL for (int k = terms - 2; k >= 0; --k) series = MAD(series, h, (lanes)coefficients[k]);
  return (ARC_TERMS > 0 ? 1 : 16) * h * series;
}
#endif

INLINE lanes column_term(Frame frame, real4 position, lanes x) {
  const lanes dx = difference_x(frame, position, x);
#if METRIC == SPHERE
  const lanes apart = fabs(dx * frame.degrees);
  const lanes across = sine((apart > 180 ? apart - 360 : apart) / 2);
  return across * across;
#else
  return METRIC == STRETCHED ? dx * frame.stretch_x : dx * dx;
#endif
}

// `added` joins the squared distance.
INLINE RowTerms row_terms(Frame frame, real4 position, lanes y, real added) {
  const lanes dy = difference_y(frame, position, y);
#if METRIC == SPHERE
  const lanes down = sine(dy * frame.degrees / 2);
  const RowTerms terms = {down * down, parallel_at(frame, y) * parallel_at(frame, position.s2)};
#else
  const lanes down = METRIC == STRETCHED ? dy * frame.stretch_y : dy;
  const RowTerms terms = {MAD(down, down, (lanes)added), dy * frame.shear};
#endif
  return terms;
}

// `added` is what row_terms was given.
INLINE lanes join_terms(Frame frame, lanes across, lanes down, lanes slope, real added) {
#if METRIC == SPHERE
  const lanes half_arc = squared_half_arc(MAD(across, slope, down));
  return MAD(half_arc * frame.diameter, (lanes)frame.diameter, (lanes)added);
#else
  return METRIC == STRETCHED ? MAD(across + slope, across + slope, down) : across + down;
#endif
}

INLINE lanes squared_between(Frame frame, real4 position, lanes x, lanes y, real added) {
  const RowTerms row = row_terms(frame, position, y, added);
  return join_terms(frame, column_term(frame, position, x), row.down, row.slope, added);
}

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

#if LANES == 1
// With the smoothing; infinite for the point left out.
INLINE real squared_distance(Frame frame, Target target, Points points, uint point) {
  if (LEAVE_OUT && point == target.left_out) return INFINITY;
  return squared_between(frame, points.positions[point], target.x, target.y,
                         frame.squared_smoothing);
}
#endif
