"""The memory that the library reads for one frame."""

from __future__ import annotations

import ctypes as c
from typing import Any

from numpy.typing import NDArray

from ._tensors import AnyArray, Borrowed, borrow


class Inputs:
    """Keeps a caller's arrays, and the structs that point to them."""

    def __init__(self, device: tuple[int, int], stream: int) -> None:
        self._device = device
        self.stream = stream
        """Tensors on the GPU are ready for work on it."""
        self.gpu_owners: list[object] = []
        self.gpu_sizes: dict[int, int] = {}
        self._on_host: list[object] = []

    def borrow(self, name: str, value: AnyArray) -> Borrowed:
        array = borrow(name, value, self._device, self.stream)
        if array.on_gpu:
            self.gpu_owners.append(array.owner)
            self.gpu_sizes[array.address] = array.nbytes
        else:
            self._on_host.append(array.owner)
        return array

    def address_of(self, value: c.Structure | c.Array[Any] | NDArray[Any]) -> int:
        self._on_host.append(value)
        return c.addressof(value) if isinstance(value, c.Structure | c.Array) else value.ctypes.data
