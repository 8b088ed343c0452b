"""The functions of rastrum.h. ctypes releases the GIL around each."""

import ctypes as c
from typing import Any

from . import _header as h
from . import _native, errors

# Its symbols include those of the library that it links.
lib = c.CDLL(_native.__file__)

for _name, (_result, *_arguments) in h.FUNCTIONS.items():
    getattr(lib, _name).restype = _result
    getattr(lib, _name).argtypes = _arguments

_EXCEPTIONS = {
    h.RS_ERR_ARGUMENT: errors.ArgumentError,
    h.RS_ERR_IO: errors.FileError,
    h.RS_ERR_FORMAT: errors.FormatError,
    h.RS_ERR_LIMIT: errors.LimitError,
    h.RS_ERR_MEMORY: errors.OutOfMemoryError,
    h.RS_ERR_DEVICE: errors.DeviceError,
}


def text(value: bytes) -> str:
    return value.decode(errors="replace")


def exception(error: Any, place: str = "") -> errors.Error:  # noqa: ANN401
    return _EXCEPTIONS.get(error.status, errors.Error)(place + text(error.message))


def call(name: str, *arguments: object) -> int:
    """Calls a function that ends in an rs_error, with structs by address, and raises that error."""
    error = h.rs_error()
    passed = (c.byref(each) if isinstance(each, c.Structure) else each for each in arguments)
    result: int = getattr(lib, name)(*passed, c.byref(error))
    if not result:
        raise exception(error)
    return result
