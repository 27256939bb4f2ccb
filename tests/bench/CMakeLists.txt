add_library(idwgrid_timing STATIC commands.cpp inputs.cpp sampled_error.cpp)
target_link_libraries(idwgrid_timing PUBLIC idwgrid_harness)
target_compile_options(idwgrid_timing PUBLIC ${IDWGRID_LIGHT_FLAGS})

add_executable(idwgrid_bench cases.cpp main.cpp measure.cpp)
add_executable(idwgrid_scaling scaling/main.cpp scaling/plot.cpp scaling/series.cpp)
foreach(program idwgrid_bench idwgrid_scaling)
  target_link_libraries(${program} PRIVATE idwgrid_timing)
  add_dependencies(${program} idwgrid)
endforeach()

add_executable(idwgrid_kernel_bench kernels.cpp)
target_include_directories(idwgrid_kernel_bench PRIVATE ${PROJECT_SOURCE_DIR}/lib/src)
target_link_libraries(idwgrid_kernel_bench PRIVATE idwgrid::core)

# An optional peer. It gets every optimisation that this processor allows, and so can't link
# idwgrid_timing, which passes on -O1.
find_path(NANOFLANN_INCLUDE_DIR nanoflann.hpp)
if(NANOFLANN_INCLUDE_DIR AND IDWGRID_LIGHT_FLAGS)
  add_executable(idwgrid_nanoflann nanoflann_loop.cpp)
  target_include_directories(idwgrid_nanoflann SYSTEM PRIVATE ${NANOFLANN_INCLUDE_DIR})
  target_include_directories(idwgrid_nanoflann PRIVATE ${PROJECT_SOURCE_DIR}/lib/src)
  target_link_libraries(idwgrid_nanoflann PRIVATE idwgrid::io GDAL::GDAL)
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-march=native IDWGRID_HAS_MARCH_NATIVE)
  target_compile_options(idwgrid_nanoflann PRIVATE -O3 -ffp-contract=fast
                         $<$<BOOL:${IDWGRID_HAS_MARCH_NATIVE}>:-march=native>)
  add_dependencies(idwgrid_bench idwgrid_nanoflann)
endif()
