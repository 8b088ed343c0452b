#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to CMake:
#     scripts/test.sh -DRASTRUM_WERROR=ON
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

install_test_packages
configure -DRASTRUM_TESTS=ON -DRASTRUM_BENCH=ON "$@"
compile --target all >&2
say_if_cpu_only
ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error
