"""Cameras to and from the matrices of OpenCV, OpenGL and Blender."""

import ctypes as c
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _header as h
from ._arguments import Size, among, batch_of
from ._library import exception, lib
from ._tensors import AnyArray, host_doubles, is_on_gpu
from .errors import ArgumentError

Axes: TypeAlias = Literal["opencv", "opengl", "blender"]

RECORD = np.dtype(h.rs_camera)
Z_UP_TO_Y_UP = np.array([(1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)])
_OPENCV_RECORD = np.dtype(h.rs_opencv_camera)
_OTHER_AXES = np.array([1, -1, -1, 1])  # OpenCV's for OpenGL's, and back
_INTRINSICS = {"fx": (0, 0), "skew": (0, 1), "cx": (0, 2), "fy": (1, 1), "cy": (1, 2)}


def _convert(function: str, source: NDArray[Any], result: NDArray[Any]) -> None:
    error = h.rs_error()
    done = getattr(lib, function)(
        source.ctypes.data, result.ctypes.data, source.size, c.byref(error)
    )
    if done < source.size:
        place = ", ".join(map(str, np.unravel_index(done, source.shape))) if source.ndim else ""
        raise exception(error, place and f"camera {place}: ")


def _has_opengl_axes(axes: Axes) -> bool:
    return among("axes", axes, ("opencv", "opengl", "blender")) > 0


def _invert(poses: NDArray[Any]) -> NDArray[Any]:
    """Of rotations and translations. The last row stays, so that a wrong one is still refused."""
    inverse = poses.copy()
    inverse[..., :3, :3] = poses[..., :3, :3].swapaxes(-1, -2)
    inverse[..., :3, 3:] = -inverse[..., :3, :3] @ poses[..., :3, 3:]
    return inverse


def _checked_intrinsics(given: AnyArray) -> NDArray[Any]:
    k = host_doubles("intrinsics", given)
    batch_of((), "intrinsics", k.shape, (3, 3))
    if not np.allclose(k[..., (1, 2, 2, 2), (0, 0, 1, 2)], (0, 0, 0, 1)):
        raise ArgumentError("intrinsics must be [[fx, skew, cx], [0, fy, cy], [0, 0, 1]]")
    return k


def _whole_poses(name: str, given: AnyArray) -> NDArray[Any]:
    poses = host_doubles(name, given)
    if poses.shape[-2:] == (3, 4):
        last_rows = np.broadcast_to((0, 0, 0, 1), (*poses.shape[:-2], 1, 4))
        poses = np.concatenate([poses, last_rows], axis=-2)
    batch_of((), name, poses.shape, (4, 4))
    return poses


def _from_blender(name: str, poses: NDArray[Any]) -> NDArray[Any]:
    """To OpenGL's, in a world that has +Y up. Blender ignores a camera's scale."""
    if name == "world_to_camera":
        return np.asarray(poses @ Z_UP_TO_Y_UP.T)
    lengths = np.linalg.norm(poses[..., :3, :3], axis=-2, keepdims=True)
    turned: NDArray[Any] = Z_UP_TO_Y_UP @ poses
    turned[..., :3, :3] /= np.where(lengths > 0, lengths, 1)
    return turned


class CameraArrays(NamedTuple):
    """What a camera leaves for each frame to read."""

    pose_name: str
    pose: AnyArray
    intrinsics: AnyArray | None
    opengl_axes: bool


def take_arrays(
    name: str, pose: AnyArray, intrinsics: AnyArray | None, axes: Axes, copies: bool
) -> CameraArrays:
    """If it `copies`, those on the host become doubles."""
    if copies and not is_on_gpu(pose):
        pose = _whole_poses(name, pose)
        pose = _from_blender(name, pose) if axes == "blender" else pose
    elif axes == "blender":
        raise ArgumentError(
            f'{name} is not copied, so its world cannot be turned; use axes="opengl", with '
            "poses in the scene's coordinates"
        )
    if copies and intrinsics is not None and not is_on_gpu(intrinsics):
        intrinsics = _checked_intrinsics(intrinsics)
    return CameraArrays(name, pose, intrinsics, _has_opengl_axes(axes))


def records_of(arrays: CameraArrays, size: Size | None, axes: tuple[int, ...]) -> NDArray[Any]:
    """From doubles on the host, for other arguments that have those axes."""
    pose, k = np.asarray(arrays.pose), arrays.intrinsics
    batch = batch_of(axes, arrays.pose_name, pose.shape, (4, 4))
    if arrays.pose_name == "camera_to_world":
        pose = _invert(pose)
    if arrays.opengl_axes:
        pose = pose * _OTHER_AXES[:, None]
    k = np.eye(3) if k is None else np.asarray(k)
    opencv = np.zeros(batch_of(batch, "intrinsics", k.shape, (3, 3)), _OPENCV_RECORD)
    opencv["width"], opencv["height"] = (1, 1) if arrays.intrinsics is None or not size else size
    for name, (row, column) in _INTRINSICS.items():
        opencv[name] = k[..., row, column]
    opencv["world_to_camera"] = pose.swapaxes(-1, -2).reshape(*pose.shape[:-2], 16)
    records = np.zeros(opencv.shape, RECORD)
    _convert("rs_python_from_opencv", opencv, records)
    if arrays.intrinsics is None:
        records["fov_degrees"] = 0  # the default
    return records


def to_opencv(records: NDArray[Any], sizes: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    opencv = np.zeros(records.shape, _OPENCV_RECORD)
    opencv["width"], opencv["height"] = np.moveaxis(np.asarray(sizes), -1, 0)
    _convert("rs_python_to_opencv", records, opencv)
    k = np.zeros((*opencv.shape, 3, 3))
    k[..., 2, 2] = 1
    for name, (row, column) in _INTRINSICS.items():
        k[..., row, column] = opencv[name]
    return k, opencv["world_to_camera"].reshape(*opencv.shape, 4, 4).swapaxes(-1, -2).copy()


def has_ray_depth(records: NDArray[Any], sizes: ArrayLike) -> NDArray[np.bool_]:
    rows = np.broadcast_to(sizes, (*records.shape, 2)).reshape(-1, 2).tolist()
    addresses = range(records.ctypes.data, records.ctypes.data + records.nbytes, RECORD.itemsize)
    found = [
        lib.rs_camera_has_ray_depth(at, *size) for at, size in zip(addresses, rows, strict=True)
    ]
    return np.array(found, bool).reshape(records.shape)


def camera_to_world(records: NDArray[Any], axes: Axes) -> NDArray[Any]:
    poses = _invert(to_opencv(records, (1, 1))[1])
    if axes == "blender":
        poses = Z_UP_TO_Y_UP.T @ poses
    return poses * _OTHER_AXES if _has_opengl_axes(axes) else poses
