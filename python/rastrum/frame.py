"""What a render returns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import overload

from .array import Array, Storage, select


class Frame(Mapping[str, Array]):
    """The outputs by name. Those of a batch have a first axis, and frame[i] is its view i."""

    milliseconds: float
    """That the device took to draw its whole batch. NaN with `wait=False` or `stream`."""

    def __init__(
        self, storage: Storage, names: tuple[str, ...], views: int | range, milliseconds: float
    ) -> None:
        self._storage, self._names, self._views = storage, names, views
        self.milliseconds = milliseconds

    def wait(self) -> None:
        """Returns once it is drawn, and raises any failure of it on the device."""
        self._storage.wait()

    @overload
    def __getitem__(self, key: str) -> Array: ...
    @overload
    def __getitem__(self, key: int | slice) -> Frame: ...
    def __getitem__(self, key: str | int | slice) -> Array | Frame:
        if not isinstance(key, str):
            return Frame(self._storage, self._names, select(self._views, key), self.milliseconds)
        if key not in self._names:
            raise KeyError(f"{key} is not among the outputs that were asked for: {self._names}")
        return Array(self._storage, key, self._views)

    def __contains__(self, key: object) -> bool:
        return key in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    # A mapping would compare its arrays, which are made anew for each look-up.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in self.items())
        return f"<rastrum.Frame on {self[self._names[0]].device}: {shapes}>"

    def _repr_png_(self) -> bytes:
        return self["color" if "color" in self else self._names[0]]._repr_png_()
