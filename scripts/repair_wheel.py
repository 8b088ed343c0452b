"""repair_wheel.py WHEEL CONDA_PREFIX FOLDER: bundles a wheel's libraries, and prints its new path.

auditwheel does most of it. This adds a private C++ runtime, private symbol names and the licences.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

PLATFORM = "manylinux_2_28_x86_64"
MAX_BYTES = 50_000_000
STATIC_PACKAGES = {"cuda-cudart-static_linux-64", "cuda-nvtx-dev"}


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def auditwheel(wheel: Path, prefix: Path, platform: str, folder: Path) -> Path:
    options = ("--strip", "--only-plat", "--plat", platform, "--ldpaths", str(prefix / "lib"))
    run("auditwheel", "repair", *options, "--wheel-dir", folder, wheel)
    return next(folder.glob("*.whl"))


def binaries(tree: Path) -> list[Path]:
    return [f for f in tree.rglob("*") if f.is_file() and f.read_bytes()[:4] == b"\x7fELF"]


def needed(binary: Path) -> list[str]:
    return run("patchelf", "--print-needed", binary).split()


def bundle_anyway(tree: Path, prefix: Path, name: str) -> None:
    """Bundles a library that manylinux would take from the system."""
    copy = tree / "rastrum.libs" / name.replace(".so", "-rastrum.so")
    run("x86_64-conda-linux-gnu-strip", prefix / "lib" / name, "-o", copy)
    run("patchelf", "--set-soname", copy.name, "--remove-rpath", copy)
    for binary in binaries(tree):
        if name in needed(binary):
            run("patchelf", "--replace-needed", name, copy.name, binary)
            if binary.parent == copy.parent:
                run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", binary)


def rename_cxx_versions(tree: Path) -> None:
    """Or else auditwheel would ask the system for the symbol versions of our own C++ runtime."""
    for binary in binaries(tree):
        code = binary.read_bytes().replace(b"\0GLIBCXX_3.4", b"\0RASTCXX_3.4")
        binary.write_bytes(code.replace(b"\0CXXABI_1.3", b"\0RSTABI_1.3"))


def dependencies(binary: Path, folder: Path) -> set[Path]:
    direct = {folder / name for name in needed(binary) if (folder / name).exists()}
    return direct.union(*(dependencies(library, folder) for library in direct))


def prefix_symbols(tree: Path, table: Path) -> None:
    """A private file name is not enough: a copy loaded with RTLD_GLOBAL would take the calls."""
    symbols = set()
    for library in dependencies(tree / "rastrum/librastrum.so.0", tree / "rastrum.libs"):
        listing = run("x86_64-conda-linux-gnu-nm", "--dynamic", "--defined-only", library)
        symbols |= set(re.findall(r" [^A] ([^@\s]+)", listing))  # A marks a version's name
    table.write_text("".join(f"{symbol} rastrum_{symbol}\n" for symbol in sorted(symbols)))
    for binary in binaries(tree):
        run("patchelf", "--rename-dynamic-symbols", table, binary)


def licences_of(package: dict[str, Any], prefix: Path) -> list[Path]:
    packed = Path(package["extracted_package_dir"]).glob("info/licenses/**/*")
    installed = [prefix / name for name in package["files"] if name.startswith("share/licenses/")]
    return [file for file in (*packed, *installed) if file.is_file()]


def siblings_of(package: dict[str, Any], packages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Packages of one recipe depend on each other's exact builds, and may share one licence."""
    build = f"{package['name']} {package['version']} {package['build']}"
    return [other for other in packages if build in other["depends"]]


def add_licences(tree: Path, prefix: Path) -> None:
    folder = next(tree.glob("*.dist-info")) / "licenses/bundled"
    # auditwheel names a library libNAME-HASH.so.VERSION.
    bundled = {re.sub(r"-[0-9a-f]{8}|-rastrum", "", f.name) for f in tree.glob("*.libs/*")}
    unlicensed = bundled | STATIC_PACKAGES
    packages = [json.loads(record.read_text()) for record in prefix.glob("conda-meta/*.json")]
    for package in packages:
        provided = {package["name"], *(name.removeprefix("lib/") for name in package["files"])}
        if not provided & unlicensed:
            continue
        licences = licences_of(package, prefix) or [
            file for other in siblings_of(package, packages) for file in licences_of(other, prefix)
        ]
        for licence in licences:
            target = folder / f"{package['name']}-{package['version']}"
            target.mkdir(parents=True, exist_ok=True)
            shutil.copy(licence, target)
            unlicensed -= provided
    if unlicensed:
        sys.exit(f"no licence was found for {', '.join(sorted(unlicensed))}")


def repair(wheel: Path, prefix: Path, scratch: Path) -> Path:
    # The first pass allows a new libstdc++. The second proves that the system's is not needed.
    grafted = auditwheel(wheel, prefix, "manylinux_2_39_x86_64", scratch / "grafted")
    run("wheel", "unpack", grafted, "--dest", scratch / "unpacked")
    tree = next((scratch / "unpacked").iterdir())
    bundle_anyway(tree, prefix, "libstdc++.so.6")  # conda's libraries need a new one
    bundle_anyway(tree, prefix, "libexpat.so.1")  # a minimal system may have none
    rename_cxx_versions(tree)
    prefix_symbols(tree, scratch / "symbols.txt")
    add_licences(tree, prefix)
    run("wheel", "pack", tree, "--dest-dir", scratch)
    run("wheel", "tags", "--remove", "--platform-tag", "linux_x86_64", *scratch.glob("*.whl"))
    return auditwheel(next(scratch.glob("*.whl")), prefix, PLATFORM, scratch / "checked")


def main() -> None:
    wheel, prefix, folder = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        repaired = repair(wheel, prefix, Path(scratch))
        if repaired.stat().st_size > MAX_BYTES:
            sys.exit(f"the wheel takes {repaired.stat().st_size} bytes; the limit is {MAX_BYTES}")
        folder.mkdir(exist_ok=True)
        print(shutil.copy(repaired, folder))


if __name__ == "__main__":
    main()
