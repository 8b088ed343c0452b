"""Any output as a picture for a notebook."""

import math
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _header as h
from ._arguments import c_text
from ._library import call

MOST_VIEWS = 16
_WIDEST = 2048


def _false_colors(views: NDArray[Any]) -> tuple[NDArray[Any], Any]:
    """Grey for one channel, and else the first three, stretched if they pass 0 or 1."""
    values = np.nan_to_num(views.reshape(*views.shape[:3], -1)[..., :3].astype(np.float64))
    least, most = min(values.min(), 0), max(values.max(), 1)
    shades = (values - least) / (most - least)
    if shades.shape[-1] == 2:
        shades = np.pad(shades, ((0, 0),) * 3 + ((0, 1),))
    return shades, values.any(axis=-1)


def _shades(name: str, views: NDArray[Any]) -> tuple[NDArray[Any], Any]:
    """Colours and alphas from 0 to 1, for any output but colour."""
    if name == "depth":
        covered = views > 0
        near, far = (views[covered].min(), views.max()) if covered.any() else (0, 0)
        return 1 - 0.8 * (views[..., None] - near) / (far - near or 1), covered
    if name.endswith("normals"):
        return (views + 1) / 2, views.any(axis=-1)
    if name == "ids":
        hues = (views[..., :1] + 1) * np.array([0.618, 0.414, 0.732]) % 1
        return (0.3 + 0.7 * hues) * (1 - 0.4 * (views[..., 1:] * 0.618 % 1)), views[..., 0] >= 0
    if name not in ("linear", "albedo", "emission"):
        return _false_colors(views)
    alpha: Any = views[..., 3] if name == "linear" else views.any(axis=-1)
    return (views[..., :3] / np.maximum(alpha[..., None], 1e-6)).clip(0, 1) ** (1 / 2.2), alpha


def png(name: str, views: NDArray[Any]) -> bytes:
    """A contact sheet of a batch."""
    columns = math.ceil(math.sqrt(len(views)))
    step = math.ceil(columns * max(views.shape[1:3]) / _WIDEST)
    views = views[:, ::step, ::step]
    count, height, width = views.shape[:3]
    cells = np.zeros((math.ceil(count / columns) * columns, height, width, 4), np.uint8)
    if name == "color":
        cells[:count] = views
    else:
        rgb, alpha = _shades(name, views)
        cells[:count, ..., :3] = np.rint(rgb.clip(0, 1) * 255)
        cells[:count, ..., 3] = np.rint(alpha * 255.0)
    rows = cells.reshape(-1, columns, height, width, 4).swapaxes(1, 2)
    sheet = np.ascontiguousarray(rows).reshape(-1, columns * width, 4)
    buffer = h.rs_buffer(sheet.ctypes.data, sheet.nbytes, sheet.shape[1], sheet.shape[0])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "preview.png")
        call("rs_buffer_save", buffer, h.RS_OUTPUT_COLOR, c_text(path), None)
        return path.read_bytes()
