"""Scenes, loaded from files or built from arrays."""

from __future__ import annotations

import ctypes as c
import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _header as h
from ._arguments import (
    Path,
    Size,
    among,
    array,
    c_text,
    column_major,
    member,
    path_list,
    size_of,
    whole,
)
from ._colors import linear_color
from ._handle import Owner
from ._library import call, lib, text
from ._lock import ReadWriteLock
from .camera import Camera
from .errors import ArgumentError, LoadWarning
from .material import ImageIds, Material, add_material
from .mesh import Mesh, Meshes, add_mesh

_PLASTIC = Material()
_Z_UP_TO_Y_UP = ((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1))
_OnWarning = dict(h.rs_load_options._fields_)["on_warning"]


class Instance(NamedTuple):
    """One placement of a mesh. Its place in Scene.instances is its number in the ids output."""

    name: str
    file: str
    material: str
    mesh: Mesh
    triangles: int
    transform: NDArray[np.float64]


class Animation(NamedTuple):
    name: str
    seconds: float


class Scene(Owner):
    """Meshes, materials, lights and cameras. It starts empty; see also `load` and `from_mesh`."""

    def __init__(self) -> None:
        self._adopt(call("rs_scene_create"))

    def _adopt(self, handle: int) -> None:
        self._own(handle, lib.rs_scene_destroy)
        self._lock = ReadWriteLock()
        info = lib.rs_scene_describe(handle)
        self._instance_count: int = info.instances
        self._mesh_count: int = info.meshes
        self._material_ids: dict[tuple[Material, bool], int] = {}
        self._image_ids: ImageIds = {}
        self._painted: set[int] = set()  # the meshes that were added with vertex colours
        self._dynamic: set[int] = set()

    def _change(self, function: str, *arguments: object) -> None:
        with self._lock.writing():
            call(function, self._handle, *arguments)

    # ---- Building ----

    @classmethod
    def from_mesh(
        cls,
        positions: ArrayLike,
        indices: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        material: Material | None = None,
    ) -> Scene:
        """A scene with one instance of one mesh, with arrays as `add_mesh` takes them."""
        scene = cls()
        mesh = scene.add_mesh(positions, indices, normals=normals, uvs=uvs, colors=colors)
        scene.add_instance(mesh, material=material)
        return scene

    def add_mesh(
        self,
        positions: ArrayLike,
        indices: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
    ) -> Mesh:
        """Copies a mesh, which shows once it has an instance.

        `indices` is N x 3 for counter-clockwise triangles, N x 2 for lines, or None for a cloud of
        points. Without normals it is shaded flat. Colours are linear floats or sRGB bytes.
        In `uvs`, (0, 0) is an image's top-left corner, as in glTF; OBJ and OpenGL have 1 - v.
        """
        with self._lock.writing():
            index = add_mesh(self._handle, positions, indices, normals, uvs, colors) - 1
            self._mesh_count += 1
            if colors is not None:
                self._painted.add(index)
        return Mesh(self, index)

    def add_instance(
        self,
        mesh: Mesh,
        transform: ArrayLike | None = None,
        *,
        material: Material | None = None,
        name: str = "",
    ) -> int:
        """Places a mesh by a 4x4 matrix, and returns its number in the ids output."""
        if mesh.scene is not self:
            raise ArgumentError("the mesh belongs to another scene")
        desc = h.rs_instance_desc(mesh=mesh._id, name=c_text(name))
        if transform is not None:
            desc.transform = column_major("transform", transform)
        with self._lock.writing():
            key = (material or _PLASTIC, mesh.index in self._painted)
            if key not in self._material_ids:
                self._material_ids[key] = add_material(self._handle, self._image_ids, *key)
            desc.material = self._material_ids[key]
            call("rs_scene_add_instance", self._handle, desc)
            self._instance_count += 1
            return self._instance_count - 1

    def add_light(
        self,
        kind: Literal["directional", "point", "spot"],
        intensity: float = 1,
        *,
        color: Sequence[float] = (1, 1, 1),
        position: ArrayLike = (0, 0, 0),
        direction: ArrayLike = (0, 0, -1),
        range: float | None = None,
        cone: tuple[float, float] = (0, 45),
    ) -> None:
        """In lux if directional, else in candela. `cone` is a spot's half angles, in degrees."""
        tint = linear_color("color", color, may_exceed_one=True)
        desc = h.rs_light_desc(
            member("kind", kind, h.rs_light_type),
            (*array("color", tint, float, 3) * intensity,),
            (*array("position", position, float, 3),),
            (*array("direction", direction, float, 3),),
            range or 0,
            *array("cone", cone, float, 2),
        )
        self._change("rs_scene_add_light", desc)

    # ---- Moving ----

    def set_transform(self, instance: int, transform: ArrayLike) -> None:
        """Moves an instance. The next frame uploads no geometry."""
        matrix = (c.c_double * 16)(*column_major("transform", transform))
        self._change("rs_scene_set_transform", whole("instance", instance), matrix)

    def move(self, transform: ArrayLike) -> None:
        """Rotates and translates everything, lights and cameras too."""
        self._change("rs_scene_move", (c.c_double * 16)(*column_major("transform", transform)))

    def normalize(self) -> tuple[NDArray[np.float64], float]:
        """Fits the scene to a unit cube about the origin: p moves to (p - center) * scale."""
        center, scale = np.zeros(3), c.c_double()
        self._change("rs_scene_normalize", center.ctypes.data, c.byref(scale))
        return center, scale.value

    def animate(self, seconds: float | None, animation: int | str = 0) -> None:
        """Poses the scene as an animation has it at a time, or with None at rest."""
        if isinstance(animation, str):
            animation = among("animation", animation, [each.name for each in self.animations])
        index = h.RS_REST_POSE if seconds is None else whole("animation", animation, bits=31)
        self._change("rs_scene_animate", index, seconds or 0)

    def _meshes_of_one_list(self) -> Sequence[Mesh]:
        meshes = self.meshes
        if len(meshes) != 1 and len({each._info().positions for each in meshes}) != 1:
            raise ArgumentError(
                f"the scene has {len(meshes)} meshes with their own vertices; give one of .meshes"
            )
        return meshes

    def _make_dynamic(self, mesh: Mesh) -> None:
        if mesh.index not in self._dynamic:
            self._change("rs_scene_make_dynamic", mesh._id)
            self._dynamic.add(mesh.index)

    # ---- Cameras ----

    def frame(
        self,
        azimuth: float = h.RS_DEFAULT_AZIMUTH,
        elevation: float = h.RS_DEFAULT_ELEVATION,
        *,
        fov: float | None = None,
        size: Size | None = None,
        up: ArrayLike = (0, 1, 0),
    ) -> Camera:
        """A camera that shows everything, in an image of this size or in any that is not tall."""
        return self._frame("rs_camera_frame", azimuth, elevation, fov, size, up)

    def turntable(
        self,
        count: int,
        azimuth: float = h.RS_DEFAULT_AZIMUTH,
        elevation: float = h.RS_DEFAULT_ELEVATION,
        *,
        fov: float | None = None,
        size: Size | None = None,
        up: ArrayLike = (0, 1, 0),
    ) -> Camera:
        """A batch of such cameras, on a circle about the scene."""
        first = self._frame("rs_camera_frame_around", azimuth, elevation, fov, size, up)
        return first.turntable(count)

    def _frame(
        self,
        function: str,
        azimuth: float,
        elevation: float,
        fov: float | None,
        size: Size | None,
        up: ArrayLike,
    ) -> Camera:
        if not math.isfinite(azimuth + elevation):
            raise ArgumentError("azimuth and elevation must be finite")
        camera = Camera(up=array("up", up, float, 3), fov=None if fov is None else float(fov))
        camera.size = None if size is None else size_of(size)
        width, height = camera.size or (1, 1)
        with self._lock.reading():
            getattr(lib, function)(
                camera._records.ctypes.data, self._handle, width / height, azimuth, elevation
            )
        return camera

    def camera(self, which: int | str = 0) -> Camera:
        """A camera of the scene's files, by its number or name."""
        found, name = h.rs_camera(), c.c_char_p()
        with self._lock.reading():
            if isinstance(which, str):
                names: list[str] = []
                while lib.rs_scene_camera(
                    self._handle, len(names), c.byref(found), c.byref(name), None
                ):
                    names.append(text(name.value or b""))
                which = among("camera", which, names)
            call("rs_scene_camera", self._handle, whole("camera", which), found, None)
        return Camera._of_struct(found)

    # ---- Looking in ----

    def _describe(self) -> c.Structure:
        with self._lock.reading():
            info: c.Structure = lib.rs_scene_describe(self._handle)
        return info

    @property
    def triangles(self) -> int:
        """As drawn: once for each instance."""
        return int(self._describe().triangles)

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The least and the greatest corner."""
        info = self._describe()
        return np.array([info.bounds_min[:], info.bounds_max[:]])

    @property
    def meshes(self) -> Sequence[Mesh]:
        return Meshes(self, self._mesh_count)

    @property
    def instances(self) -> list[Instance]:
        found, info = [], h.rs_instance_info()
        with self._lock.reading():
            for index in range(self._instance_count):
                call("rs_scene_instance", self._handle, index, info)
                names = text(info.name), text(info.file), text(info.material)
                transform = np.reshape(info.transform[:], (4, 4)).T
                found.append(Instance(*names, Mesh(self, info.mesh - 1), info.triangles, transform))
        return found

    @property
    def animations(self) -> list[Animation]:
        found: list[Animation] = []
        info = h.rs_animation_info()
        with self._lock.reading():
            while lib.rs_scene_animation(self._handle, len(found), c.byref(info), None):
                found.append(Animation(text(info.name), info.seconds))
        return found

    def __repr__(self) -> str:
        return f"<rastrum.Scene: {self.triangles:,} triangles, {self._instance_count:,} instances>"


def load(
    path: Path,
    *more: Path,
    up: Literal["y", "z"] = "y",
    variant: str | None = None,
    confine: bool = False,
    allow: Path | Iterable[Path] = (),
) -> Scene:
    """Reads models or scene files into one scene. `up` is their upward axis, which becomes +Y.

    `variant` names a material variant. A model opens files only in and below its own folder and
    those of `allow`, and images also in such folders as ../textures. With `confine`, for files from
    strangers, any reference that leaves a file's folder fails the load.
    """
    return load_with(
        partial(call, "rs_scene_load_many"), (path, *more), up, variant, confine, allow
    )


def load_with(
    loader: Callable[..., int],
    files: Sequence[Path],
    up: str,
    variant: str | None,
    confine: bool,
    allow: Path | Iterable[Path],
) -> Scene:
    among("up", up, ("y", "z"))
    paths = (c.c_char_p * len(files))(*map(c_text, files))
    messages: list[bytes] = []
    on_warning = _OnWarning(lambda _, message: messages.append(message))
    options = h.rs_load_options(on_warning=on_warning, confine=confine)
    folders = [c_text(folder) for folder in path_list(allow)]
    allowed = (c.c_char_p * len(folders))(*folders)
    options.allow, options.allow_count = c.addressof(allowed), len(folders)
    if variant is not None:
        options.variant = c_text(variant)
    scene = Scene.__new__(Scene)
    scene._adopt(loader(paths, len(paths), options))
    for message in messages:
        warnings.warn(text(message), LoadWarning, stacklevel=3)
    if up == "z":
        scene.move(_Z_UP_TO_Y_UP)
    return scene
