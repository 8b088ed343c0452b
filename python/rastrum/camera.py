"""Cameras, singly or in batches, as an array of rs_camera."""

from __future__ import annotations

import ctypes as c
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _header as h
from ._arguments import Path, Size, c_text, size_of, whole
from ._library import call, exception, lib
from .errors import ArgumentError, LimitError

_RECORD = np.dtype(h.rs_camera)
_OPENCV_RECORD = np.dtype(h.rs_opencv_camera)


def _batch_of(*given: tuple[str, NDArray[Any], tuple[int, ...]]) -> tuple[int, ...]:
    """() or (N,), from named arrays that each hold one item of some shape, or N of them."""
    batch: tuple[int, ...] = ()
    for name, value, item in given:
        if value.shape == item:
            continue
        if value.shape[1:] != item or value.ndim == 0 or batch not in ((), value.shape[:1]):
            many = (batch[0] if batch else "N", *item)
            raise ArgumentError(f"{name} has the shape {value.shape}; use {item} or {many}")
        batch = value.shape[:1]
    return batch


def _lens(**values: ArrayLike | None) -> dict[str, NDArray[Any]]:
    given = {k: np.asarray(v, np.float64) for k, v in values.items() if v is not None}
    for name, value in given.items():
        if not np.all(value > 0):
            raise ArgumentError(f"{name} is {value.min()}; use a positive number")
    return given


def _convert(function: str, source: NDArray[Any], result: NDArray[Any]) -> None:
    error = h.rs_error()
    done = getattr(lib, function)(
        source.ctypes.data, result.ctypes.data, source.size, c.byref(error)
    )
    if done < source.size:
        raise exception(error, f"camera {done}: " if source.ndim else "")


_FIELDS = {
    "fov": "fov_degrees",
    "ortho": "ortho_height",
    "near": "near_distance",
    "far": "far_distance",
    "env_up": "environment_up",
}


class Camera:
    """One camera, or a batch if any argument has a first axis of N.

    With no eye, it frames the whole scene. `fov` is vertical, in degrees (45), and `ortho` makes
    the view orthographic and so many scene units high. Near is automatic, and far is unlimited.
    The environment's top is towards `env_up`. By default that is `up` if it lies along an axis or
    there is no eye; any other `up` only rolls the picture.
    """

    size: Size | None
    """The image that it was made for, if any. Others must have the same proportions."""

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
        batch = _batch_of(
            *((name, value, (3,)) for name, value in points.items()),
            *((name, value, ()) for name, value in lens.items()),
        )
        if eye is None and points["target"].any():
            raise ArgumentError("a camera with a target needs an eye")
        if eye is not None and (points["eye"] == points["target"]).all(axis=-1).any():
            raise ArgumentError("a camera's eye and target are the same point")
        self._records: NDArray[Any] = np.zeros(batch, _RECORD)
        self.size = None
        for name, value in (points | lens).items():
            self._records[_FIELDS.get(name, name)] = value

    @classmethod
    def _of(cls, records: NDArray[Any], size: Size | None = None) -> Camera:
        camera = cls.__new__(cls)
        camera._records = np.array(records, _RECORD, order="C")
        camera.size = size
        return camera

    @classmethod
    def _of_struct(cls, struct: c.Structure) -> Camera:
        return cls._of(np.frombuffer(bytes(struct), _RECORD).reshape(()))

    @classmethod
    def from_opencv(
        cls,
        intrinsics: ArrayLike,
        world_to_camera: ArrayLike,
        size: Size,
        *,
        near: ArrayLike | None = None,
        far: ArrayLike | None = None,
    ) -> Camera:
        """From OpenCV's 3x3 matrix K and a 3x4 or 4x4 pose, or from N of either.

        x is right, y down and z forward, and (0, 0) is the centre of the top-left pixel.
        """
        k, pose = np.asarray(intrinsics, np.float64), np.asarray(world_to_camera, np.float64)
        rows = 3 if pose.shape[-2:] == (3, 4) else 4
        lens = _lens(near=near, far=far)
        batch = _batch_of(
            ("intrinsics", k, (3, 3)),
            ("world_to_camera", pose, (rows, 4)),
            *((name, value, ()) for name, value in lens.items()),
        )
        if not np.allclose(k[..., (0, 1, 2, 2, 2), (1, 0, 0, 1, 2)], (0, 0, 0, 0, 1)):
            raise ArgumentError("intrinsics must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
        opencv = np.zeros(batch, _OPENCV_RECORD)
        opencv["width"], opencv["height"] = size = size_of(size)
        opencv["fx"], opencv["fy"] = k[..., 0, 0], k[..., 1, 1]
        opencv["cx"], opencv["cy"] = k[..., 0, 2], k[..., 1, 2]
        opencv["world_to_camera"][..., 15] = 1
        for row in range(rows):
            opencv["world_to_camera"][..., row::4] = pose[..., row, :]
        camera = cls._of(np.zeros(batch, _RECORD), size)
        _convert("rs_python_from_opencv", opencv, camera._records)
        for name, value in lens.items():
            camera._records[_FIELDS[name]] = value
        return camera

    def to_opencv(self, size: Size | None = None) -> tuple[NDArray[Any], NDArray[Any]]:
        """The intrinsics and the 4x4 world_to_camera. If orthographic, nothing is divided by z."""
        batch = self._records.shape
        opencv = np.zeros(batch, _OPENCV_RECORD)
        opencv["width"], opencv["height"] = self._need_size(size)
        _convert("rs_python_to_opencv", self._records, opencv)
        k = np.zeros((*batch, 3, 3))
        k[..., 0, 0], k[..., 1, 1], k[..., 2, 2] = opencv["fx"], opencv["fy"], 1
        k[..., 0, 2], k[..., 1, 2] = opencv["cx"], opencv["cy"]
        return k, opencv["world_to_camera"].reshape(*batch, 4, 4).swapaxes(-1, -2).copy()

    @classmethod
    def load(cls, path: Path, size: Size | None = None) -> Camera:
        """The batch in a views file or NeRF's transforms.json, for its own size or for this one."""
        found = h.rs_camera_list()
        call("rs_camera_list_load", c_text(path), *(size_of(size) if size else (0, 0)), found)
        try:
            data = c.string_at(found.cameras, found.count * _RECORD.itemsize)
            size = (found.width, found.height) if found.width else None
        finally:
            lib.rs_camera_list_free(c.byref(found))
        return cls._of(np.frombuffer(data, _RECORD), size)

    def save(self, path: Path, size: Size | None = None) -> None:
        """Writes a views file."""
        width, height = self._need_size(size)
        cameras = h.rs_camera_list(self._records.ctypes.data, self._records.size, width, height)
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
        data = b"".join(part._records.tobytes() for part in parts)
        return cls._of(np.frombuffer(data, _RECORD), next(iter(sizes), None))

    def turntable(self, count: int) -> Camera:
        """A batch, evenly spaced on this camera's circle about its target."""
        if self._records.ndim:
            raise ArgumentError("a turntable starts from one camera, not from a batch")
        if whole("count", count, 1) > h.RS_MAX_VIEWS:
            raise LimitError(f"there are {count} views; the limit is {h.RS_MAX_VIEWS}")
        records = np.zeros(count, _RECORD)
        call("rs_camera_turntable", self._records.ctypes.data, len(records), records.ctypes.data)
        return self._of(records, self.size)

    def _size_for(self, size: Size | None) -> Size | None:
        if size is None:
            return self.size
        width, height = size_of(size)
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
        return self._records["eye"].copy()

    @property
    def target(self) -> NDArray[np.float64]:
        return self._records["target"].copy()

    @property
    def up(self) -> NDArray[np.float64]:
        return self._records["up"].copy()

    def __len__(self) -> int:
        if not self._records.ndim:
            raise TypeError("this is one camera, not a batch")
        return len(self._records)

    def __bool__(self) -> bool:
        return self._records.size > 0

    def __getitem__(self, index: int | slice | list[int] | NDArray[Any]) -> Camera:
        records = self._records[index]
        if np.ndim(records) > 1:
            raise IndexError("a batch of cameras has one axis")
        return self._of(records, self.size)

    def __iter__(self) -> Iterator[Camera]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        if self._records.ndim:
            return f"<rastrum.Camera: a batch of {len(self)}>"
        return f"<rastrum.Camera from {self.eye.tolist()} towards {self.target.tolist()}>"
