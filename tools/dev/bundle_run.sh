#!/usr/bin/env bash
# The `run` script of a GPU bundle.
set -uo pipefail
cd "$(dirname "$(realpath "$0")")" || exit

usage() {
    cat <<'END'
Usage: run [tests|examples|bench]...

Runs the named parts, or all of them, on every device present. It goes on after a failure, prints
a summary last, and exits with 1 if anything failed. Each program may take $TIME_LIMIT seconds
(default: 300).
END
}

# Runs one program, and notes the outcome.
check() {
    local start=$SECONDS outcome=ok
    echo "=== $*"
    timeout --kill-after=5 "${TIME_LIMIT:-300}" "$@" 2>&1 </dev/null || outcome="FAILED ($?)"
    [[ $outcome == ok ]] || failures=$((failures + 1))
    summary+=("$(printf '%-12s %4d s  %s' "${outcome/124/time}" $((SECONDS - start)) "$*")")
}

run_tests() {
    local test
    while read -r test; do
        check "$test"
    done <tests.list
}

run_examples() {
    local example device
    for example in examples/*; do
        [[ -f $example && -x $example && $example != */event_loop ]] || continue
        for device in "${devices[@]}"; do
            # OpenCL has no BLAS for cholesky to call.
            [[ $example$device == */choleskyopencl* ]] || check "$example" --device "$device"
        done
    done
    check examples/event_loop # it takes no device
    check examples/heat --device opencl:cpu:0 --device opencl:cpu:1
    if $has_gpu; then
        check examples/heat --device cuda --device host
        check examples/heat --device cuda --device opencl:gpu
    fi
}

run_bench() {
    check benchmarks/bench
}

# A container often has NVIDIA's OpenCL driver, but not the file that announces it to the loader.
announce_drivers() {
    local vendors=$scratch/vendors
    mkdir "$vendors"
    cp /etc/OpenCL/vendors/*.icd "$vendors" 2>/dev/null
    if $has_gpu && ! grep -qrs libnvidia-opencl "$vendors"; then
        echo libnvidia-opencl.so.1 >"$vendors/nvidia.icd"
    fi
    export OCL_ICD_VENDORS=$vendors/
}

(($#)) || set -- tests examples bench
for part; do
    case $part in
    tests | examples | bench) ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && exit 2 ;;
    esac
done

scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
export TEST_TMPDIR=$scratch POCL_CACHE_DIR=$scratch/pocl WEFT_CACHE_DIR=$scratch/weft

# Two CPU devices. Newer versions of PoCL renamed the driver, and each ignores unknown names.
export POCL_DEVICES="pthread pthread cpu cpu"
export CRITERION_JOBS=2 # as under Bazel; see docs/testing.md

summary=() failures=0 devices=(host opencl:cpu) has_gpu=false
if nvidia-smi -L 2>/dev/null; then
    has_gpu=true
    devices+=(cuda opencl:gpu)
else
    summary+=("There is no NVIDIA GPU here, so nothing ran on one.")
fi
announce_drivers

for part; do
    case $part in
    tests) run_tests ;;
    examples) run_examples ;;
    bench) run_bench ;;
    esac
done

printf '%s\n' "=== Summary" "${summary[@]}" "$failures failed"
((failures == 0))
