"""The sun, the ground and the environment's shadows, as arguments of render."""

import math

import numpy as np
import pytest

import rastrum

SQUARE = [(-1, 0, -1), (-1, 0, 1), (1, 0, -1), (1, 0, 1)], [(0, 1, 2), (2, 1, 3)]
MATTE = rastrum.Material(base_color=(1.0, 1.0, 1.0), metallic=0, specular=0)


def squares(*heights):
    scene = rastrum.Scene()
    mesh = scene.add_mesh(*SQUARE)
    for height in heights:
        transform = np.eye(4)
        transform[1, 3] = height
        scene.add_instance(mesh, transform, material=MATTE)
    return scene


def light_at_the_origin(renderer, scene, **settings):
    camera = rastrum.Camera((0, 0.5, 2), (0, 0, 0), fov=1)
    frame = renderer.render(scene, camera, size=(1, 1), outputs="linear", **settings)
    return np.asarray(frame["linear"])[0, 0]


def test_a_sun_follows_lamberts_law(renderer):
    for sun, light in (((0, 30), 1 / math.pi), ((70, 90, math.pi), 1), (False, 0)):
        found = light_at_the_origin(renderer, squares(0), env="none", sun=sun)
        assert found[1] == pytest.approx(light, abs=1e-3)


def test_a_floor_and_a_ground_lose_the_form_factor_of_a_roof(renderer):
    hidden = 4 / math.pi * math.atan(math.sqrt(0.5)) * math.sqrt(0.5)
    sky = rastrum.Environment(np.ones((1, 1, 3), np.float32))
    floor = light_at_the_origin(renderer, squares(0, 1), env=sky, env_shadows=True)
    assert floor[1] == pytest.approx(1 - hidden, abs=0.04)
    ground = light_at_the_origin(renderer, squares(1), env=sky, ground_height=0)
    assert ground[3] == pytest.approx(hidden, abs=0.04)
    assert light_at_the_origin(renderer, squares(1), env=sky, ground=False)[3] == 0


@pytest.mark.parametrize(
    "settings", [{"sun": 30}, {"sun": (0, 91)}, {"sun": (0, 30, -1)}, {"ground": 0.5}]
)
def test_wrong_settings_are_refused(renderer, settings):
    with pytest.raises(rastrum.ArgumentError):
        light_at_the_origin(renderer, squares(0), **settings)
