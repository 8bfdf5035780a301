#!/usr/bin/env bash
# trisolve.sh PROGRAM: tests the input, the results and the errors of `evener trisolve`.
# shellcheck source=tests/cli-support.sh
source "$(dirname "$0")/cli-support.sh"

# write_matrix FILE TYPE LINE...
write_matrix() { printf '%s\n' "%%MatrixMarket matrix $2" "${@:3}" >"$1"; }

# check_solution 'VALUE...' ARGS...: standard output is exactly these values, one a line.
check_solution() {
  local expected=${1// /$'\n'} actual
  shift
  actual=$("$program" trisolve "$@" --verify --out - 2>messages) || fail "trisolve $* exited with $?: $(<messages)"
  [[ $actual == "$expected" ]] || fail "trisolve $* wrote $actual"
}

# check_matrix 'VALUE...' TYPE LINE...
check_matrix() {
  write_matrix input.mtx "${@:2}"
  check_solution "$1" input.mtx
}

# check_matrix_error CAUSE TYPE LINE...
check_matrix_error() {
  write_matrix input.mtx "${@:2}"
  refuses "$1" trisolve input.mtx
}

# check_result ROWS LEVELS SUM RESIDUAL ARGS...: each of the first four is a regular expression.
check_result() {
  answers '[0-9]+' "\"rows\":$1,\"levels\":$2,\"sum\":$3,\"residual\":$4,\"analysis_ms\":[0-9.e-]+" trisolve "${@:5}"
}

general='coordinate real general'
small_residual='(0[.]0|[0-9.]+e-(1[6-9]|[2-9][0-9]))'

# One matrix in each layout. Its solution is exact in binary.
x='0.5 0.125 -0.25'
lower=('1 1 2' '2 1 1' '2 2 4' '3 1 5' '3 2 4' '3 3 8')
write_matrix lower.mtx "$general" '3 3 6' "${lower[@]}"
check_solution "$x" lower.mtx
[[ $(<messages) == $'rows: 3\nlevels: 3\nsum: 0.375\nresidual: 0.0\n'* ]] || fail "--out - reported $(<messages)"
check_result 3 3 0.375 0.0 lower.mtx --repeat 3 --out x.txt
[[ $(<x.txt) == "${x// /$'\n'}" ]] || fail "--out wrote $(<x.txt)"
check_matrix "$x" 'coordinate integer general' '3 3 10' '3 2 1' '3 3 9' '1 3 7' '3 1 5' '2 2 4' '3 2 3' '2 1 1' '1 1 2' '3 3 -1' '2 3 7'
check_matrix "$x" 'coordinate real symmetric' '3 3 6' "${lower[@]}"
check_matrix "$x" 'coordinate real symmetric' '3 3 6' '1 1 2' '1 2 1' '1 3 5' '2 2 4' '2 3 4' '3 3 8'
check_matrix "$x" 'coordinate real skew-symmetric' '3 3 6' '1 1 2' '1 2 -1' '3 1 5' '2 2 4' '2 3 -4' '3 3 8'
check_matrix "$x" "$general" '3 3 6' '1.0e+00 1.0e+00 +2.' '2 1 0.1D+01' '2 2 4E0' '3 1 5' '3 2 4' '3 3 8'
check_matrix "$x" 'array real general' '3 3' 2 1 5 7 4 4 7 7 8
check_matrix "$x" 'array integer symmetric' '3 3' 2 1 5 4 4 8
check_matrix '1 0 0.5' 'coordinate pattern general' '3 3 6' '1 1' '2 1' '2 2' '3 2' '3 3' '3 3'
{ printf '\357\273\277%%%%matrixmarket MATRIX Coordinate REAL General\n%% a comment\n\n' && printf ' %s \n\n' '3 3 6' "${lower[@]}" | tr ' ' '\t'; } |
  sed 's/$/\r/' >windows.mtx
check_solution "$x" windows.mtx
check_solution "$x" - < <(gzip <lower.mtx)

# A zero is a dependency only in a coordinate file.
write_matrix zero.mtx 'array real general' '2 2' 1 0 0 1
check_result 2 1 2.0 0.0 zero.mtx
write_matrix zero.mtx "$general" '2 2 3' '1 1 1' '2 1 0' '2 2 1'
check_result 2 2 2.0 0.0 zero.mtx

# x = fl(1/3) = (1 - 2^-54) / 3, so the residual is 2^-54 / 2.
write_matrix third.mtx "$general" '1 1 1' '1 1 3'
check_solution 0.3333333333333333 third.mtx
check_result 1 1 '0[.]3{16}' '2[.]77555756[0-9]*e-17' third.mtx

# Invalid matrices
check_matrix_error 'row 2 is missing' "$general" '3 3 3' '1 1 1' '2 1 1' '3 3 1'
check_matrix_error 'row 2 is zero' "$general" '2 2 3' '1 1 1' '2 2 1' '2 2 -1'
check_matrix_error 'row 2 is zero' 'array real general' '2 2' 1 1 1 0
check_matrix_error 'row 1 is missing' 'array real skew-symmetric' '3 3' 1 2 3
check_matrix_error 'row 2 is missing' "$general" '1000000000 1000000000 2' '1 1 1' '1000000000 1000000000 1'
check_matrix_error 'line 1: complex values are not supported' 'coordinate complex hermitian' '1 1 1' '1 1 1 0'
check_matrix_error 'line 1: the banner must declare' 'coordinate real' '1 1 1' '1 1 1'
check_matrix_error 'line 1: the field of an array' 'array pattern general' '1 1'
check_matrix_error 'line 1: the file ends before the size line' "$general"
check_matrix_error 'line 2: expected "ROWS COLUMNS ENTRIES"' "$general" '2 2'
check_matrix_error 'line 2: the matrix must be square, not 2 by 3' "$general" '2 3 0'
check_matrix_error 'line 2: the row count must be an integer from 1 to 1073741823' "$general" '1073741824 1073741824 1'
check_matrix_error 'line 2: the row count' "$general" '0 0 0'
check_matrix_error 'line 2: the entry count must be an integer from 0 to 4294967295' "$general" '2 2 4294967296'
check_matrix_error "line 2: the array's entry count (4294967296) exceeds" 'array real general' '65536 65536'
check_matrix_error 'line 3: the row index must be an integer from 1 to 2, not "0"' "$general" '2 2 1' '0 1 1'
check_matrix_error 'line 3: the row index' "$general" '2 2 1' '1.5 1 1'
check_matrix_error 'line 3: the column index must be an integer from 1 to 2, not "3"' "$general" '2 2 1' '1 3 1'
for value in nan -inf 1e999 1,5 one; do
  check_matrix_error 'line 3: a value must be a finite number' "$general" '1 1 1' "1 1 $value"
done
check_matrix_error 'line 3: the size line declares 4294967295 entries, but the file ends after 1' "$general" '1 1 4294967295' '1 1 1'
check_matrix_error 'line 4: the size line declares 1 entries, but this is entry 2' "$general" '1 1 1' '1 1 1' '1 1 1'
check_matrix_error 'line 4: expected "ROW COLUMN VALUE", found "2 2"' "$general" '2 2 2' '1 1 1' '2 2'
check_matrix_error 'line 3: expected one value' 'array real general' '2 2' '1 0' '1 1'
check_matrix_error 'row 1, column 1 overflows' "$general" '1 1 2' '1 1 1e308' '1 1 1e308'
check_matrix_error 'row 2, column 1 overflows' "$general" '2 2 4' '1 1 1' '2 2 1' '2 1 1e308' '2 1 1e308'
refuses 'standard input, line 1: expected a banner' trisolve - <<<$'1 1 1\n1 1 1'
refuses 'the file is empty' trisolve /dev/null
refuses 'the gzip stream is truncated' trisolve <(gzip <lower.mtx | head -c -5)

# Overflow
write_matrix overflow.mtx "$general" '3 3 5' '1 1 1e-200' '2 1 1' '2 2 1e-200' '3 2 1' '3 3 1'
refuses 'not finite: x overflows the range of a double in row 2' trisolve overflow.mtx --json --out x.txt
[[ $(<x.txt) == "${x// /$'\n'}" ]] || fail "a failed solve changed the output file"
check_result 2 2 null 0.0 zero.mtx --rhs - <<<'1e308 1e308'

# Right-hand sides
x='1 0 -1'
for rhs in '2\n1\n-3\n' '2 1\t-3' '2,1,-3\n' '2, 1 -3,\n' '2;1;-3' 'Load vector, 2024\n2\n1\n-3\n' '\357\273\277"b"\r\n"2"\r\n\r\n+1\r\n-3e0\r\n'; do
  printf '%b' "$rhs" >rhs.txt
  check_solution "$x" lower.mtx --rhs rhs.txt
done
write_matrix rhs.mtx 'array real general' '3 1' 2 1 -3
check_solution "$x" lower.mtx --rhs - < <(gzip <rhs.mtx)
write_matrix rhs.mtx 'coordinate real general' '1 3 3' '1 3 5' '1 2 4' '1 3 7'
check_solution '0 1 1' lower.mtx --rhs rhs.mtx
check_solution '0 1 1' lower.mtx --rhs - <<<$'%%MatrixMarket vector coordinate real general\n3 2\n2 4\n3 12'
check_result 3 3 0.0 0.0 lower.mtx --rhs - <<<'0 0 0'
refuses 'right-hand side (3) differs from the row count of the matrix (1)' trisolve third.mtx --rhs rhs.mtx
refuses 'right-hand side (2) differs from the row count of the matrix (3)' trisolve lower.mtx --rhs - <<<'1 2'
refuses '(6) differs from the row count of the matrix (3); every comma' trisolve lower.mtx --rhs - <<<$'1,5\n2,5\n3,5'
refuses 'line 2: the right-hand side must be a vector of length 3' trisolve lower.mtx --rhs lower.mtx
refuses 'line 2, "N/A", was read as a title' trisolve lower.mtx --rhs - <<<$'b\nN/A\n1\n2'
refuses 'line 1: expected a valid Matrix Market banner' trisolve lower.mtx --rhs - <<<$'"%%MatrixMarket matrix array real general"\n1 1\n1'
refuses 'line 1: value 2 is empty' trisolve lower.mtx --rhs - <<<'1,,2,3'
refuses 'line 1: a value must be a finite number' trisolve lower.mtx --rhs - <<<$'nan\n1\n2\n3'
refuses 'line 2: a value must be a finite number' trisolve lower.mtx --rhs - <<<$'1\nb\n2\n3'

# --out reads back exactly, over several chunks.
{ printf '%s\n' '%%MatrixMarket matrix coordinate pattern general' '5000 5000 5000' && paste <(seq 5000) <(seq 5000); } >identity.mtx
{ printf '%s\n' 0.30000000000000004 -2.2250738585072014e-308 5e-324 1.7976931348623157e+308 && seq 4996; } >values.txt
check_result 5000 1 '[0-9.e+]+' 0.0 identity.mtx --rhs values.txt --out x.txt
cmp -s x.txt values.txt || fail "--out did not reproduce the right-hand side of an identity matrix"

# Generated matrices
check_solution 1 --generate grid2d:1
check_result 900 59 '869[.]153995256[0-9]*' "$small_residual" --generate grid2d:30 --verify
check_result 1000 28 '960[.]712337920[0-9]*' "$small_residual" --generate grid3d:10 --verify
# A band is generated but not solved, which would take seconds on the CPU back end.
refuses 'row count of the matrix (1048576)' trisolve --generate band:1 --rhs - <<<1
refuses 'grid2d:SIDE, grid3d:SIDE or band:WIDTH' trisolve --generate ring:3
refuses 'from 1 to 32767' trisolve --generate grid2d:32768
refuses 'from 1 to 1023' trisolve --generate grid3d:0

# Options
refuses 'name a file' trisolve
refuses 'excludes' trisolve lower.mtx --generate grid2d:2
refuses 'cannot both be read from standard input' trisolve - --rhs - <lower.mtx
refuses 'cannot read "absent"' trisolve lower.mtx --rhs absent
refuses 'cannot write "missing/a"' trisolve absent --out missing/a
refuses '--json and --out - would both write' trisolve lower.mtx --out - --json

((failures == 0))
