"""Frames that do not wait, the streams that they go on, and CUDA graphs."""

import math
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import rastrum
from rastrum import Camera, _native
from rastrum.array import Storage

SPIN = 1_000_000_000  # a GPU's cycles: about half a second, far longer than these frames take
OUTPUTS = ("color", "depth", "normals", "ids")
ONE, THREE = Camera((1, -2, 5)), Camera([(1, -2, 5), (-2, 1, 4), (0, -3, 3)])

each_kind_of_frame = pytest.mark.parametrize(
    ("camera", "shadows"),
    [(ONE, False), (ONE, True), (THREE, False), (THREE, True)],
    ids=["plain", "shadows", "cameras", "cameras-shadows"],
)


@pytest.fixture
def lit(square):
    """Draws that square under a smaller one, which casts a shadow on it."""
    above = np.diag([0.3, 0.3, 1, 1])
    above[2, 3] = 0.5
    square.add_instance(square.meshes[0], above)
    square.add_light("directional", 3, direction=(1, 0, -1))

    def draw(renderer, camera=ONE, **settings):
        return renderer.render(square, camera, size=(64, 48), outputs=OUTPUTS, **settings)

    return draw


def depth_tensor(torch, frame):
    return torch.from_dlpack(frame["depth"])


# ---- On either back end ----


@each_kind_of_frame
def test_a_frame_that_does_not_wait_equals_one_that_does(renderer, lit, camera, shadows):
    waited = lit(renderer, camera, shadows=shadows)
    enqueued = lit(renderer, camera, shadows=shadows, wait=False)
    other = lit(renderer, camera, shadows=not shadows, wait=False)
    for name in OUTPUTS:
        assert np.array_equal(enqueued[name], waited[name]), name
    assert not np.array_equal(other["color"], waited["color"])
    assert waited.milliseconds > 0 and math.isnan(enqueued.milliseconds)


def test_frames_in_flight_keep_their_own_cameras_and_outlive_the_renderer(backend, depths):
    with rastrum.Renderer(backend) as renderer:
        frames = [depths(renderer, step, wait=False) for step in range(1, 100)]
    frames[-1].wait()
    means = [frame["depth"].numpy().mean() for frame in frames]
    assert means == pytest.approx(range(1, 100), rel=1e-4)


def test_saving_waits_for_the_frame(renderer, depths, tmp_path):
    depths(renderer, 3, size=(512, 512), wait=False)["depth"].save(tmp_path / "depth.npy")
    assert np.allclose(np.load(tmp_path / "depth.npy"), 3)


def test_a_steady_loop_that_does_not_wait_allocates_nothing(backend, depths):
    renderer, counts = rastrum.Renderer(backend), []
    for _ in range(3):
        for _ in range(100):
            frame = depths(renderer, 2, wait=False)
            frame["depth"].__dlpack__()
        frame.wait()
        counts.append(renderer.usage.allocations)
    assert counts[2] == counts[1]


def test_torch_is_never_imported(backend, tmp_path):
    (tmp_path / "torch.py").write_text("raise SystemExit(1)")
    code = f"""
import sys
sys.path.insert(0, {str(tmp_path)!r})
import rastrum
rastrum.Renderer({backend!r}).render(rastrum.Scene(), size=(8, 8), wait=False).wait()
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


# ---- Which stream the library is given, with the CPU posing as GPU 3 ----


@pytest.fixture
def posing(monkeypatch):
    """A renderer, with the streams of its frames and those of their consumers."""
    renderer, drawn_on, used_on = rastrum.Renderer("cpu"), [], []
    renderer.backend, renderer._device = "cuda", (2, 3)
    render = _native.render
    monkeypatch.setattr(_native, "render", lambda *a: drawn_on.append(a[5]) or render(*a))
    monkeypatch.setattr(Storage, "use_on_stream", lambda _, stream: used_on.append(stream))
    monkeypatch.delitem(sys.modules, "torch.cuda", raising=False)
    return SimpleNamespace(renderer=renderer, drawn_on=drawn_on, used_on=used_on)


def pose_as_torch(monkeypatch, initialized, stream):
    cuda = SimpleNamespace(
        is_initialized=lambda: initialized,
        current_stream={3: SimpleNamespace(cuda_stream=stream)}.get,
    )
    monkeypatch.setitem(sys.modules, "torch.cuda", cuda)


@pytest.mark.parametrize(
    ("stream", "handle"),
    [
        (None, 0),
        (0, 1),
        (2, 2),
        (np.uint64(2**47), 2**47),
        (SimpleNamespace(cuda_stream=0), 1),
        (SimpleNamespace(ptr=64), 64),
        (SimpleNamespace(__cuda_stream__=lambda: (0, 96)), 96),
    ],
)
def test_a_stream_is_an_integer_or_a_frameworks_object(posing, depths, stream, handle):
    for wait in (True, False):
        depths(posing.renderer, 1, wait=wait, stream=stream)
    assert posing.drawn_on == [handle, handle]


@pytest.mark.parametrize("stream", [-1, 2**64, 1.0, "main", True])
def test_what_is_no_stream_is_named(posing, depths, stream):
    with pytest.raises((TypeError, rastrum.ArgumentError), match="stream is"):
        depths(posing.renderer, 1, stream=stream)


@pytest.mark.parametrize(
    ("initialized", "current", "handle"), [(False, 64, 0), (True, 64, 64), (True, 0, 1)]
)
def test_only_a_frame_that_does_not_wait_follows_torch(
    posing, depths, monkeypatch, initialized, current, handle
):
    pose_as_torch(monkeypatch, initialized, current)
    depths(posing.renderer, 1, wait=False)
    depths(posing.renderer, 1, wait=False, stream=96)
    depths(posing.renderer, 1)
    assert posing.drawn_on == [handle, 96, 0]


@pytest.mark.parametrize("copy", [False, True])
@pytest.mark.parametrize(
    ("stream", "ordered"), [(None, [1]), (-1, []), (1, [1]), (2, [2]), (64, [64])]
)
def test_an_export_orders_the_stream_that_dlpack_names(posing, depths, stream, ordered, copy):
    depths(posing.renderer, 1)["depth"].__dlpack__(stream=stream, copy=copy)
    assert posing.used_on == ordered


def test_the_cuda_array_interface_orders_the_likely_streams(posing, depths, monkeypatch):
    pose_as_torch(monkeypatch, True, 64)
    assert depths(posing.renderer, 1)["depth"].__cuda_array_interface__["stream"] is None
    assert posing.used_on == [1, 64]


# ---- With PyTorch on a GPU ----


@pytest.fixture
def gpu(torch, depths):
    """A renderer in its steady state, since a first launch or allocation may wait for the GPU."""
    torch.cuda._sleep(1)
    with rastrum.Renderer("cuda") as renderer:
        for _ in range(4):
            depth = depth_tensor(torch, depths(renderer, 9, wait=False))
            torch.zeros_like(depth).copy_(depth)
            torch.cuda.synchronize()
        del depth
        yield renderer


@pytest.mark.gpu
@pytest.mark.parametrize("which", ["default", "current", "given"])
def test_the_call_returns_while_a_long_kernel_blocks_its_stream(torch, gpu, depths, which):
    stream = torch.cuda.default_stream() if which == "default" else torch.cuda.Stream()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(SPIN)
        slept = stream.record_event()
    with torch.cuda.stream(None if which == "given" else stream):
        frame = depths(gpu, 2, wait=False, stream=stream if which == "given" else None)
        depth = depth_tensor(torch, frame)
    assert not slept.query()
    frame.wait()
    assert slept.query()  # so the frame was behind the kernel
    assert np.allclose(depth.cpu(), 2)


@pytest.mark.gpu
def test_a_consumer_on_a_side_stream_sees_a_whole_frame(torch, gpu, depths):
    producer, consumer = torch.cuda.Stream(), torch.cuda.Stream()
    seen = torch.zeros(4, 6, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(producer):
        torch.cuda._sleep(SPIN)
        frame = depths(gpu, 2, wait=False)
    with torch.cuda.stream(consumer):
        seen.copy_(depth_tensor(torch, frame))
    assert not consumer.query()
    consumer.synchronize()
    assert np.allclose(seen.cpu(), 2)


@pytest.mark.gpu
@pytest.mark.parametrize("then", ["reused", "freed"])
def test_memory_lasts_until_every_consumer_has_read_it(torch, gpu, depths, then):
    consumers = torch.cuda.Stream(), torch.cuda.Stream()
    seen = torch.zeros(2, 4, 6, device="cuda")
    torch.cuda.synchronize()
    frame = depths(gpu, 2, wait=False)
    for index, consumer in enumerate(consumers):
        with torch.cuda.stream(consumer):
            torch.cuda._sleep(SPIN // (1 + index))  # the first to take it is the last to read it
            seen[index].copy_(depth_tensor(torch, frame))
    del frame
    assert not consumers[0].query()
    if then == "freed":
        gpu.close()
        gpu = rastrum.Renderer("cuda")
    for _ in range(6):
        depths(gpu, 9, wait=False)
    torch.cuda.synchronize()
    assert np.allclose(seen.cpu(), 2)


@pytest.mark.gpu
def test_a_host_read_waits_for_a_frame_behind_a_long_kernel(torch, gpu, depths):
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(SPIN)
        frame = depths(gpu, 2, wait=False)
    assert np.allclose(frame["depth"].numpy(), 2)


@pytest.mark.gpu
def test_a_steady_loop_with_tensors_allocates_nothing(torch, gpu, depths):
    total, counts = torch.zeros(4, 6, device="cuda"), []
    for _ in range(3):
        for step in range(1, 101):
            depth = depth_tensor(torch, depths(gpu, step, wait=False))
            total += depth
        torch.cuda.synchronize()
        counts.append(gpu.usage.allocations)
    assert counts[2] == counts[1]
    assert np.allclose(total.cpu(), 3 * sum(range(1, 101)), rtol=1e-4)


@pytest.mark.gpu
@each_kind_of_frame
def test_a_captured_frame_is_drawn_by_each_replay(torch, lit, camera, shadows):
    renderer, graph = rastrum.Renderer("cuda"), torch.cuda.CUDAGraph()
    for _ in range(3):
        waited = lit(renderer, camera, shadows=shadows)
    expected = {name: waited[name].numpy() for name in OUTPUTS}
    with torch.cuda.graph(graph):
        frame = lit(renderer, camera, shadows=shadows, wait=False)
        tensors = {name: torch.from_dlpack(frame[name]) for name in OUTPUTS}
        doubled = tensors["depth"] * 2
    for _ in range(3):
        for tensor in (*tensors.values(), doubled):
            tensor.zero_()
        graph.replay()
        for name, tensor in tensors.items():
            assert np.array_equal(tensor.cpu(), expected[name]), name
        assert np.array_equal(doubled.cpu(), expected["depth"] * 2)


@pytest.mark.gpu
def test_a_graph_keeps_its_camera_and_memory_through_larger_frames(torch, gpu, depths):
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        depth = depth_tensor(torch, depths(gpu, 2, wait=False))
    depths(gpu, [7, 8, 9], size=(1024, 1024))
    graph.replay()
    assert np.allclose(depth.cpu(), 2)


@pytest.mark.gpu
def test_a_replay_leaves_later_frames_alone_though_its_own_was_dropped(torch, gpu, depths):
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        doubled = depth_tensor(torch, depths(gpu, 2, wait=False)) * 2
    later = [depths(gpu, 9) for _ in range(4)]
    graph.replay()
    assert np.allclose(doubled.cpu(), 4)
    assert all(np.allclose(frame["depth"], 9) for frame in later)
