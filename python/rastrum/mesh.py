"""A scene's meshes, to and from arrays."""

from __future__ import annotations

import ctypes as c
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _structs as s
from ._arguments import array, whole, with_alpha
from ._library import call
from .errors import ArgumentError

if TYPE_CHECKING:
    from .scene import Scene

_FAR = 100  # sizes from zero, where a float still tells apart 1e-5 of the size


@dataclass(frozen=True)
class Mesh:
    """One of a scene's meshes. Its arrays are copies of what is stored, before any transform."""

    scene: Scene = field(repr=False)
    index: int

    def _copy(self, name: str, rows: str, dtype: DTypeLike) -> tuple[NDArray[Any] | None, int]:
        info = s.rs_mesh_info()
        with self.scene._lock.reading():
            call("rs_scene_mesh", self.scene._handle, self._id, info)
        if not getattr(info, name):
            return None, info.topology
        result = np.empty((getattr(info, rows), 3), dtype)
        c.memmove(result.ctypes.data, getattr(info, name), result.nbytes)
        return result, info.topology

    @property
    def _id(self) -> int:
        return whole("the mesh's index", self.index, bits=31) + 1

    @property
    def positions(self) -> NDArray[np.float32]:
        return np.asarray(self._copy("positions", "vertex_count", np.float32)[0])

    @property
    def normals(self) -> NDArray[np.float32] | None:
        return self._copy("normals", "vertex_count", np.float32)[0]

    @property
    def indices(self) -> NDArray[np.uint32]:
        """3 to a triangle, 2 to a line or 1 to a point, in the order that the ids output counts."""
        corners, topology = self._copy("indices", "triangle_count", np.uint32)
        return np.ascontiguousarray(np.asarray(corners)[:, : 3 - topology])


def _indices(given: ArrayLike | None, vertex_count: int) -> NDArray[np.uint32]:
    if given is None:
        return np.arange(vertex_count, dtype=np.uint32).reshape(-1, 1)
    indices = np.asarray(given)
    if indices.ndim != 2 or indices.shape[1] not in (1, 2, 3):
        raise ArgumentError(f"indices has the shape {indices.shape}; use (N, 3), (N, 2) or (N, 1)")
    if indices.size and indices.dtype.kind not in "iu":
        raise ArgumentError(f"indices is {indices.dtype}; use integers")
    for extreme in (indices.min(), indices.max()) if indices.size else ():
        if not 0 <= extreme < vertex_count:
            raise ArgumentError(f"there is an index {extreme}, but {vertex_count} vertices")
    return array("indices", indices, np.uint32, None, None)


def _linear_colors(given: ArrayLike) -> NDArray[Any]:
    colors = np.asarray(given)
    if colors.dtype.kind == "f":
        return with_alpha("colors", colors, 1)
    if colors.dtype != np.uint8:
        raise ArgumentError(f"colors is {colors.dtype}; use linear floats, or sRGB as uint8")
    rgba = with_alpha("colors", colors, 255) / np.float32(255)
    rgb = rgba[..., :3]
    rgb[:] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return rgba


def split_origin(positions: ArrayLike) -> tuple[ArrayLike, ArrayLike]:
    """Doubles that are too far from zero for floats, from their centre; and that centre or zero."""
    given = np.asarray(positions)
    if given.dtype == np.float64 and given.shape[1:] == (3,) and len(given):
        low, high = given.min(axis=0), given.max(axis=0)
        if np.isfinite([low, high]).all():
            center = low / 2 + high / 2
            if np.abs(center).max() > _FAR * (high - low).max() > 0:
                return given - center, center
    return given, (0, 0, 0)


def add_mesh(
    scene: int,
    positions: ArrayLike,
    indices: ArrayLike | None,
    normals: ArrayLike | None,
    uvs: ArrayLike | None,
    colors: ArrayLike | None,
) -> int:
    """Returns its id."""
    points = array("positions", positions, np.float32, None, 3)
    count = whole("the number of vertices", len(points))
    corners = _indices(indices, count)
    rgba = None if colors is None else _linear_colors(colors)
    optional = {"normals": (normals, 3), "uvs": (uvs, 2), "colors": (rgba, 4)}
    arrays = {
        name: array(name, value, np.float32, count, width)
        for name, (value, width) in optional.items()
        if value is not None
    }
    addresses = {name: each.ctypes.data for name, each in arrays.items()}
    desc = s.rs_mesh_desc(
        vertex_count=count,
        triangle_count=whole("the number of triangles", len(corners)),
        indices=corners.ctypes.data,
        positions=points.ctypes.data,
        normals=addresses.get("normals"),
        uvs=(addresses.get("uvs"), None),
        colors=addresses.get("colors"),
        topology=3 - corners.shape[1],
    )
    return call("rs_scene_add_mesh", scene, desc)
