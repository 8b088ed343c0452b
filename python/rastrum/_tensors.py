"""A caller's arrays, from any library and on either side, as they lie in memory."""

from __future__ import annotations

import ctypes as c
import math
import sys
from types import SimpleNamespace
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _header as h
from . import _native
from ._cuda import as_current
from ._streams import torch_stream
from .errors import ArgumentError

DL_CPU, DL_CUDA = 1, 2
DL_NO_SYNCHRONIZATION = -1  # in place of a stream
DL_TYPE_CODES = {"i": 0, "u": 1, "f": 2, "b": 6}
_DL_CUDA_HOST, _DL_CUDA_MANAGED = 3, 13
_DL_TYPE_NAMES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}

# Every unsigned number that means something to a frame has the bits of its signed one.
_SCALARS = h.rs_scalar | {"bool": h.RS_SCALAR_UINT8, "uint64": h.RS_SCALAR_INT64}


class Tensor(Protocol):
    """Anything that speaks DLPack."""

    def __dlpack_device__(self) -> tuple[Any, int]: ...


AnyArray: TypeAlias = ArrayLike | Tensor


class Borrowed(NamedTuple):
    """Numbers that last as long as `owner`. Strides count numbers, and are 0 on an axis of 1."""

    address: int
    dtype: str
    itemsize: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    on_gpu: bool
    owner: object

    @property
    def nbytes(self) -> int:
        stored = (length for length, step in zip(self.shape, self.strides, strict=True) if step)
        return math.prod(stored) * self.itemsize

    @property
    def contiguous(self) -> bool:
        return self.strides == _steps(self.shape, None) or 0 in self.shape

    def with_axes(self, at: int, count: int) -> Borrowed:
        """With so many more axes of 1, before the axis `at`."""
        shape = (*self.shape[:at], *(1,) * count, *self.shape[at:])
        strides = (*self.strides[:at], *(0,) * count, *self.strides[at:])
        return self._replace(shape=shape, strides=strides)

    def as_struct(self) -> c.Structure:
        scalar = _SCALARS[self.dtype]
        struct: c.Structure = h.rs_array(self.address, scalar, self.on_gpu, True, self.strides)
        return struct


def _steps(shape: tuple[int, ...], strides: tuple[int, ...] | None) -> tuple[int, ...]:
    if strides is None:
        strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    return tuple(step if length > 1 else 0 for length, step in zip(shape, strides, strict=True))


def is_on_gpu(value: object) -> bool:
    where = getattr(value, "__dlpack_device__", None)
    return where is not None and where()[0] in (DL_CUDA, _DL_CUDA_MANAGED)


def _is_torch(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def _export(name: str, tensor: Any, stream: int | None) -> Borrowed:  # noqa: ANN401
    """`stream` is None on the host. On a GPU, the tensor's library makes it wait for its own."""
    if getattr(tensor, "requires_grad", False) and _is_torch(tensor):
        tensor = tensor.detach()
    try:
        capsule = tensor.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        capsule = tensor.__dlpack__(stream=stream)
    address, (code, bits), shape, strides = _native.describe_dlpack(capsule)
    kind = _DL_TYPE_NAMES.get(code, f"DLPack's type {code}.")
    dtype = "bool" if code == DL_TYPE_CODES["b"] else f"{kind}{bits}"
    _check_dtype(name, dtype)
    steps = _steps(shape, strides)
    return Borrowed(address, dtype, bits // 8, shape, steps, stream is not None, capsule)


def _check_dtype(name: str, dtype: str) -> None:
    if dtype not in _SCALARS:
        raise ArgumentError(f"{name} is {dtype}; use floats of 16 to 64 bits, integers or bools")


def borrow_from_host(name: str, value: AnyArray) -> Borrowed:
    if hasattr(value, "__dlpack_device__") and not isinstance(value, np.ndarray):
        if (kind := value.__dlpack_device__()[0]) not in (DL_CPU, _DL_CUDA_HOST):
            raise ArgumentError(f"{name} is on the DLPack device {kind!r}; copy it to the host")
        return _export(name, value, None)
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ArgumentError(f"{name} is not an array: {error}") from None
    dtype = array.dtype.name
    _check_dtype(name, dtype)
    if not (array.dtype.isnative and array.flags.aligned):
        array = array.astype(array.dtype.newbyteorder("="))
    steps = _steps(array.shape, tuple(step // array.itemsize for step in array.strides))
    return Borrowed(array.ctypes.data, dtype, array.itemsize, array.shape, steps, False, array)


def borrow(name: str, value: AnyArray, device: tuple[int, int], stream: int) -> Borrowed:
    """For a renderer on a DLPack device. A tensor on its GPU is ready for work on `stream`."""
    kind, index = value.__dlpack_device__() if hasattr(value, "__dlpack_device__") else (None, 0)
    if kind not in (DL_CUDA, _DL_CUDA_MANAGED):
        return borrow_from_host(name, value)
    if device[0] != DL_CUDA:
        raise ArgumentError(f"{name} is on a GPU, and the renderer is not; copy it to the host")
    if kind == DL_CUDA and index != device[1]:
        raise ArgumentError(
            f"{name} is on GPU {index}, and the renderer on GPU {device[1]}; copy it there"
        )
    if _is_torch(value) and stream == torch_stream(device[1]):
        stream = DL_NO_SYNCHRONIZATION  # PyTorch would have the stream wait for itself
    with as_current(device[1]):
        return _export(name, value, stream)


def as_numpy(given: Borrowed) -> NDArray[Any]:
    """An array that is on the host, with no copy unless it is bfloat16."""
    interface = {
        "data": (given.address, True),
        "typestr": np.dtype("uint16" if given.dtype == "bfloat16" else given.dtype).str,
        "shape": given.shape,
        "strides": tuple(step * given.itemsize for step in given.strides),
        "version": 3,
    }
    array = np.asarray(SimpleNamespace(__array_interface__=interface, owner=given.owner))
    if given.dtype == "bfloat16":
        return (array.astype(np.uint32) << np.uint32(16)).view(np.float32)
    return array


def host_doubles(name: str, value: AnyArray) -> NDArray[np.float64]:
    """A copy. Unlike NumPy, it takes bfloat16 and tensors that have gradients."""
    return np.array(as_numpy(borrow_from_host(name, value)), np.float64)
