#!/usr/bin/env bash
# Proves the GPU backend on the card at hand, from the folder that `make gpu-bundle` builds.
# It needs no Go and no network. docs/gpu.md is its manual.
set -uo pipefail

all_steps=(conformance tests command throughput jobs bandwidth latency capacity memcheck racecheck torch jax sweep)

usage() {
	cat <<END
usage: check.sh [-o DIR] [-t SECONDS] [-s] [STEP...]
  -o  where to write check.json, check.txt, check.log and sweep.png (gpu-check)
  -t  the time for all steps together (540)
  -s  use small sizes, as the simulated driver always does
The steps, all by default: ${all_steps[*]}
END
}

refuse() {
	echo "check.sh: $1" >&2
	usage >&2
	exit 2
}

out=gpu-check budget=540 small=
while getopts :o:t:sh option; do
	case $option in
	o) out=$OPTARG ;;
	t) budget=$OPTARG ;;
	s) small=1 ;;
	h) usage && exit ;;
	:) refuse "-$OPTARG needs a value" ;;
	*) refuse "there is no option -$OPTARG" ;;
	esac
done
shift $((OPTIND - 1))
[[ $budget =~ ^[1-9][0-9]{0,5}$ ]] || refuse "-t is '$budget'; it must be a whole number of seconds from 1 up"
for name; do
	[[ $name =~ ^[a-z]+$ && " ${all_steps[*]} " == *" $name "* ]] || refuse "there is no step '$name'"
done
(($#)) || set -- "${all_steps[@]}"

# Each step is meant for the kernels that a bank gets by default.
unset RFFBANK_GPU_KERNEL
# A toolkit does not put compute-sanitizer on the path.
PATH+=:${CUDA_HOME:-/usr/local/cuda}/bin

bundle=$(dirname "$(realpath "$0")")
gpubench=$bundle/gpubench
[[ -x $gpubench ]] || refuse "$gpubench is missing or not executable; run check.sh from the folder that make gpu-bundle builds"
mkdir -p -- "$out" && out=$(realpath -- "$out") && parts=$(mktemp -d) || exit
trap 'rm -rf "$parts"' EXIT
trap 'exit 130' INT TERM
# Results of an earlier run must not pass for this one's.
rm -f "$out"/{check.json,check.txt,sweep.png} && : >"$out/check.log" || exit

# step NAME runs step_NAME for at most 30% of the budget, and records how it went. What it prints
# is its JSON, and what it writes to standard error goes to the log. The last line of that is the reason given.
step() {
	local name=$1 start=$SECONDS status code
	deadline=$((SECONDS + (budget * 30 + 99) / 100))
	((deadline < budget)) || deadline=$budget
	printf '%-12s' "$name" >&2
	"step_$name" >"$parts/$name.json" 2>"$parts/$name.log"
	code=$?
	case $code in
	0) status=passed ;;
	"$skipped") status=skipped ;;
	"$timed_out") status="timed out" ;;
	*) status=failed ;;
	esac
	echo "$status" >&2
	printf '%s\t%s\t%d\n' "$name" "$status" $((SECONDS - start)) >>"$parts/steps.tsv"
	{ echo "== $name: $status" && cat "$parts/$name.log"; } >>"$out/check.log"
	return $code
}
skipped=77 timed_out=124

skip() {
	echo "$1" >&2
	return $skipped
}

# has GIB says whether the first card has so much memory free.
has() {
	local free
	free=$(sed -n 's/.*"free_bytes": \([0-9]*\).*/\1/p' "$parts/found" | head -n 1)
	((free >= $1 << 30))
}

# needs GIB skips a step whose full size does not fit.
needs() { [[ $small ]] || has "$1" || skip "it needs $1 GiB of free memory on GPU 0"; }

# limited runs a command until the step's deadline.
limited() {
	((SECONDS < deadline)) || return $timed_out
	timeout --foreground --kill-after=3 $((deadline - SECONDS)) "$@"
	local code=$?
	((SECONDS < deadline || code == 0)) || return $timed_out
	return $code
}

step_devices() {
	limited "$gpubench" devices --json | tee "$parts/found" || return
	! grep '"no_gpu"' "$parts/found" >&2
}

# The suite has the hard channels among its cases.
step_conformance() { limited "$gpubench" verify --backend gpu ${small:+--small} --json; }

# The conformance step has done the work of the test that is skipped here, and on several cores.
step_tests() {
	mkdir "$parts/tests" || return
	# A small image may lack xz.
	tar -xJf "$bundle/tests.tar.xz" -C "$parts/tests" || python3 -m tarfile -e "$bundle/tests.tar.xz" "$parts/tests" || return
	go_test gpu -test.skip '^TestConformance$' && go_test bank -test.run GPU &&
		! grep -q "no tests to run" "$parts/tests.log"
}

go_test() {
	(cd "$parts/tests" && RFFBANK_REQUIRE_GPU=1 limited "./$1.test" "${@:2}" ${small:+-test.short}) >&2
}

# A file goes through rffbank, on the GPU.
step_command() {
	awk 'BEGIN { print "a,b"; for (t = 0; t < 300; t++) print sin(t / 3) "," sin(t / 5) * cos(t / 2) }' >"$parts/in.csv"
	limited "$bundle/rffbank" predict "$parts/in.csv" -o "$parts/out.csv" --backend gpu >&2
}

# Speeds are those of one card, as the peers' are.
timing() { limited "$gpubench" "$@" --backend gpu --devices 0 --duration "$duration" --json --quiet; }
step_throughput() { needs 2 && timing run --filters "$wide" --block "$long"; }
step_jobs() { needs 5 && timing jobs --outputs "$wide" --block "$long"; }
step_bandwidth() { needs 2 && timing run --filters "$wide" --block 1; }
step_latency() { timing run --filters "$narrow" --block 1; }
step_capacity() { needs 12 && timing run --filters "$huge" --block 16; }
step_sweep() { needs 4 && duration=$brief timing sweep "${grid[@]}" --chart "$out/sweep.png"; }

sanitize() {
	command -v compute-sanitizer >/dev/null || skip "compute-sanitizer is not on PATH" || return
	limited compute-sanitizer --tool "$1" --error-exitcode 1 \
		"$gpubench" verify --backend gpu --devices 0 --small --cases "$2" 2>&1 | tee "$parts/sanitizer" >&2
	local code=$?
	if grep -q 'Device not supported' "$parts/sanitizer"; then
		skip "compute-sanitizer does not support this device"
	elif ((code != 0)); then
		return $code
	else
		# A warning leaves the exit code at 0.
		grep -qE 'SUMMARY: 0 (errors|hazards)' "$parts/sanitizer"
	fi
}
step_memcheck() { sanitize memcheck "$checked_cases"; }
step_racecheck() { sanitize racecheck "$raced_cases"; }

# Each peer has a process of its own, because JAX takes most of the card's memory. Left to itself, it would
# also fall back to the CPU and flatter us.
peer() {
	needs 8 || return
	(cd "$bundle/peers" && python3 -c "import importlib.util as u, sys; sys.exit(not u.find_spec('$1'))" 2>/dev/null) ||
		skip "python3 has no $1" || return
	JAX_PLATFORMS=${JAX_PLATFORMS:-cuda} limited python3 "$bundle/peers/bench.py" "$1" --filters "$wide" --block "$long" | tail -n 1
}
step_torch() { peer torch; }
step_jax() { peer jax; }

if step devices; then
	grep -q '"simulated": true' "$parts/found" && small=1
	if [[ $small ]]; then
		narrow=2 wide=6 huge=8 long=32 duration=10ms brief=10ms checked_cases=^reset raced_cases=^reset
		grid=(--filters 2 --features "16,64" --block "1,16")
	else
		narrow=4096 wide=65536 huge=1000000 long=256 duration=1s brief=200ms
		checked_cases='^(steps|centred|reset|feeding|lengths|ahead|arbiters|leaks)' raced_cases='^(steps|centred|reset|leaks/values)'
		features=16,32,50,64,100,128
		has 10 && features+=,256
		grid=(--filters "4096,65536" --features "$features" --block "1,16,256")
	fi
	for name; do
		step "$name"
	done
fi

"$gpubench" report "$parts" --save "$out/check.json" | tee "$out/check.txt"
