#!/bin/bash
# Runs examples/spiral in both calling forms, and compares each with an unsplit solution.
#   spiral.sh SPIRAL UNSPLIT_SPIRAL
set -euo pipefail

if [[ $1 == *_gpu && -z ${POLYSODA_REQUIRE_GPU:-} ]] && ! nvidia-smi -L >/dev/null 2>&1; then
    exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
for form in host kernel; do
    "$1" "$form" 16 0.25 200 "$work/coarse"
    "$1" "$form" 16 0.25 400 "$work/fine"
    "$2" 16 0.25 "$work/coarse.f64" "$work/fine.f64"
    [[ $(head -n 1 "$work/fine.ppm") == 'P6 16 16 255' && $(wc -c <"$work/fine.ppm") == 781 ]]
done
