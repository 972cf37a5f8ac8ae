#!/bin/bash
# Two ranks must give the bits of one.
#   mpi.sh MPIEXEC PROGRAM
set -euo pipefail

# Containers run as root, and may have fewer cores than ranks. The ranks talk through shared memory.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_btl=^tcp,openib
one=$("$1" -n 1 "$2")
two=$("$1" -n 2 "$2")
printf '%s\n' "$one" "$two"
[[ $one == '0 failures; the middle system has 0.7158;'* && $two == "$one" ]]
