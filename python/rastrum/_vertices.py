"""A caller's vertices, wherever they are."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import array, check_shape
from .array import DL_CUDA, DL_TYPE_CODES
from .errors import ArgumentError

DEFAULT_STREAM = 1  # CUDA's legacy one, to DLPack and to CUDA alike
_DL_CUDA_MANAGED = 13


class Tensor(Protocol):
    """Anything that speaks DLPack."""

    def __dlpack_device__(self) -> tuple[Any, int]: ...


class Vectors(NamedTuple):
    """N x 3 floats, which last as long as `owner`."""

    address: int
    length: int
    on_gpu: bool
    owner: object


def _from_gpu(name: str, tensor: Any) -> Vectors:  # noqa: ANN401
    """The tensor's library makes the default stream wait for its own, and the renderer for that."""
    try:
        capsule = tensor.__dlpack__(stream=DEFAULT_STREAM, max_version=(1, 0))
    except TypeError:
        capsule = tensor.__dlpack__(stream=DEFAULT_STREAM)
    address, code_and_bits, shape, row_major = _native.describe_dlpack(capsule)
    check_shape(name, shape, (None, 3))
    if code_and_bits != (DL_TYPE_CODES["f"], 32) or not row_major:
        raise ArgumentError(f"on a GPU, {name} must be contiguous float32")
    return Vectors(address, shape[0], True, capsule)


def vectors_of(name: str, value: ArrayLike | Tensor) -> Vectors:
    if hasattr(value, "__dlpack_device__"):
        if value.__dlpack_device__()[0] in (DL_CUDA, _DL_CUDA_MANAGED):
            return _from_gpu(name, value)
    floats = array(name, np.asarray(value), np.float32, None, 3)
    return Vectors(floats.ctypes.data, len(floats), False, floats)
