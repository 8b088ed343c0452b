"""An exception for each rs_status. Each is also the built-in one that a caller would catch."""

import inspect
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


class WorldWarning(UserWarning):
    """Something was wrong with a world's arrays. `Frame.faults` tells what, for each world."""


def warn_caller(message: str, category: type[Warning]) -> None:
    """At the nearest line that is outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


_causes_told: set[str] = set()


def warn_of_no_gpu(cause: str) -> None:
    """Once in a process."""
    if cause not in _causes_told:
        message = f'rendering on the CPU: {cause}; backend="cpu" does so without this warning'
        warn_caller(message, NoGpuWarning)
        _causes_told.add(cause)
