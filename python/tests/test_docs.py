"""The manual's examples. docs/contributing/testing.md says which blocks are run."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import rastrum

ROOT = Path(__file__).parents[2]
PACKAGE = Path(rastrum.__file__).resolve().parent
PAGES = [ROOT / "README.md", ROOT / "python/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
STAND_INS = {
    "model.glb": "tests/samples/textured.glb",
    "chair.glb": "tests/samples/textured.glb",
    "models/chairs/oak.glb": "tests/samples/textured.glb",
    "models/part.stl": "tests/samples/binary.stl",
    "part.stl": "tests/samples/binary.stl",
    "scan.ply": "tests/samples/little.ply",
    "garden.ply": "tests/samples/splats/trained.ply",
    "park.hdr": "tests/samples/rows.hdr",
    "project/sparse/0/cameras.bin": "tests/samples/views/cameras.bin",
    "project/sparse/0/images.bin": "tests/samples/views/images.bin",
    "dots.png": "tests/samples/dots.png",
    "skinned.bin": "tests/samples/skinned.bin",
}


class Block(NamedTuple):
    place: str
    language: str
    marks: list[str]
    code: str

    @property
    def runs(self):
        if "norun" in self.marks:
            return False
        whole = {"sh": True, "python": self.code.startswith("import"), "c": "main(" in self.code}
        return whole.get(self.language, False)

    @property
    def needs_torch(self):
        return bool(re.search(r"^import .*\btorch\b", self.code, re.MULTILINE))

    @property
    def runs_alone(self):
        return self.needs_torch or "gpu" in self.marks


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    for match in re.finditer(r"^```(\w*)([^\n]*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        line = text.count("\n", 0, match.start()) + 1
        yield Block(f"{page.relative_to(ROOT)}:{line}", match[1], match[2].split(), match[3])


@pytest.fixture
def folder(tmp_path):
    """Holds the example scenes, and a small file for each that the examples name."""
    for name in "scenes", "assets":
        shutil.copytree(ROOT / name, tmp_path / name)
    for name, source in STAND_INS.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / source, tmp_path / name)
    fox = json.loads((ROOT / "tests/samples/skinned.gltf").read_bytes())
    fox["animations"][0]["name"] = "Run"
    (tmp_path / "fox.gltf").write_text(json.dumps(fox))
    pose = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 4], [0, 0, 0, 1]]
    nerf = {"camera_angle_x": 0.7, "frames": [{"transform_matrix": pose}]}
    (tmp_path / "transforms.json").write_text(json.dumps(nerf))
    return tmp_path


def run(block, folder):
    environment = {
        **os.environ,
        "PATH": f"{PACKAGE / 'bin'}:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(PACKAGE.parent),
    }
    if "gpu" not in block.marks:
        environment["CUDA_VISIBLE_DEVICES"] = ""

    def call(*command, text=""):
        done = subprocess.run(
            command, input=text.encode(), cwd=folder, env=environment, capture_output=True
        )
        assert done.returncode == 0, f"{block.place}: {done.stderr.decode(errors='replace')}"

    if block.language == "sh":
        call("bash", "-euo", "pipefail", "-c", block.code)
    elif block.language == "python":
        call(sys.executable, "-c", block.code)
    else:
        library = next(PACKAGE.glob("librastrum.so*"))
        flags = "-Wall", "-Werror", f"-I{ROOT / 'src'}", f"-Wl,-rpath,{PACKAGE}"
        call("cc", *flags, "-x", "c", "-", "-x", "none", library, text=block.code)
        call("./a.out")


def runs_with_its_page(block):
    return block.runs and not block.runs_alone


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(map(runs_with_its_page, blocks_of(page)))],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_the_examples_of_a_page_run_in_order(page, folder):
    for block in blocks_of(page):
        for mark in block.marks:
            if mark.startswith("file="):
                (folder / mark.removeprefix("file=")).write_text(block.code, encoding="utf-8")
        if runs_with_its_page(block):
            if block.language == "c" and not shutil.which("cc"):
                pytest.skip("no C compiler")
            run(block, folder)


@pytest.mark.parametrize(
    "block",
    [
        pytest.param(block, id=block.place, marks=[pytest.mark.gpu] if "gpu" in block.marks else [])
        for page in PAGES
        for block in blocks_of(page)
        if block.runs and block.runs_alone
    ],
)
def test_an_example_for_pytorch_or_a_gpu_runs(block, folder):
    if block.needs_torch:
        pytest.importorskip("torch")
    run(block, folder)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/recipes.md"])
def test_the_first_pages_show_only_whole_programs(page):
    for block in blocks_of(ROOT / page):
        assert block.language not in ("python", "c") or block.runs, block.place
