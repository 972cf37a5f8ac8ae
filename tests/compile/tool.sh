#!/bin/bash
# What polysoda-compile, the first argument, refuses and accepts.
set -euo pipefail

tool=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

model='void rhs(double t, const double *y, const double *p, double *f)\n{\n    f[0] = -y[0];\n}\n'
printf '%b' "$model" >model.c

compile() {
    "$tool" --name=decay --states=1 --output=out "$@"
}

refused() {
    local words=$1
    shift
    if compile "$@" >log 2>&1 || ! grep -qF -- "$words" log; then
        echo "$* was not refused with '$words':"
        cat log
        exit 1
    fi
}

refused 'cannot read absent.c' absent.c
refused 'one model file' model.c model.c
refused "near '--colour'" --colour model.c
refused "--name cannot be 'a;b'" --name='a;b' model.c
refused "--states cannot be '3x'" --states=3x model.c
refused "--params cannot be '99999999999'" --params=99999999999 model.c
refused "--band cannot be '1'" --band=1 model.c
refused "--methods cannot be 'lsoda,euler'" --methods=lsoda,euler model.c
refused "--storage cannot be 'heap'" --storage=heap model.c
refused "--features cannot be 'cells,rain'" --features=cells,rain model.c
refused 'no_batches needs cells' --features=no_batches model.c
refused 'in_kernel needs a model that is not opaque' --opaque --features=in_kernel model.c
refused 'onestep needs an exact Jacobian' --opaque --methods=onestep model.c
refused 'f[1]' --states=2 model.c
refused 'cannot write to model.c/out' --output=model.c/out model.c
echo '0,0 0' >pattern.txt
refused 'entry 2 of the pattern' --opaque --pattern=pattern.txt model.c
iconv -t UTF-16 model.c >wide.c
refused 'save it as UTF-8' wide.c

# A byte order mark and CRLF change nothing.
compile --opaque model.c
mv out/cpu.c clean.c
printf '%b' "\\xef\\xbb\\xbf${model//\\n/\\r\\n}" >model.c
compile --opaque model.c
cmp clean.c out/cpu.c
