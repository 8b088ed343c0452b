"""A scene's instances, and the ways to name one."""

from __future__ import annotations

import ctypes as c
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._library import text
from .errors import ArgumentError
from .mesh import Mesh

if TYPE_CHECKING:
    from .scene import Scene


class Instance(NamedTuple):
    """One placement of a mesh. `number` is its place in Scene.instances and in the ids output."""

    name: str
    file: str
    material: str
    mesh: Mesh
    triangles: int
    transform: NDArray[np.float64]
    number: int
    material_id: int
    visible: bool


InstanceKey: TypeAlias = int | str | Instance


def instance_of(scene: Scene, number: int, info: c.Structure) -> Instance:
    names = text(info.name), text(info.file), text(info.material)
    transform = np.reshape(info.transform[:], (4, 4)).T
    mesh = Mesh(scene, info.mesh - 1)
    return Instance(
        *names, mesh, info.triangles, transform, number, info.material_handle, info.visible
    )


class Names(dict[str, int]):
    """The numbers of things by their names. A name that none or several have is an error."""

    def __init__(self, kind: str, names: Iterable[str], first: int = 0) -> None:
        self._kind = kind
        self._holders: dict[str, list[int]] = {}
        for number, name in enumerate(names, first):
            self._holders.setdefault(name, []).append(number)
        super().__init__((name, each[0]) for name, each in self._holders.items() if len(each) == 1)

    def __missing__(self, name: str) -> int:
        holders = self._holders.get(name)
        if not holders:
            raise ArgumentError(f"the scene has no {self._kind} named {name!r}")
        listed = ", ".join(map(str, holders[:8])) + ", ..." * (len(holders) > 8)
        raise ArgumentError(
            f"{len(holders)} {self._kind}s are named {name!r}; use their numbers: {listed}"
        )
