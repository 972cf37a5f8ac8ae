#!/bin/bash
# Uses polysoda as another project would.
#   run.sh installed BUILD_DIR    through find_package and pkg-config, after moving the package
#   run.sh embedded               through add_subdirectory, as a shared library without CUDA
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
cmake=${CMAKE_COMMAND:-cmake}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
project="$work/my project"
cp -r "$here" "$project"

expect() {
    local wanted=$1 printed
    shift
    printed=$("$@")
    [[ $printed == "$wanted" ]] || { echo "$* printed '$printed', not '$wanted'"; exit 1; }
}

build_consumer() {
    "$cmake" -S "$project" -B "$project/build" -DCMAKE_BUILD_TYPE=Debug "$@"
    "$cmake" --build "$project/build" | tee "$work/log"
    grep -q 'the model slow is opaque' "$work/log"
    # With no compiler, the kernels can only be the ones built in.
    expect '1.000;2.000;5.000;' env POLYSODA_CC=absent "$project/build/consumer"
}

if [[ $1 == embedded ]]; then
    build_consumer -DPOLYSODA_CHECKOUT="$here/../.." -DPOLYSODA_CUDA=OFF -DBUILD_SHARED_LIBS=ON
    exit
fi

"$cmake" --install "$2" --prefix "$work/first"
mv "$work/first" "$work/moved"
build_consumer -DCMAKE_PREFIX_PATH="$work/moved"

echo '#define FACTOR 3' >"$project/factor.h"
"$cmake" --build "$project/build"
expect '1.000;3.000;5.000;' "$project/build/consumer"
expect '' find "$project/build" -path '*/slow/gpu.fatbin' ! -newer "$project/factor.h"

# Where nvcc is used, a helper that is not marked for the GPU must stop the build.
if [[ -n $(find "$project/build" -name gpu.fatbin) ]]; then
    sed -i 's/PSODA_DEVICE//' "$project/slow.c"
    if "$cmake" --build "$project/build" >"$work/log" 2>&1; then
        echo 'an unmarked helper was accepted'
        exit 1
    fi
    grep 'slow.c(.*error.*rate' "$work/log"
fi

PKG_CONFIG_PATH=$(dirname "$(find "$work/moved" -name polysoda.pc)")
export PKG_CONFIG_PATH
read -ra flags <<<"$(pkg-config --cflags --libs polysoda)"
cc "$project/on_demand.c" "${flags[@]}" -o "$work/on_demand"
expect '4.000;' env LD_LIBRARY_PATH="$PKG_CONFIG_PATH/.." "$work/on_demand"
