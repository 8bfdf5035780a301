#!/usr/bin/env bash
# benchmarks.sh PROGRAM: tests `bench`, in a build with EVENER_BUILD_BENCHMARKS.
# shellcheck source=tests/cli-support.sh
source "$(dirname "$0")/cli-support.sh"

prints 'workload.*chain 1000.*[0-9]x' bench 'chain 1000' --repeat 1
prints 'append 2.2[08] by 1' bench append --repeat 2
prints 'steps of 2.12, joins.*steps of 2.12, phases' bench 'steps of 2^12' --repeat 1
prints 'path tracer, cost 1 ' bench 'path tracer' --repeat 1
prints 'trisolve grid3d:[0-9]+ .*with analysis' bench 'trisolve grid3d' --repeat 1
prints 'allocate 2.20' bench 'allocate 2^20' --repeat 1
prints 'sort words:.*wordcount words:' bench ' words:' --repeat 1
{ printf '1\n3 3\n' && printf '%s\n' {0..3}' 0 '{0..3}; } >square.bpt
prints 'reyes 1 ' bench reyes --model square.bpt --repeat 1
refuses 'no workload matches "forest"' bench forest
refuses 'cannot write "missing/a.csv"' sweep forest --out missing/a.csv

((failures == 0))
