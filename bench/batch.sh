#!/usr/bin/env bash
# Times `rastrum batch` on COUNT glTF files, those of FOLDER over and over, to 12 PNGs of 512x512
# each, and samples its resident memory:
#     bench/batch.sh build/rastrum models 2000 [FLAG...]
# With PEER_PYTHON, a Python that has pyrender, the two take turns at the same job on the CPU, for
# $ROUNDS rounds (3). The images go under $TMPDIR, about 1 MB for each model.
set -euo pipefail
export LC_ALL=C

if (($# < 3)) || [[ ! $3 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 PROGRAM FOLDER COUNT [FLAG...]" >&2
    exit 2
fi
program=$(realpath -e "$1") folder=$(realpath -e "$2") count=$3 running=
peer=$(dirname "$(realpath "$0")")/batch_peer.py
shift 3
work=$(mktemp -d)
trap '[[ -z $running ]] || kill "$running" 2>/dev/null; rm -rf "$work"' EXIT
cd "$work"

# Each round of the folder goes through a link of its own, which makes its models new ones.
write_list() {
    local models i
    mapfile -t models < <(cd "$folder" && find -L . -iname '*.glb' -o -iname '*.gltf' | sort)
    ((${#models[@]})) || { echo "$0: there are no glTF files in $folder" >&2 && exit 1; }
    for ((i = 0; i < count; i++)); do
        ((i % ${#models[@]})) || ln -s "$folder" "$((i / ${#models[@]}))"
        echo "$((i / ${#models[@]}))/${models[i % ${#models[@]}]}"
    done >list
}

batch=("$program" batch list -o out --normalize --turntable 12 --size 512x512 --no-ao "$@")

# Prints the models finished and the resident megabytes, five times a second. The work is done in a
# child of the program.
run_and_sample() {
    "${batch[@]}" 2>log &
    running=$!
    local resident
    while kill -0 "$running"; do
        resident=$(ps -o rss= --ppid "$running") && [[ -s out/manifest.jsonl ]] &&
            echo "$(wc -l <out/manifest.jsonl) $((resident / 1024))"
        sleep 0.2
    done >samples 2>/dev/null
    wait "$running" || { running= && tail log >&2 && return 1; }
    running=
}

run_on_cpu() {
    "${batch[@]}" --backend cpu 2>log || { tail log >&2 && return 1; }
}

# The rate counts the models whose last image is on disk, and takes in the program's start.
measure() {
    local label=$1 TIMEFORMAT='%R %U %S'
    shift
    rm -rf out
    { time "$@" 2>&3; } 3>&2 2>seconds
    awk -v label="$label" -v done="$(find out -name color_011.png | wc -l)" '{
        printf "%-9s %d models in %.2f s: %.2f a second; %.1f s of CPU, %.0f ms a model\n",
            label, done, $1, done / $1, $2 + $3, 1000 * ($2 + $3) / done }' seconds
}

write_list
if [[ ${PEER_PYTHON:-} ]]; then
    for ((round = 0; round < ${ROUNDS:-3}; round++)); do
        measure rastrum run_on_cpu
        measure pyrender "$PEER_PYTHON" "$peer" list out
    done
    exit
fi
measure rastrum run_and_sample
grep -m1 'on the CPU' log || true
echo "$(du -sm out | cut -f1) MB of images; the most resident memory in each tenth of the models:"
awk -v count="$count" '{ part = int(($1 - 1) * 10 / count); if ($2 > most[part]) most[part] = $2 }
    END { for (i = 0; i < 10; i++) printf "%s ", i in most ? most[i] : "-"; print "MB" }' samples
