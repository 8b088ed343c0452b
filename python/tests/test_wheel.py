"""The self-contained wheel, as installed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import rastrum

PACKAGE = Path(rastrum.__file__).resolve().parent
BUNDLED = PACKAGE.with_name("rastrum.libs")
TESTS = Path(__file__).parents[2] / "tests"
ORANGE = (255, 128, 0)
KINDS = ("png", "jpg", "webp", "gif", *(["tif"] if BUNDLED.exists() else []))  # TIFF is optional

needs_wheel = pytest.mark.skipif(not BUNDLED.exists(), reason="not the self-contained wheel")

DRAW = f"""
import numpy, rastrum
renderer = rastrum.Renderer("cpu")
for kind in {KINDS}:
    scene = rastrum.load(kind + ".obj")
    camera = rastrum.Camera((0, 0, 1), ortho=1)
    color = renderer.render(scene, camera, size=(8, 8), shading="unlit", tonemap="none")["color"]
    assert numpy.allclose(numpy.asarray(color)[4, 4, :3], {ORANGE}, atol=4), kind
assert rastrum.load({str(PACKAGE / "manual/scenes/glass.json")!r})
"""

# Each uses its own copies of libpng and libjpeg, or at least of the C++ runtime.
NEIGHBOURS = {
    "cv2": "assert cv2.imread('png.png').shape == cv2.imread('jpg.jpg').shape == (16, 16, 3)",
    "open3d": "assert not any(open3d.io.read_image(f).is_empty() for f in ('png.png', 'jpg.jpg'))",
    "torch": "assert torch.ones(3, 3).matmul(torch.ones(3)).sum() == 9",
}


@pytest.fixture
def python(tmp_path):
    """Runs code in a new process, in a folder with an orange triangle for each kind of image."""
    for kind in KINDS:
        Image.fromarray(np.full((16, 16, 3), ORANGE, np.uint8)).save(tmp_path / f"{kind}.{kind}")
        (tmp_path / f"{kind}.mtl").write_text(f"newmtl m\nmap_Kd {kind}.{kind}\n")
        (tmp_path / f"{kind}.obj").write_text(
            f"mtllib {kind}.mtl\nusemtl m\nv -9 -9 0\nv 9 -9 0\nv 0 9 0\nvt 0 0\nf 1/1 2/1 3/1\n"
        )

    def run(*lines, **environment):
        command = [sys.executable, "-c", "\n".join(lines)]
        return subprocess.run(command, cwd=tmp_path, env=os.environ | environment).returncode

    return run


@pytest.mark.parametrize("rastrum_first", [False, True])
@pytest.mark.parametrize("name", NEIGHBOURS)
def test_works_beside_packages_with_their_own_copies_of_its_libraries(python, name, rastrum_first):
    if python(f"import {name}") != 0:
        pytest.skip(f"{name} cannot be imported")
    steps = [f"import {name}\n{NEIGHBOURS[name]}", DRAW]
    assert python(*(steps[::-1] if rastrum_first else steps), *steps) == 0


@needs_wheel
def test_global_symbols_of_the_same_name_do_not_take_its_calls(python, tmp_path):
    compiler = shutil.which(os.environ.get("CC", "cc")) or pytest.skip("no C compiler")
    names = "png_create_read_struct_2", "jpeg_std_error", "WebPGetInfo", "json_object_get"
    names += "DGifOpen", "TIFFClientOpenExt"
    source = "".join(f"void {name}(void) {{ __builtin_trap(); }}\n" for name in names)
    decoy = tmp_path / "decoy.so"
    subprocess.run(
        [compiler, "-shared", "-xc", "-", "-o", decoy], input=source.encode(), check=True
    )
    assert python(DRAW, LD_PRELOAD=str(decoy)) == 0


@needs_wheel
def test_takes_only_the_base_libraries_from_the_system():
    # Those of the manylinux_2_28 policy (PEP 600) that every distribution installs.
    base = "linux-vdso", "ld-linux", "libc.", "libm.", "libdl.", "librt.", "libpthread.", "libz."
    binaries = [f for f in PACKAGE.rglob("*") if f.is_file() and f.read_bytes()[:4] == b"\x7fELF"]
    assert len(binaries) >= 3
    for binary in binaries:
        for line in subprocess.check_output(["ldd", binary], text=True).splitlines():
            assert str(PACKAGE.parent) in line or any(s in line for s in (*base, "libgcc_s.")), line


@needs_wheel
def test_carries_the_licences_of_what_it_bundles():
    folders = [f for f in PACKAGE.parent.glob("rastrum-*/licenses/bundled/*") if any(f.iterdir())]
    names = "assimp", "cuda-cudart", "draco", "jansson", "libjpeg-turbo", "libstdcxx", "sdl2"
    for name in *names, "libwebsockets", "openssl":
        assert any(folder.name.startswith(name) for folder in folders), name


@needs_wheel
@pytest.mark.parametrize(
    ("name", "x"), [("format7.laz", 500000.001), ("packed.pcd", 500000.001), ("text.utf16.stl", 1)]
)
def test_reads_the_files_that_need_a_bundled_decoder(name, x):
    scene = rastrum.load(TESTS / "samples" / name)
    assert scene.meshes[0].positions[1, 0] == pytest.approx(x, abs=1e-6)


def test_the_links_of_its_manual_work():
    assert subprocess.run([TESTS / "install/links.sh", PACKAGE / "manual"]).returncode == 0
