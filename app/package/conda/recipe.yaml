# A conda package for Linux with the command, the C++ library and the Python package.
# docs/install.md says how to build it.
package:
  name: idwgrid
  version: 0.2.0

source:
  path: ../../..

build:
  skip: not linux
  script:
    - export CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL=$CPU_COUNT
    - cmake -S . -B build $CMAKE_ARGS -DCMAKE_UNITY_BUILD=ON -DIDWGRID_BUILD_TESTS=OFF
      -DLASzip_ROOT="$PREFIX"
    - cmake --build build --target install
    # In the same folder, the extension finds the core already compiled.
    - $PYTHON -m pip install . --no-deps --no-build-isolation -Cbuild-dir=build

requirements:
  build:
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.22
    - ninja
  host:
    - cairo
    - clhpp
    - eigen
    - laszip
    - libboost-devel
    - libgdal-core
    - libhwy
    - libiconv
    - nanobind
    - ocl-icd
    - pip
    - proj
    # So that the PROJ which is chosen is one that pyproj can run with.
    - pyproj >=3.6
    - python
    - scikit-build-core >=0.11
    # PROJ accepts an older one, which would overwrite the library that GDAL needs.
    - sqlite >=3.37
  run:
    - ${{ pin_compatible('laszip') }}
    - lazrs-python >=0.6
    - numpy >=1.24
    - pyproj >=3.6
    - python
    - sqlite >=3.37
    # find_package(idwgrid) looks for these two.
    - ${{ pin_compatible('eigen') }}
    - opencl-headers

tests:
  - files:
      source: [samples/]
      recipe: [test.py]
    script:
      - python test.py
  - files:
      source: [samples/]
    requirements:
      run:
        - ${{ compiler('cxx') }}
        - ${{ stdlib('c') }}
        - cmake
        - ninja
    script:
      - cmake -S samples -B build -G Ninja -DCMAKE_PREFIX_PATH="$PREFIX"
      - cmake --build build --target file_to_raster
      - ctest --test-dir build --tests-regex file_to_raster --no-tests=error --output-on-failure

about:
  summary: Grids survey points by inverse distance weighting, by kriging or as a TIN
