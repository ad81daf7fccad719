#!/usr/bin/env bash
# Installs the last commit with each installation method, outside the checkout, and runs a DGX-1
# scenario with each: tools/check_packages.sh [install] [deb] [wheel] [pip-git] [fetch-content]
# `deb` requires root, for debootstrap; DEBIAN_MIRROR selects its mirror. PYTHON selects the
# interpreter. pip's environment variables, such as PIP_NO_BUILD_ISOLATION, are passed to pip.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

work_directory=$(mktemp -d)
trap 'rm -rf --one-file-system "$work_directory"' EXIT
python=${PYTHON:-python3}
scenario=$work_directory/source/examples/dgx1.yaml

build_source() {
  cmake -S "$work_directory/source" -B "$work_directory/build" -G Ninja --log-level=WARNING
  cmake --build "$work_directory/build" --parallel "$job_count"
}

run_example() {
  cmake -S "$work_directory/source/examples/custom_pattern" -B "$work_directory/$1" -G Ninja "${@:2}"
  cmake --build "$work_directory/$1" --parallel "$job_count"
  "$work_directory/$1/custom_pattern"
}

# install_with_pip DIRECTORY REQUIREMENT: also checks that the module and the program agree.
install_with_pip() {
  "$python" -m pip install --target "$1" "$2"
  "$1/bin/flitwise" run "$scenario" --format json | PYTHONPATH=$1 "$python" -c \
    'import flitwise, json, sys; assert flitwise.run(sys.argv[1]) == json.load(sys.stdin)' "$scenario"
}

check_install() {
  build_source
  cmake --install "$work_directory/build" --prefix "$work_directory/prefix" >/dev/null
  "$work_directory/prefix/bin/flitwise" run "$scenario"
  run_example found "-DCMAKE_PREFIX_PATH=$work_directory/prefix"
}

check_deb() {
  install_dependencies debootstrap dpkg-dev file
  build_source
  cpack --config "$work_directory/build/CPackConfig.cmake" -B "$work_directory/packages"
  debootstrap --variant=minbase "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" \
    "$work_directory/debian" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"} >/dev/null
  cp "$work_directory"/packages/flitwise_*.deb "$work_directory/debian/flitwise.deb"
  chroot "$work_directory/debian" apt-get install -y -qq --no-install-recommends /flitwise.deb
  chroot "$work_directory/debian" flitwise run /usr/share/flitwise/examples/dgx1.yaml
}

check_wheel() {
  "$python" -m pip wheel --wheel-dir "$work_directory/wheels" "$work_directory/source"
  install_with_pip "$work_directory/from-wheel" "$work_directory"/wheels/flitwise-*.whl
}

check_pip_git() { install_with_pip "$work_directory/from-git" "git+file://$work_directory/source"; }
check_fetch_content() { run_example fetched "-DFLITWISE_GIT_URL=file://$work_directory/source"; }

routes=("$@")
((${#routes[@]})) || routes=(install deb wheel pip-git fetch-content)
install_dependencies git python3-dev python3-pip
git clone -q "$root" "$work_directory/source"
cd "$work_directory"
for route in "${routes[@]}"; do
  "check_${route//-/_}"
  echo "PASSED: $route"
done
