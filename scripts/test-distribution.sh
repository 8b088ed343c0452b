#!/usr/bin/env bash
# Tries rastrum in a bare Debian or Ubuntu, which debootstrap makes. It needs root.
#     scripts/test-distribution.sh trixie                # the README's commands for contributors
#     scripts/test-distribution.sh jammy /usr/local/cuda # the same, with that CUDA toolkit
#     scripts/test-distribution.sh trixie dist/*.whl     # the wheel, with nothing but Python
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

bootstrap() {
    local options=(--variant=minbase --force-check-gpg --cache-dir="$build/debootstrap")
    mkdir -p "$build/debootstrap"
    case $release in
    bookworm | trixie) debootstrap "${options[@]}" "$release" "$system" ;;
    # debootstrap's script for every Ubuntu is named gutsy. Ubuntu's own images have universe.
    *) debootstrap "${options[@]}" --components=main,universe "$release" "$system" "" gutsy ;;
    esac
    echo '127.0.0.1 localhost' >>"$system/etc/hosts" # as a container's runtime would; Selenium needs it
}

copy_checkout() {
    mkdir "$system/rastrum"
    git -C "$root" ls-files -z | tar -C "$root" --null -T - -c | tar -C "$system/rastrum" -x
    # pip must trust what this machine trusts, for instance behind a proxy.
    cp /etc/ssl/certs/ca-certificates.crt "$system/host-certificates.crt"
}

# Runs a command in the bare system. Its mounts are private, and so are gone when it ends.
run_inside() {
    # shellcheck disable=SC2016 # the inner shell expands them
    unshare --mount --pid --fork bash -ec '
        mount -t proc proc "$1/proc"
        mount --rbind /dev "$1/dev"
        [[ ! $2 ]] || mount --mkdir --bind -o ro "$2" "$1/usr/local/cuda"
        chroot "$1" env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 \
            PIP_CERT=/host-certificates.crt CUDAARCHS="${CUDAARCHS:-}" bash -exc "cd /rastrum; $3"
    ' bash "$system" "$toolkit" "$1"
}

try_source() {
    run_inside 'scripts/run.sh render scenes/interior.json -o out.png; scripts/test.sh'
}

try_wheel() {
    cp "$1" "$system/rastrum"
    run_inside 'apt-get -qq update
        DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends python3-venv
        python3 -m venv /venv
        /venv/bin/pip install --quiet ./*.whl
        /venv/bin/rastrum render scenes/interior.json -o out.png
        /venv/bin/pip install --quiet --requirement python/tests/requirements.txt
        /venv/bin/pytest --quiet python/tests'
}

if [[ $# -gt 2 || ! ${1:-} =~ ^(bookworm|trixie|jammy|noble)$ ]] || ((EUID != 0)); then
    say "usage, as root: test-distribution.sh bookworm|trixie|jammy|noble [WHEEL | CUDA_FOLDER]"
    exit 2
fi
release=$1
given=${2:+$(realpath -e "$2")}
toolkit=
[[ ! -d $given ]] || toolkit=$given

install_packages debootstrap git
mkdir -p "$build"
system=$(mktemp -d "$build/$release.XXXXXX")
chmod 755 "$system"
trap 'rm -rf --one-file-system "$system"' EXIT
bootstrap >&2
copy_checkout
if [[ -f $given ]]; then try_wheel "$given"; else try_source; fi
cp "$system/rastrum/out.png" "$build/$release.png"
say "$release passed; it rendered $build/$release.png"
