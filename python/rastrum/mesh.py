"""A scene's meshes, to and from arrays."""

from __future__ import annotations

import ctypes as c
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _header as h
from ._arguments import array, whole, with_alpha
from ._colors import from_srgb_bytes
from ._library import call
from ._vertices import host_positions, position_field
from .errors import ArgumentError

if TYPE_CHECKING:
    from .scene import Scene

_CORNERS = {h.RS_TRIANGLES: 3, h.RS_LINES: 2, h.RS_POINTS: 1}
_TOPOLOGIES = {corners: topology for topology, corners in _CORNERS.items()}


@dataclass(frozen=True)
class Mesh:
    """One of a scene's meshes, before any transform or `Renderer.set_vertices`.

    Its arrays are copies, with the vertex numbers and coordinates of the file or of `add_mesh`.
    """

    scene: Scene = field(repr=False)
    index: int

    def _info(self) -> c.Structure:
        info: c.Structure = h.rs_mesh_info()
        with self.scene._lock.reading():
            call("rs_scene_mesh", self.scene._handle, self._id, info)
        return info

    @property
    def _id(self) -> int:
        return whole("the mesh's index", self.index, bits=31) + 1

    @property
    def positions(self) -> NDArray[np.floating[Any]]:
        """As float32, or as float64 if the mesh lies too far from zero for that."""
        info = self._info()
        if info.precise_positions:
            return _copy(info.precise_positions, info.vertex_count, np.float64)
        return _copy(info.positions, info.vertex_count, np.float32)

    @property
    def normals(self) -> NDArray[np.float32] | None:
        """A vertex that has several, as on a crease, gives its first."""
        info = self._info()
        return _copy(info.normals, info.vertex_count, np.float32) if info.normals else None

    @property
    def indices(self) -> NDArray[np.uint32]:
        """3 to a triangle, 2 to a line or 1 to a point, in the order that the ids output counts."""
        info = self._info()
        corners = _copy(info.indices, info.triangle_count, np.uint32)
        return np.ascontiguousarray(corners[:, : _CORNERS[info.topology]])


@dataclass(frozen=True)
class Meshes(Sequence[Mesh]):
    """A scene's meshes. Picking one takes the same time however many there are."""

    scene: Scene = field(repr=False)
    length: int

    def __len__(self) -> int:
        return self.length

    @overload
    def __getitem__(self, index: int) -> Mesh: ...
    @overload
    def __getitem__(self, index: slice) -> list[Mesh]: ...
    def __getitem__(self, index: int | slice) -> Mesh | list[Mesh]:
        indices = range(self.length)
        if isinstance(index, slice):
            return [Mesh(self.scene, each) for each in indices[index]]
        return Mesh(self.scene, indices[index])


def attribute_values(given: ArrayLike) -> NDArray[np.float32]:
    values = np.asarray(given, np.float32)
    return array("values", values[:, None] if values.ndim == 1 else values, np.float32, None, None)


def _copy(address: int, rows: int, dtype: DTypeLike) -> NDArray[Any]:
    result = np.empty((rows, 3), dtype)
    c.memmove(result.ctypes.data, address, result.nbytes)
    return result


def _indices(given: ArrayLike | None, vertex_count: int) -> NDArray[np.uint32]:
    if given is None:
        return np.arange(vertex_count, dtype=np.uint32).reshape(-1, 1)
    indices = np.asarray(given)
    if indices.shape == (0,):
        indices = indices.reshape(0, 3)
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
    return from_srgb_bytes(with_alpha("colors", colors, 255))


def add_mesh(
    scene: int,
    positions: ArrayLike,
    indices: ArrayLike | None,
    normals: ArrayLike | None,
    uvs: ArrayLike | None,
    colors: ArrayLike | None,
) -> int:
    """Returns its id."""
    points = host_positions(positions)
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
    desc = h.rs_mesh_desc(
        vertex_count=count,
        triangle_count=whole("the number of triangles", len(corners)),
        indices=corners.ctypes.data,
        normals=addresses.get("normals"),
        uvs=(addresses.get("uvs"), None),
        colors=addresses.get("colors"),
        topology=_TOPOLOGIES[corners.shape[1]],
    )
    setattr(desc, position_field(points.itemsize), points.ctypes.data)
    return call("rs_scene_add_mesh", scene, desc)
