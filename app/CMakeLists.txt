find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(idwgrid ${sources})
target_compile_definitions(idwgrid PRIVATE IDWGRID_VERSION="${PROJECT_VERSION}")
target_include_directories(idwgrid PRIVATE . ${PROJECT_SOURCE_DIR}/lib/src)
# GDAL is here for its JSON writer alone.
target_link_libraries(idwgrid PRIVATE idwgrid::io Boost::program_options GDAL::GDAL)

install(TARGETS idwgrid)
