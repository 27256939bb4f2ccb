cmake_minimum_required(VERSION 3.22)
project(idwgrid VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Inverse distance weighting of survey points onto rasters, on OpenCL")

# A Python wheel holds the core alone, so that it can't clash with another package's GDAL.
if(SKBUILD)
  set(IDWGRID_BUILD_IO OFF)
  set(IDWGRID_INSTALL OFF)
endif()
include(CMakeDependentOption)
option(IDWGRID_BUILD_IO "Build idwgrid::io, which needs GDAL" ON)
cmake_dependent_option(IDWGRID_BUILD_COMMAND "Build the command, which needs Boost"
                       ${PROJECT_IS_TOP_LEVEL} IDWGRID_BUILD_IO OFF)
cmake_dependent_option(IDWGRID_BUILD_TESTS "Build the tests and the benchmark"
                       ${PROJECT_IS_TOP_LEVEL} IDWGRID_BUILD_COMMAND OFF)
option(IDWGRID_INSTALL "Add the rules that install idwgrid" ${PROJECT_IS_TOP_LEVEL})
option(IDWGRID_WERROR "Treat compiler warnings as errors" OFF)
set(IDWGRID_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT DEFINED CMAKE_UNITY_BUILD_BATCH_SIZE)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  # The enclosing project's flags reach these files. Its choice of warnings must not stop the build,
  # and fast arithmetic would void the tests for NaN and the compensated sums.
  add_compile_options(-w -fno-fast-math)
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set(CMAKE_UNITY_BUILD ON)
  endif()
endif()
# Distances are defined as unfused double arithmetic, so the compiler may not contract them.
add_compile_options(-ffp-contract=off -fno-math-errno)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

  # Joining files makes one's local names shadow another's private ones.
  if(CMAKE_UNITY_BUILD)
    set(shadow $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local>)
  else()
    set(shadow -Wshadow)
  endif()
  add_compile_options(-Wall -Wextra -Wpedantic ${shadow} -Wno-missing-field-initializers
                      $<$<BOOL:${IDWGRID_WERROR}>:-Werror>)
endif()

if(IDWGRID_SANITIZE)
  # Optimising instrumented code takes longer than running it, but for the core: see lib/.
  add_compile_options(-fsanitize=${IDWGRID_SANITIZE} -fno-sanitize-recover=all -O0 -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${IDWGRID_SANITIZE})
endif()

if(IDWGRID_INSTALL)
  include(GNUInstallDirs)
endif()

add_subdirectory(lib)
if(SKBUILD)
  add_subdirectory(lib/python)
endif()
if(IDWGRID_BUILD_IO)
  # With two GDALs about, CMake's own search can pair one's headers with the other's library.
  set(CMAKE_FIND_PACKAGE_PREFER_CONFIG ON)
  find_package(GDAL 3.4 REQUIRED)
  unset(CMAKE_FIND_PACKAGE_PREFER_CONFIG)
  add_subdirectory(lib/src/io)
endif()
if(IDWGRID_BUILD_COMMAND)
  add_subdirectory(app)
endif()
if(IDWGRID_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(IDWGRID_INSTALL)
  include(lib/cmake/install.cmake)
  if(PROJECT_IS_TOP_LEVEL AND IDWGRID_BUILD_COMMAND)
    include(app/package/debian.cmake)
  endif()
endif()
