#!/bin/sh
# Models the matrix loops of NEON with llvm-mca, whose path is the argument, and prints the share of each core's
# multiply-add pipes that they fill. It fails if one is under its goal. The model takes all data to be in the first cache.
set -eu
mca=$1
assembly=$(dirname "$0")/step_arm64.s
rounds=500

# loop prints the matrix loop of a function in one turn, from the disassembly that stands beside each word.
loop() {
	awk -v start="·$1(SB)" -v mark="The matrix loop: turn=$2 cold=false" '
		index($0, start) { in_function = 1 }
		in_function && index($0, mark) { marked = 1 }
		marked && /^each/ { in_loop = 1; print "top:"; next }
		in_loop && /BLO/ { print "b.lo top"; exit }
		in_loop { sub(/.*\/\/ /, ""); print }
	' "$assembly"
}

status=0
printf '%-12s %-14s %4s %12s %13s %6s %5s\n' core function turn instructions multiply-adds cycles share
# Each row is a core, its number of 128-bit multiply-add pipes, and the goal in percent. The models of N1 and V2
# dispatch too few instructions a cycle to fill their pipes, and are only reported.
while read -r core pipes goal; do
	for name in stepNEON stepAlongNEON; do
		for turn in 0 1; do
			code=$(loop $name $turn)
			instructions=$(echo "$code" | grep -vc '^top:')
			products=$(echo "$code" | grep -c '^fmla')
			cycles=$(echo "$code" | "$mca" -mtriple=aarch64 -mcpu="$core" -iterations=$rounds | awk '/^Total Cycles/ { print $3 }')
			share=$((100 * products * rounds / (pipes * cycles)))
			each=$(awk "BEGIN { printf \"%.1f\", $cycles / $rounds }")
			printf '%-12s %-14s %4d %12d %13d %6s %4d%%\n' "$core" $name $turn "$instructions" "$products" "$each" $share
			[ $share -ge "$goal" ] || status=1
		done
	done
done <<CORES
neoverse-n2 2 70
neoverse-v1 4 70
neoverse-n1 2 0
neoverse-v2 4 0
CORES
[ $status = 0 ] || echo "A matrix loop is under its goal." >&2
exit $status
