#!/usr/bin/env bash
# links.sh FOLDER|PAGE...: fails if a relative link in a Markdown page leads to no file or heading.
set -euo pipefail

anchors() {
    sed -nE 's/^#+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

checked=0 broken=0
while IFS=: read -r page link; do
    link=${link#](} && link=${link%)}
    file=${link%%#*}
    target=$(dirname "$page")/${file:-${page##*/}}
    checked=$((checked + 1))
    if [[ ! -e $target ]] || { [[ $link == *#* ]] && ! grep -qxF -- "${link#*#}" <(anchors "$target"); }; then
        echo "$page: $link leads nowhere" >&2
        broken=$((broken + 1))
    fi
done < <(grep -rHoE --include='*.md' '\]\([^):, ]+\)' "$@")
((checked > 0 && broken == 0))
