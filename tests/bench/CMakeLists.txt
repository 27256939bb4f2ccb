add_executable(idwgrid_bench cases.cpp inputs.cpp main.cpp measure.cpp)
target_link_libraries(idwgrid_bench PRIVATE idwgrid_harness)
add_dependencies(idwgrid_bench idwgrid)
