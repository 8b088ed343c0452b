"""The environment stands as the camera does."""

import numpy as np
import pytest

import rastrum

SKY = np.repeat([[[1, 1, 1]], [[0, 0, 0]]], 8, axis=0).astype(np.float32)  # white above, else black


@pytest.mark.parametrize(
    ("up", "env_up", "light"),
    [
        ((0, 0, 1), None, 255),
        ((0, 0, -1), None, 0),
        ((0, 0, 1), (0, 0, -1), 0),
        ((0, 1, 1), None, 0),
    ],
)
def test_the_sky_is_towards_an_up_along_an_axis(
    up: tuple[int, ...], env_up: tuple[int, ...] | None, light: int
) -> None:
    camera = rastrum.Camera((0, 0, 0), (0, -1, 1), up, env_up=env_up)
    frame = rastrum.Renderer(backend="cpu").render(
        rastrum.Scene(),
        camera,
        size=(1, 1),
        env=rastrum.Environment(SKY),
        background="env",
        tonemap="none",
    )
    assert np.asarray(frame["color"])[0, 0, 0] == light
