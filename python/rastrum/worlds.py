"""Many copies of one scene, and a scene at another moment."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from ._handle import Owner
from ._library import call, lib
from ._tensors import AnyArray
from .instance import InstanceKey
from .mesh import Mesh

if TYPE_CHECKING:
    from .scene import Scene


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Worlds:
    """W copies of a scene, for `Renderer.render`. What is left out is as the scene has it.

    An array is NumPy's or any that speaks DLPack, of any number type and strides, on the host or on
    the renderer's GPU. It is not copied: each frame reads it as it then is. An axis of worlds,
    instances or lights that has the length 1 serves them all.
    """

    transforms: AnyArray | None = None
    """W x N x 4 x 4, in place of the instances' own, with the translation in the last column."""
    visible: AnyArray | None = None
    """W x N; False or 0 hides."""
    colors: AnyArray | None = None
    """W x N x 4: RGBA as linear floats or sRGB bytes, times the base colour."""
    materials: AnyArray | None = None
    """W x N: ids, as from `Scene.add_material`; 0 keeps the instance's own."""
    instances: Sequence[InstanceKey] | NDArray[Any] | None = None
    """The N instances that those four are about, by number or name. By default, all of them."""
    vertices: Mapping[Mesh, AnyArray] | Mapping[Scene, AnyArray] = field(default_factory=dict)
    """W x V x 3 for each mesh, or for a scene whose meshes share one list of vertices."""
    normals: Mapping[Mesh, AnyArray] | Mapping[Scene, AnyArray] = field(default_factory=dict)
    """Likewise. Without them, a mesh's own follow its vertices."""
    light_colors: AnyArray | None = None
    """W x L x 3 for the scene's L lights, in place of `Light.color`: floats, with the intensity."""
    light_positions: AnyArray | None = None
    light_directions: AnyArray | None = None
    count: int | None = None
    """W, where neither an array nor the cameras tell it."""


class Snapshot(Owner):
    """A scene's transforms and animation at one moment, for optical flow. See `Scene.snapshot`."""

    def __init__(self, scene: Scene) -> None:
        with scene._lock.reading():
            self._own(call("rs_snapshot_create", scene._handle), lib.rs_snapshot_destroy)
        self._scene = scene
