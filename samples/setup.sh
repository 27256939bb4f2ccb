# The set-up that samples/run and tests/run share. Source it from the repository's root.

# Installs those of the named Debian packages that are missing, and says so.
install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. Needed: the equivalents of $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing with apt-get: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Runs apt-get on Debian's source packages, with lists of its own in the folder that comes first.
debian_sources() {
  mkdir -p "$1/lists/partial"
  # shellcheck disable=SC2016
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' | sort -u >"$1/sources.list"
  apt-get -qq -o Dir::Etc::SourceList="$1/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State::Lists="$1/lists" \
    -o Dir::Cache="$1" -o APT::Sandbox::User="$(id -un)" "${@:2}"
}

# What configuring, building and running need. PoCL is the OpenCL driver for the CPU.
build_packages=(
  g++ cmake ninja-build catch2 libboost-program-options-dev libeigen3-dev libhwy-dev libgdal-dev
  libcairo2-dev fonts-dejavu-core ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd
)

# Says where LAZ will come from, and sets LASzip_ROOT where that isn't the system.
#
# Of a conda environment, only LASzip's own files are kept. A program searches the folder of a
# library that it links for all its others too, so conda's C++ runtime would replace the system's.
find_laszip() {
  local own=$PWD/build-laszip from=${CONDA_PREFIX:-} fetched tool package
  if [[ -n ${LASzip_ROOT:-} ]]; then
    echo "LAZ: with the LASzip in $LASzip_ROOT"
    return
  fi
  if [[ $(apt-cache policy liblaszip-dev 2>/dev/null) == *"Candidate: "[0-9]* ]]; then
    install_missing liblaszip-dev
  fi
  if [[ -e /usr/include/laszip/laszip_api.h || -e /usr/local/include/laszip/laszip_api.h ]]; then
    echo "LAZ: with the system's LASzip"
    return
  fi
  if [[ ! -e $own/lib/liblaszip.so ]]; then
    fetched=$(mktemp -d)
    for tool in micromamba mamba conda; do
      [[ ! -e $from/lib/liblaszip.so ]] && command -v $tool >/dev/null || continue
      echo "Fetching LASzip from conda-forge with $tool"
      from=$fetched/env
      $tool create --yes --quiet --prefix "$from" --override-channels -c conda-forge laszip || true
    done
    if [[ -e $from/include/laszip/laszip_api.h ]]; then
      mkdir -p "$own/include" "$own/lib"
      cp -R "$from/include/laszip" "$own/include"
      cp -P "$from"/lib/liblaszip.so* "$own/lib"
      package=$(sed -n 's/.*"extracted_package_dir": "\([^"]*\)".*/\1/p' "$from"/conda-meta/laszip-*.json)
      cat "$package"/info/licenses/* >"$own/licence.txt" || true
    fi
    rm -rf "$fetched"
  fi
  if [[ -e $own/lib/liblaszip.so ]]; then
    export LASzip_ROOT=$own
    echo "LAZ: with conda's LASzip, copied to $own"
  else
    echo "LAZ: left out, as no LASzip could be had. To add it, install micromamba and run this again."
  fi
}

build=${IDWGRID_BUILD:-build}

# Configures $build with the given CMake options. A new one compiles files in batches, which is much
# quicker from scratch; an existing one keeps its way and its generator.
configure() {
  [[ -e $build/CMakeCache.txt ]] || set -- -DCMAKE_UNITY_BUILD=ON "$@"
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S . -B "$build" --log-level=WARNING "$@"
}
