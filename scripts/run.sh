#!/usr/bin/env bash
# Installs what is missing, builds the program if it is out of date, and runs it:
#     scripts/run.sh render scenes/materials.json -o out.png
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

# Hides the lines that a build prints even when it has nothing to do.
hide_idle_lines() {
    sed -uE '/Re-checking globbed|no work to do|Built target/d'
}

# A user who cannot install packages hears of them once.
if ! is_configured || ((EUID == 0)); then install_build_packages; fi
mkdir -p "$build"
{
    flock 9 # copies of this script that start together take turns
    is_configured || configure --log-level=STATUS
    compile --target rastrum_app | hide_idle_lines >&2
} 9<"$build"
say_if_cpu_only
exec "$build/rastrum" "$@"
