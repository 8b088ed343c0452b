#!/usr/bin/env bash
# Fuzzes readers under ASan and UBSan, one after another: fuzz.sh SECONDS FORMAT...
# What it learns, and any input that fails, stays in build-fuzz/FORMAT.
set -euo pipefail
RASTRUM_BUILD_DIR=${RASTRUM_BUILD_DIR:-$(dirname "$(realpath "$0")")/../build-fuzz}
# shellcheck source=scripts/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

declare -A sources=([gltf]=gltf [glb]=gltf [obj]=obj [mtl]=obj [ply]=ply [stl]=stl
    [off]=off [3mf]=3mf [json]=scene_file [hdr]=image/hdr [image]=image
    [xyz]=points [pts]=points [pcd]=points [las]=points
    [splat]=splats [spz]=splats [sog]=splats [meta.json]=splats)
# Files of cameras go by their names.
for sample in "$root"/tests/samples/views/*; do sources[${sample##*/}]=cameras; done

# The words that a reader looks for are among the strings in its source.
write_dictionary() {
    grep -rohE '"[][A-Za-z0-9_#?=+. -]{1,40}"' "$root/src/io/${sources[$1]}"* | sort -u
    printf '"%s"\n' -1 0.5 255 65536 2147483648 4294967295 1e38 1e308 1e-45 nan inf null true
}

fuzz() {
    local format=$1 folder=$build/$1 seeds="*.$1" file=parts.$1 model=
    [[ ${sources[$format]} != cameras ]] || seeds=$format file=views/$format
    [[ $format != meta.json ]] || seeds=$format file=splats/$format
    [[ $format != image ]] || seeds="dots.*"
    mkdir -p "$folder/corpus" "$folder/files"
    find "$root/tests/samples" -name "$seeds" -exec cp -t "$folder/corpus" {} +
    cp -r "$root"/tests/samples/* "$folder/files"
    write_dictionary "$format" >"$folder/words.dict"
    [[ $format != mtl ]] || model=$folder/files/parts.obj
    RASTRUM_FUZZ_FILE=$folder/files/$file RASTRUM_FUZZ_MODEL=$model \
        RASTRUM_FUZZ_WORDS=$folder/words.dict "$build/tests/fuzz/fuzz" "$folder/corpus" \
        -dict="$folder/words.dict" -max_len=4096 -len_control=100 -max_total_time="$seconds" \
        -timeout=25 -artifact_prefix="$folder/" -print_final_stats=1
}

usage() {
    say "usage: fuzz.sh SECONDS FORMAT..., where a format is one of: ${!sources[*]}"
    exit 2
}

[[ $# -ge 2 && $1 =~ ^[0-9]+$ ]] || usage
seconds=$1
shift
for format in "$@"; do [[ -v sources[$format] ]] || usage; done

install_test_packages
install_packages clang libclang-rt-dev
configure --log-level=WARNING -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=RelWithDebInfo \
    -DRASTRUM_SANITIZE=ON -DRASTRUM_CUDA=OFF -DRASTRUM_DRACO=OFF -DRASTRUM_ASSIMP=OFF \
    -DRASTRUM_LASZIP=OFF
compile --target fuzz
for format in "$@"; do fuzz "$format"; done
