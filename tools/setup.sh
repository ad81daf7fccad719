# shellcheck shell=bash
# Sourced by the other scripts: installs the dependencies of flitwise and builds it.
# All messages go to standard error, so that standard output holds only results.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
job_count=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}
# shellcheck source=tools/toolchain.sh
source "$root/tools/toolchain.sh"

build_packages=(
  binutils libc6-dev ninja-build libboost-graph-dev libcli11-dev libprotozero-dev libpugixml-dev
  libspdlog-dev libyaml-cpp-dev zlib1g-dev
)
# shellcheck disable=SC2034
test_packages=(libgmock-dev libgtest-dev python3)

# install_packages [PACKAGE...]: installs each PACKAGE and each of build_packages that is missing.
install_packages() {
  local required=("${build_packages[@]}" "$@") missing=() sudo_prefix=() package
  if ! command -v apt-get >/dev/null; then
    [[ -x $root/build/flitwise ]] ||
      echo "apt-get was not found. Install your system's equivalents of: ${required[*]}" >&2
    return 0
  fi
  for package in "${required[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    sudo_prefix=(sudo)
  fi
  echo "Installing missing packages with ${sudo_prefix[*]:+sudo }apt-get: ${missing[*]}" >&2
  # A broken third-party source fails the update, but does not prevent the installation.
  "${sudo_prefix[@]}" apt-get update -qq >&2 || true
  "${sudo_prefix[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends --no-remove "${missing[@]}" >&2
}

# install_dependencies [PACKAGE...]: selects or installs the toolchain, then installs the packages.
install_dependencies() {
  select_toolchain
  install_packages "$@"
}

# get_cache_entry BUILD_DIRECTORY NAME: prints the value of NAME in the CMake cache.
get_cache_entry() { sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt"; }

# is_cache_outdated BUILD_DIRECTORY: true if an unsupported CMake or GCC configured the directory.
is_cache_outdated() {
  local compiler
  compiler=$(get_cache_entry "$1" CMAKE_CXX_COMPILER)
  ! is_supported_cmake "$(get_cache_entry "$1" CMAKE_COMMAND)" ||
    { [[ $compiler != *clang* ]] && ! is_supported_compiler "$compiler"; }
}

# build_target DIRECTORY TARGET [CMAKE_OPTION...]: builds TARGET in DIRECTORY under the repository
# root. The build type is CMAKE_BUILD_TYPE if that is set, else the cached one, else Release.
build_target() {
  local directory=$root/$1 target=$2
  local options=(${CMAKE_BUILD_TYPE:+"-DCMAKE_BUILD_TYPE=$CMAKE_BUILD_TYPE"} "${@:3}")
  if [[ -f $directory/CMakeCache.txt ]] && is_cache_outdated "$directory"; then options+=(--fresh); fi
  if ((${#options[@]})) || [[ ! -f $directory/cmake_install.cmake ]]; then
    CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$directory" --log-level=WARNING "${options[@]}" >&2
  fi
  cmake --build "$directory" --target "$target" --parallel "$job_count" >&2
}
