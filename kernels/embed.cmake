# Writes OUTPUT, a C++ list of {name, text} for each .cl file beside this script.
file(GLOB kernels ${CMAKE_CURRENT_LIST_DIR}/*.cl)
set(entries "")
foreach(kernel IN LISTS kernels)
  get_filename_component(name ${kernel} NAME_WE)
  file(READ ${kernel} text)
  string(APPEND entries "{\"${name}\", R\"kernel(${text})kernel\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${entries}")
