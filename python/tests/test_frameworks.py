"""PyTorch, CuPy and JAX as the consumers and producers of tensors."""

import gc
import subprocess
import sys
from collections import namedtuple

import numpy as np
import pytest

import rastrum

Framework = namedtuple("Framework", "take address to_numpy on_device")
SPIN = 400_000_000  # a GPU's cycles, for far longer than some small frames take


@pytest.fixture(params=["torch", "cupy", "jax"])
def framework(request, backend):
    if request.param == "torch":
        torch = request.getfixturevalue("torch")
        return Framework(
            torch.from_dlpack,
            torch.Tensor.data_ptr,
            lambda tensor: tensor.cpu().numpy(),
            lambda array: torch.tensor(array, device=backend),
        )
    if request.param == "cupy":
        if backend == "cpu":
            pytest.skip("CuPy has no arrays on the host")
        cupy = pytest.importorskip("cupy")
        return Framework(cupy.from_dlpack, lambda array: array.data.ptr, cupy.asnumpy, cupy.asarray)
    jax = pytest.importorskip("jax")
    return Framework(
        jax.dlpack.from_dlpack,
        lambda array: array.unsafe_buffer_pointer(),
        np.asarray,
        lambda array: jax.device_put(array, jax.devices(backend)[0]),
    )


def test_every_output_is_taken_without_a_copy(framework, renderer, depths):
    frames = depths(renderer, [1, 2, 3], size=(16, 8), outputs=("color", "depth", "ids"))
    for array in (*frames.values(), frames["depth"][1], frames["ids"][1:]):
        tensor = framework.take(array)
        assert framework.address(tensor) == array._address
        host = framework.to_numpy(tensor)
        assert host.dtype == array.dtype and np.array_equal(host, array)


def test_views_at_odd_addresses_are_taken_too(framework, renderer, depths):
    depth = depths(renderer, [1, 2, 3], size=(1, 3))["depth"]
    assert np.allclose(framework.to_numpy(framework.take(depth[1])), 2)


def test_tensors_outlive_later_frames_and_the_renderer(framework, backend, depths):
    with rastrum.Renderer(backend) as renderer:
        tensors = [framework.take(depths(renderer, step)["depth"]) for step in (1, 2, 3)]
        for _ in range(5):
            depths(renderer, 9)
    gc.collect()
    assert [framework.to_numpy(each).mean() for each in tensors] == pytest.approx([1, 2, 3])


def test_positions_and_normals_come_from_tensors(framework, backend, square, depths):
    renderer, rest = rastrum.Renderer(backend), square.meshes[0].positions
    normals = np.tile(np.float32([0.6, 0, 0.8]), (4, 1))
    for lift in (1, 3):
        positions = framework.on_device(rest + np.float32([0, 0, lift]))
        renderer.set_vertices(square, positions, framework.on_device(normals))
        frame = depths(renderer, 5, outputs=("depth", "normals"))
        assert np.allclose(frame["depth"], 5 - lift)
        assert np.allclose(frame["normals"], normals[0], atol=1e-5)
    assert renderer.usage.uploads == 1
    with pytest.raises(ValueError, match="vertex 0"):
        renderer.set_vertices(square, framework.on_device(rest * np.float32("nan")))


def test_a_copy_is_apart_from_the_frame(torch, renderer, depths):
    depth = depths(renderer, [1, 2])["depth"][1]
    copy = torch.from_dlpack(depth.__dlpack__(max_version=(1, 0), copy=True))
    assert copy.device.type == renderer.backend
    assert np.allclose(copy.add_(5).cpu(), 7) and np.allclose(depth, 2)


@pytest.mark.gpu
def test_a_frame_is_complete_on_any_stream(torch, depths):
    renderer = rastrum.Renderer("cuda")
    for step in range(1, 9):
        with torch.cuda.stream(torch.cuda.Stream()):
            depth = torch.from_dlpack(depths(renderer, step, size=(2048, 2048))["depth"])
            assert (depth - step).abs().max().item() < 1e-3


@pytest.mark.gpu
def test_memory_is_not_reused_while_a_stream_has_yet_to_read_it(torch, depths):
    renderer, stream = rastrum.Renderer("cuda"), torch.cuda.Stream()
    for _ in range(4):
        depths(renderer, 9)
    with torch.cuda.stream(stream):
        depth = torch.from_dlpack(depths(renderer, 2)["depth"])
        late = torch.zeros_like(depth)
        torch.cuda._sleep(SPIN)
        late.copy_(depth)
    del depth
    assert not stream.query()
    for _ in range(4):
        depths(renderer, 9)
    stream.synchronize()
    assert np.allclose(late.cpu(), 2)


@pytest.mark.gpu
@pytest.mark.parametrize("own_stream", [False, True])
def test_positions_wait_for_the_stream_that_writes_them(torch, square, depths, own_stream):
    renderer = rastrum.Renderer("cuda")
    positions = torch.tensor(square.meshes[0].positions, device="cuda")
    positions[:, 2] += 1
    renderer.set_vertices(square, positions)  # so that no allocation or first launch waits below
    with torch.cuda.stream(torch.cuda.Stream() if own_stream else None):
        torch.cuda._sleep(SPIN)
        positions[:, 2] += 2
        renderer.set_vertices(square, positions)
        positions.zero_()
    assert np.allclose(depths(renderer, 5)["depth"], 2)


@pytest.mark.gpu
def test_cupy_takes_the_cuda_array_interface(depths):
    cupy = pytest.importorskip("cupy")
    depth = depths(rastrum.Renderer("cuda"), [1, 2])["depth"]
    shared = cupy.asarray(depth[1])
    assert shared.data.ptr == depth[1]._address and np.allclose(shared.get(), 2)


AT_EXIT = """
import sys, torch, rastrum
renderer = rastrum.Renderer(sys.argv[1])
frame = renderer.render(rastrum.Scene.from_mesh([(0, 0, 0)]), size=(8, 8), outputs="depth")
torch.kept = torch.from_dlpack(frame["depth"])
"""


def test_the_interpreter_ends_well_with_tensors_alive(torch, backend):
    result = subprocess.run([sys.executable, "-c", AT_EXIT, backend], capture_output=True)
    assert result.returncode == 0, result.stderr
