"""Cameras, singly or in batches, as an array of rs_camera."""

from __future__ import annotations

import ctypes as c
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _header as h
from . import _poses
from ._arguments import Path, Size, batch_of, c_text, member, size_of, whole
from ._library import call, lib
from ._poses import RECORD, Axes, CameraArrays
from ._tensors import AnyArray, is_on_gpu
from .errors import ArgumentError, LimitError

_VECTORS = ("eye", "target", "up", "env_up")
_FIELDS = {
    "fov": "fov_degrees",
    "ortho": "ortho_height",
    "near": "near_distance",
    "far": "far_distance",
    "env_up": "environment_up",
}


def _batch_of_all(values: dict[str, NDArray[Any]], batch: tuple[int, ...] = ()) -> tuple[int, ...]:
    for name, value in values.items():
        batch = batch_of(batch, name, value.shape, (3,) if name in _VECTORS else ())
    return batch


def _lens(**values: ArrayLike | None) -> dict[str, NDArray[Any]]:
    given = {k: np.asarray(v, np.float64) for k, v in values.items() if v is not None}
    for name, value in given.items():
        if not np.all(value > 0):
            raise ArgumentError(f"{name} is {value.min()}; use a positive number")
    return given


class Camera:
    """One camera, or a batch if any argument has more axes: N, or W x C, broadcast as in NumPy.

    With no eye, it frames the whole scene. `fov` is vertical, in degrees (45), and `ortho` makes
    the view orthographic and so many scene units high. Near is automatic, and far is unlimited.
    The environment's top is towards `env_up`. By default that is `up` if it lies along an axis or
    there is no eye; any other `up` only rolls the picture.
    """

    size: Size | None
    """The image that it was made for, if any. Others must have the same proportions."""
    _arrays: CameraArrays | None = None  # in place of the records' poses and intrinsics

    def __init__(
        self,
        eye: ArrayLike | None = None,
        target: ArrayLike = (0, 0, 0),
        up: ArrayLike = (0, 1, 0),
        *,
        fov: ArrayLike | None = None,
        ortho: ArrayLike | None = None,
        near: ArrayLike | None = None,
        far: ArrayLike | None = None,
        env_up: ArrayLike | None = None,
    ) -> None:
        given = {"eye": (0, 0, 0) if eye is None else eye, "target": target, "up": up}
        if env_up is not None:
            given["env_up"] = env_up
        points = {name: np.asarray(value, np.float64) for name, value in given.items()}
        lens = _lens(fov=fov, ortho=ortho, near=near, far=far)
        batch = _batch_of_all(points | lens)
        if eye is None and points["target"].any():
            raise ArgumentError("a camera with a target needs an eye")
        if eye is not None and (points["eye"] == points["target"]).all(axis=-1).any():
            raise ArgumentError("a camera's eye and target are the same point")
        self._records: NDArray[Any] = np.zeros(batch, RECORD)
        self.size = None
        for name, value in (points | lens).items():
            self._records[_FIELDS.get(name, name)] = value

    @classmethod
    def _of(cls, records: NDArray[Any], size: Size | None = None) -> Camera:
        camera = cls.__new__(cls)
        camera._records = np.array(records, RECORD, order="C")
        camera.size = size
        return camera

    @classmethod
    def _of_struct(cls, struct: c.Structure) -> Camera:
        return cls._of(np.frombuffer(bytes(struct), RECORD).reshape(()))

    @classmethod
    def from_opencv(
        cls,
        intrinsics: AnyArray,
        world_to_camera: AnyArray,
        size: Size,
        *,
        near: ArrayLike | None = None,
        far: ArrayLike | None = None,
        env_up: ArrayLike | None = None,
        copy: Literal[False] | None = None,
    ) -> Camera:
        """From OpenCV's 3x3 matrix K and its pose, or from batches of either. See `from_pose`.

        x is right, y down and z forward, and (0, 0) is the centre of the top-left pixel.
        """
        return cls.from_pose(
            world_to_camera=world_to_camera,
            axes="opencv",
            intrinsics=intrinsics,
            size=size_of(size),
            near=near,
            far=far,
            env_up=env_up,
            copy=copy,
        )

    @classmethod
    def from_pose(
        cls,
        camera_to_world: AnyArray | None = None,
        *,
        world_to_camera: AnyArray | None = None,
        axes: Axes,
        fov: ArrayLike | None = None,
        intrinsics: AnyArray | None = None,
        size: Size | None = None,
        near: ArrayLike | None = None,
        far: ArrayLike | None = None,
        env_up: ArrayLike | None = None,
        copy: Literal[False] | None = None,
    ) -> Camera:
        """From a 4x4 pose or a batch of them, with `fov`, or OpenCV's `intrinsics` and `size`.

        With "opencv", the camera's y is down and z forward. With "opengl", y is up and z backward,
        as in MuJoCo, NeRF and Blender. "blender" also turns Blender's world from +Z up to +Y up,
        as its exporters do. The environment's top is towards `env_up`, or +Y.

        Arrays on the host are copied and checked now. If one is on a GPU, each frame reads it as it
        then is, a bad camera is a fault of that frame, and the camera can only be drawn.
        `copy=False` treats arrays on the host in that way too.
        """
        given = {"camera_to_world": camera_to_world, "world_to_camera": world_to_camera}
        poses = [(name, pose) for name, pose in given.items() if pose is not None]
        if len(poses) != 1:
            raise ArgumentError("give either camera_to_world or world_to_camera")
        if intrinsics is not None and (size is None or fov is not None):
            raise ArgumentError("intrinsics need size=(width, height), and take the place of fov")
        name, pose = poses[0]
        size = None if size is None else size_of(size)
        shares = copy is False or is_on_gpu(pose) or is_on_gpu(intrinsics)
        arrays = _poses.take_arrays(name, pose, intrinsics, axes, copy is not False)

        lens = _lens(fov=fov, near=near, far=far)
        lens["env_up"] = np.asarray((0, 1, 0) if env_up is None else env_up, np.float64)
        batch = _batch_of_all(lens)
        if shares:
            camera = cls._of(np.zeros(batch, RECORD), size)
            camera._records["eye"], camera._arrays = (0, 0, 1), arrays  # so as to frame nothing
        else:
            camera = cls._of(_poses.records_of(arrays, size, batch), size)
        for field, value in lens.items():
            camera._records[_FIELDS[field]] = value
        return camera

    @property
    def _known(self) -> NDArray[Any]:
        """The records, for all but drawing."""
        if self._arrays:
            raise TypeError(
                "this camera's arrays are read by each frame, so it can only be drawn; for "
                "anything else, make one from arrays on the host"
            )
        return self._records

    def to_opencv(self, size: Size | None = None) -> tuple[NDArray[Any], NDArray[Any]]:
        """The intrinsics and the 4x4 world_to_camera. If orthographic, nothing is divided by z."""
        return _poses.to_opencv(self._known, self._need_size(size))

    def to_pose(self, axes: Axes) -> NDArray[Any]:
        """The 4x4 camera_to_world, with axes as in `from_pose`."""
        return _poses.camera_to_world(self._known, axes)

    @classmethod
    def load(cls, path: Path, size: Size | None = None) -> Camera:
        """The batch in a views file or NeRF's transforms.json, for its own size or for this one."""
        found = h.rs_camera_list()
        call("rs_camera_list_load", c_text(path), *(size_of(size) if size else (0, 0)), found)
        try:
            data = c.string_at(found.cameras, found.count * RECORD.itemsize)
            size = (found.width, found.height) if found.width else None
        finally:
            lib.rs_camera_list_free(c.byref(found))
        return cls._of(np.frombuffer(data, RECORD), size)

    def save(
        self, path: Path, size: Size | None = None, *, axes: Literal["opencv", "blender"] = "opencv"
    ) -> None:
        """Writes a views file. It has OpenCV's terms and, with "blender", Blender's as well."""
        width, height = self._need_size(size)
        cameras = h.rs_camera_list(self._known.ctypes.data, self._known.size, width, height)
        cameras.convention = member("axes", axes, h.rs_convention)
        call("rs_camera_list_save", cameras, c_text(path))

    @classmethod
    def stack(cls, cameras: Iterable[Camera]) -> Camera:
        """One batch of all these cameras and batches."""
        parts = list(cameras)
        if not all(isinstance(part, Camera) for part in parts):
            raise TypeError("only cameras can be stacked; make a batch with Camera(eye=array)")
        sizes = {part.size for part in parts if part.size}
        if len(sizes) > 1:
            raise ArgumentError(f"the cameras are for different sizes: {sorted(sizes)}")
        data = b"".join(part._known.tobytes() for part in parts)
        return cls._of(np.frombuffer(data, RECORD), next(iter(sizes), None))

    def turntable(self, count: int) -> Camera:
        """A batch, evenly spaced on this camera's circle about its target."""
        if self._known.ndim:
            raise ArgumentError("a turntable starts from one camera, not from a batch")
        if whole("count", count, 1) > h.RS_MAX_VIEWS:
            raise LimitError(f"there are {count} views; the limit is {h.RS_MAX_VIEWS}")
        records = np.zeros(count, RECORD)
        call("rs_camera_turntable", self._records.ctypes.data, len(records), records.ctypes.data)
        return self._of(records, self.size)

    def _size_for(self, size: Size | None) -> Size | None:
        if size is None:
            return self.size
        width, height = size_of(size)
        if self._arrays and self._arrays.intrinsics is not None and (width, height) != self.size:
            raise ArgumentError(f"the camera's intrinsics are for the size {self.size}, not {size}")
        if self.size and width * self.size[1] != height * self.size[0]:
            raise ArgumentError(
                f"the camera is for {self.size[0]}x{self.size[1]}, "
                f"and {width}x{height} has other proportions"
            )
        return width, height

    def _need_size(self, size: Size | None) -> Size:
        if known := self._size_for(size):
            return known
        raise ArgumentError("this camera suits any image; give size=(width, height)")

    @property
    def eye(self) -> NDArray[np.float64]:
        return self._known["eye"].copy()

    @property
    def target(self) -> NDArray[np.float64]:
        return self._known["target"].copy()

    @property
    def up(self) -> NDArray[np.float64]:
        return self._known["up"].copy()

    def __len__(self) -> int:
        if not self._known.ndim:
            raise TypeError("this is one camera, not a batch")
        return len(self._records)

    def __bool__(self) -> bool:
        return self._records.size > 0

    def __getitem__(
        self, index: int | slice | list[int] | NDArray[Any] | tuple[Any, ...] | None
    ) -> Camera:
        """As in NumPy. So `cameras[None]` is 1 x C: the same C cameras for every world."""
        records = self._known[index]
        if np.ndim(records) > 2:
            raise IndexError("a batch of cameras has two axes at most")
        return self._of(records, self.size)

    def __iter__(self) -> Iterator[Camera]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        if self._arrays:
            return "<rastrum.Camera: of arrays that each frame reads>"
        if self._records.ndim:
            return f"<rastrum.Camera: a batch of {' x '.join(map(str, self._records.shape))}>"
        return f"<rastrum.Camera from {self.eye.tolist()} towards {self.target.tolist()}>"
