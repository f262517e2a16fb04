# Shared by the scripts that install what is missing and build. Source it.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${SONDE_BUILD_DIR:-$root/build}
cmake_flags=()
# Debian's MLIR checks no precondition, but its headers do if assertions are on.
export SONDE_ASSERTIONS=${SONDE_ASSERTIONS:-ON}

# Installs those of the named Debian packages that are missing.
install_packages() {
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  if [[ ${missing[*]} == *-22* ]] && ! apt-cache show llvm-22-dev &>/dev/null; then
    echo "error: apt has no LLVM 22. On Debian 12, add the suite bookworm-security" >&2
    return 1
  fi
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Builds the named targets. Progress goes to standard error.
build_sonde() {
  install_packages ccache cmake g++ libbenchmark-dev libhwy-dev \
    libmlir-22-dev libopenblas0 libxxhash-dev libzip-dev llvm-22-dev \
    llvm-22-tools mlir-22-tools ninja-build nlohmann-json3-dev pkgconf python3
  [[ -f $build/build.ninja ]] ||
    cmake -S "$root" -B "$build" -G Ninja "${cmake_flags[@]}" >&2
  cmake --build "$build" --parallel "$(nproc)" --target "$@" >&2
}

# Makes `build_sonde` work in the folder $1, with clang, assertions and the
# flags $2. Further arguments go to CMake.
use_sanitizers() {
  local flags="-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all $2"
  flags+=" --warning-suppression-mappings=$root/utils/system-warnings.txt"
  install_packages clang-22 libclang-rt-22-dev libomp-22-dev
  build=$root/$1
  cmake_flags=(-DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22
    -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="$flags" "${@:3}")
}

# Installs the pinned Python packages of utils/requirements-$1.txt into the
# build folder's own environment.
install_python_packages() {
  local requirements=$root/utils/requirements-$1.txt
  cmp -s "$requirements" "$build/venv/$1.txt" && return 0
  install_packages ca-certificates python3-venv
  /usr/bin/python3 -m venv "$build/venv" &&
    "$build/venv/bin/pip" install --quiet --disable-pip-version-check \
      "${@:2}" -r "$requirements" >&2 &&
    cp "$requirements" "$build/venv/$1.txt"
}

# Makes an environment with PyTorch, in the folder $1 and the version $2 if they
# are given. PyPI has only the GPU build, which takes gigabytes, so conda-forge's
# CPU build comes first.
# shellcheck disable=SC2120
install_pytorch() {
  local home=$build/${1:-pytorch} requirements=$root/utils/requirements-python.txt
  local version=${2:-2.9.1}
  cmp -s "$requirements" "$home/installed.txt" && return 0
  rm -rf "$home"
  if command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$home" --channel conda-forge \
      python=3.12 pip "pytorch=$version=cpu_generic*" >&2 || return
  else
    echo "Installing PyTorch from PyPI, which takes several gigabytes" >&2
    # torch.compile builds its kernels against Python's headers.
    install_packages ca-certificates python3-dev python3-venv &&
      /usr/bin/python3 -m venv "$home" || return
  fi
  "$home/bin/python" -m pip install --quiet --disable-pip-version-check \
    "torch==$version" -r "$requirements" >&2 &&
    cp "$requirements" "$home/installed.txt"
}
