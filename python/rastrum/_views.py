"""Which of a frame's views an array holds."""

from __future__ import annotations

import math
import operator
from typing import NamedTuple, TypeAlias

Index: TypeAlias = int | slice | tuple[int | slice, ...]


class Views(NamedTuple):
    """A run of views, and the axes that it has: none, one, or worlds and cameras."""

    first: int
    shape: tuple[int, ...]

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def select(self, index: Index) -> Views:
        if isinstance(index, tuple):
            if len(index) > len(self.shape):
                raise TypeError("only views can be picked; for pixels, convert it to an array")
            if any(isinstance(each, slice) for each in index[:-1]):
                raise IndexError("only the last index can be a slice; convert it to an array")
            return self.select(index[0]).select(index[1:]) if index else self
        if not self.shape:
            raise TypeError("this is one view, not a batch; for its pixels, convert it to an array")
        rows, inner = range(self.shape[0]), self.shape[1:]
        if isinstance(index, slice):
            chosen = rows[index]
            if not chosen or chosen.step != 1:
                raise IndexError("a slice of a batch needs a step of 1, and at least one view")
            return Views(self.first + chosen.start * math.prod(inner), (len(chosen), *inner))
        if not hasattr(index, "__index__"):
            raise TypeError("only views can be picked; for pixels, convert it to an array")
        if not -len(rows) <= operator.index(index) < len(rows):
            raise IndexError(f"there is no view {index}: the batch has {len(rows)}")
        return Views(self.first + rows[index] * math.prod(inner), inner)


ONE_VIEW = Views(0, ())
