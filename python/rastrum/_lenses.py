"""Lenses, as arrays of rs_lens, and the pointers to them in arrays of cameras."""

import ctypes as c
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _header as h
from ._arguments import batch_of, member
from ._library import lib
from .errors import ArgumentError

LENS = np.dtype(h.rs_lens)
MODEL_NAMES = np.array(list(h.rs_lens_model))
_OPENCV_WITH_TILT = 14


def parameter_count(model: int) -> int:
    count = c.c_uint32()
    lib.rs_lens_model_name(model, c.byref(count))
    return count.value


def _parameters(model: int, distortion: ArrayLike) -> NDArray[np.float64]:
    values = np.atleast_1d(np.asarray(distortion, np.float64))
    count = parameter_count(model)
    # OpenCV gives one camera's coefficients, of which there are 4 or more, as a row or a column.
    if values.ndim == 2 and min(values.shape) == 1 and count >= 4:
        values = values.ravel()
    if model == h.RS_LENS_OPENCV and values.shape[-1] == _OPENCV_WITH_TILT:
        if values[..., count:].any():
            raise ArgumentError("distortion has a tilted sensor, which cannot be drawn")
        values = values[..., :count]
    if values.shape[-1] > count:
        raise ArgumentError(
            f"distortion has {values.shape[-1]} numbers, and the lens "
            f"{str(MODEL_NAMES[model])!r} has {count}"
        )
    if not np.isfinite(values).all():
        raise ArgumentError("distortion is not finite")
    return values


def describe(lens: str | None, distortion: ArrayLike | None) -> NDArray[Any] | None:
    """With the axes of a batch, if `distortion` has any."""
    if lens is None and distortion is None:
        return None
    model = member("lens", "opencv" if lens is None else lens, h.rs_lens_model)
    values = _parameters(model, () if distortion is None else distortion)
    lenses = np.zeros(batch_of((), "distortion", values.shape, values.shape[-1:]), LENS)
    lenses["model"] = model
    lenses["parameters"][..., : values.shape[-1]] = values
    return lenses


def gather(records: NDArray[Any]) -> NDArray[Any]:
    """A copy of the lens that each camera points to."""
    cameras, lenses = np.require(records, requirements="C"), np.zeros(records.shape, LENS)
    lib.rs_python_gather_lenses(cameras.ctypes.data, lenses.ctypes.data, cameras.size)
    return lenses


def point_to(lenses: NDArray[Any], records: NDArray[Any]) -> NDArray[Any]:
    """Points the cameras into the result, which has each distinct lens once and must be kept."""
    as_bytes = lenses.reshape(-1).view(f"V{LENS.itemsize}")
    table, places = np.unique(as_bytes, return_inverse=True)
    addresses = table.ctypes.data + LENS.itemsize * places.reshape(lenses.shape)
    records["lens"] = np.where(lenses["model"] == h.RS_LENS_PINHOLE, 0, addresses)
    return table
