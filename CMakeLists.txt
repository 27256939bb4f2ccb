cmake_minimum_required(VERSION 3.22)
project(idwgrid VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Inverse distance weighting of survey points onto rasters, on OpenCL")

# A Python wheel holds the core alone, so that it can't clash with another package's GDAL.
if(SKBUILD)
  set(IDWGRID_BUILD_IO OFF)
endif()
option(IDWGRID_BUILD_IO "Build idwgrid::io and the command, which need GDAL and Boost" ON)
option(IDWGRID_BUILD_TESTS "Build the tests and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(IDWGRID_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Distances are defined as unfused double arithmetic, so the compiler may not contract them.
add_compile_options(-ffp-contract=off -fno-math-errno)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${IDWGRID_WERROR}>:-Werror>)

add_subdirectory(lib)

if(SKBUILD)
  add_subdirectory(lib/python)
endif()

if(IDWGRID_BUILD_IO)
  find_package(GDAL 3.4 REQUIRED)
  add_subdirectory(lib/src/io)
  add_subdirectory(app)
  if(IDWGRID_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
