# `cpack` makes two Debian packages: the command, and the library for those who link it.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The idwgrid project" CACHE STRING "The Maintainer of the .deb files")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_COMMAND_PACKAGE_NAME idwgrid)
set(CPACK_DEBIAN_COMMAND_PACKAGE_SECTION science)
set(CPACK_DEBIAN_COMMAND_PACKAGE_RECOMMENDS "fonts-dejavu-core")
# It is loaded only for a picture, so dpkg-shlibdeps can't see it.
set(CPACK_DEBIAN_COMMAND_PACKAGE_DEPENDS libcairo2)
set(CPACK_DEBIAN_COMMAND_PACKAGE_SUGGESTS bash-completion)
set(CPACK_DEBIAN_COMMAND_DESCRIPTION
    "The command, which reads tables, vector files and LAS, and writes GeoTIFF.")

# The static library holds calls into one minor version of GDAL.
string(REGEX MATCH "^([0-9]+)\\.([0-9]+)" gdal_minor ${GDAL_VERSION})
math(EXPR next "${CMAKE_MATCH_2} + 1")
set(needs "idwgrid (= ${PROJECT_VERSION})" libeigen3-dev libhwy-dev ocl-icd-opencl-dev
          "libgdal-dev (>= ${gdal_minor})" "libgdal-dev (<< ${CMAKE_MATCH_1}.${next})")
if(IDWGRID_HAS_LASZIP AND NOT copied_libraries)
  list(APPEND needs liblaszip-dev)
endif()
list(JOIN needs ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libidwgrid-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The C++ headers, static libraries and CMake package.")

include(CPack)
