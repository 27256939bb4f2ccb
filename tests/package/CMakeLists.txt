# A project that uses idwgrid::core: installed, or with -DIDWGRID_SOURCE=FOLDER as a subdirectory.
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)
enable_testing()

if(IDWGRID_SOURCE)
  add_subdirectory(${IDWGRID_SOURCE} idwgrid)
else()
  find_package(idwgrid 0.1 REQUIRED COMPONENTS ${PARTS})
endif()

add_executable(user core_user.cpp)
target_link_libraries(user PRIVATE idwgrid::core)
add_test(NAME user COMMAND user)
