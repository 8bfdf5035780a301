#!/usr/bin/env bash
# layering.sh: each directory includes only the directories below it, and device headers include no host header.
set -euo pipefail
cd "$(dirname "$0")/.."
failure_count=0

# forbid REASON PATTERN PATH...: no #include in PATH may match the extended regular expression PATTERN.
forbid() {
  local reason=$1 pattern=$2 status=0
  shift 2
  grep --recursive --line-number --extended-regexp "^#include [<\"]($pattern)" "$@" || status=$?
  ((status == 1)) && return
  echo "FAILED: $reason"
  ((++failure_count))
}

entry_header='evener/([a-z_]+\.hpp|techniques/|policies/)'
forbid "simt/ includes a higher layer" "evener/(queues|procedures|runtime)/|$entry_header" simt
forbid "queues/ includes a higher layer" "evener/(procedures|runtime)/|$entry_header" queues
forbid "procedures/ includes a higher layer" "evener/runtime/|$entry_header" procedures
forbid "runtime/ includes an entry header" "$entry_header" runtime
forbid "the library includes a file outside itself" '(\.\./)*(apps|benchmarks|examples|tests)/' simt queues procedures runtime

device_directories=(procedures runtime/{scheduler,balancing,ranges,joins,phases,memory,control,profiling,requests})
forbid "a device header includes a host header" \
  'evener/runtime/([a-z_]+\.hpp|host/|service/|techniques/|algorithms/)|(i?ostream|sstream|functional|vector|thread|mutex|chrono)>' \
  "${device_directories[@]}"

forbid "an app or a benchmark includes the runtime's internals" 'evener/runtime/[a-z_]+/' apps benchmarks examples
forbid "an app includes a benchmark" '(\.\./)*benchmarks/' apps

((failure_count == 0))
