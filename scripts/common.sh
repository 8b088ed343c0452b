# shellcheck shell=bash
# What the scripts share. It prints to standard error only, which leaves "-o -" its output.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
build=$(realpath -m "${RASTRUM_BUILD_DIR:-$root/build}")

say() {
    echo "${0##*/}: $*" >&2
}

build_packages=(build-essential cmake ninja-build libjansson-dev libdeflate-dev libpng-dev
    libjpeg-dev libutf8proc-dev libwebp-dev libmeshoptimizer-dev libdraco-dev libassimp-dev
    libzip-dev liblzf-dev libzstd-dev libexpat1-dev libgif-dev libtiff-dev libopenexr-dev
    libsdl2-dev libwebsockets-dev libimgui-dev libraqm-dev libfontconfig-dev)
command -v pkg-config >/dev/null || build_packages+=(pkg-config) # either of two packages has it

test_packages=(libcmocka-dev file locales xvfb xdotool fonts-dejavu-core python3-dev python3-venv
    python3-pycparser libegl-dev libgl-dev libopengl-dev libegl-mesa0 libgl1-mesa-dri)
# Ubuntu has Chromium only as a snap.
! grep -qsx ID=debian /etc/os-release || test_packages+=(chromium chromium-driver)

# What is lost without each optional package.
declare -A cost_without=(
    [ninja-build]="builds use make"
    [libdraco-dev]="glTF files with Draco meshes are not read"
    [libassimp-dev]="FBX, COLLADA and Assimp's other formats are not read"
    [libtiff-dev]="TIFF images are not read"
    [libopenexr-dev]="OpenEXR files are neither read nor written"
    [libsdl2-dev]="the viewer has no window"
    [libwebsockets-dev]="the viewer cannot be shown in a browser"
    [fonts-dejavu-core]="the viewer's text in other scripts is not tested"
    [file]="no Debian package is made"
    [locales]="the test in another locale is skipped"
    [xvfb]="the viewer's window is not tested"
    [xdotool]="the viewer's window is not tested"
    [chromium]="the viewer is not tested in a browser"
    [chromium-driver]="the viewer is not tested in a browser"
    [python3-dev]="the Python package is not tested"
    [python3-venv]="the Python package is not tested"
)
for package in libimgui-dev libraqm-dev libfontconfig-dev; do
    cost_without[$package]="there is no viewer"
done
for package in libusb-1.0-0 libgl1 libgomp1; do
    cost_without[$package]="the wheel is not tested beside Open3D"
done
for package in libegl-dev libgl-dev libopengl-dev libegl-mesa0 libgl1-mesa-dri; do
    cost_without[$package]="nothing is compared with OpenGL"
done

# sudo may ask for a password only at a terminal, and only of a user who is likely to be allowed.
can_be_root() {
    ((EUID == 0)) || sudo -n true 2>/dev/null ||
        [[ -t 2 && $(command -v sudo) && " $(id -nG) " =~ \ (sudo|admin)\  ]]
}

apt_install() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    say "installing missing packages: $*"
    "${apt[@]}" update >&2 || true # one stale source need not stop the installation
    "${apt[@]}" install -y --no-install-recommends "$@" </dev/null >&2
}

# Installs those of the named Debian or Ubuntu packages that are missing. If it cannot, it names
# them and goes on: the user may have copies of their own, and CMake looks for those.
install_packages() {
    command -v dpkg-query >/dev/null || return 0
    [[ ! ${CONDA_BUILD_SYSROOT:-} ]] || return 0 # conda's compilers do not see the system's packages
    local installed package missing=()
    installed=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
    for package in "$@"; do
        [[ $'\n'$installed == *$'\n'"$package installed"* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if can_be_root && apt_install "${missing[@]}"; then return 0; fi

    say "cannot install these packages, and going on with what is there:"
    for package in "${missing[@]}"; do
        echo "    $package: ${cost_without[$package]:-needed, unless you have another copy}" >&2
    done
}

install_build_packages() {
    install_packages "${build_packages[@]}"
}

install_test_packages() {
    install_packages "${build_packages[@]}" "${test_packages[@]}"
}

run_conda() {
    local conda
    if ! conda=$(command -v micromamba mamba "${CONDA_EXE:-conda}" | head -n 1); then
        say "micromamba, mamba or conda is needed, to install packages from conda-forge"
        return 1
    fi
    "$conda" "$@" >&2
}

# Passes its arguments to CMake. A folder that was configured before keeps its generator.
configure() {
    local generator=${CMAKE_GENERATOR:-Ninja}
    command -v ninja >/dev/null || generator=${CMAKE_GENERATOR:-Unix Makefiles}
    CMAKE_GENERATOR=$generator cmake -S "$root" -B "$build" "$@" >&2 && return
    # The cache would hold on to the compiler of a build that never worked.
    is_configured || rm -f "$build/CMakeCache.txt"
    say "cannot configure the build. With no root, conda can supply all that it needs:"
    say "    conda env create -f $root/environment.yml && conda activate rastrum"
    return 1
}

is_configured() {
    [[ -f $build/build.ninja || -f $build/Makefile ]]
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
