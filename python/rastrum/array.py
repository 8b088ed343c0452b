"""One output of a frame, as other libraries take it."""

from __future__ import annotations

import ctypes as c
import math
import operator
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
from .errors import ArgumentError

DL_CPU, DL_CUDA = 1, 2
DL_TYPE_CODES = {"i": 0, "u": 1, "f": 2}
_HOST = (DL_CPU, 0)
_DL_NO_SYNCHRONIZATION = -1  # in place of a stream


class Kind(NamedTuple):
    bit: int
    dtype: str
    channels: tuple[int, ...]


OUTPUTS = {
    "color": Kind(h.RS_OUTPUT_COLOR, "uint8", (4,)),
    "depth": Kind(h.RS_OUTPUT_DEPTH, "float32", ()),
    "normals": Kind(h.RS_OUTPUT_NORMALS, "float32", (3,)),
    "ids": Kind(h.RS_OUTPUT_IDS, "int32", (2,)),
    "linear": Kind(h.RS_OUTPUT_LINEAR, "float32", (4,)),
    "albedo": Kind(h.RS_OUTPUT_ALBEDO, "float32", (3,)),
}


class Storage(NamedTuple):
    """An rs_outputs, which lasts as long as its owner."""

    outputs: int
    owner: object
    device: tuple[int, int]

    def wait(self) -> None:
        call("rs_outputs_wait", self.outputs)

    def use_on_stream(self, stream: int) -> None:
        """Makes the stream wait for the frame, and the memory's reuse wait for the stream."""
        call("rs_outputs_use_on_stream", self.outputs, stream)


def select(views: int | range, index: int | slice) -> int | range:
    """One view of a batch, or a run of them."""
    if isinstance(views, int):
        raise TypeError("this is one view, not a batch; for its pixels, convert it to an array")
    if not isinstance(index, slice):
        if not hasattr(index, "__index__"):
            raise TypeError("only views can be picked; for pixels, convert it to an array")
        if not -len(views) <= operator.index(index) < len(views):
            raise IndexError(f"there is no view {index}: the batch has {len(views)}")
        return views[index]
    chosen = views[index]
    if not chosen or chosen.step != 1:
        raise IndexError("a slice of a batch needs a step of 1, and at least one view")
    return chosen


class Array:
    """Images in a renderer's memory, which last until the last array or tensor of them is gone.

    Any from_dlpack takes them with no copy. Its stream then waits for the frame, as the host
    does when it reads them.
    """

    def __init__(self, storage: Storage, name: str, views: int | range) -> None:
        self._storage, self._name, self._views = storage, name, views
        self._kind = OUTPUTS[name]
        self._run = range(views, views + 1) if isinstance(views, int) else views
        buffer = h.rs_buffer()
        call("rs_outputs_get", storage.outputs, self._kind.bit, buffer)
        self._address: int = buffer.data + buffer.bytes // buffer.views * self._run.start
        self._size: tuple[int, int] = (buffer.width, buffer.height)

    @property
    def shape(self) -> tuple[int, ...]:
        batch = () if isinstance(self._views, int) else (len(self._views),)
        return (*batch, self._size[1], self._size[0], *self._kind.channels)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._kind.dtype)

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

    def __getitem__(self, index: int | slice) -> Array:
        """Some views of a batch, with no copy."""
        return Array(self._storage, self._name, select(self._views, index))

    def __iter__(self) -> Iterator[Array]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        return f"<rastrum.Array {self._name}: {self.shape} {self.dtype} on {self.device}>"

    # ---- Copies ----

    def _call_on_views(self, function: str, *arguments: object) -> int:
        views = (self._kind.bit, self._run.start, len(self._run))
        return call(function, self._storage.outputs, *views, *arguments)

    def _host_memory(self, copy: bool) -> tuple[object, int]:
        """The owner and the address of the finished images."""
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
            source = Array(Storage(outputs, owner, self._storage.device), self._name, 0)
        if stream != _DL_NO_SYNCHRONIZATION:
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
        """Writes .npy, colour as .png or .jpg, or depth as a 16-bit .png of so many steps a unit.

        The views of a batch lie one below another in a picture.
        """
        if whole("jpeg_quality", jpeg_quality, 1) > 100:
            raise ArgumentError(f"jpeg_quality is {jpeg_quality}; use 1 to 100")
        options = h.rs_save_options(positive("depth_scale", depth_scale), jpeg_quality)
        pixels = self.numpy()
        buffer: c.Structure = h.rs_buffer(
            pixels.ctypes.data, pixels.nbytes, *self._size, views=len(self._run)
        )
        buffer.batch_of_one = isinstance(self._views, range) and len(self._views) == 1
        call("rs_buffer_save", buffer, self._kind.bit, c_text(path), options)

    def _repr_png_(self) -> bytes:
        shown = Array(self._storage, self._name, self._run[: _preview.MOST_VIEWS])
        return _preview.png(self._name, shown.numpy())
