# shellcheck shell=bash
# Shared by the scripts, which it moves to the root of the repository.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_dir=${POLYSODA_BUILD_DIR:-build}
jobs=${POLYSODA_JOBS:-$(nproc)}

# Installs those of the Debian packages that are missing. With PROGRAM:PACKAGE, a program on the
# PATH will do.
install_missing() {
    local missing=() need as_root=()
    for need in "$@"; do
        if [[ $need == *:* ]]; then
            command -v "${need%:*}" >/dev/null || missing+=("${need#*:}")
        elif [[ $(dpkg-query -W -f='${db:Status-Status}' "$need" 2>/dev/null) != installed ]]; then
            missing+=("$need")
        fi
    done
    ((${#missing[@]} > 0)) || return 0
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here. Make sure that you have the like of: ${missing[*]}" >&2
        return 0
    fi
    echo "Installing ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# nvcc needs g++.
install_build_tools() {
    install_missing cc:gcc c++:g++ libc6-dev make:make cmake:cmake
}

# Makes $python_tools, an environment that has these packages.
python_tools=$(realpath -m "$build_dir/python-tools")
install_python_tools() {
    if [[ ! -x $python_tools/bin/pip ]]; then
        install_missing python3-venv python3-dev
        python3 -m venv "$python_tools"
    fi
    "$python_tools/bin/pip" install --quiet --disable-pip-version-check "$@"
}

configure() {
    cmake -S . -B "$build_dir" "$@"
}

build() {
    cmake --build "$build_dir" --parallel "$jobs" "$@"
}
