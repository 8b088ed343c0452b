#!/usr/bin/env bash
# Measures the viewer's memory over 50 reloads, or $RELOADS, on the current DISPLAY:
#     bench/viewer.sh build/rastrum scenes/interior.json --size 1920x1080
set -euo pipefail

if (($# < 2)); then
    echo "usage: $0 PROGRAM FILE [FLAG...]" >&2
    exit 2
fi
program=$1 file=$(realpath -e "$2") reloads=${RELOADS:-50} viewer=
shift 2
work=$(mktemp -d)
trap '[[ -z $viewer ]] || kill "$viewer" 2>/dev/null; rm -rf "$work"' EXIT

# The copy sits in a tree of links that mirrors its folders, so that it finds what it refers to.
copy_among_links() {
    local folder=/ part parts entry
    IFS=/ read -ra parts <<<"${file#/}"
    for part in "${parts[@]}"; do
        mkdir -p "$work/root$folder"
        for entry in "$folder"*; do
            [[ $entry == "$folder$part" ]] || ln -s "$entry" "$work/root$folder"
        done
        folder+=$part/
    done
    cp "$file" "$work/root$file"
}

# Prints the device memory that the viewer reports with the next model that it shows.
await_model() {
    local line
    while read -r -t 300 -u 3 line; do
        if [[ $line =~ ^rastrum:\ showing.*\ ([0-9.]+)\ MB ]]; then
            echo "${BASH_REMATCH[1]}"
            return
        fi
        echo "$line" >&2
    done
    echo "${0##*/}: the viewer showed no model" >&2
    return 1
}

# What the driver counts, on the first GPU and for all processes.
driver_megabytes() {
    { nvidia-smi --query-gpu=memory.used --format=csv,noheader,nounits 2>/dev/null || true; } |
        awk 'NR == 1 && /^[0-9]+$/ { used = sprintf("%.1f", $1 * 1.048576) }
             END { print used ? used : "-" }'
}

host_megabytes() {
    awk '/^VmRSS/ { printf "%.1f", $2 * 1024 / 1e6 }' "/proc/$viewer/status"
}

copy_among_links
mkfifo "$work/messages"
"$program" view "$work/root$file" --no-ao "$@" 2>"$work/messages" &
viewer=$!
exec 3<"$work/messages"

printf '%7s %10s %10s %10s\n' reloads 'host MB' 'device MB' 'driver MB'
for ((done = 0; done <= reloads; done++)); do
    ((done == 0)) || touch "$work/root$file"
    device=$(await_model)
    if ((done <= 2 || done % 10 == 0 || done == reloads)); then
        printf '%7d %10s %10s %10s\n' "$done" "$(host_megabytes)" "$device" "$(driver_megabytes)"
    fi
done
kill "$viewer"
wait "$viewer"
viewer=
