// Types shared by every program.
//
// DOUBLE       1 computes in double precision, 0 in single.
// LANES        The width of the explicit vectors that CPUs need; 1 on GPUs.
// FAST_FMA     0 where the device emulates fma, at many times the cost of a product and a sum.
// GROUP_SIZE   Work-items in a group, for kernels that use local memory.
// TUNED_GROUP  The same for the kernels marked AS_TUNED; 0 leaves it to the launch.

// Distances are defined as unfused arithmetic, so each fused multiply-add is written out.
#pragma OPENCL FP_CONTRACT OFF

#if FAST_FMA
#define MAD fma
#else
#define MAD(a, b, c) ((a) * (b) + (c))
#endif
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define WHOLE_GROUP __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#if TUNED_GROUP
#define AS_TUNED __attribute__((reqd_work_group_size(TUNED_GROUP, 1, 1)))
#else
#define AS_TUNED
#endif

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#define REAL_BITS long
#define REAL_MIN DBL_MIN
#define MANTISSA_BITS 52
#define EXPONENT_BIAS 1023
// A bare 1.5 is a double, which breaks the build on a device without them.
#define LITERAL(x) x
#else
#define REAL float
#define REAL_BITS int
#define REAL_MIN FLT_MIN
#define MANTISSA_BITS 23
#define EXPONENT_BIAS 127
#define LITERAL(x) x##f
#endif

typedef REAL real;
typedef JOIN(REAL, 2) real2;
typedef JOIN(REAL, 4) real4;

#if LANES == 1
#define WIDE(type) type
#define first_lane(value) (value)
#define load_lanes(from) (*(from))
#define store_lanes(value, to) (*(to) = (value))
#else
#define WIDE(type) JOIN(type, LANES)
#define first_lane(value) (value).s0
#define load_lanes(from) JOIN(vload, LANES)(0, from)
#define store_lanes(value, to) JOIN(vstore, LANES)(value, 0, to)
#endif

typedef WIDE(REAL) lanes;
typedef WIDE(REAL_BITS) lane_bits;
#define as_lanes JOIN(as_, WIDE(REAL))
#define as_lane_bits JOIN(as_, WIDE(REAL_BITS))

// One instruction each on a CPU, where fmin and fmax also sort out NaN.
INLINE lanes lesser(lanes a, lanes b) {
  return a < b ? a : b;
}
INLINE lanes greater(lanes a, lanes b) {
  return a > b ? a : b;
}
