"""How tensors on a GPU are borrowed, with stand-ins for them and for CUDA's driver."""

import sys
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from world_helpers import translations

import rastrum
from rastrum import Camera, Worlds, _cuda, _native
from rastrum._tensors import Borrowed

GIGABYTE = 1 << 30


class Driver:
    """Its events are numbered from 1, and are reached in that order."""

    def __init__(self):
        self.created = self.reached = self.destroyed = 0
        self.capturing, self.synchronized = False, []

    def __getattr__(self, name):
        return lambda *arguments: self.call(name, *arguments) or 0

    def call(self, name, first=None, second=None):
        if name == "cuStreamIsCapturing":
            second._obj.value = self.capturing
        elif name == "cuEventCreate":
            first._obj.value = self.created = self.created + 1
        elif name == "cuEventSynchronize":
            self.reached = max(self.reached, first.value)
        elif name == "cuStreamSynchronize":
            self.synchronized.append(first.value)
        elif name == "cuEventDestroy_v2":
            self.destroyed += 1
        return 600 if name == "cuEventQuery" and first.value > self.reached else 0


@pytest.fixture
def driver(monkeypatch):
    driver = Driver()
    monkeypatch.setattr(_cuda, "_driver", lambda: driver)
    return driver


def hold(held, address=0, size=1):
    owner = set()
    held.hold(owner, {address: size}, 1)
    return weakref.ref(owner)


def test_a_tensor_is_held_until_its_frame_is_done(driver):
    held = _cuda.HeldTensors(0)
    tensors = [hold(held) for _ in range(3)]
    driver.reached = 2
    tensors.append(hold(held))
    assert [each() is None for each in tensors] == [True, True, False, False]
    held.release_all()
    assert driver.reached == driver.destroyed == 4 and tensors[3]() is None


def test_a_captured_tensor_is_held_to_the_end(driver):
    held, driver.capturing = _cuda.HeldTensors(0), True
    tensor, driver.capturing, driver.reached = hold(held), False, 9
    hold(held)
    assert tensor() is not None
    held.release_all()
    assert tensor() is None


@pytest.mark.parametrize(("addresses", "waited_for"), [(range(10), 6), ([0] * 10, 0)])
def test_the_host_waits_only_when_new_tensors_pile_up(driver, addresses, waited_for):
    held = _cuda.HeldTensors(0)
    for address in addresses:
        hold(held, address, GIGABYTE // 4)
    assert driver.reached == waited_for


# ---- With the CPU posing as GPU 3 ----


class Tensor:
    def __init__(self, values, gpu=3):
        self.values, self.gpu, self.streams = np.array(values, np.float32), gpu, []

    def __dlpack_device__(self):
        return 2, self.gpu

    def __dlpack__(self, stream):
        self.streams.append(stream)
        return self.values.__dlpack__()


@pytest.fixture
def posing(monkeypatch, driver):
    """A renderer, and the streams of its frames."""
    drawn_on, render, as_struct = [], _native.render, Borrowed.as_struct
    monkeypatch.setattr(_native, "render", lambda *a: drawn_on.append(a[5]) or render(*a))
    monkeypatch.setattr(Borrowed, "as_struct", lambda self: as_struct(self._replace(on_gpu=False)))
    monkeypatch.delitem(sys.modules, "torch.cuda", raising=False)
    with rastrum.Renderer("cpu") as renderer:
        renderer.backend, renderer._device = "cuda", (2, 3)
        yield renderer, drawn_on


@pytest.mark.parametrize(
    ("settings", "ready_on", "drawn_on"),
    [({}, 1, 0), ({"wait": False}, 1, 1), ({"stream": 64}, 64, 64)],
)
def test_tensors_are_made_ready_for_the_frames_stream(
    posing, driver, square, settings, ready_on, drawn_on
):
    renderer, streams = posing
    lifts = Tensor(translations([[(0, 0, 1)], [(0, 0, 2)]]))
    pose, colors = Tensor(translations((0, 0, 5))), Tensor([(1, 0, 0), (0, 0, 1)])
    camera = Camera.from_pose(pose, axes="opengl", fov=60)
    frames = renderer.render(
        square, camera, worlds=Worlds(transforms=lifts), size=(9, 9), outputs=("color", "depth"),
        background=colors, env="none", **settings,
    )  # fmt: skip
    assert [lifts.streams, pose.streams, colors.streams] == [[ready_on]] * 3
    assert streams == [drawn_on] and driver.synchronized == [ready_on] * (not drawn_on)
    assert np.allclose(frames["depth"].numpy()[:, 4, 4], (4, 3))
    assert frames["color"].numpy()[:, 0, 0, :3].tolist() == [[255, 0, 0], [0, 0, 255]]


def test_pytorchs_own_stream_waits_for_nothing(posing, depths, monkeypatch):
    current = {3: SimpleNamespace(cuda_stream=64)}.get
    cuda = SimpleNamespace(is_initialized=lambda: True, current_stream=current)
    monkeypatch.setitem(sys.modules, "torch.cuda", cuda)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(Tensor=Tensor))
    (renderer, streams), visible = posing, Tensor([[1]])
    for stream in None, 96:
        depths(renderer, 1, worlds=Worlds(visible=visible), wait=False, stream=stream)
    assert (visible.streams, streams) == ([-1, 96], [64, 96])


def test_a_frame_that_is_dropped_leaves_its_tensors_with_the_renderer(posing, depths):
    renderer, visible = posing[0], Tensor([[1]])
    depths(renderer, 1, worlds=Worlds(visible=visible), wait=False)
    values = weakref.ref(visible.values)
    del visible
    assert values() is not None
    renderer.close()
    assert values() is None


def test_a_tensor_on_another_gpu_is_named(posing, depths):
    with pytest.raises(rastrum.ArgumentError, match="visible is on GPU 1"):
        depths(posing[0], 1, worlds=Worlds(visible=Tensor([[1]], gpu=1)))
