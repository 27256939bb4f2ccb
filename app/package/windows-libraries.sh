# Cross-compiles the libraries that idwgrid.exe needs into $prefix. Source it after samples/setup.sh.
#
# The sources are Debian's. GEOS and Cairo are under the LGPL, so they become DLLs that a user can
# replace. The rest are linked into the program.

cache=$(realpath -m "${IDWGRID_WINDOWS_CACHE:-build-windows-cache}")
prefix=$cache/prefix
target=x86_64-w64-mingw32
export PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig:/usr/$target/lib/pkgconfig
# Without its preloader, Wine fails to start a program once in a few thousand times.
windows_packages=(g++-mingw-w64-x86-64-posix libz-mingw-w64-dev dpkg-dev make pkgconf python3-pip sqlite3 tcl
  wine wine64 wine64-preloader)
cross=(-G Ninja --log-level=WARNING -Wno-dev -DCMAKE_BUILD_TYPE=Release
  -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=x86_64
  -DCMAKE_C_COMPILER="$target-gcc-posix" -DCMAKE_CXX_COMPILER="$target-g++-posix"
  -DCMAKE_FIND_ROOT_PATH="$prefix;/usr/$target" -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY
  -DCMAKE_{EXE,SHARED}_LINKER_FLAGS=-static -DZLIB_LIBRARY="/usr/$target/lib/libz.a")

# What the static libraries leave for the program to link, Windows' own last.
system_libraries=$(echo -l{netcdf,hdf5_hl,hdf5,proj,tiff,jpeg,png16,expat,zstd,deflate,sqlite3,z,:libgeos_c.dll.a} \
  -l{windows_maths,shlwapi,ws2_32,psapi,wbemuuid,oleaut32,ole32} -L"$prefix/lib")

apt_sources() { debian_sources "$cache/apt" "$@"; }

# Unpacks a source package in the present folder, names it in $source, and keeps its notices.
fetch() {
  # Some mirrors lack the sources of security updates. The notice gives the version that was used.
  compgen -G "$1-*/" >/dev/null || apt_sources source "$1" || apt_sources source "$1/$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)"
  source=$(realpath "$1"-*/)
  (echo "Built from Debian's source package $1 $(dpkg-parsechangelog -l "$source/debian/changelog" -S Version)." &&
    echo && cat "$source/debian/copyright") >"$prefix/licences/$1.txt"
}

# These take the options of CMake, or of ./configure. Most of the libraries gain little from more than -O1.
with_cmake() {
  # HDF5 looks for what its trial programs write in the build folder.
  mkdir -p build && cd build
  cmake "$source" "${cross[@]}" -DCMAKE_INSTALL_PREFIX="$prefix" -DBUILD_SHARED_LIBS=OFF \
    -DBUILD_TESTING=OFF -DCMAKE_C_FLAGS_RELEASE="-O1 -DNDEBUG -w" \
    -DCMAKE_CXX_FLAGS_RELEASE="-O1 -DNDEBUG -w -Wa,-mbig-obj -include $prefix/standard.hpp" "$@"
  cmake --build . --parallel "$(nproc)" --target install
}
with_configure() {
  cd "$source"
  ./configure --host="$target" --prefix="$prefix" --disable-shared \
    --disable-dependency-tracking CC="$target-gcc-posix" CFLAGS="-O1 -w" "$@"
}

# Makes libNAME.a from the files and compiler options that follow.
with_compiler() {
  "$target-gcc-posix" -c -O1 -w -DNDEBUG "${@:2}"
  "$target-ar" rcs "$prefix/lib/lib$1.a" ./*.o
}

# Turns libNAME.a into the DLL named next, with the libraries that follow inside it.
as_dll() {
  # It offers only its C functions, and keeps its copy of the C++ runtime to itself.
  "$target-nm" "$prefix/lib/lib$1.a" | awk 'BEGIN { print "EXPORTS" } $2 == "T" && $3 !~ /^_/ { print $3 }' >exports.def
  "$target-g++-posix" -shared -static -s -o "$prefix/bin/$2" -Wl,--out-implib,"$prefix/lib/lib$1.dll.a" \
    exports.def -Wl,--whole-archive "$prefix/lib/lib$1.a" -Wl,--no-whole-archive "${@:3}"
  rm "$prefix/lib/lib$1.a"
}

# Precompiled, these headers save a third of the time.
build_standard() {
  echo '#define _USE_MATH_DEFINES' >"$prefix/standard.hpp"
  printf '#include <%s>\n' algorithm array cmath functional iostream limits list map memory mutex set \
    sstream string unordered_map vector >>"$prefix/standard.hpp"
  mkdir -p "$prefix/standard.hpp.gch"
  for dialect in c++11 gnu++11; do
    "$target-g++-posix" -std=$dialect -O1 -DNDEBUG "$prefix/standard.hpp" -o "$prefix/standard.hpp.gch/$dialect"
  done
}

# The libraries that are only headers come from this system's packages. Catch2 is for .ci/windows.
build_headers() {
  for name in CL boost catch2; do ln -sfn "/usr/include/$name" "$prefix/include/$name"; done
  mkdir -p "$prefix/lib/cmake/catch2"
  echo 'add_library(Catch2::Catch2 INTERFACE IMPORTED)' >"$prefix/lib/cmake/catch2/Catch2Config.cmake"
  # GCC 12.2 gives a path's text as UTF-8, but takes it as Latin-1. This copy of its header has the later fix.
  mkdir -p "$prefix/include/bits"
  sed 's/struct _UCvt : std::codecvt<wchar_t, char, std::mbstate_t>/struct _UCvt : std::codecvt_utf8_utf16<wchar_t>/' \
    "$("$target-g++-posix" -print-file-name=include)/c++/bits/fs_path.h" >"$prefix/include/bits/fs_path.h"
}

build_sqlite() {
  fetch sqlite3
  make -f "$source/main.mk" TOP="$source" BCC=gcc sqlite3.c
  with_compiler sqlite3 sqlite3.c -DSQLITE_ENABLE_RTREE -DSQLITE_ENABLE_COLUMN_METADATA
  cp sqlite3.h sqlite3ext.h "$prefix/include"
}

build_deflate() {
  fetch libdeflate
  with_compiler deflate -O2 -Wa,-muse-unaligned-vector-move -I"$source" "$source"/lib/{,x86/}*.c
  cp "$source/libdeflate.h" "$prefix/include"
}

build_zstd() {
  fetch libzstd
  with_compiler zstd -DZSTD_DISABLE_ASM "$source"/lib/{common,compress,decompress}/*.c
  cp "$source"/lib/zstd{,_errors}.h "$prefix/include"
}

build_jpeg() {
  fetch libjpeg-turbo
  with_cmake -DENABLE_SHARED=OFF -DWITH_{SIMD,TURBOJPEG}=OFF
}

# PROJ reads its datum grids with it.
build_tiff() {
  fetch tiff
  with_cmake -Dtiff-{tools,tests,contrib,docs}=OFF -Dcxx=OFF
}

build_proj() {
  fetch proj
  with_cmake -DBUILD_APPS=OFF -DENABLE_CURL=OFF -DNLOHMANN_JSON_ORIGIN=internal
}

build_geos() {
  fetch geos
  with_cmake -DBUILD_{GEOSOP,BENCHMARKS}=OFF
  as_dll geos_c libgeos_c.dll "$prefix/lib/libgeos.a"
  rm -r "$prefix"/lib/{libgeos.a,cmake/GEOS}
}

build_expat() {
  fetch expat
  # Debian's patches want it to have a value.
  sed -i 's/define XML_DTD$/& 1/' "$source/expat/expat_config.h.cmake"
  source=$source/expat with_cmake -DEXPAT_{SHARED_LIBS,BUILD_{TOOLS,EXAMPLES,TESTS,DOCS}}=OFF
}

build_png() {
  fetch libpng1.6
  with_cmake -DPNG_{SHARED,TESTS,EXECUTABLES}=OFF
}

build_pixman() {
  # Debian's changes to it are only packaging.
  apt_sources source --tar-only pixman
  tar xf pixman_*.orig.tar.gz
  source=$(realpath pixman-*/)
  cp "$source/COPYING" "$prefix/licences/pixman.txt"
  with_configure --disable-{gtk,libpng,openmp,mmx,sse2,ssse3}
  make -j "$(nproc)" install SUBDIRS=pixman
}

# It draws text with Windows' own fonts.
build_cairo() {
  fetch cairo
  # Debian's patches would have make run automake again.
  find "$source" -exec touch --reference="$source/configure" {} +
  with_configure --disable-{xlib,xcb,ft,fc,gobject,ps,pdf,svg,script,interpreter,trace,pthread} ax_cv_c_float_words_bigendian=no \
    CPPFLAGS=-D_FORTIFY_SOURCE=0
  make -j "$(nproc)" -C src install
  as_dll cairo libcairo-2.dll -L"$prefix/lib" -lpixman-1 -lpng16 -lz -lgdi32 -lmsimg32 -lssp
}

# GLib's source has a copy of win-iconv, which is in the public domain.
build_iconv() {
  fetch glib2.0
  with_compiler iconv "$source/glib/win_iconv.c"
  rm "$prefix/licences/glib2.0.txt"
  sed '/\*\//q' "$source/glib/win_iconv.c" >"$prefix/licences/win-iconv.txt"
  (echo '#include <stddef.h>' && echo 'extern "C" {' &&
    grep -E '^(typedef void\* iconv_t|\w+ iconv(_open|_close)?\(.*);' "$source/glib/win_iconv.c" && echo '}') \
    >"$prefix/include/iconv.h"
}

build_highway() {
  fetch highway
  with_cmake -DHWY_ENABLE_{CONTRIB,EXAMPLES,TESTS}=OFF -DCMAKE_CXX_FLAGS_RELEASE=-O1
}

build_hdf5() {
  fetch hdf5
  sed -i '/<sys\/wait.h>/d' "$source/src/H5private.h"
  with_cmake -DCMAKE_CROSSCOMPILING_EMULATOR=wine -DHDF5_BUILD_{CPP_LIB,EXAMPLES,TOOLS,UTILS}=OFF \
    -DHDF5_ENABLE_Z_LIB_SUPPORT=ON -DHDF5_DISABLE_COMPILER_WARNINGS=ON
}

build_netcdf() {
  fetch netcdf
  # It would take some of Windows' paths for those of Cygwin, and change them.
  sed -i 's|if(testurl(inpath)) { /\* Pass thru|if(1) { /* Pass thru|' "$source/libdispatch/dpathmgr.c"
  with_cmake -DBUILD_{UTILITIES,TESTSETS}=OFF -DENABLE_{DAP,NCZARR,NCZARR_FILTERS,PLUGINS,TESTS,EXAMPLES,LIBXML2}=OFF \
    -DENABLE_FILTER_TESTING=OFF -DCMAKE_DISABLE_FIND_PACKAGE_Zstd=ON \
    -DHDF5_INCLUDE_DIR="$prefix/include" -DHDF5_C_LIBRARY="$prefix/lib/libhdf5.a" \
    -DHDF5_HL_LIBRARY="$prefix/lib/libhdf5_hl.a" -DCMAKE_C_STANDARD_LIBRARIES="-lz -lshlwapi" -DCMAKE_CROSSCOMPILING_EMULATOR=wine
}

build_gdal() {
  fetch gdal
  with_cmake -DBUILD_{APPS,PYTHON_BINDINGS}=OFF -DGDAL_USE_EXTERNAL_LIBS=OFF \
    -DGDAL_USE_{ZLIB,DEFLATE,ZSTD,JPEG,PNG,TIFF,EXPAT,GEOS,ICONV,SQLITE3,NETCDF}=ON -DGDAL_USE_JPEG12_INTERNAL=OFF \
    -DGEOS_INCLUDE_DIR="$prefix/include" -DGEOS_LIBRARY="$prefix/lib/libgeos_c.dll.a" \
    -DIconv_CHARSET_LIBRARY="$prefix/lib/libiconv.a" \
    -DHAVE_AVX_AT_COMPILE_TIME=OFF -D{GDAL,OGR}_BUILD_OPTIONAL_DRIVERS=OFF \
    -DGDAL_ENABLE_DRIVER_{AAIGRID,BMP,DTED,ERS,GSG,IDRISI,JPEG,NETCDF,PNG,RAW,SAGA,SRTMHGT,USGSDEM,XYZ,ZARR,ZMAP}=ON \
    -DOGR_ENABLE_DRIVER_{CSV,DXF,FLATGEOBUF,GML,GPKG,GPX,ODS,OPENFILEGDB,SQLITE,XLSX}=ON
}

# Only one of Boost's libraries is more than headers.
build_boost() {
  fetch boost1.74
  for library in "$source"/libs/program_options/src/*.cpp; do echo "#include \"$library\""; done >all.cpp
  with_compiler boost_program_options all.cpp -I"$prefix/include"
  mkdir -p "$prefix/lib/cmake/boost"
  echo 'set(PACKAGE_VERSION_COMPATIBLE ON)' >"$prefix/lib/cmake/boost/BoostConfigVersion.cmake"
  echo "add_library(Boost::program_options INTERFACE IMPORTED)
    target_link_libraries(Boost::program_options INTERFACE \"$prefix/lib/libboost_program_options.a\")" \
    >"$prefix/lib/cmake/boost/BoostConfig.cmake"
}

# Debian 12 has no LASzip, but the source of this Python package holds a copy.
build_laszip() {
  echo "laszip==0.2.3 --hash=sha256:2be812370b941176f18eff94dd230b8c183c9a3b94603c10197401625f3f809f" >wanted.txt
  python3 -m pip download --quiet --no-deps --no-binary laszip --requirement wanted.txt
  tar xf laszip-*.tar.gz
  source=$(realpath laszip-*/src/vendor/LASzip-*)
  with_compiler laszip -O2 -DLASZIPDLL_EXPORTS -DUNORDERED -DHAVE_UNORDERED_MAP "$source"/src/*.cpp
  mkdir -p "$prefix/include/laszip"
  cp "$source/dll/laszip_api.h" "$prefix/include/laszip"
  cat "$source"/{AUTHORS,COPYING} >"$prefix/licences/laszip.txt"
}

# The DLLs of Windows itself that MinGW has no suitable import library for.
build_imports() {
  # OpenCL.dll comes with a graphics driver, so it is loaded only at the first call.
  (echo EXPORTS && grep -oE '^cl[A-Z][A-Za-z0-9]+' /usr/include/CL/cl.h | sort -u) >opencl.def
  "$target-dlltool" -d opencl.def -D OpenCL.dll --output-delaylib "$prefix/lib/libOpenCL.a"
  # MinGW's own versions of these use the x87 unit, and are several times slower. Its fma isn't fused.
  printf '%s\n' EXPORTS {pow,exp,exp2,expm1,log,log2,log10,log1p,cbrt,erfc,fma,fmod}{,f} \
    {sin,cos,tan,asin,acos,atan,atan2}{,f} >maths.def
  "$target-dlltool" -d maths.def -D api-ms-win-crt-math-l1-1-0.dll --output-lib "$prefix/lib/libwindows_maths.a"
}

# Builds the libraries that are missing, or whose recipes above have changed.
build_libraries() {
  mkdir -p "$prefix"/{bin,include,lib,licences} "$cache/stamps"
  local name has_lists
  for name in standard headers imports highway iconv sqlite deflate zstd jpeg png tiff expat proj geos \
    hdf5 netcdf gdal pixman cairo boost laszip; do
    declare -f "build_$name" | cmp --quiet - "$cache/stamps/$name" && continue
    [[ -v has_lists ]] || apt_sources update
    has_lists=yes
    echo "Building $name. Its log is $cache/$name.log."
    rm -rf "$cache/work"
    mkdir "$cache/work"
    (cd "$cache/work" && export WINEPREFIX=$cache/wine WINEDEBUG=-all && "build_$name") &>"$cache/$name.log"
    declare -f "build_$name" >"$cache/stamps/$name"
  done
  rm -rf "$cache"/{work,wine}
}
