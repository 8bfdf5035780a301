# shellcheck shell=bash
# What the tests of the command line share. The first argument is the program.
set -uo pipefail
program=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch" || exit
failures=0

fail() {
  echo "FAILED: $*"
  failures=$((failures + 1))
}

# prints PATTERN ARGS...
prints() {
  local pattern=$1 output
  shift
  output=$("$program" "$@") || fail "$* exited with $?"
  [[ $output =~ $pattern ]] || fail "$* printed $output"
}

# answers TASKS RESULT APP ARGS...
answers() { prints "^\{\"app\":\"$3\",\"device\":\"[^\"]+\",\"tasks\":$1,\"ms\":[0-9.e-]+,\"result\":\{$2\}\}$" "${@:3}" --json; }

# refuses CAUSE ARGS...: one line on standard error, and nothing else.
refuses() {
  local cause=$1
  shift
  "$program" "$@" >out 2>err && fail "$* succeeded"
  [[ ! -s out && $(wc -l <err) == 1 && $(<err) == "evener: "*"$cause"* ]] || fail "$* said $(cat out err)"
}

if [[ $program != *-cpu ]]; then
  CUDA_VISIBLE_DEVICES='' refuses "looking for a GPU" tree
  ((failures == 0)) || exit 1
  nvidia-smi --list-gpus &>/dev/null || exit 77
fi
