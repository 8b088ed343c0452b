import ctypes
import gc
import io
import subprocess
import sys
import threading

import numpy as np
import pytest
from PIL import Image

import rastrum

EVERY_OUTPUT = ("color", "depth", "normals", "ids", "linear", "albedo")


@pytest.fixture
def cpu():
    return rastrum.Renderer("cpu")


def test_outputs_have_the_documented_shapes_and_values(renderer, depths):
    frame = depths(renderer, 3, outputs=EVERY_OUTPUT)
    assert {name: (each.shape, each.dtype.name) for name, each in frame.items()} == {
        "color": ((4, 6, 4), "uint8"),
        "depth": ((4, 6), "float32"),
        "normals": ((4, 6, 3), "float32"),
        "ids": ((4, 6, 2), "int32"),
        "linear": ((4, 6, 4), "float32"),
        "albedo": ((4, 6, 3), "float32"),
    }
    assert np.allclose(frame["depth"], 3) and np.allclose(frame["normals"], (0, 0, 1))
    assert frame["ids"].numpy()[[0, -1], [0, -1]].tolist() == [[0, 0], [0, 1]]
    assert frame["color"].device == {"cpu": "cpu", "cuda": "cuda:0"}[renderer.backend]


def test_a_batch_is_indexed_by_view(renderer, depths):
    frames = depths(renderer, [1, 2, 3, 4])
    depth = frames["depth"]
    assert depth.shape == (4, 4, 6) and depths(renderer, [1])["depth"].shape == (1, 4, 6)
    assert [view.numpy().mean() for view in depth] == pytest.approx([1, 2, 3, 4])
    assert np.allclose(depth[1:][np.int64(-2)], 3) and np.allclose(frames[2:][1]["depth"], 4)
    assert "depth" in frames and "color" not in frames and 0 not in frames
    for index in (4, -5, slice(2, 2), slice(0, 4, 2)):
        with pytest.raises(IndexError):
            depth[index]
    for pixels in (lambda: depth[0][0], lambda: depth[0, 1]):
        with pytest.raises(TypeError, match="pixels"):
            pixels()


def test_numpy_shares_host_memory_unless_asked_to_copy(cpu, depths):
    depth = depths(cpu, [1, 2])["depth"]
    whole = np.asarray(depth)
    assert np.from_dlpack(depth).ctypes.data == whole.ctypes.data
    assert np.from_dlpack(depth[1]).ctypes.data == whole[1].ctypes.data
    for copy in (np.array(depth), np.asarray(depth, float), np.from_dlpack(depth, copy=True)):
        assert np.array_equal(copy, whole) and not np.shares_memory(copy, whole)
    with pytest.raises(ValueError, match="copy"):
        np.asarray(depth, float, copy=False)


class Unversioned:
    """A producer from before DLPack 1.0."""

    def __init__(self, array):
        self.__dlpack_device__ = array.__dlpack_device__
        self.__dlpack__ = lambda stream=None: array.__dlpack__(stream=stream)


def header_of(capsule):
    get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = get(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    words = (ctypes.c_uint32 * 8).from_address(address)
    return {"version": (words[0], words[1]), "flags": words[6]}


def test_both_versions_of_dlpack_are_spoken(cpu, depths):
    depth = depths(cpu, 2)["depth"]
    assert '"dltensor"' in repr(depth.__dlpack__())
    assert '"dltensor"' in repr(depth.__dlpack__(max_version=(0, 8)))
    assert np.allclose(np.from_dlpack(Unversioned(depth)), 2)
    shared, copied = (depth.__dlpack__(max_version=(1, 3), copy=copy) for copy in (None, True))
    assert header_of(shared) == {"version": (1, 0), "flags": 0}
    assert header_of(copied) == {"version": (1, 0), "flags": 2}
    with pytest.raises(BufferError):
        depth.__dlpack__(dl_device=(2, 0))


def test_any_array_reaches_the_host_on_request(renderer, depths):
    depth = depths(renderer, [1, 2])["depth"][1]
    assert np.allclose(np.from_dlpack(depth, device="cpu"), 2)
    if renderer.backend == "cuda":
        with pytest.raises(BufferError):
            np.from_dlpack(depth, device="cpu", copy=False)


def test_arrays_outlive_their_frame_later_frames_and_the_renderer(backend, depths):
    renderer = rastrum.Renderer(backend)
    kept = [depths(renderer, 1)["depth"], depths(renderer, 2)["depth"].numpy()]
    kept.append(np.from_dlpack(depths(renderer, [9, 3])["depth"][1], device="cpu"))
    for _ in range(5):
        depths(renderer, [7, 7])
    renderer.close()
    gc.collect()
    assert [np.asarray(each).mean() for each in kept] == pytest.approx([1, 2, 3])


def test_a_steady_loop_allocates_nothing_even_with_unused_capsules(backend, depths):
    renderer, counts = rastrum.Renderer(backend), []
    for step in range(1, 10):
        frame = depths(renderer, step)
        frame["depth"].__dlpack__()
        frame["depth"].__dlpack__(max_version=(1, 0))
        assert np.allclose(frame["depth"], step)
        counts.append(renderer.usage.allocations)
    assert counts[-1] == counts[3]


def test_a_tensor_can_be_dropped_on_another_thread_without_the_gil(backend, depths):
    renderer = rastrum.Renderer(backend)
    capsule = depths(renderer, 1)["depth"].__dlpack__(max_version=(1, 0))
    python, name, used = ctypes.pythonapi, b"dltensor_versioned", b"used_dltensor_versioned"
    get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    tensor = get(("PyCapsule_GetPointer", python))(capsule, name)
    python.PyCapsule_SetName(ctypes.py_object(capsule), used)
    del capsule
    deleter = ctypes.CFUNCTYPE(None, ctypes.c_void_p)((ctypes.c_uint64 * 3).from_address(tensor)[2])
    thread = threading.Thread(target=deleter, args=(tensor,))
    thread.start()
    thread.join()

    held = [depths(renderer, 2)]
    allocations = renderer.usage.allocations
    held.append(depths(renderer, 3))  # in the memory that the thread gave back
    assert renderer.usage.allocations == allocations


AT_EXIT = """
import ctypes, sys, rastrum
scene = rastrum.Scene.from_mesh([(0, 0, 0)])
renderer = rastrum.Renderer(sys.argv[1])
kept = renderer.render(scene, size=(8, 8), outputs="depth")
capsule = renderer.render(scene, size=(8, 8), outputs="depth")["depth"].__dlpack__()
get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
tensor = get(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
ctypes.pythonapi.PyCapsule_SetName(ctypes.py_object(capsule), None)
deleter = (ctypes.c_uint64 * 8).from_address(tensor)[7]
ctypes.CDLL(None).__cxa_atexit(ctypes.c_void_p(deleter), ctypes.c_void_p(tensor), None)
"""


def test_a_tensor_can_be_dropped_after_the_interpreter_has_gone(backend):
    result = subprocess.run([sys.executable, "-c", AT_EXIT, backend], capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")


def test_files_hold_the_arrays(renderer, depths, tmp_path):
    frames = depths(renderer, [1, 2.5], outputs=("color", "depth"))
    frames["color"][1].save(tmp_path / "color.png")
    assert np.array_equal(Image.open(tmp_path / "color.png"), frames["color"][1])
    frames["depth"].save(tmp_path / "depth.npy")
    assert np.array_equal(np.load(tmp_path / "depth.npy"), frames["depth"])
    frames["depth"][1].save(tmp_path / "depth.png", depth_scale=100)
    assert np.all(np.asarray(Image.open(tmp_path / "depth.png")) == 250)
    with pytest.raises(OSError, match="nowhere"):
        frames["color"].save(tmp_path / "nowhere" / "color.png")


def test_frames_show_themselves_in_a_notebook(renderer, square, depths):
    frame = renderer.render(square, size=(32, 16), outputs=EVERY_OUTPUT, background="transparent")
    assert np.array_equal(Image.open(io.BytesIO(frame._repr_png_())), frame["color"])
    for array in frame.values():
        alpha = np.asarray(Image.open(io.BytesIO(array._repr_png_())))[..., 3]
        assert (alpha[8, 16], alpha[0, 0]) == (255, 0)
    sheet = np.asarray(Image.open(io.BytesIO(depths(renderer, [1, 2, 3, 4, 5])._repr_png_())))
    assert sheet[::4, ::6, 0].tolist() == [[255, 204, 153], [102, 51, 0]]


def test_a_saved_array_has_the_arrays_shape(renderer, depths, tmp_path):
    one, two = depths(renderer, [2])["depth"], depths(renderer, [2, 3])["depth"]
    for array, shape in [(one, (1, 4, 6)), (one[0], (4, 6)), (two[1:], (1, 4, 6))]:
        array.save(tmp_path / "depth.npy")
        assert np.load(tmp_path / "depth.npy").shape == shape
