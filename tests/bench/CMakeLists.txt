add_library(idwgrid_timing STATIC commands.cpp inputs.cpp sampled_error.cpp)
target_link_libraries(idwgrid_timing PUBLIC idwgrid_harness)

add_executable(idwgrid_bench cases.cpp main.cpp measure.cpp)
add_executable(idwgrid_scaling scaling/main.cpp scaling/plot.cpp scaling/series.cpp)
foreach(program idwgrid_bench idwgrid_scaling)
  target_link_libraries(${program} PRIVATE idwgrid_timing)
  add_dependencies(${program} idwgrid)
endforeach()
