# Installs the libraries, their headers and the CMake package. Each library has its own file of
# targets, so that a user of the core alone needs no GDAL.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/idwgrid)

set(parts core)
set(unused_headers REGEX "/include/idwgrid/(io|gdal|jobs)\\.hpp$" EXCLUDE)
if(IDWGRID_BUILD_IO)
  list(APPEND parts io)
  set(unused_headers "")
endif()
install(DIRECTORY lib/include/idwgrid TYPE INCLUDE COMPONENT library ${unused_headers})
foreach(part IN LISTS parts)
  install(TARGETS idwgrid_${part} EXPORT idwgrid-${part} COMPONENT library
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT idwgrid-${part} NAMESPACE idwgrid:: DESTINATION ${package_folder}
          COMPONENT library)
endforeach()

# Users look for GDAL in the way that found it here.
if(GDAL_DIR)
  set(gdal_search CONFIG)
else()
  set(gdal_search MODULE)
endif()
configure_file(lib/cmake/idwgrid-config.cmake.in package/idwgrid-config.cmake @ONLY)
write_basic_package_version_file(package/idwgrid-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/idwgrid-config.cmake
              ${PROJECT_BINARY_DIR}/package/idwgrid-config-version.cmake
        DESTINATION ${package_folder} COMPONENT library)

# A LASzip that the linker wouldn't find by itself, such as one in a build folder, is copied along.
set(copied_libraries "")
if(IDWGRID_HAS_LASZIP)
  cmake_path(GET LASzip_LIBRARY PARENT_PATH laszip_folder)
  if(laszip_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    set(installed_laszip laszip)
  else()
    set(copied_libraries ${CMAKE_INSTALL_LIBDIR}/idwgrid)
    file(GLOB laszip_files ${LASzip_LIBRARY}*)
    install(FILES ${laszip_files} DESTINATION ${copied_libraries} COMPONENT command)
    cmake_path(GET LASzip_LIBRARY FILENAME laszip_name)
    cmake_path(APPEND installed_laszip "$<INSTALL_PREFIX>" ${copied_libraries} ${laszip_name})
  endif()
  target_link_libraries(idwgrid_io INTERFACE $<INSTALL_INTERFACE:$<LINK_ONLY:${installed_laszip}>>)
endif()

if(IDWGRID_BUILD_COMMAND)
  if(copied_libraries)
    file(RELATIVE_PATH path ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/idwgrid)
    set_property(TARGET idwgrid APPEND PROPERTY INSTALL_RPATH $ORIGIN/${path})
  endif()
  # So that it runs with the GDAL that it was built against, wherever that is.
  set_target_properties(idwgrid PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(DIRECTORY docs/ TYPE DOC COMPONENT command)
endif()
