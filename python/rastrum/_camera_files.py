"""Files of cameras, and what they say of each view beside its camera."""

import ctypes as c
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _header as h
from ._arguments import Path, Size, c_text
from ._library import call, lib, text
from ._poses import RECORD
from .errors import LoadWarning, warn_caller

# A size of zero suits any image. `numbered` says that the file's numbers were not just 0, 1, 2...
INFO = np.dtype([("name", object), ("number", np.int64), ("numbered", bool), ("size", np.int64, 2)])


def plain_info(shape: tuple[int, ...], size: Size | None) -> NDArray[Any]:
    info = np.zeros(shape, INFO)
    info["name"], info["size"] = "", size or 0
    info["number"] = np.arange(info.size).reshape(shape)
    return info


def distinct_sizes(info: NDArray[Any]) -> list[Size]:
    sizes = np.unique(info["size"].reshape(-1, 2), axis=0).tolist()
    return [(width, height) for width, height in sizes if width]


@contextmanager
def loading(path: Path, size: Size | None) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """The records and their info. The lenses that they point to last as long as the block."""
    found = h.rs_camera_list()
    call("rs_camera_list_load", c_text(path), *(size or (0, 0)), found)
    try:
        messages = c.cast(found.warnings, c.POINTER(c.c_char_p))
        for message in takewhile(bool, (messages[i] for i in count())):
            warn_caller(text(message), LoadWarning)
        views = (h.rs_camera_info * found.count).from_address(found.info)
        info = np.array([(text(v.name), v.number, False, (v.width, v.height)) for v in views], INFO)
        info["numbered"] = (info["number"] != np.arange(len(info))).any()
        yield np.frombuffer(c.string_at(found.cameras, len(info) * RECORD.itemsize), RECORD), info
    finally:
        lib.rs_camera_list_free(c.byref(found))


def save(
    path: Path, records: NDArray[Any], info: NDArray[Any], size: Size | None, convention: int
) -> None:
    """With no size, each view has its own."""
    info = info.reshape(-1)
    keeps_numbers = info["numbered"].all() and len(np.unique(info["number"])) == len(info)
    numbers = info["number"].tolist() if keeps_numbers else range(len(info))
    views = (h.rs_camera_info * len(info))()
    for view, name, number, own in zip(views, info["name"], numbers, info["size"], strict=True):
        view.name, view.number, (view.width, view.height) = name.encode(), number, own
    cameras = h.rs_camera_list(records.ctypes.data, records.size, *(size or (0, 0)))
    cameras.convention, cameras.info = convention, c.addressof(views)
    call("rs_camera_list_save", cameras, c_text(path))
