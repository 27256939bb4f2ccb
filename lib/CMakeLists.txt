find_package(Threads REQUIRED)

add_library(idwgrid_core STATIC
  src/interpolator.cpp
  src/methods/reference.cpp
  src/model/engine.cpp
  src/model/grid.cpp
  src/model/model.cpp
  src/model/points.cpp
  src/model/targets.cpp
  src/threads/parallel.cpp)
add_library(idwgrid::core ALIAS idwgrid_core)
target_compile_features(idwgrid_core PUBLIC cxx_std_20)
target_include_directories(idwgrid_core PUBLIC include PRIVATE src)
target_link_libraries(idwgrid_core PRIVATE Threads::Threads)
