"""Colours as people type them: from 0 to 1, or from 0 to 255."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import check_shape
from .errors import ArgumentError

_STRONGEST_PLAIN = 100  # whole numbers from here to 255 are as likely bytes as a strength


def from_srgb_bytes(colors: NDArray[Any]) -> NDArray[Any]:
    """Linear RGB, and any alpha, along the last axis."""
    result: NDArray[Any] = colors / np.float32(255)
    rgb = result[..., :3]
    rgb[:] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return result


def linear_color(name: str, value: ArrayLike, *, may_exceed_one: bool) -> NDArray[Any]:
    """Linear RGB, and any alpha, from that or from sRGB bytes."""
    color = np.asarray(value)
    if color.shape not in ((3,), (4,)):
        raise ArgumentError(f"{name} has the shape {color.shape}; use (red, green, blue)")
    if color.dtype == np.uint8:
        return from_srgb_bytes(color)
    brightest, told = color[:3].max(), f"{name} is {tuple(color.tolist())}"
    if color.dtype.kind not in "iu" or color.min() < 0 or color.max() > 255 or color.max() < 2:
        return color.astype(np.float64)
    if may_exceed_one:
        if brightest <= _STRONGEST_PLAIN:
            return color.astype(np.float64)
        raise ArgumentError(
            f"{told}, which may be a colour from 0 to 255 or a strong light; use np.uint8 for the "
            "colour, or floats for the light"
        )
    if brightest == 1 or color[3:].tolist() == [1]:
        raise ArgumentError(f"{told}; give the colour and its alpha both of 1, or both of 255")
    return from_srgb_bytes(color)


def srgb_bytes(name: str, value: ArrayLike) -> tuple[int, ...]:
    """From three bytes, or three floats from 0 to 1."""
    color = np.asarray(memoryview(value) if isinstance(value, bytes) else value)
    check_shape(name, color.shape, (3,))
    told = f"{name} is {tuple(color.tolist())}"
    white = {"f": 1, "i": 255, "u": 255}.get(color.dtype.kind)
    if not (white and color.min() >= 0 and color.max() <= white):
        raise ArgumentError(f"{told}; use integers from 0 to 255, or floats from 0 to 1")
    if white == 255 and color.max() == 1 and color.dtype != np.uint8:
        raise ArgumentError(
            f"{told}, which may be of 1 or of 255; use floats such as 1.0, or '#RRGGBB'"
        )
    return tuple(round(each * 255 / white) for each in color.tolist())
