find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)

add_executable(idwgrid
  main.cpp
  devices.cpp
  grid.cpp
  interrupts.cpp
  messages.cpp
  progress_bar.cpp
  summary.cpp
  options/arguments.cpp
  options/engine.cpp
  options/grid.cpp
  options/input.cpp
  options/model.cpp
  options/output.cpp)
target_compile_definitions(idwgrid PRIVATE IDWGRID_VERSION="${PROJECT_VERSION}")
target_include_directories(idwgrid PRIVATE . ${PROJECT_SOURCE_DIR}/lib/src)
# GDAL is here for its JSON writer alone.
target_link_libraries(idwgrid PRIVATE idwgrid::io Boost::program_options GDAL::GDAL)

install(TARGETS idwgrid)
