import io
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import rastrum
from rastrum import Camera
from rastrum.__main__ import PROGRAM

MODEL = Path(__file__).parents[2] / "tests" / "samples" / "textured.glb"


def program(*arguments):
    command = [sys.executable, "-m", "rastrum", *arguments]
    return subprocess.run(command, capture_output=True, check=True).stdout


def test_a_frame_equals_the_programs_picture(renderer):
    flags = "--size 48x32 --samples 8 --tonemap aces --exposure 2 --cull none --env-rotation 40"
    picture = program(
        "render", MODEL, "-o", "-", "--backend", renderer.backend, "--background", "env",
        *flags.split(),
    )  # fmt: skip
    settings = {"samples": 8, "tonemap": "aces", "exposure": 2, "cull": "none", "env_rotation": 40}
    frame = renderer.render(rastrum.load(MODEL), size=(48, 32), background="env", **settings)
    assert np.array_equal(Image.open(io.BytesIO(picture)).convert("RGBA"), frame["color"])


def test_the_package_carries_its_library():
    assert program("--version").decode() == f"rastrum {rastrum.__version__}\n"
    libraries = subprocess.run(["ldd", PROGRAM], capture_output=True, text=True).stdout
    assert f"=> {PROGRAM.parent.resolve()}/../librastrum" in libraries


def run_python(code, **environment):
    command = [sys.executable, "-W", "always", "-c", f"import rastrum\n{code}"]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


@pytest.mark.parametrize(("backend_name", "warnings"), [("auto", 1), ("cpu", 0)])
def test_no_gpu_is_one_warning_for_all_renderers(backend_name, warnings):
    done = run_python(f"rastrum.Renderer({backend_name!r})\n" * 3, CUDA_VISIBLE_DEVICES="")
    assert done.returncode == 0
    assert done.stderr.count("<string>:2: NoGpuWarning: rendering on the CPU") == warnings
    assert done.stderr.count("NoGpuWarning") == warnings


@pytest.mark.gpu
def test_a_gpu_that_a_fork_has_lost_is_an_error():
    done = run_python(
        "import os\nrastrum.Renderer()\nos.wait() if os.fork() else rastrum.Renderer()"
    )
    assert "DeviceError" in done.stderr and "after a fork" in done.stderr
    assert 'backend="cpu"' in done.stderr


@pytest.mark.gpu
def test_auto_refuses_a_device_that_does_not_exist():
    with pytest.raises(rastrum.ArgumentError, match=r'no CUDA device 99.*backend="cpu"'):
        rastrum.Renderer(device=99)


@pytest.mark.filterwarnings("ignore::rastrum.NoGpuWarning")
def test_auto_takes_a_gpu_or_says_why_not():
    renderer = rastrum.Renderer()
    assert renderer.backend == ("cuda" if rastrum.devices() else "cpu")
    assert bool(renderer.why_cpu) == (renderer.backend == "cpu")
    with pytest.raises(rastrum.Error):
        rastrum.Renderer("cuda", device=len(rastrum.devices()))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"size": (0, 8)}, "width is 0"),
        ({"size": (2**32 + 8, 8)}, "width is 4294967304"),
        ({"size": (20000, 8)}, "limit is 16384"),
        ({"size": 8}, r"use \(width, height\)"),
        ({"samples": 2}, "use 1, 4 or 8"),
        ({"outputs": ["colour"]}, "use one of color"),
        ({"outputs": []}, "use one of color"),
        ({"exposure": 0}, "exposure is 0"),
        ({"shading": "flat"}, "use one of pbr"),
        ({"background": "red"}, "#RRGGBB"),
        ({"background": (256, 0, 0)}, "256"),
        ({"env": "sky.hdr"}, "Environment"),
        ({"camera": []}, "no cameras"),
        ({"camera": Camera([(0, 0, 1), (0, 0, np.nan)])}, "view 1"),
    ],
)
def test_bad_settings_are_named(renderer, square, settings, message):
    with pytest.raises(ValueError, match=message):
        renderer.render(square, **{"size": (8, 8)} | settings)


def test_a_renderer_survives_running_out_of_memory_but_not_closing(backend, depths):
    with rastrum.Renderer(backend, memory_limit=50_000_000) as renderer:
        with pytest.raises(MemoryError):
            depths(renderer, 1, size=(8000, 8000))
        assert np.allclose(depths(renderer, 2)["depth"], 2)
    renderer.close()
    with pytest.raises(ValueError, match="closed"):
        depths(renderer, 2)


def test_python_runs_while_a_frame_is_drawn(square):
    renderer, done = rastrum.Renderer("cpu", threads=1), threading.Event()
    ticks = []

    def tick():
        while not done.wait(0.001):
            ticks.append(time.monotonic())

    with ThreadPoolExecutor() as pool:
        pool.submit(tick)
        start = time.monotonic()
        renderer.render(square, size=(1024, 1024), env="none")
        third = (time.monotonic() - start) / 3
        done.set()
    assert any(start + third < each < start + 2 * third for each in ticks)


def test_threads_share_renderers_and_a_scene_that_changes(backend, square, depths):
    renderers = [rastrum.Renderer(backend) for _ in range(2)]
    mesh = square.meshes[0]

    def work(step):
        if step % 4 == 0:
            square.add_instance(square.add_mesh(mesh.positions - (0, 0, 1), mesh.indices))
        return depths(renderers[step % 2], step)["depth"].numpy().mean()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(1, 61))) == pytest.approx(range(1, 61), rel=1e-4)


def test_new_vertices_draw_as_a_scene_built_from_them(backend):
    random = np.random.default_rng(5)
    first, second = random.uniform(-1, 1, (2, 200, 3))
    faces, normals = random.integers(0, 200, (150, 3)), random.normal(size=(200, 3))
    scene = rastrum.Scene.from_mesh(first, faces)
    built = rastrum.Scene.from_mesh(second * 2, faces, normals=normals)
    settings = {"camera": Camera((1, 1, 6)), "size": (32, 32), "outputs": ("ids", "normals")}
    expected = rastrum.Renderer(backend).render(built, **settings)

    renderer = rastrum.Renderer(backend)
    renderer.render(scene, **settings)
    renderer.set_vertices(scene, second * 2, normals)
    second[7, 1] = np.inf
    with pytest.raises(ValueError, match="vertex 7"):
        renderer.set_vertices(scene, second)
    with pytest.raises(ValueError, match="has 200 vertices"):
        renderer.set_vertices(scene.meshes[0], first[:100])
    with pytest.raises(ValueError, match="same length"):
        renderer.set_vertices(scene, first, normals[:100])
    frame = renderer.render(scene, **settings)
    assert np.array_equal(frame["ids"], expected["ids"]) and frame["ids"].numpy().max() > 0
    assert np.allclose(frame["normals"], expected["normals"], atol=1e-4)
    assert renderer.usage.uploads == 1


class PosingAsGpu:
    """Host memory that claims to be a GPU's, and is refused before it is read."""

    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return (2, 0)

    def __dlpack__(self, stream, max_version=None):
        assert stream == 1
        return self.array.__dlpack__(max_version=max_version)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros((4, 3), "f4"), "not in the memory of GPU 0"),
        (np.zeros((4, 3), "f2"), "contiguous float32"),
        (np.zeros((3, 4), "f4").T, "contiguous float32"),
        (np.zeros((1, 4, 3), "f4"), r"shape \(1, 4, 3\)"),
    ],
)
@pytest.mark.gpu
def test_unsuitable_gpu_tensors_are_named(square, array, message):
    with pytest.raises(ValueError, match=message):
        rastrum.Renderer("cuda").set_vertices(square, PosingAsGpu(array))


def test_a_renderer_loads_what_load_does(renderer, tmp_path):
    scenes = renderer.load(MODEL, up="z"), rastrum.load(MODEL, up="z")
    ours, plain = (renderer.render(scene, size=(32, 24)) for scene in scenes)
    assert np.array_equal(ours["color"], plain["color"])
    with pytest.raises(OSError, match="absent.obj"):
        renderer.load(tmp_path / "absent.obj")
    (tmp_path / "a.obj").write_text("mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with pytest.warns(rastrum.LoadWarning, match="gone.mtl") as caught:
        renderer.load(tmp_path / "a.obj")
    assert caught[0].filename == __file__


def test_a_clipping_plane_keeps_the_side_that_its_normal_points_to(renderer, depths):
    def columns(clip):
        depth = depths(renderer, [2, 3], size=(4, 4), clip=clip)["depth"].numpy()
        assert (depth.any(axis=(0, 1)) == depth.all(axis=(0, 1))).all()
        return depth.all(axis=(0, 1)).tolist()

    assert columns(((0.25, 0, 0), (2, 0, 0))) == [False, False, False, True]
    assert columns(np.array([0.25, 0, 0, -1, 0, 0])) == [True, True, True, False]
    assert columns(None) == [True] * 4
    for wrong in (0, 0, 1), ((0, 0, 0), (0, 1)), "x", np.zeros(6), (0, 0, np.nan, 0, 0, 1):
        with pytest.raises(rastrum.ArgumentError, match="clip"):
            columns(wrong)
