# Everything that builds and tests idwgrid on Linux, from conda-forge. See docs/install.md.
name: idwgrid
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake>=3.22
  - ninja
  - libgdal-core>=3.13
  - libgdal-netcdf
  - proj
  - cairo
  - eigen>=5
  - libhwy
  - libboost-devel
  - laszip
  - ocl-icd
  - clhpp
  - pocl>=7
  - catch2>=3
  - nanoflann
  # An older one would overwrite the library that GDAL needs.
  - sqlite>=3.37
