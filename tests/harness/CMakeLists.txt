set(sample ${PROJECT_SOURCE_DIR}/samples/meuse.csv)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sample})
file(READ ${sample} meuse)
file(CONFIGURE OUTPUT meuse.inc CONTENT "R\"csv(@meuse@)csv\"\n" @ONLY)

add_library(idwgrid_harness STATIC las_file.cpp process.cpp raster_file.cpp scratch.cpp
                                   vector_file.cpp)
target_compile_options(idwgrid_harness PRIVATE ${IDWGRID_LIGHT_FLAGS})
target_compile_definitions(idwgrid_harness
  PRIVATE IDWGRID_TEST_INPUTS="${PROJECT_SOURCE_DIR}/tests/inputs")
target_include_directories(idwgrid_harness
  PUBLIC .. ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/lib/src)
target_link_libraries(idwgrid_harness PUBLIC idwgrid::io GDAL::GDAL)
