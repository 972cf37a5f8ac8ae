#!/bin/sh
# Runs every chemistry case from a folder that prepare.py wrote, and prints CSV. The CPU uses one
# core. The error is the worst relative one in the delay, or in the final temperature.
set -eu
[ $# -ge 3 ] || { echo "usage: $0 BENCH_CHEMISTRY FOLDER cpu|cuda [METHOD]" >&2; exit 2; }
program=$1 folder=$2 device=$3 method=${4:-auto}

echo mechanism,case,device,method,systems,microseconds,compile_seconds,failures,steps,rhs_calls,jacobians,error
cat "$folder/reactor_net.csv"
for mechanism in h2o2 gri30; do
    case $device-$mechanism in
    cuda-h2o2) systems=1048576 ;;
    cuda-gri30) systems=131072 ;;
    *) systems=128 ;;
    esac
    for name in ignition cold burning burnt; do
        "$program" "$folder" "$mechanism" "$name" "$device" "$method" "$systems"
    done
done
