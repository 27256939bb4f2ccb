find_package(Threads REQUIRED)

add_library(idwgrid_io STATIC
  crs.cpp
  gdal_messages.cpp
  model_settings.cpp
  read_points.cpp
  staged_file.cpp
  write_raster.cpp
  raster/cell_type.cpp
  raster/empty_raster.cpp
  raster/geotiff.cpp
  raster/verifier.cpp
  raster/windows.cpp
  text/columns.cpp
  text/layout.cpp
  text/line_blocks.cpp
  text/numbers.cpp
  text/plain_rows.cpp
  text/records.cpp
  text/rows.cpp
  text/table.cpp)
add_library(idwgrid::io ALIAS idwgrid_io)
target_compile_definitions(idwgrid_io PRIVATE IDWGRID_VERSION="${PROJECT_VERSION}")
target_include_directories(idwgrid_io PRIVATE ..)
target_link_libraries(idwgrid_io PUBLIC idwgrid::core PRIVATE GDAL::GDAL Threads::Threads)
