"""The few calls of CUDA's driver that borrowing other libraries' tensors takes."""

import ctypes as c
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from typing import NamedTuple

from .errors import DeviceError

_CAPTURE_MODE_RELAXED = 2
_EVENT_DISABLE_TIMING = 2
_ERROR_NOT_READY = 600
_MOST_HELD_BYTES = 1 << 30


@cache
def _driver() -> c.CDLL:
    return c.CDLL("libcuda.so.1")


def _call(name: str, *arguments: object) -> bool:
    """False if what it asks about is not ready."""
    status = getattr(_driver(), name)(*arguments)
    if status not in (0, _ERROR_NOT_READY):
        raise DeviceError(f"cannot use the renderer's GPU: {name} gave CUDA error {status}")
    return not status


@contextmanager
def as_current(gpu: int) -> Iterator[None]:
    """Libraries export tensors of the current GPU only, and mean its streams.

    In the relaxed mode, a look at an event spoils no capture that is under way.
    """
    device, context, mode = c.c_int(), c.c_void_p(), c.c_int(_CAPTURE_MODE_RELAXED)
    _call("cuDeviceGet", c.byref(device), gpu)
    _call("cuDevicePrimaryCtxRetain", c.byref(context), device)
    try:
        _call("cuCtxPushCurrent_v2", context)
        try:
            _call("cuThreadExchangeStreamCaptureMode", c.byref(mode))
            yield
        finally:
            _driver().cuThreadExchangeStreamCaptureMode(c.byref(mode))
            _call("cuCtxPopCurrent_v2", c.byref(context))
    finally:
        _call("cuDevicePrimaryCtxRelease_v2", device)


def synchronize(gpu: int, stream: int) -> None:
    with as_current(gpu):
        _call("cuStreamSynchronize", c.c_void_p(stream))


class _Held(NamedTuple):
    read: c.c_void_p  # an event after the frame
    owner: object
    sizes: Mapping[int, int]
    new_bytes: int  # that the frame before did not hold


class HeldTensors:
    """Keeps tensors from their allocators while frames that were enqueued have yet to read them."""

    def __init__(self, gpu: int) -> None:
        self._gpu = gpu
        self._pending: deque[_Held] = deque()
        self._bytes = 0
        self._captured: list[object] = []  # a replay may come at any time

    def hold(self, owner: object, sizes: Mapping[int, int], stream: int) -> None:
        """Until the stream has done the work that it has now. `sizes` has bytes by address."""
        event, capturing = c.c_void_p(), c.c_int()
        with as_current(self._gpu):
            _call("cuStreamIsCapturing", c.c_void_p(stream), c.byref(capturing))
            if capturing:
                self._captured.append(owner)
                return
            _call("cuEventCreate", c.byref(event), _EVENT_DISABLE_TIMING)
            earlier = self._pending[-1].sizes if self._pending else {}
            new_bytes = sum(size for address, size in sizes.items() if address not in earlier)
            self._pending.append(_Held(event, owner, sizes, new_bytes))
            self._bytes += new_bytes
            _call("cuEventRecord", event, c.c_void_p(stream))
            while self._pending and (self._is_full() or _call("cuEventQuery", self._oldest)):
                self._release_oldest()

    def _is_full(self) -> bool:
        """A host that runs far ahead with new tensors for each frame would fill the device."""
        return self._bytes > _MOST_HELD_BYTES and len(self._pending) > 2

    @property
    def _oldest(self) -> c.c_void_p:
        return self._pending[0].read

    def _release_oldest(self) -> None:
        _call("cuEventSynchronize", self._oldest)
        held = self._pending.popleft()
        self._bytes -= held.new_bytes
        _call("cuEventDestroy_v2", held.read)

    def release_all(self) -> None:
        if self._pending:
            with suppress(DeviceError), as_current(self._gpu):  # a failed GPU reads no more
                while self._pending:
                    self._release_oldest()
        self._pending.clear()
        self._captured.clear()
