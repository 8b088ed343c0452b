"""What a render returns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import overload

from ._views import Index, Views
from .array import Array, FaultArray, Storage
from .errors import ArgumentError


class Frame(Mapping[str, Array]):
    """The outputs by name. Those of a batch have its axes first, and frame[i] picks views."""

    milliseconds: float
    """That the device took to draw its whole batch. NaN with `wait=False` or `stream`."""

    def __init__(
        self, storage: Storage, names: tuple[str, ...], views: Views, milliseconds: float
    ) -> None:
        self._storage, self._names, self._views = storage, names, views
        self.milliseconds = milliseconds

    def wait(self) -> None:
        """Returns once it is drawn, and raises any failure of it on the device.

        If one of its worlds has a fault, it gives a WorldWarning.
        """
        self._storage.wait()
        self._storage.warn_of_faults(again=True)

    @property
    def faults(self) -> Array:
        """The `Fault` bits of each world of its whole batch, as int32. 0 is a sound world."""
        check = self._storage.fault_check
        if check is None:
            raise ArgumentError(
                "only a frame of worlds, or of cameras that are not copied, has faults"
            )
        return FaultArray(self._storage, "faults", Views(0, (check.worlds,)))

    @overload
    def __getitem__(self, key: str) -> Array: ...
    @overload
    def __getitem__(self, key: Index) -> Frame: ...
    def __getitem__(self, key: str | Index) -> Array | Frame:
        if not isinstance(key, str):
            return Frame(self._storage, self._names, self._views.select(key), self.milliseconds)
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

    def _repr_png_(self) -> bytes | None:
        return self["color" if "color" in self else self._names[0]]._repr_png_()
