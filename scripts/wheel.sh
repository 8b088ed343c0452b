#!/usr/bin/env bash
# Makes the self-contained wheel in dist/. It needs micromamba, mamba or conda, and no root.
# With --test, it also runs all tests on that wheel and on the libraries that it bundles.
set -euo pipefail
shopt -s inherit_errexit
RASTRUM_BUILD_DIR=${RASTRUM_BUILD_DIR:-$(dirname "$(realpath "$0")")/../build-wheel}
# shellcheck source=scripts/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"
prefix=$build/conda

create_environment() {
    rm -rf "$prefix" "$build/CMakeCache.txt"
    run_conda env create --yes --prefix "$prefix" --file "$root/environment.yml"
    "$prefix/bin/python" -m pip install --quiet 'auditwheel>=6.4' 'patchelf>=0.18' wheel \
        'scikit-build-core>=1.0'
    PATH=$prefix/bin:$PATH "$prefix/bin/python" "$root/scripts/trim_libraries.py" "$prefix"
    cp "$root/environment.yml" "$prefix"
}

# Activating it would also bring conda's compiler flags, which tune for a CPU of 2004.
use_environment() {
    unset CFLAGS CXXFLAGS CPPFLAGS NVCC_PREPEND_FLAGS PKG_CONFIG_PATH
    export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig
    export CC=x86_64-conda-linux-gnu-gcc CXX=x86_64-conda-linux-gnu-g++ CUDACXX=$prefix/bin/nvcc
    export CUDAHOSTCXX=$prefix/bin/$CXX
    export LDFLAGS="-L$prefix/lib -Wl,-rpath,$prefix/lib,-rpath-link,$prefix/lib"
}

pack() {
    rm -rf "$build/packed"
    python -m pip wheel --quiet --no-deps --no-build-isolation --wheel-dir "$build/packed" \
        --config-settings cmake.source-dir="$build/python" "$root"
    python "$root/scripts/repair_wheel.py" "$build"/packed/*.whl "$prefix" "$root/dist"
}

test_wheel() {
    compile --target all >&2
    ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error \
        --exclude-regex '^install_' # those make Debian packages
    install_packages libusb-1.0-0 libgl1 libgomp1 # which Open3D takes from the system
    python -m venv --clear "$build/test-venv"
    "$build/test-venv/bin/pip" install --quiet --no-compile "$1" opencv-python-headless open3d-cpu \
        pycolmap --requirement "$root/python/tests/requirements.txt"
    "$build/test-venv/bin/pytest" --quiet -p no:cacheprovider "$root/python/tests"
}

# PyTorch has an environment of its own, so that it cannot change the libraries that are bundled.
test_wheel_with_torch() {
    local torch=$build/test-torch
    local packages=(python=3.12 'pytorch-cpu=*=cpu_generic*' numpy pillow pip pytest) # no MKL
    if ! cmp --silent <(echo "${packages[*]}") "$torch/packages.txt"; then
        rm -rf "$torch"
        run_conda create --yes --prefix "$torch" --override-channels --channel conda-forge \
            "${packages[@]}"
        echo "${packages[*]}" >"$torch/packages.txt"
    fi
    "$torch/bin/python" -m pip install --quiet --no-compile --no-deps --force-reinstall \
        --root-user-action=ignore "$1"
    "$torch/bin/python" -c 'import rastrum.torch' # the tests would only skip
    "$torch/bin/pytest" --quiet -p no:cacheprovider -m 'not gpu' \
        "$root"/python/tests/test_torch_*.py
}

if [[ $# -gt 1 || ${1:---test} != --test ]]; then
    say "usage: wheel.sh [--test]"
    exit 2
fi
export PIP_DISABLE_PIP_VERSION_CHECK=1
cmp --silent "$root/environment.yml" "$prefix/environment.yml" || create_environment
use_environment
# The system's OpenGL, which only the tests use, is too new for the old glibc of this build.
configure -DRASTRUM_PYTHON=ON -DCMAKE_DISABLE_FIND_PACKAGE_OpenGL=ON
compile --target rastrum_python >&2
wheel=$(pack)
if [[ $# -eq 1 ]]; then
    test_wheel "$wheel" >&2
    test_wheel_with_torch "$wheel" >&2
fi
echo "$wheel"
