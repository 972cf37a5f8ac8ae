#!/bin/bash
# Builds the fuzzer with clang and the sanitizers, and runs it.
# Usage: tests/fuzz/run.sh WORK_DIR [LIBFUZZER_OPTION]...
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
work=${1:?give a folder for the build, the growing corpus and the findings}
shift

sanitizers=address,undefined,float-cast-overflow
flags=(-O1 -g -fno-sanitize-recover=all)
cmake -S "$root" -B "$work/build" -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug \
    -DPOLYSODA_CUDA=OFF -DCMAKE_C_FLAGS="${flags[*]} -fsanitize=fuzzer-no-link,$sanitizers" >/dev/null
cmake --build "$work/build" --target polysoda >/dev/null
clang "${flags[@]}" -fsanitize=fuzzer,$sanitizers -I"$root" -I"$root/include" \
    "$root/tests/fuzz/fuzz_model_source.c" "$work/build/libpolysoda.a" -lm -o "$work/fuzzer"

# Instrumented, a source that runs into a limit on unrolling takes many seconds.
mkdir -p "$work/corpus"
exec "$work/fuzzer" -dict="$root/tests/fuzz/c.dict" -artifact_prefix="$work/" -max_len=2000 \
    -timeout=120 -rss_limit_mb=4096 -max_total_time=300 "$@" "$work/corpus" "$root/tests/fuzz/corpus"
