#!/usr/bin/env bash
# shared-libraries.sh NVCC ROOT: two shared libraries with the same program can each run it.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
nvidia-smi --list-gpus &>/dev/null || exit 77

"$1" -std=c++20 -arch=native -I"$2/include" -I"$2/apps" -shared -Xcompiler=-fPIC -o "$scratch/first.so" \
  "$2/tests/gpu/shared_library.cu"
cp "$scratch"/{first,second}.so
sums=$(python3 -c '
import ctypes, sys
libraries = [ctypes.CDLL(path, ctypes.RTLD_GLOBAL) for path in sys.argv[1:]]
print(*(library.sum_leaves(8) for library in libraries * 2))' "$scratch"/{first,second}.so)
[[ $sums == '92 92 92 92' ]]
