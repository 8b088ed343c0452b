"""What shows behind a scene."""

import ctypes as c
import os
import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _header as h
from ._arguments import Path, c_text, whole
from ._colors import srgb_bytes
from ._inputs import Inputs
from ._library import call, lib
from ._tensors import AnyArray, Borrowed, as_numpy, borrow_from_host, is_on_gpu
from .errors import ArgumentError

Background: TypeAlias = str | Sequence[float] | Path | AnyArray


def set_plain_background(view: c.Structure, background: Any) -> bool:  # noqa: ANN401
    """False if it is a picture, or differs among the views."""
    if not isinstance(background, str):
        if isinstance(background, os.PathLike) or is_on_gpu(background):
            return False
        if hasattr(background, "__dlpack__"):
            background = as_numpy(borrow_from_host("background", background))
        if np.ndim(background) > 1:
            return False
        view.background = h.RS_BACKGROUND_COLOR
        view.background_color = srgb_bytes("background", background)
    elif background == "transparent":
        view.background = h.RS_BACKGROUND_TRANSPARENT
    elif background == "env":
        view.background = h.RS_BACKGROUND_ENVIRONMENT
    elif re.fullmatch("#[0-9a-fA-F]{6}", background):
        view.background = h.RS_BACKGROUND_COLOR
        view.background_color = tuple(bytes.fromhex(background[1:]))
    elif "." in background or "/" in background:
        return False
    else:
        raise ArgumentError(
            f"background is {background!r}; use '#RRGGBB', three bytes, 'transparent', 'env', "
            "or a picture's path or array"
        )
    return True


def _load(path: Path) -> AnyArray:
    loaded = h.rs_backdrop()
    call("rs_backdrop_load", c_text(path), loaded)
    try:
        pixels = np.empty((loaded.height, loaded.width, 3), np.uint8)
        c.memmove(pixels.ctypes.data, loaded.pixels.data, pixels.nbytes)
    finally:
        lib.rs_backdrop_free(c.byref(loaded))
    return pixels


def _as_pictures(given: Borrowed, views: tuple[int, ...]) -> Borrowed | None:
    """With the four axes of rs_backdrop, unless the shape does not suit the views."""
    shape, strides = given.shape, given.strides
    if shape[-1:] != (3,) and (len(shape) < 3 or shape[-1] != 4):
        return None
    if len(shape) == 5 and len(views) == 2 and shape[:2] == views:
        if 1 not in views and strides[0] != views[1] * strides[1]:
            raise ArgumentError("background needs even steps over its worlds and cameras; copy it")
        step = strides[1] or strides[0]
        return given._replace(shape=(views[0] * views[1], *shape[2:]), strides=(step, *strides[2:]))
    if len(shape) in (1, 3):
        return given.with_axes(0, 4 - len(shape))
    if len(shape) in (2, 4) and shape[0] in (1, *views[:1]):
        return given.with_axes(1, 4 - len(shape))
    return None


def set_backdrop(
    view: c.Structure, given: Background, views: tuple[int, ...], inputs: Inputs
) -> None:
    array = inputs.borrow(
        "background", _load(given) if isinstance(given, str | os.PathLike) else given
    )
    pictures = _as_pictures(array, views)
    if pictures is None:
        choices = ["(3,)", "(height, width, 3)"]
        choices += [f"({count}, 3), ({count}, height, width, 3)" for count in views[:1]]
        choices += [f"({views[0]}, {count}, height, width, 3)" for count in views[1:]]
        raise ArgumentError(f"background has the shape {array.shape}; use {', '.join(choices)}")
    if pictures.dtype != "uint8" and "float" not in pictures.dtype:
        raise ArgumentError(f"background is {pictures.dtype}; use uint8, or floats from 0 to 1")
    count, height, width = (whole("a length of background", n, 1) for n in pictures.shape[:3])
    if pictures.dtype != "uint8" and not array.on_gpu and (as_numpy(array)[..., :3] >= 2).any():
        raise ArgumentError("background has floats past 1; for values up to 255, use uint8")
    view.background = h.RS_BACKGROUND_IMAGE
    view.backdrop = inputs.address_of(h.rs_backdrop(count, width, height, pictures.as_struct()))
