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

# What configuring, building and running need. PoCL is the OpenCL driver for the CPU.
build_packages=(
  g++ cmake ninja-build catch2 libboost-program-options-dev libeigen3-dev libhwy-dev libgdal-dev
  libcairo2-dev fonts-dejavu-core ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd
)

build=${IDWGRID_BUILD:-build}

# Configures $build with the given CMake options. A new one compiles files in batches, which is much
# quicker from scratch; an existing one keeps its way and its generator.
configure() {
  [[ -e $build/CMakeCache.txt ]] || set -- -DCMAKE_UNITY_BUILD=ON "$@"
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S . -B "$build" --log-level=WARNING "$@"
}
