"""glTF's metallic-roughness material."""

from __future__ import annotations

import ctypes as c
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _header as h
from ._arguments import array, c_text, member, whole, with_alpha
from ._colors import linear_color
from ._library import call, lib
from .errors import ArgumentError

_UNOFFERED_SLOTS = ("specular_glossiness", "capacity")
_SLOTS = {name: slot for name, slot in h.rs_slot.items() if name not in _UNOFFERED_SLOTS}
_SRGB_SLOTS = (
    "base_color",
    "emissive",
    "specular_color",
    "sheen_color",
    "diffuse_transmission_color",
)
_COLORS = ("base_color", "sheen_color", "attenuation_color", "diffuse_transmission_color")
_UNBOUNDED_COLORS = ("emissive", "specular_color")

# A scene's images by shape, linearity and digest. An array may change, so its identity is no key.
ImageIds: TypeAlias = dict[tuple[tuple[int, ...], bool, bytes], int]


@dataclass(frozen=True, eq=False)
class Texture:
    """H x W x 3 or 4 bytes, with UV (0, 0) at the top left. Its slot decides if they are sRGB."""

    pixels: ArrayLike
    wrap: Literal["repeat", "clamp", "mirror"] = "repeat"
    nearest: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Material:
    """Colours are linear floats or sRGB bytes. The default is two-sided, light grey plastic."""

    name: str = ""
    base_color: Sequence[float] | None = None
    metallic: float | None = None
    roughness: float | None = None
    emissive: Sequence[float] | None = None
    alpha_mode: Literal["opaque", "mask", "blend"] = "opaque"
    alpha_cutoff: float | None = None
    two_sided: bool = True
    unlit: bool = False
    textures: Mapping[str, Texture | ArrayLike] = field(default_factory=dict)
    """By slot: "base_color", "metallic_roughness", "normal" and the rest of rs_slot."""
    normal_scale: float | None = None
    occlusion_strength: float | None = None
    ior: float | None = None
    specular: float | None = None
    specular_color: Sequence[float] | None = None
    clearcoat: float | None = None
    clearcoat_roughness: float | None = None
    clearcoat_normal_scale: float | None = None
    sheen_color: Sequence[float] | None = None
    sheen_roughness: float | None = None
    transmission: float | None = None
    thickness: float | None = None
    attenuation_color: Sequence[float] | None = None
    attenuation_distance: float | None = None
    dispersion: float | None = None
    diffuse_transmission: float | None = None
    diffuse_transmission_color: Sequence[float] | None = None
    iridescence: float | None = None
    iridescence_ior: float | None = None
    iridescence_thickness: float | None = None
    """In nanometres. Its map runs from `iridescence_thickness_min`, at 0, to this."""
    iridescence_thickness_min: float | None = None
    anisotropy: float | None = None
    anisotropy_degrees: float | None = None


def _add_texture(scene: int, images: ImageIds, slot: str, texture: Texture) -> c.Structure:
    name, pixels = f"the {slot} texture", np.asarray(texture.pixels)
    if pixels.dtype != np.uint8:
        raise ArgumentError(f"{name} is {pixels.dtype}; use uint8")
    wrap, linear = member("wrap", texture.wrap, h.rs_wrap), slot not in _SRGB_SLOTS
    key = (pixels.shape, linear, hashlib.sha256(pixels.ravel().data).digest())
    if key not in images:
        rgba = array(name, with_alpha(name, pixels, 255), np.uint8, None, None, 4)
        height, width = (whole("a side", length) for length in rgba.shape[:2])
        desc = h.rs_image_desc(width, height, rgba.ctypes.data, linear)
        images[key] = call("rs_scene_add_image", scene, desc)
    added: c.Structure = h.rs_texture(images[key], wrap, wrap, nearest=texture.nearest)
    return added


def describe_material(
    scene: int, images: ImageIds, material: Material, painted: bool
) -> c.Structure:
    """Vertex colours (`painted`) and textures multiply white unless told."""
    desc: c.Structure = lib.rs_default_material()
    if painted or "base_color" in material.textures:
        desc.base_color = (1, 1, 1, 1)
    values = {each.name: getattr(material, each.name) for each in fields(material)}
    change_material(scene, images, desc, values)
    return desc


def change_material(
    scene: int, images: ImageIds, desc: c.Structure, changes: Mapping[str, Any]
) -> None:
    """Sets the fields of a Material in an rs_material_desc, but for those that are None."""
    if unknown := changes.keys() - {each.name for each in fields(Material)}:
        raise TypeError(f"a Material has no field {unknown.pop()!r}")
    values = {name: value for name, value in changes.items() if value is not None}
    if "name" in values:
        values["name"] = c_text(values["name"])
    if "alpha_mode" in values:
        values["alpha_mode"] = member("alpha_mode", values["alpha_mode"], h.rs_alpha_mode)
    for name in _COLORS + _UNBOUNDED_COLORS:
        if name in values:
            values[name] = linear_color(name, values[name], may_exceed_one=name not in _COLORS)
    if "base_color" in values:
        values["base_color"] = with_alpha("base_color", values["base_color"], desc.base_color[3])
    textures = values.pop("textures", {})
    for name, value in values.items():
        default = getattr(desc, name)
        if isinstance(default, c.Array):
            default[:] = array(name, value, np.float32, len(default)).tolist()
        else:
            setattr(desc, name, value)
    for slot, given in textures.items():
        index = member("a texture's slot", slot, _SLOTS)
        if given is None:
            desc.textures[index] = h.rs_texture()
        else:
            texture = given if isinstance(given, Texture) else Texture(given)
            desc.textures[index] = _add_texture(scene, images, slot, texture)
