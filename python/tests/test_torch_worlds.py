"""Worlds, cameras and backgrounds from PyTorch's tensors, on the host and on a GPU."""

import gc
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from world_helpers import (
    CAMERA,
    SETTINGS,
    TETRAHEDRON,
    assert_same_view,
    build,
    random_transforms,
    translations,
)

import rastrum
from rastrum import Camera, Fault, Worlds

SPIN = 1_000_000_000  # a GPU's cycles: about half a second
EYES = [(-2, 1, 5), (0, 2, 5), (2, 3, 4)]


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "bfloat16"])
def test_tensors_of_any_type_and_strides_equal_arrays(torch, renderer, dtype):
    scene = build()
    arrays = {
        "transforms": random_transforms(3),
        "visible": np.arange(12).reshape(3, 4) % 5 != 1,
        "colors": np.full((3, 4, 4), (1, 0.5, 0.25, 1)),
        "materials": np.arange(12).reshape(3, 4) % 5,
    }
    points = np.sign(TETRAHEDRON) * np.reshape((0.25, 0.5, 0.75), (3, 1, 1))
    tensors = {name: torch.tensor(each, device=renderer.backend) for name, each in arrays.items()}
    kind = getattr(torch, dtype)
    tensors["transforms"] = tensors["transforms"].to(kind).mT.contiguous().mT.requires_grad_()
    tensors["colors"] = tensors["colors"][:1, :1].to(kind).expand(3, 4, 4)
    vertices = {scene.meshes[1]: torch.tensor(points, dtype=kind, device=renderer.backend)}
    frames = renderer.render(scene, CAMERA, worlds=Worlds(**tensors, vertices=vertices), **SETTINGS)
    worlds = Worlds(**arrays, vertices={scene.meshes[1]: points})
    assert_same_view(frames, renderer.render(scene, CAMERA, worlds=worlds, **SETTINGS))
    assert frames.milliseconds > 0


@pytest.mark.parametrize("dtype", ["float64", "bfloat16"])
@pytest.mark.parametrize("copy", [None, False])
def test_cameras_come_from_tensors(torch, renderer, dtype, copy):
    scene, size = build(), SETTINGS["size"]
    k, poses = (
        torch.tensor(each, dtype=getattr(torch, dtype), device=renderer.backend)
        for each in Camera(EYES).to_opencv(size)
    )
    frames = renderer.render(scene, Camera.from_opencv(k, poses, size, copy=copy), **SETTINGS)
    on_host = Camera.from_opencv(k.double().cpu().numpy(), poses.double().cpu().numpy(), size)
    assert_same_view(frames, renderer.render(scene, on_host, **SETTINGS))
    assert np.allclose(on_host.eye, EYES, atol=0.05)


def test_backgrounds_come_from_tensors_and_masks_and_faults_become_them(torch, renderer):
    pictures = torch.randint(256, (2, 3, 4, 6), dtype=torch.uint8, device=renderer.backend)
    pictures = pictures.permute(0, 2, 3, 1)
    worlds = Worlds(materials=[[0], [99]])
    settings = {"size": (6, 4), "outputs": ("color", "mask"), "wait": False}
    away = Camera((0, 9, 0), (0, 9, 9))
    frames = renderer.render(build(), away, worlds=worlds, background=pictures, **settings)
    assert torch.from_dlpack(frames.faults).tolist() == [0, Fault.MATERIAL]
    with pytest.warns(rastrum.WorldWarning):
        frames.wait()
    assert torch.equal(torch.from_dlpack(frames["color"])[..., :3], pictures)
    assert torch.from_dlpack(frames["mask"]).dtype == torch.bool


# ---- Streams and graphs ----


@pytest.fixture
def lifted(torch, depths):
    """Draws the square from 5 away in worlds that lift it, on a GPU in its steady state."""
    renderer = rastrum.Renderer("cuda")

    def draw(transforms, **settings):
        return depths(renderer, 5, worlds=Worlds(transforms=transforms), **settings)

    torch.cuda._sleep(1)
    for _ in range(4):
        transforms = lifts(torch, 0, 0)
        transforms[..., 2, 3] += 1  # since a kernel's first launch may wait for the GPU
        draw(transforms, wait=False)
        torch.cuda.synchronize()
    return draw


def lifts(torch, *heights):
    return torch.tensor(translations([[(0, 0, z)] for z in heights]), device="cuda")


def means(depth):
    return pytest.approx(np.asarray(depth).mean(axis=(1, 2)), abs=1e-3)


@pytest.mark.gpu
@pytest.mark.parametrize("writer", ["default", "side"])
@pytest.mark.parametrize("how", ["waits", "enqueues", "elsewhere"])
def test_a_frame_reads_a_tensor_after_the_stream_that_writes_it(torch, lifted, writer, how):
    transforms, other = lifts(torch, 1, 2), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream() if writer == "side" else None):
        torch.cuda._sleep(SPIN)
        transforms[..., 2, 3] += 1
        written = torch.cuda.current_stream().record_event()
        frames = lifted(
            transforms, wait=how == "waits", stream=other if how == "elsewhere" else None
        )
        assert written.query() == (how == "waits")
    assert means(frames["depth"]) == [3, 2]


@pytest.mark.gpu
def test_a_tensor_that_is_dropped_lasts_until_the_frame_has_read_it(torch, lifted):
    stream, transforms = torch.cuda.Stream(), lifts(torch, 1, 2)
    with torch.cuda.stream(stream):
        torch.cuda._sleep(SPIN)
    frames = lifted(transforms, wait=False, stream=stream)
    address = transforms.data_ptr()
    del transforms
    gc.collect()
    others = [torch.zeros(2, 1, 4, 4, dtype=torch.float64, device="cuda") for _ in range(8)]
    assert address not in [each.data_ptr() for each in others]
    assert means(frames["depth"]) == [4, 3]


@pytest.mark.gpu
def test_tensors_are_let_go_once_they_are_read(torch, lifted):
    allocated = []
    for _ in range(20):
        lifted(lifts(torch, 1, 2), wait=False).wait()
        allocated.append(torch.cuda.memory_allocated())
    assert max(allocated) <= allocated[0] + 1024


@pytest.mark.gpu
@pytest.mark.parametrize("shadows", [False, True])
def test_each_replay_reads_the_tensors_anew(torch, shadows):
    renderer, scene, graph = rastrum.Renderer("cuda"), build(), torch.cuda.CUDAGraph()
    transforms = torch.tensor(random_transforms(3), device="cuda")
    poses = torch.tensor(Camera(EYES).to_pose("opengl"), device="cuda")
    points = torch.tensor(TETRAHEDRON, device="cuda").repeat(3, 1, 1)

    def draw(**settings):
        worlds = Worlds(transforms=transforms.float(), vertices={scene.meshes[1]: points})
        camera = Camera.from_pose(poses, axes="opengl")
        return renderer.render(
            scene, camera, worlds=worlds, shadows=shadows, **SETTINGS, **settings
        )

    for _ in range(3):
        draw(wait=False)
    with torch.cuda.graph(graph):
        captured = draw(wait=False)
    for seed in 1, 2:
        transforms.copy_(torch.tensor(random_transforms(3, seed)))
        poses[:, 0, 3] += 0.25
        points *= 1.25
        graph.replay()
        assert_same_view(captured, draw())
    transforms[1, 1] = np.nan
    graph.replay()
    with pytest.warns(rastrum.WorldWarning, match="world 1"):
        captured.wait()


@pytest.mark.gpu
def test_the_cpu_refuses_a_tensor_on_a_gpu(torch, depths):
    with pytest.raises(rastrum.ArgumentError, match="transforms is on a GPU"):
        depths(rastrum.Renderer("cpu"), 5, worlds=Worlds(transforms=lifts(torch, 1)))


# ---- The benchmark ----


def test_the_benchmark_draws_its_workloads(torch, backend, tmp_path):
    root = Path(__file__).parents[2]
    options = "--backend", backend, "--worlds", "2", "--memory", "8", "--pictures", tmp_path
    room = "--sponza", root / "tests/samples/textured.glb"
    done = subprocess.run(
        [sys.executable, root / "bench/worlds.py", *options, *room], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    pictures = {path.stem: np.asarray(Image.open(path)) for path in tmp_path.iterdir()}
    covered = {name: (each != each[0, 0]).any(axis=-1) for name, each in pictures.items()}
    assert len(covered) == done.stdout.count("is flat") == 5
    assert covered["worlds-simple"][33:].all() and covered["worlds-simple"][:32].mean() < 0.3
    assert covered["worlds-bodies"][:, :256].any(axis=1).mean() > 0.9
