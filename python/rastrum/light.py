"""A scene's punctual lights."""

from __future__ import annotations

import ctypes as c
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _header as h
from ._arguments import array
from ._colors import linear_color

LightKind: TypeAlias = Literal["directional", "point", "spot"]
_KINDS = {number: name for name, number in h.rs_light_type.items()}


class Light(NamedTuple):
    kind: LightKind
    color: NDArray[np.float64]
    """Linear, times the intensity."""
    position: NDArray[np.float64]
    direction: NDArray[np.float64]
    range: float | None
    cone: tuple[float, float]


def light_of(desc: c.Structure) -> Light:
    color, position, direction = (
        np.array(v[:]) for v in (desc.color, desc.position, desc.direction)
    )
    cone = desc.inner_degrees, desc.outer_degrees
    return Light(_KINDS[desc.type], color, position, direction, desc.range or None, cone)


class Emission(NamedTuple):
    """The factors of a light's colour, of which the library keeps only the product."""

    tint: NDArray[Any]
    intensity: float


def emission_of(desc: c.Structure, given: Emission | None) -> Emission:
    """`given` is how it was last set. `Scene.normalize` may have changed the intensity since."""
    color = np.array(desc.color[:])
    if given is None:
        return Emission(color / color.max() if color.any() else np.ones(3), color.max())
    return Emission(given.tint, color.max() / given.tint.max()) if given.tint.any() else given


def describe_light(
    desc: c.Structure,
    emission: Emission,
    intensity: float | None,
    color: Sequence[float] | None,
    position: ArrayLike | None,
    direction: ArrayLike | None,
    range: float | None,
    cone: tuple[float, float] | None,
) -> Emission:
    """Sets what is not None, in an rs_light_desc that has this emission. Returns its new one."""
    if color is not None:
        tint = array("color", linear_color("color", color, may_exceed_one=True), float, 3)
        emission = emission._replace(tint=tint)
    if intensity is not None:
        emission = emission._replace(intensity=intensity)
    if color is not None or intensity is not None:
        desc.color = (*emission.tint * emission.intensity,)
    if position is not None:
        desc.position = (*array("position", position, float, 3),)
    if direction is not None:
        desc.direction = (*array("direction", direction, float, 3),)
    if range is not None:
        desc.range = range
    if cone is not None:
        desc.inner_degrees, desc.outer_degrees = array("cone", cone, float, 2)
    return emission
