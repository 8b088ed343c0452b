"""Python's values as C's. ctypes would cut off what does not fit, and zero means "default" in C."""

import math
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .errors import ArgumentError

Path: TypeAlias = str | os.PathLike[str]
Size: TypeAlias = tuple[int, int]


def whole(name: str, value: int, least: int = 0, bits: int = 32) -> int:
    number = operator.index(value)
    if not least <= number < 1 << bits:
        raise ArgumentError(f"{name} is {number}; use {least} or more, and less than 2^{bits}")
    return number


def positive(name: str, value: float) -> float:
    if not (math.isfinite(value) and value > 0):
        raise ArgumentError(f"{name} is {value}; use a positive number")
    return float(value)


def size_of(size: Size) -> Size:
    try:
        width, height = size
    except (TypeError, ValueError):
        raise ArgumentError(f"size is {size!r}; use (width, height)") from None
    return whole("the width", width, 1), whole("the height", height, 1)


def among(name: str, value: str, choices: Sequence[str]) -> int:
    if value not in choices:
        raise ArgumentError(f"{name} is {value!r}; use one of {', '.join(choices)}")
    return choices.index(value)


def member(name: str, value: str, enum: Mapping[str, int]) -> int:
    if not (isinstance(value, str) and value in enum):
        raise ArgumentError(f"{name} is {value!r}; use one of {', '.join(enum)}")
    return enum[value]


def path_list(paths: Path | Iterable[Path]) -> list[Path]:
    """One path or several, as a list."""
    return [paths] if isinstance(paths, str | bytes | os.PathLike) else list(paths)


def c_text(value: Path) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ArgumentError(f"{value!r} has a null character")
    return encoded


def check_shape(name: str, shape: tuple[int, ...], wanted: tuple[int | None, ...]) -> None:
    """None in `wanted` allows any length."""
    if len(shape) != len(wanted) or any(
        b not in (None, a) for a, b in zip(shape, wanted, strict=True)
    ):
        spelt = ", ".join("N" if length is None else str(length) for length in wanted)
        raise ArgumentError(f"{name} has the shape {shape}; use ({spelt})")


def batch_of(
    batch: tuple[int, ...], name: str, shape: tuple[int, ...], item: tuple[int, ...]
) -> tuple[int, ...]:
    """A batch's axes, broadcast with those of an array that has an item for each camera."""
    own = shape[: len(shape) - len(item)]
    pairs = zip(own[::-1], batch[::-1], strict=False)
    if (*own, *item) != shape or len(own) > 2 or any(a != b and 1 not in (a, b) for a, b in pairs):
        many = ", ".join(map(str, (*(batch or ("N",)), *item)))
        raise ArgumentError(f"{name} has the shape {shape}; use {item} or ({many})")
    return np.broadcast_shapes(own, batch) if own and batch else own or batch


def array(name: str, value: ArrayLike, dtype: DTypeLike, *shape: int | None) -> NDArray[Any]:
    result = np.require(np.asarray(value, dtype), requirements=("C", "A"))
    check_shape(name, result.shape, shape)
    return result


def column_major(name: str, matrix: ArrayLike) -> tuple[float, ...]:
    """From a 4x4 matrix as it is printed, with the translation in the last column."""
    rows = array(name, matrix, np.float64, 4, 4)
    if not np.allclose(rows[3], (0, 0, 0, 1)):
        raise ArgumentError(f"{name} ends in the row {rows[3]}, not 0 0 0 1; is it transposed?")
    return (*np.vstack([rows[:3], (0, 0, 0, 1)]).T.flat,)


def with_alpha(name: str, colors: NDArray[Any], opaque: float) -> NDArray[Any]:
    if colors.shape[-1:] not in ((3,), (4,)):
        raise ArgumentError(f"{name} has the shape {colors.shape}; end it in 3 or 4 channels")
    rgba = np.full((*colors.shape[:-1], 4), opaque, colors.dtype)
    rgba[..., : colors.shape[-1]] = colors
    return rgba
