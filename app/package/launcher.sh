#!/bin/sh
# Starts idwgrid with the data that lies beside it. It may be reached through a link.
script=$0
[ ! -L "$script" ] || script=$(readlink -f "$script")
case $script in
  */*) top=${script%/*}/.. ;;
  *) top=.. ;;
esac

# Another PROJ's database, or another GDAL's plugins, would not suit these libraries.
export PROJ_DATA="$top/share/proj" GDAL_DATA="$top/share/gdal" GDAL_DRIVER_PATH=disable
export FONTCONFIG_FILE="$top/share/fonts/fonts.conf"
case $FONTCONFIG_FILE in /*) ;; *) FONTCONFIG_FILE=$PWD/$FONTCONFIG_FILE ;; esac

# A GPU's driver needs the system's own C++ runtime, so ours is only for a system that has none.
runtime=$top/lib/runtime
for own in /usr/lib64/libstdc++.so.6 /usr/lib/libstdc++.so.6 /usr/lib/*64*/libstdc++.so.6; do
  [ ! -e "$own" ] || runtime=
done
export LD_LIBRARY_PATH="$runtime"
exec "$top/libexec/idwgrid" "$@"
