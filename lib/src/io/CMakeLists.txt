find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(idwgrid_io STATIC ${sources})
add_library(idwgrid::io ALIAS idwgrid_io)
target_compile_definitions(idwgrid_io PRIVATE IDWGRID_VERSION="${PROJECT_VERSION}")
target_include_directories(idwgrid_io PRIVATE ..)
target_link_libraries(idwgrid_io PUBLIC idwgrid::core PRIVATE GDAL::GDAL Threads::Threads)
