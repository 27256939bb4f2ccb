// Fits a plane to each target's neighbours; model/plane_fit.hpp is the host's counterpart.
// NEIGHBORS counts the first point beyond the limit too, where the weights taper to 0.
//
// The moments are taken about the nearest point, which keeps their rounding a share of the
// neighbours' spread. Each value carries an estimate of that rounding, and one that may miss the
// tolerance is left to the host.

#if PLANE
typedef struct {
  lanes x;
  lanes y;
} Offset;

// As Metric::offset: as long as the distance. `blur` is how many times its rounding may be greater.
INLINE Offset offset_to(Frame frame, real4 position, lanes x, lanes y, lanes squared, lanes* blur) {
  const lanes dx = difference_x(frame, position, x);
  const lanes dy = difference_y(frame, position, y);
#if METRIC == SPHERE
  const lanes apart = dx * frame.degrees;
  const lanes half_east = (apart > 180 ? apart - 360 : apart < -180 ? apart + 360 : apart) / 2;
  const lanes half_north = dy * frame.degrees / 2;
  const lanes across = 2 * parallel_at(frame, position.s2) * sine(half_east);
  const lanes east = across * sine(90 - fabs(half_east));
  const lanes north = 2 * sine(half_north) * sine(90 - fabs(half_north)) +
                      across * sine(half_east) * sine(frame.north + y * frame.degrees);
  const lanes scale = sqrt(squared / greater(MAD(east, east, north * north), REAL_MIN));
  *blur = greater(*blur,
                  squared < INFINITY ? scale * scale / (frame.diameter * frame.diameter) * 4 : 0);
  const Offset offset = {east * scale, north * scale};
#else
  const Offset offset = {METRIC == PLANAR ? dx : MAD(dx, (lanes)frame.stretch_x, dy * frame.shear),
                         METRIC == PLANAR ? dy : dy * frame.stretch_y};
#endif
  return offset;
}

// Weighted sums of offsets and values, both counted from the nearest point's.
typedef struct {
  lanes weight, x, y, xx, xy, yy;
  lanes z[BANDS], xz[BANDS], yz[BANDS], zz[BANDS];
  // The weights without their tapers, times the square of a taper's rounding.
  lanes slack;
  // The square of the distance to the farthest point.
  lanes farthest;
} Moments;

// Stores the values, and returns 1 for those that are in doubt. `rounding` is the weights' share.
INLINE lanes store_planes(const Moments* sums, Offset origin, const lanes* origin_z,
                          lanes per_radius, lanes rounding, real tolerance, lanes if_enough,
                          global real* values, size_t plane) {
  const lanes share = 1 / sums->weight;
  const lanes x = sums->x * share;
  const lanes y = sums->y * share;
  const Offset mean = {x + origin.x, y + origin.y};
  const lanes about_origin = (sums->xx + sums->yy) * share;
  const lanes off_centre = MAD(mean.x, mean.x, mean.y * mean.y);
  const lanes spread = about_origin - MAD(x, x, y * y) + off_centre;
  const lanes per_spread = 1 / spread;
  const lanes one_sided = off_centre * per_spread;
  const lanes outward = spread * per_radius * per_radius;
  const lanes hollow = greater(2 * outward - 1, 0);
  const lanes ridge =
      LITERAL(0.02) + one_sided * one_sided * one_sided * outward + 8 * hollow * hollow;
  const lanes xx = MAD(sums->xx * share - x * x, per_spread, ridge);
  const lanes xy = (sums->xy * share - x * y) * per_spread;
  const lanes yy = MAD(sums->yy * share - y * y, per_spread, ridge);
  const lanes inverse = per_spread / (xx * yy - xy * xy);
  const lanes tilt = sqrt(MAD(yy * mean.x - xy * mean.y, yy * mean.x - xy * mean.y,
                              (xx * mean.y - xy * mean.x) * (xx * mean.y - xy * mean.x))) *
                     fabs(inverse);
  const lanes gain = MAD(tilt, sqrt(about_origin), (lanes)1);
  const lanes lever =
      MAD(tilt, MAD(2 * ridge + 32 * hollow, spread, about_origin), sqrt(fabs(spread)));
  // A taper that rounds to 0 hides its point's value, which may lie anywhere in the range.
  const lanes unseen = 2 * sums->slack * share * gain;
  const lanes slack = 2 * sqrt(sums->slack * share);
  rounding += slack;
  // Tapers round worst at the edge, where a point tilts the plane most for its weight.
  const lanes at_edge = slack * tilt * sqrt(sums->farthest);

  lanes doubt = 0;
  UNROLL for (int band = 0; band < BANDS; ++band) {
    const lanes z = sums->z[band] * share;
    const lanes xz = sums->xz[band] * share - x * z;
    const lanes yz = sums->yz[band] * share - y * z;
    const Offset slope = {(yy * xz - xy * yz) * inverse, (xx * yz - xy * xz) * inverse};
    const lanes value = origin_z[band] + (z - MAD(slope.x, mean.x, slope.y * mean.y));
    const lanes deviation = sqrt(sums->zz[band] * share);
    const lanes error =
        rounding * MAD(deviation, gain, sqrt(MAD(slope.x, slope.x, slope.y * slope.y)) * lever) +
        3 * EPSILON * fabs(origin_z[band]) * gain + unseen + at_edge * (deviation + slack);
    doubt = error <= tolerance && ridge * spread > 0 ? doubt : 1;
    store_lanes(value * if_enough, values + band * plane);
  }
  return doubt;
}

// `beyond` is the squared distance to the first point beyond the limit, and `nearest` the place in
// the list of the nearest point.
INLINE void fit_planes(Frame frame, Rules rules, Targets* targets, Points points,
                       global const uint* first, global const uint* last, lanes least,
                       lanes nearest, lanes beyond, lanes limit, global real* values,
                       size_t plane) {
  real gathered[BANDS + 3][LANES];
  real xs[LANES];
  real ys[LANES];
  store_lanes(nearest, gathered[0]);
  store_lanes(targets->x, xs);
  store_lanes(targets->y, ys);
  real leasts[LANES];
  store_lanes(least, leasts);
  for (int lane = 0; lane < LANES; ++lane) {
    const uint point = first < last ? first[(uint)gathered[0][lane]] : 0;
    lanes unused = 0;
    const Offset offset = offset_to(frame, points.positions[point], (lanes)xs[lane],
                                    (lanes)ys[lane], (lanes)leasts[lane], &unused);
    gathered[1][lane] = first_lane(offset.x);
    gathered[2][lane] = first_lane(offset.y);
    global const real* own = points.channels + (size_t)point * CHANNELS;
    UNROLL for (int band = 0; band < BANDS; ++band) {
      gathered[band + 3][lane] = UNIT_WEIGHTS ? own[band + 1] : own[band + 1] / own[0];
    }
  }
  const Offset origin = {load_lanes(gathered[1]), load_lanes(gathered[2])};
  lanes origin_z[BANDS];
  Moments sums = {(lanes)0};
  UNROLL for (int band = 0; band < BANDS; ++band) origin_z[band] = load_lanes(gathered[band + 3]);

  const lanes per_radius = 1 / sqrt(CIRCLE || ELLIPSE ? lesser(beyond, rules.reach) : beyond);
  const lanes per_limit = ELLIPSE ? 1 / sqrt(beyond) : per_radius;
  const real elongation = rules.metric_elongation * (ELLIPSE ? rules.area_elongation : 1);
  const lanes blur = MAD(per_radius, (lanes)rules.tie, (lanes)(4 * EPSILON)) * elongation;
  Accumulator scale;
  scale.nearest = least + frame.squared_smoothing;
  lanes count = 0;
  lanes widest = 1;
  for (global const uint* point = first; point < last; ++point) {
    const real4 position = points.positions[*point];
    lanes in_area = 0;
    const lanes any_square = square_if_usable(frame, rules, targets, position, *point, &in_area);
    const lanes squared = any_square < limit ? any_square : least;
    global const real* own = points.channels + (size_t)*point * CHANNELS;
    const lanes any_weight = weight_at(&scale, squared + frame.squared_smoothing, frame.exponent);
    const lanes untapered =
        any_square < limit ? (UNIT_WEIGHTS ? any_weight : any_weight * own[0]) : 0;
    const lanes share = sqrt(squared) * per_limit;
    const lanes taper = greater(1 - (ELLIPSE ? greater(share, sqrt(in_area)) : share), 0);
    const lanes weight = untapered * taper * taper;
    const Offset offset = offset_to(frame, position, targets->x, targets->y,
                                    METRIC == SPHERE ? any_square : squared, &widest);
    const lanes x =
        METRIC == SPHERE ? (any_square < limit ? offset.x - origin.x : 0) : offset.x - origin.x;
    const lanes y =
        METRIC == SPHERE ? (any_square < limit ? offset.y - origin.y : 0) : offset.y - origin.y;
    count += any_square < limit ? (lanes)1 : 0;
    sums.slack += untapered;
    sums.farthest = greater(sums.farthest, squared);
    sums.weight += weight;
    sums.x += weight * x;
    sums.y += weight * y;
    sums.xx = MAD(weight * x, x, sums.xx);
    sums.xy = MAD(weight * x, y, sums.xy);
    sums.yy = MAD(weight * y, y, sums.yy);
    UNROLL for (int band = 0; band < BANDS; ++band) {
      const lanes z = (UNIT_WEIGHTS ? own[band + 1] : own[band + 1] / own[0]) - origin_z[band];
      sums.z[band] = MAD(weight, z, sums.z[band]);
      sums.xz[band] = MAD(weight * x, z, sums.xz[band]);
      sums.yz[band] = MAD(weight * y, z, sums.yz[band]);
      sums.zz[band] = MAD(weight * z, z, sums.zz[band]);
    }
  }

  sums.slack *= blur * blur;
  const lanes rounding =
      EPSILON * widest * (count / 4 + (4 + 6 * frame.exponent) * rules.metric_elongation);
  const lanes if_enough = count < rules.min_points ? NAN : (lanes)1;
  const lanes doubt = store_planes(&sums, origin, origin_z, per_radius, rounding, rules.tolerance,
                                   if_enough, values, plane);
  // Where ties make the count too high, the extra points weigh nothing, and no doubt arises.
  targets->doubt += count < rules.min_points ? 0 : doubt;
}
#endif
