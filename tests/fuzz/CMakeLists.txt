option(IDWGRID_BUILD_FUZZERS "Build the libFuzzer targets, which need Clang" OFF)

set(library ${PROJECT_SOURCE_DIR}/lib/src)
add_library(idwgrid_fuzz OBJECT EXCLUDE_FROM_ALL algorithm.cpp instruments.cpp landxml.cpp las.cpp
                                                 table.cpp)
target_include_directories(idwgrid_fuzz PUBLIC .. ${library} ${PROJECT_SOURCE_DIR}/app
                           ${PROJECT_SOURCE_DIR}/lib/include)
target_link_libraries(idwgrid_fuzz PUBLIC GDAL::GDAL)

if(NOT IDWGRID_BUILD_FUZZERS)
  # The target then only shows these files to clang-tidy.
  target_sources(idwgrid_fuzz PRIVATE entry.cpp seeds.cpp)
  target_compile_definitions(idwgrid_fuzz PRIVATE IDWGRID_FUZZ_TARGET=table)
  target_link_libraries(idwgrid_fuzz PRIVATE idwgrid::core)
  return()
endif()

# The fuzzers have their own instrumented copy of the readers.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${library}/base/*.cpp ${library}/pipeline/checks/*.cpp
     ${library}/io/gdal/*.cpp ${library}/io/las/*.cpp ${library}/io/read/*.cpp
     ${library}/io/table/*.cpp ${library}/io/vector/*.cpp)
target_sources(idwgrid_fuzz PRIVATE ${sources} ${PROJECT_SOURCE_DIR}/app/gdal_grid/algorithm.cpp)
set(sanitizers -fsanitize=fuzzer,address,undefined,float-cast-overflow)
target_compile_options(idwgrid_fuzz PUBLIC ${sanitizers} -fno-sanitize-recover=all -O1 -g1)
target_compile_definitions(idwgrid_fuzz PRIVATE IDWGRID_FUZZING _GLIBCXX_ASSERTIONS)
target_link_options(idwgrid_fuzz PUBLIC ${sanitizers})
target_link_libraries(idwgrid_fuzz PUBLIC idwgrid::core ${PROJ_LIBRARY})
target_include_directories(idwgrid_fuzz SYSTEM PRIVATE ${PROJ_INCLUDE_DIR})

add_executable(idwgrid_fuzz_seeds EXCLUDE_FROM_ALL seeds.cpp ../harness/las_file.cpp)
target_include_directories(idwgrid_fuzz_seeds PRIVATE ..)
add_custom_target(idwgrid_fuzzers COMMAND idwgrid_fuzz_seeds ${PROJECT_BINARY_DIR}/corpus)

if(IDWGRID_HAS_LASZIP)
  foreach(target idwgrid_fuzz idwgrid_fuzz_seeds)
    target_compile_definitions(${target} PRIVATE IDWGRID_HAS_LASZIP)
    target_include_directories(${target} SYSTEM PRIVATE ${LASzip_INCLUDE_DIR})
    target_link_libraries(${target} PUBLIC ${LASzip_LIBRARY})
  endforeach()
endif()

foreach(name algorithm instruments landxml las table)
  add_executable(idwgrid_fuzz_${name} EXCLUDE_FROM_ALL entry.cpp)
  target_compile_definitions(idwgrid_fuzz_${name} PRIVATE IDWGRID_FUZZ_TARGET=${name})
  target_link_libraries(idwgrid_fuzz_${name} PRIVATE idwgrid_fuzz)
  add_dependencies(idwgrid_fuzzers idwgrid_fuzz_${name})
endforeach()
