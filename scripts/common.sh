# shellcheck shell=bash
# What quickstart, test and lint share: installing what is missing, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # for the scripts that source this
build=$root/build
# shellcheck source=scripts/conda.sh
source "$root/scripts/conda.sh"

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

has_nvcc() { has nvcc || [[ -n ${CUDACXX:-} ]]; }

# Whether version $1 is $2 or later.
is_at_least() { [[ -n $1 ]] && printf '%s\n' "$2" "$1" | sort --version-sort --check=quiet; }

has_current_cmake() { has cmake && is_at_least "$(cmake --version | sed -n 's/^cmake version //p')" 4.4; }

has_current_compiler() { has "${CXX:-c++}" && is_at_least "$("${CXX:-c++}" -dumpversion)" 13; }

# Whether apt has version $2 or later of package $1.
apt_offers() { is_at_least "$(apt-cache policy "$1" 2>/dev/null | sed -En 's/.*Candidate: ([0-9]+:)?([0-9].*)/\2/p')" "$2"; }

# Whether what is loaded now is enough for a build with these options. If not, it prints CMake's first complaint.
modules_suffice() {
  local trial output status=0
  trial=$(mktemp -d)
  output=$(cmake -S "$root" -B "$trial" "$@" 2>&1) || status=1
  rm -rf "$trial"
  grep -m1 -A3 'CMake Error' <<<"$output" >&2
  return "$status"
}

# Gets what the build needs, and the Debian packages that are named after $1, which is the value of LAUNCHMATRIX_CUDA.
# Programs on PATH, as from modules, are used as they are. The rest comes from apt, or else from conda-forge.
get_dependencies() {
  local cuda=$1 complete=true
  local packages=(libfmt-dev libyaml-cpp-dev nlohmann-json3-dev libcli11-dev libgtest-dev libbenchmark-dev libhwloc-dev
    libboost-regex-dev "${@:2}")
  has "${CXX:-c++}" || packages+=(g++)
  has cmake || packages+=(cmake)
  has make || packages+=(make)
  has pkg-config || packages+=(pkg-config)
  has_mpi || packages+=(openmpi-bin libopenmpi-dev)
  install_packages "${packages[@]}" || complete=false

  if ! has nvcc && [[ -x ${CUDA_HOME:-/usr/local/cuda}/bin/nvcc ]]; then PATH=${CUDA_HOME:-/usr/local/cuda}/bin:$PATH; fi
  if [[ $cuda == ON ]] && ! has_nvcc; then
    { apt_offers nvidia-cuda-toolkit 12 && install_packages nvidia-cuda-toolkit; } || complete=false
  fi
  if ! has_current_cmake || ! has_current_compiler; then
    echo "The build needs CMake 4.4 and g++ 13 or later, which are not both on PATH."
  elif $complete || modules_suffice "-DLAUNCHMATRIX_CUDA=$cuda"; then
    return 0
  fi
  use_conda "$cuda"
}

# Configures the folder $1 with the options that follow, and builds it.
build_in() {
  local jobs fresh=()
  jobs=$(nproc)
  # An earlier try without the conda environment has other compilers and libraries in its cache.
  # shellcheck disable=SC2031 # nvml_header_folder changes conda_folder only for itself
  if [[ ${CONDA_PREFIX:-} == "$conda_folder" ]] && ! grep -qsF "$conda_folder/" "$1/CMakeCache.txt"; then fresh=(--fresh); fi
  cmake -S "$root" -B "$1" --log-level=NOTICE "${fresh[@]}" "${@:2}"
  cmake --build "$1" --parallel $((jobs < 16 ? jobs : 16)) # a login node is shared
}

# Runs the built-in matrix with the build in the folder $1. The other arguments go to `launchmatrix run`.
run_built_in_matrix() {
  local memory=()
  if ! has_nvidia_hardware && [[ -z ${SLURM_JOB_GPUS:-}${SLURM_GPUS_ON_NODE:-} ]]; then
    echo "This machine has no NVIDIA GPU, so the run uses host memory (--host)."
    memory=(--host)
  fi
  "$1/bin/launchmatrix" run "${memory[@]}" "${@:2}"
}
