"""What a frame shows, as an rs_worlds, and where its optical flow leads, as an rs_flow."""

from __future__ import annotations

import ctypes as c
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from . import _header as h
from ._arguments import batch_of, whole
from ._inputs import Inputs
from ._library import call
from ._tensors import AnyArray
from .camera import Camera
from .errors import ArgumentError
from .mesh import Mesh
from .scene import Scene
from .worlds import Snapshot, Worlds

FlowTarget: TypeAlias = Snapshot | Camera | Worlds | tuple[Snapshot | Camera | Worlds, ...]

_OF_INSTANCES = {"transforms": (4, 4), "visible": (), "colors": (4,), "materials": ()}
_OF_LIGHTS = ("light_colors", "light_positions", "light_directions")


def _dynamic_meshes(scene: Scene, key: Mesh | Scene) -> Sequence[Mesh]:
    if not isinstance(key, Mesh | Scene):
        raise TypeError(f"vertices has the key {key!r}; use one of scene.meshes")
    if (key.scene if isinstance(key, Mesh) else key) is not scene:
        raise ArgumentError("vertices has a mesh of another scene")
    meshes = [key] if isinstance(key, Mesh) else scene._meshes_of_one_list()
    for mesh in meshes:
        scene._make_dynamic(mesh)
    return meshes


class Moment:
    """Making one readies the scene's meshes for new vertices, so the scene must not be locked."""

    def __init__(
        self,
        scene: Scene,
        camera: Camera | None,
        worlds: Worlds | None,
        snapshot: Snapshot | None = None,
    ) -> None:
        self.scene, self.camera, self.worlds, self.snapshot = scene, camera, worlds, snapshot
        self.has_arrays = worlds is not None or (camera is not None and bool(camera._arrays))
        self.meshes: dict[Mesh | Scene, Sequence[Mesh]] = {}
        if worlds is None:
            return
        if not isinstance(worlds, Worlds):
            raise TypeError(f"worlds is a {type(worlds).__name__}; use rastrum.Worlds(...)")
        if worlds.normals.keys() - worlds.vertices.keys():
            raise ArgumentError("normals has a mesh that vertices lacks")
        self.meshes = {key: _dynamic_meshes(scene, key) for key in worlds.vertices}


def flow_moment(given: FlowTarget, scene: Scene, shown: Worlds | None) -> Moment:
    parts = given if isinstance(given, tuple) else (given,)
    found: list[Any] = [
        next((part for part in parts if isinstance(part, kind)), None)
        for kind in (Camera, Worlds, Snapshot)
    ]
    if len(parts) != len(found) - found.count(None):
        raise TypeError("flow_to is a Snapshot, a Camera or Worlds, or a tuple with one of each")
    camera, worlds, snapshot = found
    if snapshot and snapshot._scene is not scene:
        raise ArgumentError("the snapshot belongs to another scene")
    if shown and worlds and worlds.instances is None:
        worlds = replace(worlds, instances=shown.instances)
    return Moment(scene, camera, worlds, snapshot)


class _Binding:
    """A moment's rs_worlds. `place` goes before the names of its arrays in messages."""

    def __init__(self, moment: Moment, inputs: Inputs, place: str = "") -> None:
        self._moment, self._inputs, self._place = moment, inputs, place
        self._worlds = moment.worlds or Worlds()
        self._struct = h.rs_worlds()
        self._counts: dict[str, int] = {}  # of worlds, by what tells them
        self.camera_shape: tuple[int, ...] = ()
        self._bind_instances()
        self._bind_lights()
        if vertices := sorted(self._vertices(), key=lambda each: each.mesh):
            listed = (h.rs_world_vertices * len(vertices))(*vertices)
            self._struct.vertices = inputs.address_of(listed)
            self._struct.vertices_count = len(listed)
        if moment.camera is not None:
            self._bind_camera(moment.camera)

    def _array(
        self, name: str, value: AnyArray, row: str, length: int, item: tuple[int, ...]
    ) -> c.Structure:
        """W x length x item, where a row is an instance, a light or a vertex."""
        name = self._place + name
        array = self._inputs.borrow(name, value)
        shape, lengths = array.shape, (length,) if row == "vertex" else (length, 1)
        if len(shape) < 2 or shape[0] == 0 or shape[1] not in lengths or shape[2:] != item:
            wanted = ", ".join(map(str, ("W", length, *item)))
            raise ArgumentError(
                f"{name} has the shape {shape}; use ({wanted}), for each world and each {row}"
            )
        if array.dtype == "bool" and item:  # the library would take them for bytes
            raise ArgumentError(f"{name} is bool; use floats")
        self._counts[name] = shape[0]
        return array.as_struct()

    def _bind_instances(self) -> None:
        scene, struct = self._moment.scene, self._struct
        count = scene._instance_count
        if self._worlds.instances is not None:
            numbers = scene._numbers_of(self._worlds.instances)
            struct.instances, count = self._inputs.address_of(numbers), len(numbers)
        struct.instance_count = count
        for name, item in _OF_INSTANCES.items():
            if (value := getattr(self._worlds, name)) is not None:
                setattr(struct, name, self._array(name, value, "instance", count, item))

    def _bind_lights(self) -> None:
        count = self._moment.scene._light_count
        for name in _OF_LIGHTS:
            if (value := getattr(self._worlds, name)) is not None:
                setattr(self._struct, name, self._array(name, value, "light", count, (3,)))

    def _vertices(self) -> Iterator[c.Structure]:
        given: dict[str, Any] = {"vertices": self._worlds.vertices, "normals": self._worlds.normals}
        for key, meshes in self._moment.meshes.items():
            info = h.rs_mesh_info()
            call("rs_scene_mesh", self._moment.scene._handle, meshes[0]._id, info)
            label = f" of mesh {key.index}" if isinstance(key, Mesh) else ""
            arrays = [
                self._array(name + label, values[key], "vertex", info.vertex_count, (3,))
                for name, values in given.items()
                if key in values
            ]
            for mesh in meshes:
                yield h.rs_world_vertices(mesh._id, info.vertex_count, *arrays)

    def _bind_camera(self, camera: Camera) -> None:
        shape = camera._records.shape
        if given := camera._arrays:
            pose = self._inputs.borrow(self._place + given.pose_name, given.pose)
            shape = batch_of(shape, given.pose_name, pose.shape, (4, 4))
            arrays = {"camera_poses": pose}
            if given.intrinsics is not None:
                k = self._inputs.borrow(self._place + "intrinsics", given.intrinsics)
                shape, arrays["intrinsics"] = batch_of(shape, "intrinsics", k.shape, (3, 3)), k
            for field, array in arrays.items():
                aligned = array.with_axes(0, len(shape) + 2 - len(array.shape))
                per_view = aligned.with_axes(len(shape), 2 - len(shape))
                setattr(self._struct, field, per_view.as_struct())
            self._struct.camera_to_world = given.pose_name == "camera_to_world"
            self._struct.opengl_axes = given.opengl_axes
        self.camera_shape = shape
        if shape:
            self._counts[self._place + "camera"] = shape[0]

    def count_worlds(self, of_frame: int | None = None) -> int:
        """The number that all its arrays agree on."""
        if of_frame is not None:
            source, count = "the frame", of_frame
        elif self._worlds.count is not None:
            source, count = "count", self._worlds.count
        else:
            source, count = next((each for each in self._counts.items() if each[1] != 1), ("", 1))
        for name, own in self._counts.items():
            if own not in (1, count):
                hint = "; camera[None] has every world seen by all of them" * (name == "camera")
                raise ArgumentError(f"{name} is for {own} worlds, and {source} for {count}{hint}")
        return whole("the number of worlds", count, 1)

    def finish(self, count: int, cameras: int) -> int:
        """The address of the rs_worlds, with so many worlds, and cameras in each."""
        struct, shape = self._struct, self.camera_shape
        struct.count, struct.cameras_per_world = count, whole("the number of cameras", cameras, 1)
        if shape[1:] not in ((), (1,), (cameras,)):
            raise ArgumentError(
                f"{self._place}camera has the shape {shape}; the frame has {cameras} to a world"
            )
        if self._moment.camera is not None:
            records = self._moment.camera._records
            rows = len(records) if shape and records.ndim == len(shape) else 1
            grid = records.reshape(rows, -1)
            if grid.shape[1] != cameras:
                grid = grid.repeat(cameras, axis=1)
            struct.cameras, struct.camera_count = self._inputs.address_of(grid), grid.size
        return self._inputs.address_of(struct)


def _flow_cameras(camera: Camera, views: tuple[int, ...], inputs: Inputs) -> int:
    shape = camera._records.shape
    aligned = camera._records.reshape(shape + (1,) * (len(views) - len(shape)))
    try:
        return inputs.address_of(np.array(np.broadcast_to(aligned, views), order="C"))
    except ValueError:
        raise ArgumentError(f"flow_to's camera has the shape {shape}; use () or {views}") from None


def bind(
    view: c.Structure, shown: Moment, target: Moment | None, inputs: Inputs
) -> tuple[int, int, tuple[int, ...]]:
    """Gives the view its flow. Returns the rs_worlds or 0, their number, and the views' axes."""
    flow = h.rs_flow()
    if target:
        flow.snapshot = target.snapshot._handle if target.snapshot else None
        view.flow = inputs.address_of(flow)
    if not (shown.has_arrays or (target and target.has_arrays)):
        views = () if shown.camera is None else shown.camera._records.shape
        if target and target.camera is not None:
            flow.cameras = _flow_cameras(target.camera, views, inputs)
        return 0, 0, views

    binding = _Binding(shown, inputs)
    count, views = binding.count_worlds(), binding.camera_shape
    cameras = views[1] if len(views) == 2 else 1
    if target and (target.worlds or target.camera is not None):
        other = _Binding(target, inputs, "flow_to's ")
        flow.worlds = other.finish(other.count_worlds(count), cameras)
    return binding.finish(count, cameras), count, (count, *views[1:]) if shown.worlds else views
