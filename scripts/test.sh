#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to CMake:
#     scripts/test.sh -DRASTRUM_WERROR=ON
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

# Packs this build as a wheel, with nothing compiled again, and tests that as installed.
test_python() {
    local tools=$build/test-venv/bin
    [[ -x $tools/pip ]] || python3 -m venv "${tools%/bin}"
    "$tools/pip" install --quiet --no-compile --requirement "$root/python/tests/requirements.txt"
    "$tools/pip" install --quiet --no-build-isolation --no-deps --force-reinstall \
        --config-settings cmake.source-dir="$build/python" "$root"
    "$tools/pytest" --quiet -p no:cacheprovider "$root/python/tests"
}

# Debian leaves both the headers and ensurepip, which venv needs, to packages of their own.
has_python() {
    python3 -c 'import ensurepip, os, sys, sysconfig
sys.exit(sys.version_info < (3, 10) or not os.path.exists(sysconfig.get_path("include") + "/Python.h"))' 2>/dev/null
}

install_test_packages
python=OFF
if has_python; then python=ON; fi
export PIP_DISABLE_PIP_VERSION_CHECK=1
configure -DRASTRUM_TESTS=ON -DRASTRUM_BENCH=ON -DRASTRUM_PYTHON=$python "$@"
compile --target all >&2
say_if_cpu_only
ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error
if grep -q rastrum_native "$build/compile_commands.json"; then
    test_python
else
    say "the Python package is not tested: this build has none"
fi
