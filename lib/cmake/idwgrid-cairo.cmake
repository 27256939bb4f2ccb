# Cairo has no CMake package, and its pkg-config file asks for the headers of all that it links.
find_path(Cairo_INCLUDE_DIR cairo/cairo.h)
find_library(Cairo_LIBRARY cairo)
if(Cairo_INCLUDE_DIR AND Cairo_LIBRARY AND NOT TARGET idwgrid::cairo)
  add_library(idwgrid::cairo UNKNOWN IMPORTED)
  set_target_properties(idwgrid::cairo PROPERTIES
    IMPORTED_LOCATION ${Cairo_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${Cairo_INCLUDE_DIR})
endif()
