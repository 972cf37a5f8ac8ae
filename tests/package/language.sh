#!/bin/bash
# Builds an example as a separate project in c, cuda or fortran, against a package that has moved.
#   language.sh LANGUAGE BUILD_DIR [CMAKE_ARGUMENT]...
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
cmake=${CMAKE_COMMAND:-cmake}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$cmake" --install "$2" --prefix "$work/first" >/dev/null
mv "$work/first" "$work/moved"
cp -r "$here/$1" "$work/project"
cp -r "$here/../../examples" "$work/project"
"$cmake" -S "$work/project" -B "$work/build" -DCMAKE_PREFIX_PATH="$work/moved" \
    -DCMAKE_BUILD_TYPE=Debug "${@:3}"
"$cmake" --build "$work/build"

cd "$work/build"
case $1 in
c)
    for form in host kernel; do
        ./program "$form" 16 0.25 200 dish | grep '^mean activator 0.5301'
    done
    ;;
cuda) (./program || (($? == 77))) | grep -E '^t = 2: 2.575|needs a GPU' ;;
fortran) ./program | grep 'has 0.71583' ;;
esac
