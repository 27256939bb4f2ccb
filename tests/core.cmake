# The tests of idwgrid::core.
find_package(hwy REQUIRED NO_MODULE)
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp methods/*.cpp
  model/*.cpp opencl/*.cpp pipeline/*.cpp release/*.cpp support/scenes.cpp support/ways.cpp)
add_executable(idwgrid_core_tests ${sources})
target_link_libraries(idwgrid_core_tests PRIVATE idwgrid_test_main hwy::hwy)
target_compile_definitions(idwgrid_core_tests
  PRIVATE IDWGRID_RELEASED_CACHE="${CMAKE_CURRENT_SOURCE_DIR}/release/cache")
idwgrid_add_file_tests(core ${sources})

# Oclgrind reports races and bad accesses without failing, so any report fails the test. It
# preloads its library, which a sanitizer doesn't allow.
find_program(OCLGRIND oclgrind)
idwgrid_add_cases(core.oclgrind
  ${OCLGRIND} --data-races --uniform-writes --check-api $<TARGET_FILE:idwgrid_core_tests> "[oclgrind]")
set_property(TEST core.oclgrind APPEND PROPERTY
  FAIL_REGULAR_EXPRESSION "Kernel: " "Oclgrind - " "OCLGRIND FATAL")
if(NOT OCLGRIND OR IDWGRID_SANITIZE)
  set_tests_properties(core.oclgrind PROPERTIES DISABLED ON)
endif()
