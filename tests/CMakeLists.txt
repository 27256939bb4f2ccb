find_package(Catch2 REQUIRED)

add_library(idwgrid_test_main STATIC main.cpp)
target_include_directories(idwgrid_test_main PUBLIC . ${PROJECT_SOURCE_DIR}/lib/src)
target_link_libraries(idwgrid_test_main PUBLIC idwgrid::core Catch2::Catch2)

# Registers the cases of `target` that are tagged [.data]. They show as skipped unless
# IDWGRID_TEST_DATA names the folder of real data.
function(idwgrid_add_data_test name target)
  add_test(NAME ${name} COMMAND ${target} "[data]")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()
include(core.cmake)
