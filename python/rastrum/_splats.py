"""Gaussian splats from a caller's arrays, on the host or on a GPU."""

from __future__ import annotations

import math
from typing import Any

from . import _header as h
from ._arguments import positive, whole
from ._library import call
from ._streams import LEGACY_STREAM
from ._tensors import DL_CPU, DL_CUDA, AnyArray, Borrowed, borrow, is_on_gpu
from .errors import ArgumentError


def _borrow(name: str, value: Any) -> Borrowed:  # noqa: ANN401
    device = (DL_CUDA, value.__dlpack_device__()[1]) if is_on_gpu(value) else (DL_CPU, 0)
    return borrow(name, value, device, LEGACY_STREAM)


def _with_shape(name: str, array: Borrowed, shape: tuple[int, ...]) -> Borrowed:
    """Broadcasts, as NumPy does."""
    if name == "opacities" and array.shape == (*shape, 1):  # as trainers keep them
        return array._replace(shape=shape, strides=array.strides[:1])
    full = array.with_axes(0, max(len(shape) - len(array.shape), 0))
    if len(full.shape) > len(shape) or any(
        length not in (1, wanted) for length, wanted in zip(full.shape, shape, strict=True)
    ):
        raise ArgumentError(f"{name} has the shape {array.shape}; use {shape}")
    return full._replace(shape=shape)


def _degree_of(harmonics: Borrowed) -> int:
    if len(harmonics.shape) != 3 or harmonics.shape[1:] not in ((k, 3) for k in (1, 4, 9, 16)):
        raise ArgumentError(
            f"harmonics has the shape {harmonics.shape}; use (N, K, 3), where K is 1, 4, 9 or 16"
        )
    return math.isqrt(harmonics.shape[1]) - 1


def add_splats(
    scene: int,
    given: dict[str, AnyArray | None],
    antialiased: bool,
    blur: float,
    linear: bool,
) -> int:
    """`given` has the arrays of rs_splats_desc, by name. Returns the mesh's id."""
    arrays = {name: _borrow(name, value) for name, value in given.items() if value is not None}
    for name in "positions", "scales":
        if name not in arrays:
            raise ArgumentError(f"splats need {name}")
    if ("colors" in arrays) == ("harmonics" in arrays):
        raise ArgumentError("splats need either colors or harmonics")
    if len(shape := arrays["positions"].shape) != 2 or shape[1] != 3:
        raise ArgumentError(f"positions has the shape {shape}; use (N, 3)")
    count = whole("the number of splats", shape[0])
    degree = _degree_of(arrays["harmonics"]) if "harmonics" in arrays else 0
    desc = h.rs_splats_desc(
        count, degree, antialiased=antialiased, linear=linear, blur=positive("blur", blur)
    )
    axes = {"rotations": (4,), "opacities": (), "harmonics": ((degree + 1) ** 2, 3)}
    for name, array in arrays.items():
        setattr(desc, name, _with_shape(name, array, (count, *axes.get(name, (3,)))).as_struct())
    return call("rs_scene_add_splats", scene, desc)
