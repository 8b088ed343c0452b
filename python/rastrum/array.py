"""One output of a frame, as other libraries take it."""

from __future__ import annotations

import ctypes as c
import io
import math
import os
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _header as h
from . import _native, _preview
from ._arguments import Path, c_text, positive, whole
from ._library import call
from ._streams import LEGACY_STREAM, stream_handle, torch_stream
from ._tensors import DL_CPU, DL_NO_SYNCHRONIZATION, DL_TYPE_CODES
from ._views import ONE_VIEW, Index, Views
from .errors import ArgumentError
from .faults import FaultCheck

_HOST = (DL_CPU, 0)
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".exr")


class Kind(NamedTuple):
    bit: int
    dtype: str
    channels: tuple[int, ...] | None  # None if the frame tells


OUTPUTS = {
    "color": Kind(h.RS_OUTPUT_COLOR, "uint8", (4,)),
    "depth": Kind(h.RS_OUTPUT_DEPTH, "float32", ()),
    "normals": Kind(h.RS_OUTPUT_NORMALS, "float32", (3,)),
    "ids": Kind(h.RS_OUTPUT_IDS, "int32", (2,)),
    "linear": Kind(h.RS_OUTPUT_LINEAR, "float32", (4,)),
    "albedo": Kind(h.RS_OUTPUT_ALBEDO, "float32", (3,)),
    "position": Kind(h.RS_OUTPUT_POSITION, "float32", (3,)),
    "uv": Kind(h.RS_OUTPUT_UV, "float32", (2,)),
    "barycentrics": Kind(h.RS_OUTPUT_BARYCENTRICS, "float32", (3,)),
    "roughness": Kind(h.RS_OUTPUT_ROUGHNESS, "float32", ()),
    "metallic": Kind(h.RS_OUTPUT_METALLIC, "float32", ()),
    "emission": Kind(h.RS_OUTPUT_EMISSION, "float32", (3,)),
    "mask": Kind(h.RS_OUTPUT_MASK, "bool", ()),
    "mapped_normals": Kind(h.RS_OUTPUT_MAPPED_NORMALS, "float32", (3,)),
    "camera_normals": Kind(h.RS_OUTPUT_CAMERA_NORMALS, "float32", (3,)),
    "camera_mapped_normals": Kind(h.RS_OUTPUT_CAMERA_MAPPED_NORMALS, "float32", (3,)),
    "flow": Kind(h.RS_OUTPUT_FLOW, "float32", (2,)),
    "attribute": Kind(h.RS_OUTPUT_ATTRIBUTE, "float32", None),
}


class Storage(NamedTuple):
    """An rs_outputs, which lasts as long as its owner."""

    outputs: int
    owner: object
    device: tuple[int, int]
    fault_check: FaultCheck | None = None  # of a frame that has worlds

    def wait(self) -> None:
        call("rs_outputs_wait", self.outputs)

    def warn_of_faults(self, again: bool = False) -> None:
        if self.fault_check and (again or not self.fault_check.done):
            self.fault_check.run(self.outputs)

    def use_on_stream(self, stream: int) -> None:
        """Makes the stream wait for the frame, and the memory's reuse wait for the stream."""
        call("rs_outputs_use_on_stream", self.outputs, stream)


class Array:
    """Images in a renderer's memory, which last until the last array or tensor of them is gone.

    Any from_dlpack takes them with no copy. Its stream then waits for the frame, as the host
    does when it reads them.
    """

    def __init__(self, storage: Storage, name: str, views: Views) -> None:
        self._storage, self._name, self._views = storage, name, views
        self._buffer = buffer = h.rs_buffer()
        self._dtype, self._view_shape = self._describe(buffer)
        self._address: int = buffer.data + buffer.bytes // buffer.views * views.first

    def _describe(self, buffer: c.Structure) -> tuple[str, tuple[int, ...]]:
        """Fills in the rs_buffer. Returns the type and the shape of one view."""
        bit, dtype, channels = OUTPUTS[self._name]
        call("rs_outputs_get", self._storage.outputs, bit, buffer)
        last_axes = (buffer.channels,) if channels is None else channels
        return dtype, (buffer.height, buffer.width, *last_axes)

    @property
    def shape(self) -> tuple[int, ...]:
        return (*self._views.shape, *self._view_shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._dtype)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def device(self) -> str:
        """Such as "cpu" or "cuda:0"."""
        return f"cuda:{self._storage.device[1]}" if self._on_gpu else "cpu"

    @property
    def _on_gpu(self) -> bool:
        return self._storage.device != _HOST

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Index) -> Array:
        """Some views of a batch, with no copy."""
        return type(self)(self._storage, self._name, self._views.select(index))

    def __iter__(self) -> Iterator[Array]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        return f"<rastrum.Array {self._name}: {self.shape} {self.dtype} on {self.device}>"

    # ---- Copies ----

    def _call_on_views(self, function: str, *arguments: object) -> int:
        views = (OUTPUTS[self._name].bit, self._views.first, self._views.size)
        return call(function, self._storage.outputs, *views, *arguments)

    def _warn_of_faults(self) -> None:
        self._storage.warn_of_faults()

    def _host_memory(self, copy: bool) -> tuple[object, int]:
        """The owner and the address of the finished images."""
        self._warn_of_faults()
        if not copy:
            self._storage.wait()
            return self._storage.owner, self._address
        owner, address = _native.hold_host_memory(self.nbytes)
        self._call_on_views("rs_outputs_read_views", address, self.nbytes)
        return owner, address

    def _device_memory(self, copy: bool, stream: Any) -> tuple[object, int]:  # noqa: ANN401
        """The same on the GPU, for a consumer on a stream as DLPack names it."""
        source = self
        if copy:
            no_renderer = _native.create_cache()
            outputs = self._call_on_views("rs_outputs_copy_views")
            owner = _native.hold_outputs(outputs, no_renderer)
            source = Array(Storage(outputs, owner, self._storage.device), self._name, ONE_VIEW)
        if stream != DL_NO_SYNCHRONIZATION:
            consumer = LEGACY_STREAM if stream is None else stream_handle(stream)
            source._storage.use_on_stream(consumer)
        return source._storage.owner, source._address

    # ---- NumPy ----

    def _interface(self, address: int) -> dict[str, object]:
        data = (address, False)
        return {"shape": self.shape, "typestr": self.dtype.str, "data": data, "version": 3}

    def numpy(self) -> NDArray[Any]:
        """The same memory if it is the host's, and otherwise a copy."""
        return self.__array__()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        converts = dtype is not None and np.dtype(dtype) != self.dtype
        if copy is False and (self._on_gpu or converts):
            raise ValueError(f"{self!r} cannot become that NumPy array without a copy")
        owner, address = self._host_memory(self._on_gpu or bool(copy))
        holder = SimpleNamespace(__array_interface__=self._interface(address), owner=owner)
        return np.asarray(holder, dtype)

    @property
    def __cuda_array_interface__(self) -> dict[str, object]:
        if not self._on_gpu:
            raise AttributeError("the array is not on a GPU")
        # This protocol does not name the consumer's stream, and PyTorch ignores the producer's. So
        # the host waits for the frame, and the memory's reuse waits for the likely streams.
        self._storage.wait()
        self._warn_of_faults()
        self._storage.use_on_stream(LEGACY_STREAM)
        if stream := torch_stream(self._storage.device[1]):
            self._storage.use_on_stream(stream)
        return self._interface(self._address) | {"strides": None, "stream": None}

    # ---- DLPack ----

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._storage.device

    def __dlpack__(
        self,
        /,
        *,
        stream: int | Any | None = None,  # noqa: ANN401
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[Any, int] | None = None,
        copy: bool | None = None,
    ) -> Any:  # noqa: ANN401
        """On a GPU, `stream` waits for the frame: None is the legacy stream, and -1 is none."""
        own = self._storage.device
        device = own if dl_device is None else (int(dl_device[0]), int(dl_device[1]))
        if device not in (own, _HOST):
            raise BufferError(f"{self!r} cannot be exported to the DLPack device {device}")
        if device != own and copy is False:
            raise BufferError(f"{self!r} cannot reach the host without a copy")
        copies = bool(copy) or device != own
        if device == _HOST:
            owner, address = self._host_memory(copies)
        else:
            owner, address = self._device_memory(copies, stream)
        code_and_bits = (DL_TYPE_CODES[self.dtype.kind], 8 * self.dtype.itemsize)
        versioned = max_version is not None and max_version[0] >= 1
        return _native.to_dlpack(
            owner, address, device, code_and_bits, self.shape, versioned, copies
        )

    # ---- Files and notebooks ----

    def save(self, path: Path, *, depth_scale: float = 1000, jpeg_quality: int = 95) -> None:
        """Writes .npy or any picture that suits the output: .png, .jpg or .exr.

        Depth as .png has 16 bits, and `depth_scale` steps to a unit. The views of a batch lie one
        below another in a picture.
        """
        if whole("jpeg_quality", jpeg_quality, 1) > 100:
            raise ArgumentError(f"jpeg_quality is {jpeg_quality}; use 1 to 100")
        options = h.rs_save_options(positive("depth_scale", depth_scale), jpeg_quality)
        bit, pixels = OUTPUTS[self._name].bit, self.numpy()
        call("rs_can_save", bit, c_text(path))
        # The library's .npy has one axis of views at most, and bytes for bools.
        if (len(self._views.shape) > 1 or pixels.dtype == bool) and self._is_npy(path):
            _save_npy(pixels, path)
            return
        buffer = h.rs_buffer.from_buffer_copy(self._buffer)
        buffer.data, buffer.bytes, buffer.on_device = pixels.ctypes.data, pixels.nbytes, False
        buffer.views, buffer.batch_of_one = self._views.size, self._views.shape == (1,)
        call("rs_buffer_save", buffer, bit, c_text(path), options)

    def _is_npy(self, path: Path) -> bool:
        suffix = os.path.splitext(os.fsdecode(path))[1].lower()
        return suffix == ".npy" or (suffix not in _PICTURE_SUFFIXES and self._name != "color")

    def _repr_png_(self) -> bytes | None:
        shown = Views(self._views.first, (min(self._views.size, _preview.MOST_VIEWS),))
        return _preview.png(self._name, Array(self._storage, self._name, shown).numpy())


def _save_npy(array: NDArray[Any], path: Path) -> None:
    """The file appears whole or not at all."""
    file = io.BytesIO()
    np.save(file, array)
    data = np.frombuffer(file.getbuffer(), np.uint8)
    call("rs_save_bytes", data.ctypes.data, data.nbytes, c_text(path))


class FaultArray(Array):
    """A number for each world. They are few, so a copy takes them all."""

    def _describe(self, buffer: c.Structure) -> tuple[str, tuple[int, ...]]:
        call("rs_outputs_faults", self._storage.outputs, buffer)
        return "int32", ()

    def _warn_of_faults(self) -> None:
        """Whoever reads them needs no warning."""

    def _host_memory(self, copy: bool) -> tuple[object, int]:
        if not copy:
            return super()._host_memory(copy)
        owner, address = _native.hold_host_memory(self._buffer.bytes)
        call("rs_outputs_read_faults", self._storage.outputs, address, self._buffer.views)
        return owner, address + self._address - self._buffer.data

    def _device_memory(self, copy: bool, stream: Any) -> tuple[object, int]:  # noqa: ANN401
        if copy:
            raise BufferError("faults cannot be copied within a GPU; copy the tensor of them")
        return super()._device_memory(copy, stream)

    def save(self, path: Path, **options: float) -> None:
        """Writes .npy."""
        if os.path.splitext(os.fsdecode(path))[1].lower() != ".npy":
            raise ArgumentError(f"cannot write {os.fsdecode(path)}: save faults as .npy")
        _save_npy(self.numpy(), path)

    def _repr_png_(self) -> None:
        return None
