# shellcheck shell=bash
# Sourced by setup.sh, which sets `root`: finds GCC and CMake, or installs them from conda-forge.

min_gcc_version=16
min_cmake_version=4.4
tools_directory=${root:?}/build-tools

# is_version_at_least VERSION MINIMUM
is_version_at_least() { [[ $1 ]] && printf '%s\n' "$2" "$1" | sort --version-sort --check=quiet; }

# is_supported_compiler PROGRAM: true for GCC at the minimum version or later.
is_supported_compiler() {
  is_version_at_least "$("$1" -dumpfullversion 2>/dev/null)" "$min_gcc_version"
}

# is_supported_cmake PROGRAM
is_supported_cmake() {
  is_version_at_least "$("$1" --version 2>/dev/null | sed -n '1s/^cmake version //p')" \
    "$min_cmake_version"
}

# install_conda_packages ENVIRONMENT PACKAGE...: installs into $tools_directory/ENVIRONMENT.
install_conda_packages() {
  echo "Installing ${*:2} from conda-forge into $tools_directory/$1" >&2
  micromamba create --quiet --yes --prefix "$tools_directory/$1" --override-channels \
    --channel conda-forge "${@:2}" >&2
}

# Installs conda-forge's GCC behind the wrapper $tools_directory/bin/g++, which makes it compile
# against the system's C library and packages instead of conda-forge's sysroot.
install_gcc() {
  local architecture wrapper=$tools_directory/bin/g++
  architecture=$(uname -m)
  install_conda_packages gcc "gxx_impl_linux-${architecture/x86_64/64}=$min_gcc_version"
  mkdir -p "${wrapper%/*}"
  cat >"$wrapper" <<WRAPPER
#!/bin/sh
exec "\$(dirname "\$0")/../gcc/bin/$architecture-conda-linux-gnu-g++" --sysroot=/ \\
  -idirafter /usr/include/$architecture-linux-gnu -B/usr/lib/$architecture-linux-gnu \\
  -Wl,-rpath-link,/usr/lib/$architecture-linux-gnu "\$@"
WRAPPER
  chmod +x "$wrapper"
  # CMake searches for c++ before g++.
  ln -sf g++ "$tools_directory/bin/c++"
}

# Installs conda-forge's CMake, and links only its own programs into $tools_directory/bin.
install_cmake() {
  install_conda_packages cmake "cmake>=$min_cmake_version"
  mkdir -p "$tools_directory/bin"
  ln -sf ../cmake/bin/{cmake,cpack,ctest} "$tools_directory/bin"
}

# Exports CXX as the first supported compiler. Returns 1 if there is none.
select_compiler() {
  local candidate
  for candidate in "${CXX:-g++}" "g++-$min_gcc_version" "$tools_directory/bin/g++"; do
    if is_supported_compiler "$candidate"; then
      CXX=$(command -v "$candidate")
      export CXX
      return 0
    fi
  done
  return 1
}

# Exports CXX and PATH so that the build uses a supported GCC and CMake. Installs a missing one
# with micromamba; without micromamba, prints what to install and returns 1.
select_toolchain() {
  local missing=() installers=() installer
  PATH=$tools_directory/bin:$PATH
  if ! select_compiler; then
    missing+=("GCC $min_gcc_version or later, as g++ on PATH or named by CXX")
    installers+=(install_gcc)
  fi
  if ! is_supported_cmake cmake; then
    missing+=("CMake $min_cmake_version or later, as cmake on PATH")
    installers+=(install_cmake)
  fi
  ((${#missing[@]})) || return 0

  if ! command -v micromamba >/dev/null; then
    {
      echo "flitwise requires:"
      printf '  - %s\n' "${missing[@]}"
      echo "Install the listed tools, or install micromamba (https://mamba.readthedocs.io) and run"
      echo "this command again: it then installs the tools from conda-forge into $tools_directory."
    } >&2
    return 1
  fi
  for installer in "${installers[@]}"; do "$installer"; done
  hash -r
  select_compiler
}
