"""The MuJoCo example, against MuJoCo's own ray casts."""

import importlib
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

mujoco = pytest.importorskip("mujoco")

EXAMPLES = Path(__file__).parents[1] / "examples"
WIDTH, HEIGHT = 96, 72


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    return importlib.import_module("mujoco_worlds")


def cast_rays(model, data, camera):
    """The geom, the depth and the normal at each pixel's centre."""
    focal = HEIGHT / 2 / np.tan(np.radians(model.cam_fovy[camera]) / 2)
    v, u = np.mgrid[:HEIGHT, :WIDTH] + 0.5
    own = np.stack([(u - WIDTH / 2) / focal, (HEIGHT / 2 - v) / focal, -np.ones_like(u)], axis=-1)
    rays = own @ data.cam_xmat[camera].reshape(3, 3).T
    lengths = np.linalg.norm(rays, axis=-1)
    geoms, distances, normals = np.empty(u.size, np.int32), np.empty(u.size), np.empty(3 * u.size)
    start, directions = data.cam_xpos[camera], (rays / lengths[..., None]).ravel()
    mujoco.mj_multiRay(
        model, data, start, directions, None, True, -1, geoms, distances, normals, u.size, 100
    )
    return geoms.reshape(u.shape), distances.reshape(u.shape) / lengths, normals.reshape(rays.shape)


def test_every_view_sees_what_mujocos_rays_hit(example, renderer):
    model = mujoco.MjModel.from_xml_path(str(EXAMPLES / "arm.xml"))
    stage, simulations = example.Stage(model), example.simulate(model, 4)
    cameras, worlds = stage.pose(simulations)
    settings = {"size": (WIDTH, HEIGHT), "outputs": ("ids", "depth", "normals")}
    frames = renderer.render(stage.scene, cameras, worlds=worlds, **settings)
    assert frames["depth"].shape == (4, 2, HEIGHT, WIDTH)

    seen = set()
    for world, camera in np.ndindex(4, 2):
        geoms, depth, normals = cast_rays(model, simulations[world], camera)
        frame = frames[world, camera]
        same = frame["ids"].numpy()[..., 0] == geoms
        assert same.mean() > 0.997  # curved primitives are drawn as polygons
        hit = same & (geoms >= 0)
        errors = np.abs(frame["depth"].numpy() - depth)[hit]
        assert np.median(errors) < 1e-4 and np.quantile(errors, 0.99) < 1e-3
        assert np.quantile((frame["normals"].numpy() * normals).sum(axis=-1)[hit], 0.05) > 0.98
        seen |= set(geoms[hit])
    assert seen == set(range(model.ngeom))


def test_the_program_writes_a_picture(example, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "argv", ["", "--worlds", "3", "-o", str(tmp_path / "worlds.png")])
    example.main()
    assert Image.open(tmp_path / "worlds.png").size == (3 * 160, 2 * 160)
