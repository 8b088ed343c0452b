# shellcheck shell=bash
# What the scripts share. It prints to standard error only, which leaves "-o -" its output.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
build=$(realpath -m "${RASTRUM_BUILD_DIR:-$root/build}")

say() {
    echo "${0##*/}: $*" >&2
}

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
    command -v dpkg-query >/dev/null || return 0 # elsewhere, CMake names what it lacks
    local installed package missing=() as_root=()
    installed=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
    for package in "$@"; do
        [[ $'\n'$installed == *$'\n'"$package installed"* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    say "installing missing packages: ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    "${apt[@]}" update >&2 || true # one stale source need not stop the installation
    if ! "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >&2; then
        say "could not install them; as root, run: apt-get install ${missing[*]}"
        return 1
    fi
}

build_packages=(build-essential cmake ninja-build libjansson-dev libdeflate-dev libstb-dev
    libutf8proc-dev libwebp-dev libmeshoptimizer-dev libdraco-dev libassimp-dev libsdl2-dev)
command -v pkg-config >/dev/null || build_packages+=(pkg-config) # either of two packages has it

install_build_packages() {
    install_packages "${build_packages[@]}"
}

install_test_packages() {
    install_packages "${build_packages[@]}" libcmocka-dev file locales xvfb xdotool \
        python3-dev python3-venv \
        libegl-dev libgl-dev libopengl-dev libegl-mesa0 libgl1-mesa-dri
}

# Passes its arguments to CMake. A folder that was configured before keeps its generator.
configure() {
    CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S "$root" -B "$build" "$@" >&2
}

configure_once() {
    [[ -f $build/build.ninja || -f $build/Makefile ]] || configure --log-level=STATUS
}

compile() {
    cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@"
}

builds_cuda() {
    grep -q RS_WITH_CUDA "$build/compile_commands.json"
}

say_if_cpu_only() {
    builds_cuda || say "this build is CPU-only; for a GPU, install nvcc and delete $build"
}
