"""Cameras, singly or in batches, as an array of rs_camera."""

from __future__ import annotations

import ctypes as c
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _camera_files, _lenses, _poses
from . import _header as h
from ._arguments import Path, Size, array, batch_of, c_text, member, size_of, whole
from ._library import call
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


def _positive(**values: ArrayLike | None) -> dict[str, NDArray[Any]]:
    given = {k: np.asarray(v, np.float64) for k, v in values.items() if v is not None}
    for name, value in given.items():
        if not np.all(value > 0):
            raise ArgumentError(f"{name} is {value.min()}; use a positive number")
    return given


def _fov_of_fisheye(degrees: ArrayLike) -> NDArray[Any]:
    """An equidistant fisheye has the focal length of a pinhole whose slope is its angle."""
    angles = np.asarray(degrees, np.float64)
    if not np.all((angles >= 1) & (angles <= 360)):
        raise ArgumentError(f"fisheye is {angles}; use degrees from 1 to 360")
    return np.asarray(np.degrees(2 * np.arctan(np.radians(angles) / 2)))


def _batch_with(lenses: NDArray[Any] | None, batch: tuple[int, ...]) -> tuple[int, ...]:
    return batch if lenses is None else batch_of(batch, "distortion", lenses.shape, ())


class Camera:
    """One camera, or a batch if any argument has more axes: N, or W x C, broadcast as in NumPy.

    With no eye, it frames the whole scene. `fov` is vertical, in degrees (45), and `ortho` makes
    the view orthographic and so many scene units high. Near is automatic, and far is unlimited.
    `up` is +Y or, with no eye, that of the scene's capture of splats.
    The environment's top is towards `env_up`. By default that is `up` if it lies along an axis or
    there is no eye; any other `up` only rolls the picture.

    `lens` names a model, such as "fisheye" or "equirectangular", and `distortion` has its
    parameters; alone, those are OpenCV's. `fisheye` takes the place of `fov` and `lens`: it is the
    vertical view of a fisheye, up to 360 degrees. With `ray_depth`, depth is along each pixel's
    ray, as it is anyway through a lens that sees 180 degrees.
    """

    size: Size | None
    """The image that it was made for, if any. Others must have the same proportions."""
    _arrays: CameraArrays | None = None  # in place of the records' poses and intrinsics
    _lens_table: NDArray[Any] | None = None  # that the records point into
    _info: NDArray[Any] | None = None  # of views from a file, with the records' shape

    def __init__(
        self,
        eye: ArrayLike | None = None,
        target: ArrayLike = (0, 0, 0),
        up: ArrayLike | None = None,
        *,
        fov: ArrayLike | None = None,
        ortho: ArrayLike | None = None,
        fisheye: ArrayLike | None = None,
        near: ArrayLike | None = None,
        far: ArrayLike | None = None,
        env_up: ArrayLike | None = None,
        lens: str | None = None,
        distortion: ArrayLike | None = None,
        ray_depth: bool = False,
    ) -> None:
        if up is None:
            up = (0, 0, 0) if eye is None else (0, 1, 0)  # zero leaves it to the scene
        given = {"eye": (0, 0, 0) if eye is None else eye, "target": target, "up": up}
        if env_up is not None:
            given["env_up"] = env_up
        points = {name: np.asarray(value, np.float64) for name, value in given.items()}
        if fisheye is not None:
            if fov is not None or ortho is not None or lens is not None:
                raise ArgumentError("fisheye takes the place of fov, ortho and lens")
            fov, lens = _fov_of_fisheye(fisheye), "fisheye"
        numbers = _positive(fov=fov, ortho=ortho, near=near, far=far)
        lenses = _lenses.describe(lens, distortion)
        batch = _batch_with(lenses, _batch_of_all(points | numbers))
        if eye is None and points["target"].any():
            raise ArgumentError("a camera with a target needs an eye")
        if eye is not None and (points["eye"] == points["target"]).all(axis=-1).any():
            raise ArgumentError("a camera's eye and target are the same point")
        self._records: NDArray[Any] = np.zeros(batch, RECORD)
        self.size = None
        for name, value in (points | numbers).items():
            self._records[_FIELDS.get(name, name)] = value
        self._records["depth_along_ray"] = ray_depth
        self._set_lenses(lenses)

    def _set_lenses(self, lenses: NDArray[Any] | None) -> None:
        if lenses is not None:
            self._lens_table = _lenses.point_to(lenses, self._records)

    @classmethod
    def _of(
        cls, records: NDArray[Any], size: Size | None = None, info: NDArray[Any] | None = None
    ) -> Camera:
        """It copies the records' lenses too. With no size, it takes one that all `info` shares."""
        camera = cls.__new__(cls)
        camera._records = np.array(records, RECORD, order="C")
        if camera._records["lens"].any():
            camera._set_lenses(_lenses.gather(camera._records))
        if info is not None:
            camera._info = np.array(info, _camera_files.INFO)
            sizes = [size] if size else _camera_files.distinct_sizes(camera._info)
            size = sizes[0] if len(sizes) == 1 else None
        camera.size = size
        return camera

    def __getstate__(self) -> dict[str, Any]:
        """With lenses in place of their addresses."""
        if self._lens_table is None:
            return self.__dict__
        records = self._records.copy()
        records["lens"] = 0
        lenses = _lenses.gather(self._records)
        return self.__dict__ | {"_records": records, "_lens_table": lenses}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._records = self._records.view(RECORD).copy()
        if self._lens_table is not None:
            lenses = np.zeros(self._lens_table.shape, _lenses.LENS)  # with padding of zeros
            for field in "model", "parameters":
                lenses[field] = self._lens_table[field]
            self._set_lenses(lenses)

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
        lens: str | None = None,
        distortion: ArrayLike | None = None,
        ray_depth: bool = False,
        copy: Literal[False] | None = None,
    ) -> Camera:
        """From OpenCV's 3x3 matrix K and its pose, or from batches of either. See `from_pose`.

        x is right, y down and z forward, and (0, 0) is the centre of the top-left pixel.
        `distortion` is the vector of cv2.calibrateCamera or, with lens="fisheye", of cv2.fisheye.
        """
        return cls.from_pose(
            world_to_camera=world_to_camera,
            axes="opencv",
            intrinsics=intrinsics,
            size=size_of(size),
            near=near,
            far=far,
            env_up=env_up,
            lens=lens,
            distortion=distortion,
            ray_depth=ray_depth,
            copy=copy,
        )

    @classmethod
    def from_colmap(
        cls,
        model: str,
        parameters: ArrayLike,
        world_to_camera: AnyArray,
        size: Size,
        *,
        near: ArrayLike | None = None,
        far: ArrayLike | None = None,
        env_up: ArrayLike | None = None,
        ray_depth: bool = False,
        copy: Literal[False] | None = None,
    ) -> Camera:
        """From one of COLMAP's camera models, such as "SIMPLE_RADIAL", and a pose or a batch.

        The parameters are as COLMAP has them, with (0, 0) at the corner of the image.
        """
        values = array("parameters", parameters, np.float64, None)
        opencv, lens = h.rs_opencv_camera(*size_of(size)), h.rs_lens()
        call(
            "rs_intrinsics_from_colmap",
            c_text(model),
            values.ctypes.data,
            len(values),
            opencv,
            lens,
        )
        count = _lenses.parameter_count(lens.model)
        return cls.from_opencv(
            np.array([(opencv.fx, 0, opencv.cx), (0, opencv.fy, opencv.cy), (0, 0, 1)]),
            world_to_camera,
            size,
            near=near,
            far=far,
            env_up=env_up,
            lens=str(_lenses.MODEL_NAMES[lens.model]) if opencv.lens else None,
            distortion=lens.parameters[:count] if opencv.lens else None,
            ray_depth=ray_depth,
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
        lens: str | None = None,
        distortion: ArrayLike | None = None,
        ray_depth: bool = False,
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

        numbers = _positive(fov=fov, near=near, far=far)
        numbers["env_up"] = np.asarray((0, 1, 0) if env_up is None else env_up, np.float64)
        lenses = _lenses.describe(lens, distortion)
        batch = _batch_with(lenses, _batch_of_all(numbers))
        if shares:
            camera = cls._of(np.zeros(batch, RECORD), size)
            camera._records["eye"], camera._arrays = (0, 0, 1), arrays  # so as to frame nothing
        else:
            camera = cls._of(_poses.records_of(arrays, size, batch), size)
        for field, value in numbers.items():
            camera._records[_FIELDS[field]] = value
        camera._records["depth_along_ray"] = ray_depth
        camera._set_lenses(lenses)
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
        """The intrinsics and the 4x4 world_to_camera. If orthographic, nothing is divided by z.

        `lens` and `distortion` go with them.
        """
        return _poses.to_opencv(self._known, self._sizes_for(size))

    def has_ray_depth(self, size: Size | None = None) -> NDArray[np.bool_]:
        """Whether each camera's depth is along its pixels' rays, and not along the view axis."""
        return _poses.has_ray_depth(self._known, self._sizes_for(size))

    def to_pose(self, axes: Axes) -> NDArray[Any]:
        """The 4x4 camera_to_world, with axes as in `from_pose`."""
        return _poses.camera_to_world(self._known, axes)

    @classmethod
    def load(cls, path: Path, size: Size | None = None) -> Camera:
        """The batch in a views file, a COLMAP model, transforms.json or splatting's cameras.json.

        Each view is for its own size, or for this one. One whose pose is not finite is left out,
        with a LoadWarning.
        """
        with _camera_files.loading(path, size_of(size) if size else None) as (records, info):
            return cls._of(records, info=info)

    def save(
        self, path: Path, size: Size | None = None, *, axes: Literal["opencv", "blender"] = "opencv"
    ) -> None:
        """Writes a views file. It has OpenCV's terms and, with "blender", Blender's as well."""
        common = None if size is None and self._sizes_differ() else self._need_size(size)
        convention = member("axes", axes, h.rs_convention)
        _camera_files.save(path, self._known, self._views, common, convention)

    @classmethod
    def stack(cls, cameras: Iterable[Camera]) -> Camera:
        """One batch of all these cameras and batches."""
        parts = list(cameras)
        if not all(isinstance(part, Camera) for part in parts):
            raise TypeError("only cameras can be stacked; make a batch with Camera(eye=array)")
        records = np.frombuffer(b"".join(part._known.tobytes() for part in parts), RECORD)
        sizes = {part.size for part in parts if part.size}
        if len(sizes) > 1 or any(part._info is not None for part in parts):
            return cls._of(records, info=np.concatenate([p._views.reshape(-1) for p in parts]))
        return cls._of(records, next(iter(sizes), None))

    def by_size(self) -> list[Camera]:
        """A batch for each size that these cameras have, since a frame has only one."""
        if not self._sizes_differ():
            return [self]
        sizes = self.sizes
        return [
            self[(sizes == size).all(axis=-1)] for size in np.unique(sizes.reshape(-1, 2), axis=0)
        ]

    def turntable(self, count: int) -> Camera:
        """A batch, evenly spaced on this camera's circle about its target."""
        if self._known.ndim:
            raise ArgumentError("a turntable starts from one camera, not from a batch")
        if whole("count", count, 1) > h.RS_MAX_VIEWS:
            raise LimitError(f"there are {count} views; the limit is {h.RS_MAX_VIEWS}")
        records = np.zeros(count, RECORD)
        call("rs_camera_turntable", self._records.ctypes.data, len(records), records.ctypes.data)
        return self._of(records, self.size)

    @property
    def _views(self) -> NDArray[Any]:
        """What a file said of each, or else the defaults."""
        if self._info is None:
            return _camera_files.plain_info(self._known.shape, self.size)
        info = self._info.copy()
        if self.size:
            info["size"] = self.size
        return info

    def _own_sizes(self) -> list[Size]:
        if self.size or self._info is None:
            return [self.size] if self.size else []
        return _camera_files.distinct_sizes(self._info)

    def _sizes_differ(self) -> bool:
        return len(self._own_sizes()) > 1

    def _sizes_for(self, size: Size | None) -> ArrayLike:
        return self.sizes if size is None and self._sizes_differ() else self._need_size(size)

    def _size_for(self, size: Size | None) -> Size | None:
        if size is None:
            if self._sizes_differ():
                raise ArgumentError(
                    f"the cameras are for different sizes: {self._own_sizes()[:4]}; draw each "
                    "batch of by_size()"
                )
            return self.size
        width, height = size_of(size)
        if self._arrays and self._arrays.intrinsics is not None and (width, height) != self.size:
            raise ArgumentError(f"the camera's intrinsics are for the size {self.size}, not {size}")
        for own in self._own_sizes():
            if width * own[1] != height * own[0]:
                raise ArgumentError(
                    f"the camera is for {own[0]}x{own[1]}, "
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
        up = self._known["up"]
        return np.where(up.any(axis=-1, keepdims=True), up, (0.0, 1.0, 0.0))

    @property
    def lens(self) -> str | NDArray[np.str_]:
        """The name of the lens's model or, if a batch has several, an array of names."""
        names = _lenses.MODEL_NAMES[_lenses.gather(self._records)["model"]]
        distinct = np.unique(names)
        return str(distinct[0]) if len(distinct) == 1 else names

    @property
    def distortion(self) -> NDArray[np.float64]:
        """The parameters of each lens, as many as the longest model has."""
        lenses = _lenses.gather(self._records)
        count = max(map(_lenses.parameter_count, np.unique(lenses["model"]).tolist()), default=0)
        return lenses["parameters"][..., :count].copy()

    @property
    def names(self) -> NDArray[np.object_]:
        """Of each view's photograph, as its file has it, or empty."""
        return self._views["name"]

    @property
    def numbers(self) -> NDArray[np.int64]:
        """Each view's place in its file, which counts those that were left out."""
        return self._views["number"]

    @property
    def sizes(self) -> NDArray[np.int64]:
        """Each view's width and height, or zeros if any will do."""
        return self._views["size"]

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
        return self._of(records, self.size, None if self._info is None else self._info[index])

    def __iter__(self) -> Iterator[Camera]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        if self._arrays:
            return "<rastrum.Camera: of arrays that each frame reads>"
        if self._records.ndim:
            return f"<rastrum.Camera: a batch of {' x '.join(map(str, self._records.shape))}>"
        return f"<rastrum.Camera from {self.eye.tolist()} towards {self.target.tolist()}>"
