"""An exception for each rs_status. Each is also the built-in one that a caller would catch."""

import warnings


class Error(Exception):
    """Any failure that rastrum describes."""


class ArgumentError(Error, ValueError):
    """The caller passed something invalid."""


class FileError(Error, OSError):
    """A file cannot be opened, read or written."""


class FormatError(Error, ValueError):
    """A file is malformed, or needs something that rastrum lacks."""


class LimitError(Error, ValueError):
    """The input is past a documented limit."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory is exhausted."""


class DeviceError(Error, RuntimeError):
    """There is no usable GPU, or CUDA failed."""


class LoadWarning(UserWarning):
    """Something was wrong with a file, but did not stop it from loading."""


class NoGpuWarning(UserWarning):
    """The automatic back end found no GPU, and took the CPU."""


_causes_told: set[str] = set()


def warn_of_no_gpu(cause: str) -> None:
    """Once in a process, at the line that called the caller."""
    if cause not in _causes_told:
        message = f'rendering on the CPU: {cause}; backend="cpu" does so without this warning'
        warnings.warn(message, NoGpuWarning, stacklevel=3)
        _causes_told.add(cause)
