# shellcheck shell=bash
# The dependencies without root, from environment.yml. It is a part of common.sh.

# Outside the checkout, since installed programs load libraries from it.
conda_folder=$(realpath -m "${LAUNCHMATRIX_CONDA:-${XDG_DATA_HOME:-$HOME/.local/share}/launchmatrix/conda}")

# The packages of environment.yml, one to a line, without those that have one of the given marks.
conda_packages() {
  local IFS='|'
  sed -En "/^dependencies:/,\$ { /# ($*)\$/d; s/^ +- ([^ ]+).*/\\1/p }" "${root:?}/environment.yml"
}

# After `conda init`, conda and mamba are shell functions, and only these variables reach a script.
find_conda() {
  local program
  for program in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
    if [[ -n $program ]] && type -P "$program"; then return 0; fi
  done
  return 1
}

# Makes the environment with these packages, unless it is there. It never changes one that it did not finish with them.
create_conda() {
  local conda stamp=$conda_folder/launchmatrix-packages.txt
  [[ -e $stamp && $(<"$stamp") == "$*" ]] && return 0
  if [[ -e $conda_folder ]]; then
    echo "$conda_folder is there, but was not made with the packages that are needed now: $*" >&2
    echo "Remove it, or set LAUNCHMATRIX_CONDA to a new folder, and run this again." >&2
    exit 2
  fi
  if ! conda=$(find_conda); then
    cat >&2 <<END
Some of what the build needs is missing, and none of micromamba, mamba and conda is here to get it. Do one of these:
  - Load a module with one of them (try \`module avail conda miniforge\`), or put micromamba, a single file, on your PATH.
  - Load modules for the dependencies that docs/install.md lists.
Then run this again.
END
    exit 2
  fi
  echo "Installing from conda-forge into $conda_folder: $*"
  "$conda" create --yes --quiet --prefix "$conda_folder" --override-channels --channel conda-forge "$@"
  if [[ $* == *openmpi*cuda-nvcc* ]]; then
    # conda-forge's Open MPI has its GPU support switched off.
    echo 'export OMPI_MCA_opal_cuda_support=1' >"$conda_folder/etc/conda/activate.d/launchmatrix.sh"
  fi
  echo "$*" >"$stamp"
}

# Makes the environment with what this machine lacks, and activates it. Give ON if CUDA is needed.
use_conda() {
  local packages left_out=(none)
  # The site's MPI and CUDA are what is to be tested, and its nvcc or Cray wrappers go with its compiler.
  if has_mpi; then left_out+=(MPI); fi
  if has_nvcc || [[ $1 != ON ]]; then left_out+=(CUDA); fi
  if has_current_compiler && { has_nvcc || [[ -n ${CRAYPE_VERSION:-} ]]; }; then left_out+=(compiler); fi
  mapfile -t packages < <(conda_packages "${left_out[@]}")
  create_conda "${packages[@]}"
  activate_conda
  echo "Using the conda environment $conda_folder."
  if [[ -e $conda_folder/bin/mpirun ]]; then echo "It has the mpirun, so activate it before you run launchmatrix yourself."; fi
}

activate_conda() {
  local script
  if [[ -e $conda_folder/bin/c++ ]]; then
    export CC=$conda_folder/bin/gcc CXX=$conda_folder/bin/c++
    # Its linker does not search the system's folders for the libraries that the site's MPI or NCCL needs.
    LDFLAGS="-Wl,--allow-shlib-undefined ${LDFLAGS:-}"
  fi
  export CONDA_PREFIX=$conda_folder PATH=$conda_folder/bin:$PATH
  export CMAKE_PREFIX_PATH=$conda_folder${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  export LDFLAGS="-L$conda_folder/lib ${LDFLAGS:-}" # its libraries need its libstdc++
  set +eu
  for script in "$conda_folder"/etc/conda/activate.d/*.sh; do
    # shellcheck disable=SC1090
    [[ -e $script ]] && source "$script" >/dev/null
  done
  set -eu
}

# The folder of nvml.h, for the tests' stand-in for NVML. The machine's CUDA may lack the header.
nvml_header_folder() (
  conda_folder=${build:?}/tools/nvml
  mkdir -p "$build/tools"
  # .ci/run has two scripts asking at once.
  { flock 9 && create_conda cuda-nvml-dev >&2; } 9<"$root/scripts/conda.sh"
  dirname "$(find "$conda_folder" -name nvml.h -print -quit)"
)
