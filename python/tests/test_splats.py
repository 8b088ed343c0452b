"""Gaussian splats from arrays and files, and how they are framed."""

import json
import runpy
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import rastrum

ROOT = Path(__file__).parents[2]
PROGRAM = Path(rastrum.__file__).parent / "bin/rastrum"
write = SimpleNamespace(**runpy.run_path(str(ROOT / "tests/samples/generate_splats.py")))
EXAMPLE = write.example(700, 3)  # three chunks of a compressed PLY, and two bytes of a SOG label
CAMERA = rastrum.Camera((2, 1, 3))


def scene_of(*arrays, **named):
    scene = rastrum.Scene()
    scene.add_instance(scene.add_splats(*arrays, **named))
    return scene


def picture(renderer, scene, camera=CAMERA):
    return np.asarray(renderer.render(scene, camera, size=(96, 96))["color"].numpy(), float)[
        ..., :3
    ]


def psnr(a, b):
    return 10 * np.log10(255**2 / max(np.mean((a - b) ** 2), 1e-9))


def run(*arguments):
    command = [PROGRAM, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("splats")
    more = {
        "no_color_ranges.ply": write.compressed_ply(EXAMPLE, color_ranges=False),
        "folder.sog": write.sog(EXAMPLE, 2, "capture/"),
    }
    for name, data in (write.all_files(EXAMPLE) | more).items():
        (folder / name).write_bytes(data)
    return folder


@pytest.mark.parametrize(
    "name",
    [
        *("trained.ply", "compressed.ply", "no_color_ranges.ply", "plain.splat", "splats.glb"),
        *("version2.spz", "version3.spz", "version4.spz"),
        *("version1.sog", "meta.json", "version3.sog", "folder.sog"),
    ],
)
def test_a_file_looks_as_its_arrays_do(renderer, files, name):
    harmonics = EXAMPLE.harmonics[:, :1] if name == "plain.splat" else EXAMPLE.harmonics
    expected = picture(renderer, scene_of(*EXAMPLE[:4], harmonics=harmonics))
    scene = rastrum.load(files / name)
    assert scene.splats == 700
    assert expected.std() > 20
    assert psnr(picture(renderer, scene), expected) > 36


def test_arrays_broadcast_and_may_have_any_type_and_strides(renderer):
    points = EXAMPLE.positions[:50].astype(np.float16)
    whole = [np.tile(each, (50, 1)) for each in ([0.125] * 3, [1, 0, 0, 0], [0.5], [1, 0.2, 0])]
    expected = picture(renderer, scene_of(points.astype(float), *whole[:3], colors=whole[3]))
    short = scene_of(np.asfortranarray(points), 0.125, None, 0.5, colors=np.uint8([255, 51, 0]))
    assert expected[..., 0].max() > 128
    assert np.array_equal(picture(renderer, short), expected)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_tensors_serve_as_arrays_do(renderer, torch, device):
    tensors = [torch.tensor(each, device=device, requires_grad=True) for each in EXAMPLE]
    assert np.array_equal(
        picture(renderer, scene_of(*tensors[:4], harmonics=tensors[4])),
        picture(renderer, scene_of(*EXAMPLE[:4], harmonics=EXAMPLE.harmonics)),
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"positions": np.zeros(3)}, r"use \(N, 3\)"),
        ({"scales": np.ones((2, 2))}, r"scales has the shape \(2, 2\); use \(2, 3\)"),
        ({"scales": -4.0}, "not their logarithms"),
        ({"opacities": [0.5, 3]}, "splat 1 .* sigmoid"),
        ({"colors": None}, "either colors or harmonics"),
        ({"colors": None, "harmonics": np.zeros((2, 3, 16))}, "K is 1, 4, 9 or 16"),
        ({"rotations": [np.nan] * 4}, "not finite"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(changes, message):
    scene = rastrum.Scene()
    good = {"positions": np.zeros((2, 3)), "scales": 1.0, "colors": 1.0}
    with pytest.raises(rastrum.ArgumentError, match=message):
        scene.add_splats(**good | changes)
    assert scene.add_splats(**good).index == 0


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    """A ball about (5, 5, 5) whose half towards -Y is red, and a twentieth as many far strays."""
    splats = write.example(2100, 0)
    points = np.random.default_rng(1).normal(size=(2100, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    points[2000:] *= 500
    colors = np.where(points[:, 1:2] < 0, (1.7, -1.7, -1.7), (-1.7, -1.7, 1.7))
    path = tmp_path_factory.mktemp("capture") / "ball.ply"
    path.write_bytes(write.ply(splats._replace(positions=points + 5, harmonics=colors[:, None])))
    return path


def redness(image):
    """Of the upper half of the middle, and of the lower."""
    excess = image[..., 0].astype(float) - image[..., 2]
    return excess[28:40, 40:56].mean(), excess[60:68, 40:56].mean()


def assert_upright(image):
    above, below = redness(image)
    assert above > 100
    assert below < -100


def test_the_default_camera_frames_the_subject_upright(renderer, capture):
    scene = rastrum.load(capture)
    assert np.ptp(scene.bounds, axis=0).min() > 500
    assert np.allclose(scene.frame().target, 5, atol=0.1)
    for camera in None, scene.frame(), rastrum.Camera(fov=30), scene.turntable(4)[1]:
        assert_upright(picture(renderer, scene, camera))
    scene.move(np.diag([1, -1, -1, 1]))
    assert_upright(picture(renderer, scene, None))


def test_the_program_frames_it_so_and_an_eye_is_in_the_file_s_coordinates(capture, tmp_path):
    def drawn(*flags):
        run("render", capture, "--size", "96x96", "-o", tmp_path / "a.png", *flags)
        return np.asarray(Image.open(tmp_path / "a.png"))

    placed = "--eye", "5,5,9", "--target", "5,5,5"
    for flags in (), ("--normalize",), ("--azimuth", "90"), (*placed, "--up", "0,-1,0"):
        assert_upright(drawn(*flags))
    assert_upright(drawn(*placed)[::-1])
    assert_upright(drawn("--model-up", "y", "--elevation", "-15")[::-1])


def test_info_counts_splats_in_every_file(capture):
    assert json.loads(run("info", capture, "--json"))["splats"] == 2100
    assert ["splats", "0"] in map(
        str.split, run("info", ROOT / "tests/samples/big.ply").split("\n")
    )


def test_a_batch_finds_every_kind(files, tmp_path):
    run("batch", files, "-o", tmp_path, "--size", "16x16")
    lines = [json.loads(line) for line in (tmp_path / "manifest.jsonl").read_text().splitlines()]
    models = {path.name for path in files.iterdir() if path.suffix != ".webp"}
    assert {line["name"]: line["splats"] for line in lines} == dict.fromkeys(models, 700)
