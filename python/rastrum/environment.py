"""Light from all around."""

import os

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Path, array, c_text, whole
from ._handle import Owner
from ._library import call, lib
from .errors import ArgumentError


class Environment(Owner):
    """An equirectangular image: a .hdr or .exr file, or H x W x 3 floats of linear light."""

    def __init__(self, source: Path | ArrayLike) -> None:
        if isinstance(source, str | os.PathLike):
            handle = call("rs_environment_load", c_text(source))
        else:
            if np.asarray(source).dtype in (np.uint8, np.uint16):
                raise ArgumentError("the environment has integers; use floats of linear light")
            rgb = array("the environment", source, np.float32, None, None, 3)
            height, width = (whole("a side", length) for length in rgb.shape[:2])
            handle = call("rs_environment_create", width, height, rgb.ctypes.data)
        self._own(handle, lib.rs_environment_destroy)
