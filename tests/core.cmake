# The tests of idwgrid::core.
file(GLOB sources CONFIGURE_DEPENDS
  *_test.cpp methods/*.cpp model/*.cpp opencl/*.cpp support/scenes.cpp support/ways.cpp)
add_executable(idwgrid_core_tests ${sources})
target_link_libraries(idwgrid_core_tests PRIVATE idwgrid_test_main)

# Much of the time goes to compiling kernels, on one core, so the files run side by side.
list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME core.${name} COMMAND idwgrid_core_tests --filenames-as-tags "[#${name}]~[long]")
endforeach()

# Oclgrind reports races and bad accesses without failing, so any report fails the test. It
# preloads its library, which a sanitizer doesn't allow.
find_program(OCLGRIND oclgrind)
add_test(NAME core.oclgrind
  COMMAND ${OCLGRIND} --data-races --uniform-writes --check-api $<TARGET_FILE:idwgrid_core_tests> "[oclgrind]")
set_tests_properties(core.oclgrind PROPERTIES
  FAIL_REGULAR_EXPRESSION "Kernel: ;Oclgrind - ;OCLGRIND FATAL")
if(NOT OCLGRIND OR IDWGRID_SANITIZE)
  set_tests_properties(core.oclgrind PROPERTIES DISABLED ON)
endif()
