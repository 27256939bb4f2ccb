// The kinds of vector that the host's code is compiled for. Highway picks among them at run time.
//
// A file with such code is named *_simd.cpp, and starts like this:
//
//     #define HWY_TARGET_INCLUDE "task/example_simd.cpp"
//     #include "task/simd_targets.hpp"
//     // Then, once for each kind:
//     #include <hwy/foreach_target.h>
//     #include "task/simd.hpp"
#pragma once

// Each costs a compilation, so x86 keeps AVX-512, AVX2 and a baseline, which may have one lane, and
// Arm keeps NEON. Vectors whose length is unknown when compiling can't be put into arrays.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
