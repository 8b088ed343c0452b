"""trim_libraries.py CONDA_PREFIX: frees its libraries of others that rastrum never calls.

conda-forge builds Dear ImGui with its back ends for OpenGL, GLFW and SDL, and HarfBuzz with glue
for GLib. A wheel takes OpenGL and GLib from the system, and a bare server has neither.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

UNUSED = {
    "libimgui.so": ["libglfw.so.3", "libGL.so.1", "libSDL2-2.0.so.0"],
    "libharfbuzz.so.0": ["libglib-2.0.so.0"],
}


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def symbols(library: Path, which: str) -> set[str]:
    listing = run("x86_64-conda-linux-gnu-nm", "--dynamic", which, library)
    return set(re.findall(r" \w ([^@\s]+)", listing))


def trim(library: Path, unused: list[Path], scratch: Path) -> None:
    """The library binds all its symbols when it loads, so those of the unused ones become abort."""
    offered = set[str]().union(*(symbols(other, "--defined-only") for other in unused))
    table = scratch / "symbols.txt"
    lost = sorted(offered & symbols(library, "--undefined-only"))
    table.write_text("".join(f"{symbol} abort\n" for symbol in lost))
    copy = shutil.copy(library, scratch)  # the file is a hard link into conda's cache
    run("patchelf", "--rename-dynamic-symbols", table, copy)
    for other in unused:
        run("patchelf", "--remove-needed", other.name, copy)
    library.unlink()
    shutil.copy(copy, library)


def main() -> None:
    folder = Path(sys.argv[1], "lib")
    with tempfile.TemporaryDirectory() as scratch:
        for name, unused in UNUSED.items():
            trim((folder / name).resolve(), [folder / other for other in unused], Path(scratch))


if __name__ == "__main__":
    main()
