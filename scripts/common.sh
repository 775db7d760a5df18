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

BUILD_PACKAGES=(build-essential cmake pkg-config libltdl-dev librandom123-dev libjansson-dev
    libxxhash-dev liblapacke-dev libxml2-dev zlib1g-dev mpi-default-dev mpi-default-bin)

# build DIRECTORY [CMAKE OPTION...]
build() {
    need_packages "${BUILD_PACKAGES[@]}"
    cmake -S . -B "$@"
    cmake --build "$1" --parallel "$(nproc)"
}

# run_tests DIRECTORY: side by side, so threads and ranks must not spin while they wait.
run_tests() {
    OMP_WAIT_POLICY=passive OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none \
        ctest --test-dir "$1" --output-on-failure --parallel "$(nproc)"
}
