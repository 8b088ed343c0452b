#!/usr/bin/env python3
"""Checks the direction of every include in kernels/ and src/, and that no files form a cycle.

Usage: check_includes.py [ROOT]
"""

import graphlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

KERNELS = "core raster scene material geometry light shade rop splat flow profile"
PUBLIC = "src/rastrum.h"
HOST = [*(f"kernels/{name}" for name in KERNELS.split()), PUBLIC, "src/base", "src/scene", "src/io"]

# In each list, a part may include itself and the parts before it. A file belongs to the part with
# the longest path, so "src/app/viewer" stands for the files that are in none of its subfolders.
ORDERS = [
    [*HOST, "src/device", "src/render", "src/load_to_renderer.c"],
    [*HOST, "src/assimp"],
    [
        "kernels/core",
        "kernels/raster",
        "kernels/tensor",
        PUBLIC,
        "src/base",
        "src/device",
        "src/tensor",
    ],
    [
        PUBLIC,
        "src/app/util",
        "src/app/cli",
        "src/app/scene",
        "src/app/output",
        "src/app/batch",
        "src/app/profile",
        "src/app/viewer/display",
        "src/app/viewer/web",
        "src/app/viewer/gui",
        "src/app/viewer/model",
        "src/app/viewer/render",
        "src/app/viewer",
        "src/app/viewer/panels",
        "src/app/viewer/viewer.c",
        "src/app/commands",
        "src/app/main.c",
    ],
]

SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".cu", ".cuh"}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')

Includes = dict[Path, dict[Path, int]]  # for each file, what it includes and on which line


def read_includes(root: Path) -> Includes:
    """Resolves includes as the compiler does. Those of other projects are left out."""
    includes: Includes = {
        path.relative_to(root): {}
        for folder in ("kernels", "src")
        for path in sorted((root / folder).rglob("*"))
        if path.suffix in SUFFIXES
    }
    for file, headers in includes.items():
        for number, line in enumerate((root / file).read_text("utf-8").splitlines(), 1):
            if match := INCLUDE.match(line):
                bases = (file.parent, "src", ".")
                places = (Path(os.path.normpath(Path(base, match[1]))) for base in bases)
                if header := next((path for path in places if (root / path).is_file()), None):
                    headers[header] = number
    return includes


def part_of(file: Path) -> str:
    if file.is_relative_to(PUBLIC.removesuffix(".h")):
        return PUBLIC
    parts = (part for order in ORDERS for part in order if file.is_relative_to(part))
    return max(parts, key=len, default="")


def may_include(part: str, other: str) -> bool:
    if part == PUBLIC:  # it is installed alone
        return other == PUBLIC
    return any(other in order[: order.index(part) + 1] for order in ORDERS if part in order)


def check_directions(includes: Includes) -> Iterator[str]:
    for file, headers in includes.items():
        part = part_of(file)
        if not part:
            yield f"{file}: its folder has no place in ORDERS, in scripts/check_includes.py"
            continue
        for header, line in headers.items():
            if not may_include(part, part_of(header)):
                yield f"{file}:{line}: {part} may not include {header}"


def module_of(file: Path) -> Path:
    """NAME.c and NAME.h count as one, so that files which call each other show as a cycle."""
    return file.with_suffix("") if file.suffix in {".c", ".h"} else file


def check_cycles(includes: Includes) -> Iterator[str]:
    uses: dict[Path, list[Path]] = {}
    for file, headers in includes.items():
        module = module_of(file)
        others = map(module_of, headers)
        uses.setdefault(module, []).extend(other for other in others if other != module)
    while True:
        try:
            graphlib.TopologicalSorter(uses).prepare()
            return
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
        yield "a cycle of includes: " + " -> ".join(map(str, cycle))
        uses[cycle[0]] = [other for other in uses[cycle[0]] if other != cycle[1]]


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    includes = read_includes(root)
    if not includes:
        sys.exit(f"{root} has no sources in kernels/ or src/")
    faults = [*check_directions(includes), *check_cycles(includes)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
