import importlib
import os

import numpy as np
import pytest

import rastrum

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # JAX would take most of the GPU


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not rastrum.devices():
        (pytest.fail if os.environ.get("RASTRUM_REQUIRE_GPU") == "1" else pytest.skip)("no GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)], scope="session")
def backend(request):
    return request.param


@pytest.fixture(scope="session")
def renderer(backend):
    """Shared, since a renderer's first lit frame prepares the environment."""
    with rastrum.Renderer(backend) as shared:
        yield shared


@pytest.fixture
def torch():
    required = os.environ.get("RASTRUM_REQUIRE_GPU") == "1"
    return importlib.import_module("torch") if required else pytest.importorskip("torch")


@pytest.fixture
def square():
    """From -1 to 1 in X and Y, facing +Z."""
    corners = [(-1, 1, 0), (1, 1, 0), (-1, -1, 0), (1, -1, 0)]
    return rastrum.Scene.from_mesh(corners, [(0, 2, 1), (1, 2, 3)])


@pytest.fixture
def depths(square):
    """Draws that square so that each pixel of each view has the depth given for the view."""

    def draw(renderer, distances, size=(6, 4), outputs="depth", **settings):
        eyes = np.multiply.outer(distances, (0, 0, 1))
        camera = rastrum.Camera(eyes, ortho=1)
        settings |= {"samples": 1, "env": "none"}
        return renderer.render(square, camera, size=size, outputs=outputs, **settings)

    return draw
