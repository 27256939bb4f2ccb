find_package(Eigen3 REQUIRED NO_MODULE)
find_package(hwy REQUIRED NO_MODULE)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_path(OPENCL_HPP_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} REQUIRED)

file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded/kernels.inc)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} -P ${PROJECT_SOURCE_DIR}/kernels/embed.cmake
  DEPENDS ${kernels} ${PROJECT_SOURCE_DIR}/kernels/embed.cmake
  COMMENT "Embedding the kernels")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/lib/src/(io|jobs)/")
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "_posix\\.cpp$")
  # The macros of windows.h would reach the files that join it.
  set_source_files_properties(src/base/system_windows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  list(FILTER sources EXCLUDE REGEX "_windows\\.cpp$")
endif()
add_library(idwgrid_core STATIC ${sources} ${embedded})
add_library(idwgrid::core ALIAS idwgrid_core)
set_target_properties(idwgrid_core PROPERTIES EXPORT_NAME core)
target_compile_features(idwgrid_core PUBLIC cxx_std_20)
target_compile_definitions(idwgrid_core PRIVATE
  CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_ENABLE_EXCEPTIONS)
target_include_directories(idwgrid_core
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE src ${CMAKE_CURRENT_BINARY_DIR}/embedded)
target_include_directories(idwgrid_core SYSTEM PRIVATE ${OPENCL_HPP_DIR})
target_link_libraries(idwgrid_core PUBLIC Eigen3::Eigen
                                   PRIVATE hwy::hwy OpenCL::OpenCL Threads::Threads)
if(IDWGRID_SANITIZE)
  target_compile_options(idwgrid_core PRIVATE -Og)
endif()

# The readers that need no GDAL. idwgrid::io and the Python wheel each take these objects, and each
# define what io/gdal/services.hpp declares.
if(IDWGRID_BUILD_IO OR SKBUILD)
  find_package(Iconv REQUIRED)
  file(GLOB tables CONFIGURE_DEPENDS src/io/table/*.cpp)
  set(readers las/cloud las/header las/projection las/records read/bands_by read/check_inputs
    read/extras read/heights read/join read/signatures read/spill read/survey read/table_places
    read/text_table read/values vector/features vector/fields vector/instruments)
  list(TRANSFORM readers REPLACE "^.+$" "${CMAKE_CURRENT_SOURCE_DIR}/src/io/\\0.cpp")
  add_library(idwgrid_readers OBJECT ${readers} ${tables})
  target_include_directories(idwgrid_readers PRIVATE src)
  target_link_libraries(idwgrid_readers PUBLIC idwgrid::core Iconv::Iconv)
endif()

# A file named *_simd.cpp includes itself once for each kind of vector, so it can't join others.
list(FILTER sources INCLUDE REGEX "_simd\\.cpp$")
set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS "${IDWGRID_VECTOR_FLAGS}")
