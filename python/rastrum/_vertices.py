"""A caller's vertices, wherever they are."""

import ctypes as c
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import array, check_shape
from ._streams import LEGACY_STREAM
from .array import DL_CUDA, DL_TYPE_CODES
from .errors import ArgumentError, DeviceError

_DL_CUDA_MANAGED = 13


class Tensor(Protocol):
    """Anything that speaks DLPack."""

    def __dlpack_device__(self) -> tuple[Any, int]: ...


class Vectors(NamedTuple):
    """N x 3 floats or doubles, which last as long as `owner`."""

    address: int
    length: int
    itemsize: int
    on_gpu: bool
    owner: object


def position_field(itemsize: int) -> str:
    """The member of rs_mesh_desc and rs_vertices_desc that takes such numbers."""
    return "positions" if itemsize == 4 else "precise_positions"


def host_positions(value: ArrayLike | Tensor) -> NDArray[Any]:
    """As doubles unless they are floats already, so that map coordinates keep their digits."""
    given = np.asarray(value)
    dtype = np.float32 if given.dtype == np.float32 else np.float64
    return array("positions", given, dtype, None, 3)


@cache
def _driver() -> c.CDLL:
    return c.CDLL("libcuda.so.1")


def _call_driver(name: str, *arguments: object) -> None:
    if status := getattr(_driver(), name)(*arguments):
        raise DeviceError(f"cannot use the renderer's GPU: {name} gave CUDA error {status}")


@contextmanager
def _as_current(gpu: int) -> Iterator[None]:
    """Libraries export tensors of the current GPU only, and mean its streams."""
    device, context = c.c_int(), c.c_void_p()
    _call_driver("cuDeviceGet", c.byref(device), gpu)
    _call_driver("cuDevicePrimaryCtxRetain", c.byref(context), device)
    try:
        _call_driver("cuCtxPushCurrent_v2", context)
        try:
            yield
        finally:
            _call_driver("cuCtxPopCurrent_v2", c.byref(context))
    finally:
        _call_driver("cuDevicePrimaryCtxRelease_v2", device)


def _from_gpu(name: str, tensor: Any, gpu: int) -> Vectors:  # noqa: ANN401
    """The tensor's library makes the default stream wait for its own, and the renderer for that."""
    with _as_current(gpu):
        try:
            capsule = tensor.__dlpack__(stream=LEGACY_STREAM, max_version=(1, 0))
        except TypeError:
            capsule = tensor.__dlpack__(stream=LEGACY_STREAM)
    address, (code, bits), shape, row_major = _native.describe_dlpack(capsule)
    check_shape(name, shape, (None, 3))
    widths = (32, 64) if name == "positions" else (32,)
    if code != DL_TYPE_CODES["f"] or bits not in widths or not row_major:
        types = " or ".join(f"float{width}" for width in widths)
        raise ArgumentError(f"on a GPU, {name} must be contiguous {types}")
    return Vectors(address, shape[0], bits // 8, True, capsule)


def vectors_of(name: str, value: ArrayLike | Tensor, device: tuple[int, int]) -> Vectors:
    """The positions or the normals, for a renderer on a DLPack device."""
    kind, index = value.__dlpack_device__() if hasattr(value, "__dlpack_device__") else (None, 0)
    if kind in (DL_CUDA, _DL_CUDA_MANAGED):
        if device[0] != DL_CUDA:
            raise ArgumentError(f"{name} is on a GPU, and the renderer is not; copy it to the host")
        if kind == DL_CUDA and index != device[1]:
            raise ArgumentError(
                f"{name} is on GPU {index}, and the renderer on GPU {device[1]}; copy it there"
            )
        return _from_gpu(name, value, device[1])
    if name == "positions":
        values = host_positions(value)
    else:
        values = array(name, np.asarray(value), np.float32, None, 3)
    return Vectors(values.ctypes.data, len(values), values.itemsize, False, values)
