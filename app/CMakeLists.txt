find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)

# Only these two commands see the library's private headers.
file(GLOB sources CONFIGURE_DEPENDS tune.cpp gdal_grid/*.cpp)
add_library(idwgrid_private_commands OBJECT ${sources})
target_include_directories(idwgrid_private_commands PRIVATE . ${PROJECT_SOURCE_DIR}/lib/src)
target_compile_definitions(idwgrid_private_commands PRIVATE IDWGRID_VERSION="${PROJECT_VERSION}")
target_link_libraries(idwgrid_private_commands PRIVATE idwgrid::io)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(tune|system_[a-z]+)\\.cpp$")
add_executable(idwgrid ${sources})
target_compile_definitions(idwgrid PRIVATE IDWGRID_VERSION="${PROJECT_VERSION}")
target_link_libraries(idwgrid PRIVATE idwgrid_private_commands idwgrid::io Boost::program_options)
if(WIN32)
  target_sources(idwgrid PRIVATE system_windows.cpp package/utf8.$<IF:$<BOOL:${MSVC}>,manifest,rc>)
  set_source_files_properties(system_windows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(idwgrid PRIVATE shlwapi)
else()
  target_sources(idwgrid PRIVATE system_posix.cpp)
endif()

if(IDWGRID_INSTALL)
  install(TARGETS idwgrid COMPONENT command)
  install(FILES package/completion.bash RENAME idwgrid
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT command)
  # The manual is made by running the program.
  if(NOT CMAKE_CROSSCOMPILING)
    set(script ${CMAKE_CURRENT_SOURCE_DIR}/package/manual.cmake)
    set(manual ${CMAKE_CURRENT_BINARY_DIR}/idwgrid.1.gz)
    set_property(TARGET idwgrid APPEND PROPERTY LINK_DEPENDS ${script})
    add_custom_command(TARGET idwgrid POST_BUILD BYPRODUCTS ${manual} VERBATIM
      COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:idwgrid> -DOUTPUT=${manual} -P ${script})
    install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT command)
  endif()
endif()
