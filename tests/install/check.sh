#!/usr/bin/env bash
# check.sh BUILD prefix|TGZ|DEB
# Installs a build or unpacks its package, moves the result, and uses it away from the checkout.
set -euo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")
source=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
prefix=$scratch/moved
mkdir staged

if [[ $source == DEB ]] && ! command -v dpkg-shlibdeps; then
    echo "skipped: there are no Debian packaging tools"
    exit 77
fi
[[ $source == prefix ]] || cpack --config "$build/CPackConfig.cmake" -G "$source" -B "$scratch"
case $source in
prefix) cmake --install "$build" --prefix "$scratch/staged/tree" ;;
TGZ) tar -xf ./*.tar.gz -C staged ;;
DEB)
    [[ $(dpkg-deb --field ./*.deb Depends) == *libjansson* ]]
    dpkg-deb --extract ./*.deb staged
    ;;
esac
mv staged/* "$prefix"

# The program finds its own library, which exports the functions of rastrum.h and nothing else.
[[ $(ldd "$prefix/bin/rastrum") == *"=> $prefix/"* ]]
diff <(nm -D --defined-only "$(find "$prefix" -name librastrum.so)" | awk '{print $3}' | sort) \
    <(sed -nE 's/^RS_API[^(]*\b(rs_\w+)\(.*/\1/p' "$prefix"/include/rastrum{,/*}.h | sort)

# Every scene has its assets: a missing texture would raise a warning.
for scene in "$prefix"/share/rastrum/scenes/*.json; do
    "$prefix/bin/rastrum" info "$scene" 2>messages >/dev/null
    diff messages /dev/null
done
"$prefix/bin/rastrum" render "$scene" --size 64x48 -o out.png
[[ $(file out.png) == *"PNG image data, 64 x 48"* ]]

"$here/links.sh" "$prefix/share/doc/rastrum"

PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name rastrum.pc)")
export PKG_CONFIG_PATH
read -ra flags <<<"-Wall -Wextra -Wpedantic -Werror $(pkg-config --cflags --libs rastrum)"
cp "$here/user.c" "$here/CMakeLists.txt" .
cc -std=c11 user.c "${flags[@]}" -o user-c
c++ -std=c++11 -x c++ user.c "${flags[@]}" -o user-c++
cmake -S . -B with-cmake -DCMAKE_PREFIX_PATH="$prefix"
cmake --build with-cmake

version=$(pkg-config --modversion rastrum)
[[ $("$prefix/bin/rastrum" --version) == "rastrum $version" ]]
for user in ./user-c ./user-c++ with-cmake/user; do
    "$user" | diff - <(echo "$version")
done
