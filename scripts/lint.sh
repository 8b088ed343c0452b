#!/usr/bin/env bash
# Checks the format of all code, and lints it. Installs the tools that are missing.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"
cd "$root"

# The project's files that match the patterns, committed or not.
list_files() {
    local file
    git ls-files -z --cached --others --exclude-standard -- "$@" | while read -r -d '' file; do
        [[ ! -f $file ]] || printf '%s\0' "$file"
    done
}

check_format() {
    list_files '*.c' '*.h' '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs -0 clang-format --dry-run --Werror
}

# clang 14 cannot parse CUDA 13, so the .cu files are left to nvcc's warnings. The maths that they
# call is in headers, which are linted through the CPU back end.
lint_c() {
    local patterns=('*.c')
    if ! builds_cuda; then
        say "src/device/cuda is not linted: this build has no CUDA toolkit"
        patterns+=(':!src/device/cuda' ':!tests/driver')
    fi
    list_files "${patterns[@]}" | xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet -p "$build" 2>&1 |
        sed '/ generated\.$/d' # counts of what system headers would have raised
}

check_includes() {
    python3 scripts/check_includes.py
}

lint_shell() {
    list_files '*.sh' .ci/run | xargs -0 shellcheck --external-sources
}

lint_python() {
    local files folder tools=$build/lint-venv/bin
    mapfile -d '' files < <(list_files '*.py' '*.pyi')
    if [[ ! -x $tools/mypy ]]; then
        say "installing ruff and mypy into ${tools%/bin}"
        python3 -m venv "${tools%/bin}" &&
            "$tools/pip" install --quiet ruff==0.14.0 mypy==1.18.2 numpy pillow || return 1
    fi
    "$tools/ruff" format --no-cache --check "${files[@]}" &&
        "$tools/ruff" check --no-cache "${files[@]}" || return 1
    # A folder at a time, since two of them may have scripts of the same name.
    while read -r -d '' folder; do
        "$tools/mypy" --strict --cache-dir "$build/mypy-cache" "$folder" || return 1
    done < <(list_files '*.py' ':!python/tests' | xargs -0 dirname -z | sort -uz)
}

# The page's script has its types in JSDoc comments, so that building it needs no compiler.
lint_javascript() {
    local files tools=$build/lint-conda/bin
    mapfile -d '' files < <(list_files '*.js')
    if [[ ! -x $tools/biome ]]; then
        say "installing Biome and TypeScript into ${tools%/bin}"
        run_conda create --quiet --yes --prefix "${tools%/bin}" --override-channels \
            --channel conda-forge biome=2.4 typescript=5 || return 1
    fi
    "$tools/biome" ci --error-on-warnings "${files[@]}" &&
        CONDA_PREFIX=${tools%/bin} PATH=$tools:$PATH tsc --noEmit --checkJs --strict \
            --noUncheckedIndexedAccess --target es2022 --module es2022 --moduleDetection force \
            "${files[@]}"
}

install_test_packages
install_packages git clang-format clang-tidy shellcheck
configure --log-level=WARNING -DRASTRUM_TESTS=ON -DRASTRUM_BENCH=ON -DRASTRUM_PYTHON=ON

failed=()
for check in check_format check_includes lint_shell lint_python lint_javascript lint_c; do
    "$check" || failed+=("$check")
done
if ((${#failed[@]})); then
    say "failed: ${failed[*]}"
    exit 1
fi
