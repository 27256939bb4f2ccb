# Every flag that depends on the compiler. It sets three lists for the other files:
#   IDWGRID_VECTOR_FLAGS   for the files of vector code
#   IDWGRID_LIGHT_FLAGS    for code that takes longer to compile than to run
#   IDWGRID_QUIET_FLAGS    for code that isn't ours
if(MSVC)
  set(IDWGRID_QUIET_FLAGS /w)
  add_compile_options(/utf-8 /bigobj /permissive- /fp:precise)
  add_compile_definitions(NOMINMAX _USE_MATH_DEFINES)
  if(PROJECT_IS_TOP_LEVEL)
    add_compile_options(/W3 $<$<BOOL:${IDWGRID_WERROR}>:/WX>)
  endif()
elseif(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  set(IDWGRID_LIGHT_FLAGS -O1)
  set(IDWGRID_QUIET_FLAGS -w)
  if(NOT PROJECT_IS_TOP_LEVEL)
    # The enclosing project's flags reach these files. Its choice of warnings must not stop the
    # build, and fast arithmetic would void the tests for NaN and the compensated sums.
    add_compile_options(-w -fno-fast-math)
  endif()
  # Distances are defined as unfused double arithmetic, so the compiler may not contract them.
  add_compile_options(-ffp-contract=off -fno-math-errno)

  if(PROJECT_IS_TOP_LEVEL)
    # Joining files makes one's local names shadow another's private ones.
    if(CMAKE_UNITY_BUILD)
      set(shadow $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local>)
    else()
      set(shadow -Wshadow)
    endif()
    add_compile_options(-Wall -Wextra -Wpedantic ${shadow} -Wno-missing-field-initializers
                        $<$<BOOL:${IDWGRID_WERROR}>:-Werror>)
  endif()

  if(IDWGRID_SANITIZE)
    # Optimising instrumented code takes longer than running it, but for the core: see lib/.
    add_compile_options(-fsanitize=${IDWGRID_SANITIZE} -fno-sanitize-recover=all -O0 -g1)
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=${IDWGRID_SANITIZE})
    set(IDWGRID_VECTOR_FLAGS -Og)
    set(IDWGRID_LIGHT_FLAGS "")
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC interleaves the steps of independent vectors only when asked. Version 12 can also rewrite
    # a loop's addresses from a base of 0, take that for a null pointer, and drop calls to the function.
    set(IDWGRID_VECTOR_FLAGS -fschedule-insns -fsched-pressure -fno-delete-null-pointer-checks)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    # Highway compiles its NEON for this, and GCC can't inline that into plainer code. Highway
    # still asks the processor what it has.
    list(APPEND IDWGRID_VECTOR_FLAGS -march=armv8-a+crypto)
    add_compile_options(-Wno-psabi)
  endif()
  if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # On Windows GCC can't align the stack for wide vectors.
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wa,-mbig-obj,-muse-unaligned-vector-move>)
    # Each thread gets the 8 MB of stack that it has on Linux.
    add_link_options(-Wl,--stack=8388608)
  endif()
endif()
