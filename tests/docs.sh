#!/usr/bin/env bash
# docs.sh: every line of C++ that the docs show is in a source that is compiled.
set -euo pipefail
cd "$(dirname "$0")/.."
sources=(examples/*.* examples/gpu/* apps/fib/program.hpp apps/trisolve/run.cu apps/variants/stealing.cu)

shown=$(awk '/^```/ { inside = /cpp/; next } inside' docs/*.md | sed 's/^ *//')
[[ -n $shown ]]
if grep --fixed-strings --line-regexp --invert-match --file <(sed 's/^ *//' "${sources[@]}") <<<"$shown"; then
  echo "these lines of the docs are in none of ${sources[*]}"
  exit 1
fi
