"""The examples of rastrum.torch find what their pictures were made from."""

import importlib
import math
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

EXAMPLES = Path(__file__).parents[1] / "examples"
RING, TUBE = 0.65, 0.28


@pytest.fixture
def example(torch, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    torch.manual_seed(0)
    return importlib.import_module


def array(tensor):
    return tensor.detach().cpu().numpy()


def distance_to_torus(points):
    x, y, z = np.moveaxis(points, -1, 0)
    return np.hypot(np.hypot(x, y) - RING, z) - TUBE


def test_silhouettes_give_the_shape(example, backend):
    mesh, _ = example("fit_shape").fit(backend, steps=120, size=64)
    vertices = array(mesh.vertices)
    radius = np.linalg.norm(vertices, axis=1)
    wanted = 0.7 + 1.4 * vertices.prod(axis=1) / radius**3
    assert np.abs(radius - wanted).mean() < 0.03  # no silhouette shows the hollows
    assert radius.max() == pytest.approx(0.7 + 1.4 / 27**0.5, abs=0.04)


def test_photographs_give_the_texture(example, backend):
    module = example("fit_texture")
    texture, _ = module.fit(backend, steps=120, size=96)
    assert np.abs(array(texture - module.target_texture(backend))).mean() < 0.003


def test_a_photograph_gives_the_pose(example, backend):
    module = example("fit_pose")
    pose, _ = module.fit(backend, steps=200, size=64)
    assert array(pose) == pytest.approx(module.TARGET_POSE, abs=0.01)


def test_baked_textures_hold_the_torus_and_the_light_that_rays_find(example, backend):
    size = 32
    baked, _ = example("bake").bake(backend, lights=256, size=size)
    positions, normals, ambient = np.split(array(baked[0]), [3, 6], axis=-1)
    s, t = np.meshgrid(*[2 * math.pi * (np.arange(size) + 0.5) / size] * 2)
    outwards = np.stack([np.cos(s) * np.cos(t), np.sin(s) * np.cos(t), np.sin(t)], axis=-1)
    surface = RING * np.stack([np.cos(s), np.sin(s), 0 * s], axis=-1) + TUBE * outwards
    assert np.abs(positions - surface).max() < 0.005
    assert np.abs(normals - outwards).max() < 0.005

    # A normal plus a random unit vector is a cosine-weighted ray. All columns are alike.
    rays = np.random.default_rng(0).normal(size=(size, 2000, 1, 3))
    rays = outwards[:, :1, None] + rays / np.linalg.norm(rays, axis=-1, keepdims=True)
    rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
    points = surface[:, :1, None] + rays * np.linspace(0.04, 2, 50)[:, None]
    escaped = (distance_to_torus(points) > 0).all(axis=-1).mean(axis=-1)
    assert escaped.min() < 0.7
    assert np.abs(ambient.mean(axis=(1, 2)) - escaped).max() < 0.04


def test_a_ball_opens_into_a_torus(example, backend):
    mesh, _ = example("fit_topology").fit(backend, steps=120, size=64, side=24)
    vertices = array(mesh.vertices)
    assert np.abs(distance_to_torus(vertices)).mean() < 0.008
    # A closed mesh has 3/2 edges to a triangle. Its Euler characteristic is 2 less 2 for each hole.
    assert len(vertices) - len(mesh.triangles) / 2 == 0


def test_a_strip_has_its_pictures_in_order_and_upright(example, torch, tmp_path):
    dark, lit_on_top = torch.zeros(2, 4, 2, 3)
    lit_on_top[2:] = 1
    example("common").save_strip([dark, lit_on_top], tmp_path / "strip.png")
    with Image.open(tmp_path / "strip.png") as strip:
        assert np.asarray(strip.convert("L")).tolist() == [[0, 255], [0, 0]]
