# shellcheck shell=bash
# Shared by the scripts beside this one. Moves to the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs whichever of these Debian packages are missing.
need_packages() {
    local package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian; going on as if these were installed: $*" >&2
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# build DIRECTORY [CMAKE OPTION...]
build() {
    need_packages build-essential cmake pkg-config libltdl-dev librandom123-dev libjansson-dev \
        libxxhash-dev liblapacke-dev libxml2-dev zlib1g-dev mpi-default-dev mpi-default-bin
    cmake -S . -B "$@"
    cmake --build "$1" --parallel "$(nproc)"
}
