"""Differentiable rasterization of PyTorch tensors, with the calls of nvdiffrast.torch.

docs/tensors.md defines each result.
"""

import importlib.machinery
import importlib.util
import sys

from rastrum.errors import ArgumentError

from ._interpolate import interpolate
from ._rasterize import DepthPeeler, RasterizeCudaContext, RasterizeGLContext, rasterize
from ._silhouettes import (
    TopologyHash,
    antialias,
    antialias_construct_topology_hash,
    edge_gradients,
)
from ._texture import Mip, texture, texture_construct_mip

__all__ = [
    "DepthPeeler",
    "Mip",
    "RasterizeCudaContext",
    "RasterizeGLContext",
    "TopologyHash",
    "antialias",
    "antialias_construct_topology_hash",
    "edge_gradients",
    "get_log_level",
    "install_as_nvdiffrast",
    "interpolate",
    "rasterize",
    "set_log_level",
    "texture",
    "texture_construct_mip",
]

_settings = {"log_level": 1}


def get_log_level() -> int:
    """The level that was last set, or 1."""
    return _settings["log_level"]


def set_log_level(level: int) -> None:
    """Keeps a level from 0 (info) to 3 (fatal). Faults are exceptions, so nothing is logged."""
    if level not in range(4):
        raise ArgumentError(f"level must be 0, 1, 2 or 3, not {level!r}")
    _settings["log_level"] = level


def install_as_nvdiffrast() -> None:
    """Makes every later `import nvdiffrast.torch` in this process give this module."""
    spec = importlib.machinery.ModuleSpec("nvdiffrast", None, is_package=True)
    package = importlib.util.module_from_spec(spec)
    vars(package).update(torch=sys.modules[__name__], __version__="0.4.0")
    sys.modules.update({"nvdiffrast": package, "nvdiffrast.torch": sys.modules[__name__]})
