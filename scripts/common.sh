# shellcheck shell=bash
# Functions that the scripts share. They print only to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # the scripts use it
build_directory=${EVENER_BUILD_DIR:-$root/build}

# shellcheck disable=SC2034
{
  test_packages=(catch2 libboost-context-dev relacy-dev)
  sanitizer_packages=(clang-22 libclang-rt-22-dev llvm-22) # GCC's ThreadSanitizer is ten times slower on fibers
  lint_packages=(clang-format-22 clang-tidy-22 libclang-rt-22-dev shellcheck)
}

log() { echo "evener: $*" >&2; }

has_gpu() { nvidia-smi --list-gpus &>/dev/null; }

# has_cuda DIRECTORY: whether that build has GPU targets.
has_cuda() { grep -q '^evener_back_ends:INTERNAL=.*cuda' "$1/CMakeCache.txt"; }

# has_cpu DIRECTORY: whether that build has targets for the CPU back end.
has_cpu() { grep -q '^evener_back_ends:INTERNAL=.*cpu' "$1/CMakeCache.txt"; }

# install_packages PACKAGE...: installs those that are missing.
install_packages() {
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if ! command -v dpkg-query >/dev/null; then
    log "this is not Debian or Ubuntu, so install these packages manually: $*"
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  log "installing ${missing[*]}"
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update >&2 && "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
}

# install_cpu_packages PACKAGE...: for packages that only the CPU back end and its tests need. A machine with a GPU can
# continue without them.
install_cpu_packages() {
  install_packages "$@" && return
  has_gpu || return
  log "continuing without $*"
}

# A compiler, CMake 4.4 and any CUDA Toolkit must be installed already. The distribution's g++ is nvcc's host compiler.
install_build_packages() {
  install_packages g++ libcli11-dev libfmt-dev nlohmann-json3-dev libpng-dev zlib1g-dev
  command -v ninja >/dev/null || install_packages ninja-build
}

# configure DIRECTORY [NAME=VALUE...]: runs CMake, unless DIRECTORY is already configured with these values.
configure() {
  local directory=$1 setting is_current=true
  shift
  [[ -f $directory/build.ninja || -f $directory/Makefile ]] || is_current=false
  for setting in "$@"; do
    grep --quiet --no-messages "^${setting%%=*}:[A-Z]*=${setting#*=}$" "$directory/CMakeCache.txt" || is_current=false
  done
  $is_current || CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$directory" --log-level=NOTICE "${@/#/-D}" >&2
}

# configure_for_machine DIRECTORY [NAME=VALUE...]: the same, with GPU targets only if there is a GPU to run them.
configure_for_machine() {
  local builds_gpu=OFF
  if has_gpu; then builds_gpu=ON; fi
  configure "$@" EVENER_BUILD_GPU=$builds_gpu
}

# build DIRECTORY TARGET...
build() { cmake --build "$1" --parallel "$(nproc)" --target "${@:2}" >&2; }
