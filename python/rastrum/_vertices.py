"""A caller's vertices, wherever they are."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import array, check_shape
from ._streams import LEGACY_STREAM
from ._tensors import AnyArray, Borrowed, borrow, borrow_from_host, is_on_gpu
from .errors import ArgumentError


def position_field(itemsize: int) -> str:
    """The member of rs_mesh_desc and rs_vertices_desc that takes such numbers."""
    return "positions" if itemsize == 4 else "precise_positions"


def host_positions(value: AnyArray) -> NDArray[Any]:
    """As doubles unless they are floats already, so that map coordinates keep their digits."""
    given = np.asarray(value)
    dtype = np.float32 if given.dtype == np.float32 else np.float64
    return array("positions", given.reshape(0, 3) if given.shape == (0,) else given, dtype, None, 3)


def vectors_of(name: str, value: AnyArray, device: tuple[int, int]) -> Borrowed:
    """The positions or the normals, as contiguous N x 3, for a renderer on a DLPack device."""
    if not is_on_gpu(value):
        if name == "positions":
            return borrow_from_host(name, host_positions(value))
        return borrow_from_host(name, array(name, np.asarray(value), np.float32, None, 3))
    vectors = borrow(name, value, device, LEGACY_STREAM)  # which the renderer then waits for
    check_shape(name, vectors.shape, (None, 3))
    types = ("float32", "float64") if name == "positions" else ("float32",)
    if vectors.dtype not in types or not vectors.contiguous:
        raise ArgumentError(f"on a GPU, {name} must be contiguous {' or '.join(types)}")
    return vectors
