# A project of its own, built against an installed idwgrid. README.md has the commands.
cmake_minimum_required(VERSION 3.22)
project(idwgrid_samples LANGUAGES CXX)

find_package(idwgrid REQUIRED)
enable_testing()

# Builds NAME.cpp, with a test that runs it on any further arguments and expects `output`.
function(add_sample name libraries output)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE ${libraries})
  add_test(NAME ${name} COMMAND ${name} ${ARGN})
  string(REPLACE "." "\\." pattern "^${output}\n$")
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}")
endfunction()

# Between two points, power 1 gives a straight line.
add_sample(arrays idwgrid::core "monday: 3.00 5.00 7.00\ntuesday: 10.00 6.00 2.00")
# Each tile is nearest to the point at its centre.
add_sample(tiles idwgrid::core "a tile from 1.00 to 1.00\na tile from 2.00 to 2.00
a tile from 3.00 to 3.00\na tile from 4.00 to 4.00")
# The markets weigh 4:1:1 and 0:1:9.
add_sample(weights idwgrid::core "rice 4.50, beans 5.00\nrice 8.70, beans 3.80")

if(TARGET idwgrid::io)
  add_sample(layer_to_dataset "idwgrid::io;GDAL::GDAL" "level: 3.00 5.00 7.00")
  # The points span 178,605 to 181,390 and 329,714 to 333,611.
  add_sample(file_to_raster idwgrid::io "155 points onto 70 x 99 cells"
             ${PROJECT_SOURCE_DIR}/meuse.csv zinc zinc.tif)
  add_test(NAME remove_raster COMMAND ${CMAKE_COMMAND} -E rm zinc.tif)
  set_tests_properties(remove_raster PROPERTIES FIXTURES_CLEANUP raster)
  set_tests_properties(file_to_raster PROPERTIES FIXTURES_REQUIRED raster)

  add_executable(whole_job whole_job.cpp)
  target_link_libraries(whole_job PRIVATE idwgrid::io)
  find_program(IDWGRID_COMMAND idwgrid)
  add_test(NAME whole_job
           COMMAND ${CMAKE_COMMAND} -DSAMPLE=$<TARGET_FILE:whole_job> -DPROGRAM=${IDWGRID_COMMAND}
                   -P ${PROJECT_SOURCE_DIR}/whole_job_test.cmake)
endif()
