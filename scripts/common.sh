# shellcheck shell=bash
# What quickstart, test and lint share: installing what is missing, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

has() { command -v "$1" >/dev/null; }

is_installed() { [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# Installs those of the Debian packages that are missing. Returns 1 if it cannot.
install_packages() {
  local package missing=() as_root=()
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0
  if ! has apt-get || { ((EUID != 0)) && ! { has sudo && sudo -v; }; }; then
    echo "Cannot install ${missing[*]} without apt and root." >&2
    return 1
  fi
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  # .ci/run has two scripts installing at once.
  flock --close "$root/scripts/common.sh" "${as_root[@]}" apt-get update -qq &&
    flock --close "$root/scripts/common.sh" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

has_nvidia_hardware() {
  local device
  for device in /sys/bus/pci/devices/*; do
    [[ -e $device/vendor && $(<"$device/vendor") == 0x10de && $(<"$device/class") == 0x03* ]] && return 0
  done
  [[ -e /dev/nvidiactl ]]
}

has_mpi() { has mpicc || [[ -n ${CRAYPE_VERSION:-} ]]; }

# Programs that are already on PATH, as from modules, are used as they are. Sets all_installed to true or false.
install_build_packages() {
  local packages=(libfmt-dev libyaml-cpp-dev nlohmann-json3-dev libcli11-dev libgtest-dev libbenchmark-dev libhwloc-dev)
  has c++ || packages+=(g++)
  has cmake || packages+=(cmake)
  has make || packages+=(make)
  has pkg-config || packages+=(pkg-config)
  has_mpi || packages+=(openmpi-bin libopenmpi-dev)
  if ! has nvcc && [[ -x ${CUDA_HOME:-/usr/local/cuda}/bin/nvcc ]]; then PATH=${CUDA_HOME:-/usr/local/cuda}/bin:$PATH; fi
  # shellcheck disable=SC2034 # for the script that sources this
  if install_packages "${packages[@]}" "$@"; then all_installed=true; else all_installed=false; fi
}

build_with() {
  local jobs
  jobs=$(nproc)
  cmake -S "$root" -B "$build" --log-level=NOTICE "$@"
  cmake --build "$build" --parallel $((jobs < 16 ? jobs : 16)) # a login node is shared
}
