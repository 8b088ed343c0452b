"""Scenes, loaded from files or built from arrays."""

from __future__ import annotations

import ctypes as c
import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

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
from ._handle import Owner
from ._library import call, lib, text
from ._lock import ReadWriteLock
from ._poses import Z_UP_TO_Y_UP
from ._splats import add_splats
from ._tensors import AnyArray
from .camera import Camera
from .errors import ArgumentError, LoadWarning
from .instance import Instance, InstanceKey, Names, instance_of
from .light import Emission, Light, LightKind, describe_light, emission_of, light_of
from .material import ImageIds, Material, change_material, describe_material
from .mesh import Mesh, Meshes, add_mesh, attribute_values
from .worlds import Snapshot

_PLASTIC = Material()
_OnWarning = dict(h.rs_load_options._fields_)["on_warning"]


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
        self._light_count: int = info.lights
        self._emissions: dict[int, Emission] = {}
        self._instance_names: Names | None = None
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

    def add_splats(
        self,
        positions: AnyArray,
        scales: AnyArray,
        rotations: AnyArray | None = None,
        opacities: AnyArray | None = None,
        *,
        colors: AnyArray | None = None,
        harmonics: AnyArray | None = None,
        antialiased: bool = False,
        blur: float = 0.3,
        linear: bool = False,
    ) -> Mesh:
        """Copies N Gaussian splats, from the host or a GPU. They show once they have an instance.

        `scales` are standard deviations and `opacities` run from 0 to 1, so apply exp and sigmoid
        to a trainer's parameters. `rotations` are quaternions w, x, y, z. Give either `colors`, as
        sRGB from 0 to 1 or bytes, or N x K x 3 `harmonics`. All but `positions` broadcast.
        `antialiased` and `blur`, in square pixels, are as in training.
        """
        arrays = {
            "positions": positions,
            "scales": scales,
            "rotations": rotations,
            "opacities": opacities,
            "colors": colors,
            "harmonics": harmonics,
        }
        with self._lock.writing():
            index = add_splats(self._handle, arrays, antialiased, blur, linear) - 1
            self._mesh_count += 1
        return Mesh(self, index)

    def add_instance(
        self,
        mesh: Mesh,
        transform: ArrayLike | None = None,
        *,
        material: Material | int | str | None = None,
        name: str = "",
    ) -> int:
        """Places a mesh by a 4x4 matrix, and returns its number in the ids output."""
        desc = h.rs_instance_desc(mesh=self._id_of(mesh), name=c_text(name))
        if transform is not None:
            desc.transform = column_major("transform", transform)
        with self._lock.writing():
            chosen = _PLASTIC if material is None else material
            desc.material = self._material_for(chosen, mesh.index in self._painted)
            call("rs_scene_add_instance", self._handle, desc)
            self._instance_names = None
            self._instance_count += 1
            return self._instance_count - 1

    def add_material(self, material: Material) -> int:
        """Returns its id, which `Worlds.materials` takes. Ids count from 1."""
        with self._lock.writing():
            return self._material_for(material, False)

    def _material_for(self, given: Material | int | str, painted: bool) -> int:
        if not isinstance(given, Material):
            return self._material_id(given)
        if (given, painted) not in self._material_ids:
            desc = describe_material(self._handle, self._image_ids, given, painted)
            self._material_ids[given, painted] = call("rs_scene_add_material", self._handle, desc)
        return self._material_ids[given, painted]

    def add_light(
        self,
        kind: LightKind,
        intensity: float = 1,
        *,
        color: Sequence[float] = (1, 1, 1),
        position: ArrayLike = (0, 0, 0),
        direction: ArrayLike = (0, 0, -1),
        range: float | None = None,
        cone: tuple[float, float] = (0, 45),
    ) -> int:
        """Returns its number. It is in lux if directional, else in candela.

        `cone` is a spot's half angles, in degrees.
        """
        desc = h.rs_light_desc(member("kind", kind, h.rs_light_type))
        settings = intensity, color, position, direction, range, cone
        emission = describe_light(desc, emission_of(desc, None), *settings)
        with self._lock.writing():
            call("rs_scene_add_light", self._handle, desc)
            self._emissions[self._light_count] = emission
            self._light_count += 1
            return self._light_count - 1

    # ---- Changing, with no new upload of geometry ----

    def set_visible(self, instance: InstanceKey, visible: bool) -> None:
        """A hidden instance keeps its number, casts no shadow and is left out of `bounds`."""
        with self._lock.writing():
            call("rs_scene_set_visible", self._handle, self._number_of(instance), bool(visible))

    def set_instance_material(self, instance: InstanceKey, material: Material | int | str) -> None:
        """Gives one instance a Material, or one of the scene's by its id or name."""
        with self._lock.writing():
            number = self._number_of(instance)
            painted = self._instance_info(number).mesh - 1 in self._painted
            chosen = self._material_for(material, painted)
            call("rs_scene_set_instance_material", self._handle, number, chosen)

    def set_material(self, material: Material | int | str, /, **changes: Any) -> None:  # noqa: ANN401
        """Changes a material on all its instances: one that was added, or by its id or name.

        The keywords are those of `Material`. In `textures`, None empties a slot.
        """
        with self._lock.writing():
            if isinstance(material, Material):
                ids = {
                    self._material_ids.get((material, painted), 0) for painted in (False, True)
                } - {0}
                if not ids:
                    raise ArgumentError("the material has not been added to this scene")
            else:
                ids = {self._material_id(material)}
            for each in ids:
                desc = self._material_desc(each)
                change_material(self._handle, self._image_ids, desc, changes)
                call("rs_scene_set_material", self._handle, each, desc)
            for key in (_PLASTIC, False), (_PLASTIC, True):
                if self._material_ids.get(key) in ids:
                    del self._material_ids[key]  # later instances get the default as it was

    def set_light(
        self,
        light: int,
        intensity: float | None = None,
        *,
        color: Sequence[float] | None = None,
        position: ArrayLike | None = None,
        direction: ArrayLike | None = None,
        range: float | None = None,
        cone: tuple[float, float] | None = None,
    ) -> None:
        """Changes what is given, as `add_light` takes it. A `range` of 0 is unlimited.

        For a light from a file, the intensity is that of its brightest channel.
        """
        with self._lock.writing():
            desc = self._light_desc(whole("light", light))
            before = emission_of(desc, self._emissions.get(light))
            after = describe_light(desc, before, intensity, color, position, direction, range, cone)
            call("rs_scene_set_light", self._handle, light, desc)
            self._emissions[light] = after

    def set_attribute(self, mesh: Mesh, values: ArrayLike | None) -> None:
        """Copies the V x K floats that the "attribute" output interpolates. None takes them away.

        Vertices are numbered as in `mesh.positions`. All meshes that have values need the same K.
        """
        if values is None:
            self._change("rs_scene_set_attribute", self._id_of(mesh), 0, 0, None)
            return
        floats = attribute_values(values)
        count, channels = (whole("a length of values", length) for length in floats.shape)
        self._change(
            "rs_scene_set_attribute", self._id_of(mesh), count, channels, floats.ctypes.data
        )

    # ---- Moving ----

    def set_transform(self, instance: InstanceKey, transform: ArrayLike) -> None:
        """Moves an instance. The next frame uploads no geometry."""
        matrix = (c.c_double * 16)(*column_major("transform", transform))
        with self._lock.writing():
            call("rs_scene_set_transform", self._handle, self._number_of(instance), matrix)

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

    def snapshot(self) -> Snapshot:
        """Its transforms and animation as they are now, for `flow_to`.

        It serves until the scene gains an instance.
        """
        return Snapshot(self)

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
        up: ArrayLike | None = None,
    ) -> Camera:
        """A camera that shows everything, in an image of this size or in any that is not tall.

        `up` is +Y or, for a capture of splats, the capture's own. Its strays are not framed.
        """
        return self._frame("rs_camera_frame", azimuth, elevation, fov, size, up)

    def turntable(
        self,
        count: int,
        azimuth: float = h.RS_DEFAULT_AZIMUTH,
        elevation: float = h.RS_DEFAULT_ELEVATION,
        *,
        fov: float | None = None,
        size: Size | None = None,
        up: ArrayLike | None = None,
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
        up: ArrayLike | None,
    ) -> Camera:
        if not math.isfinite(azimuth + elevation):
            raise ArgumentError("azimuth and elevation must be finite")
        if up is None:
            with self._lock.reading():
                up = lib.rs_scene_subject(self._handle).up[:]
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
    def splats(self) -> int:
        """Gaussian splats, as drawn: once for each instance."""
        return int(self._describe().splats)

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
        with self._lock.reading():
            numbers = range(self._instance_count)
            return [instance_of(self, number, self._instance_info(number)) for number in numbers]

    @property
    def lights(self) -> list[Light]:
        with self._lock.reading():
            return [light_of(self._light_desc(number)) for number in range(self._light_count)]

    def material_id(self, name: str) -> int:
        """The id of the material that has this name."""
        with self._lock.reading():
            return self._material_id(name)

    @property
    def animations(self) -> list[Animation]:
        found: list[Animation] = []
        info = h.rs_animation_info()
        with self._lock.reading():
            while lib.rs_scene_animation(self._handle, len(found), c.byref(info), None):
                found.append(Animation(text(info.name), info.seconds))
        return found

    @property
    def gltf_scenes(self) -> list[str]:
        """The names, which may be empty, of those that `load(scene=)` chooses among."""
        found: list[str] = []
        with self._lock.reading():
            while (name := lib.rs_scene_gltf_scene(self._handle, len(found))) is not None:
                found.append(text(name))
        return found

    def __repr__(self) -> str:
        info = self._describe()
        drawn = f"{info.triangles:,} triangles" + f", {info.splats:,} splats" * (info.splats > 0)
        return f"<rastrum.Scene: {drawn}, {self._instance_count:,} instances>"

    # ---- Look-ups, for callers that hold the lock ----

    def _id_of(self, mesh: Mesh) -> int:
        if mesh.scene is not self:
            raise ArgumentError("the mesh belongs to another scene")
        return mesh._id

    def _read(self, function: str, key: int, struct: c.Structure) -> c.Structure:
        call(function, self._handle, key, struct)
        return struct

    def _instance_info(self, number: int) -> c.Structure:
        return self._read("rs_scene_instance", number, h.rs_instance_info())

    def _material_desc(self, material: int) -> c.Structure:
        return self._read("rs_scene_material", material, h.rs_material_desc())

    def _light_desc(self, number: int) -> c.Structure:
        return self._read("rs_scene_light", number, h.rs_light_desc())

    def _material_id(self, material: int | str) -> int:
        if not isinstance(material, str):
            return whole("the material's id", material, 1)
        ids = range(1, lib.rs_scene_describe(self._handle).materials + 1)
        names = (text(self._material_desc(each).name or b"") for each in ids)
        return Names("material", names, 1)[material]

    def _names(self) -> Names:
        if self._instance_names is None:
            infos = map(self._instance_info, range(self._instance_count))
            self._instance_names = Names("instance", (text(info.name) for info in infos))
        return self._instance_names

    def _number_of(self, instance: InstanceKey) -> int:
        if isinstance(instance, str):
            return self._names()[instance]
        if not isinstance(instance, Instance):
            return whole("instance", instance)
        if instance.mesh.scene is not self:
            raise ArgumentError("the instance belongs to another scene")
        return instance.number

    def _numbers_of(self, instances: Sequence[InstanceKey] | NDArray[Any]) -> NDArray[np.uint32]:
        """Numbers alone, or names alone, take no Python code for each."""
        if isinstance(instances, str | int | Instance):
            raise TypeError(f"instances is one {type(instances).__name__}; use a list")
        given: Any = instances
        if isinstance(given, Sequence):
            kinds = set(map(type, given))
            if kinds == {str}:
                given = list(map(self._names().__getitem__, given))
            elif not kinds <= {int, bool}:
                given = list(map(self._number_of, given))
        numbers = np.asarray(given)
        if numbers.ndim != 1 or (numbers.size and numbers.dtype.kind not in "iu"):
            raise ArgumentError(
                f"instances is {numbers.dtype} of the shape {numbers.shape}; list numbers or names"
            )
        for extreme in (numbers.min(), numbers.max()) if numbers.size else ():
            if not 0 <= extreme < self._instance_count:
                raise ArgumentError(
                    f"instances has {extreme}, and the scene has {self._instance_count}"
                )
        return numbers.astype(np.uint32)


def load(
    path: Path,
    *more: Path,
    up: Literal["y", "z"] = "y",
    variant: str | None = None,
    scene: int | str | None = None,
    confine: bool = False,
    allow: Path | Iterable[Path] = (),
) -> Scene:
    """Reads models or scene files into one scene. `up` is their upward axis, which becomes +Y.

    `variant` names a material variant, and `scene` one of a glTF file's scenes, by number or name.
    A model opens files only in and below its own folder and those of `allow`, and images also in
    such folders as ../textures. With `confine`, for files from strangers, any reference that leaves
    a file's folder fails the load.
    """
    return load_with(
        partial(call, "rs_scene_load_many"), (path, *more), up, variant, scene, confine, allow
    )


def load_with(
    loader: Callable[..., int],
    files: Sequence[Path],
    up: str,
    variant: str | None,
    which: int | str | None,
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
    if which is not None:
        options.scene = c_text(which if isinstance(which, str) else str(whole("scene", which)))
    scene = Scene.__new__(Scene)
    scene._adopt(loader(paths, len(paths), options))
    for message in messages:
        warnings.warn(text(message), LoadWarning, stacklevel=3)
    if up == "z":
        scene.move(Z_UP_TO_Y_UP)
    return scene
