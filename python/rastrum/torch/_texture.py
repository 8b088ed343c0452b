"""Texture sampling, and mip levels."""

import ctypes as c
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from rastrum import _header as h
from rastrum._library import lib
from rastrum.errors import ArgumentError

from ._call import address, run
from ._checks import floats
from ._gradients import Gradients, first_order, gradient_for

_FILTERS = {name.replace("_", "-"): value for name, value in h.rs_lookup_filter.items()}
_MOST_LEVELS = h.RS_MAX_TENSOR_TEXTURE.bit_length()


class Mip(NamedTuple):
    """What `texture_construct_mip` gives. Its members are private."""

    texels: Tensor  # of level 1 and on
    levels: int
    tex_shape: tuple[int, ...]


class _Sampler(NamedTuple):
    filter: int
    boundary: int
    levels: int  # the most to use, counting level 0


def _addresses(tensors: Sequence[Tensor | None]) -> c.Array[c.c_void_p]:
    return (c.c_void_p * len(tensors))(*map(address, tensors))


def _describe(tex: Tensor, levels: int, mip: Tensor | None = None) -> Any:
    sizes = tex.shape
    return h.rs_tensor_texture(
        count=sizes[0],
        height=sizes[-3],
        width=sizes[-2],
        channels=sizes[-1],
        levels=levels,
        cube=len(sizes) == 5,
        texels=tex.data_ptr(),
        mip=address(mip),
    )


def _describe_lookup(
    sampler: _Sampler, uv: Tensor, uv_da: Tensor | None, bias: Tensor | None
) -> Any:
    images, height, width, _ = uv.shape
    return h.rs_sample_desc(
        images=images,
        height=height,
        width=width,
        filter=sampler.filter,
        boundary=sampler.boundary,
        uv=uv.data_ptr(),
        uv_da=address(uv_da),
        bias=address(bias),
    )


class _Sample(torch.autograd.Function):
    """The levels after the first are either in `mip`, or `listed`."""

    @staticmethod
    def forward(
        ctx: Any,
        tex: Tensor,
        uv: Tensor,
        uv_da: Tensor | None,
        bias: Tensor | None,
        mip: Tensor | None,
        sampler: _Sampler,
        *listed: Tensor,
    ) -> Tensor:
        out = tex.new_empty((*uv.shape[:3], tex.shape[-1]))
        levels = _describe(tex, sampler.levels, mip)
        if listed:
            mip_list = _addresses(listed)
            levels.mip_list = c.addressof(mip_list)
        desc = _describe_lookup(sampler, uv, uv_da, bias)
        desc.out = out.data_ptr()
        run("rs_tensor_sample", tex.device, levels, desc)
        ctx.sampler = sampler
        ctx.save_for_backward(tex, uv, uv_da, bias, mip, *listed)
        return out

    @staticmethod
    @first_order
    def backward(ctx: Any, saved: Any, grad_out: Tensor) -> Gradients:
        tex, uv, uv_da, bias, mip, *listed = saved
        wanted = ctx.needs_input_grad
        gradients = list(map(gradient_for, (tex, uv, uv_da, bias), wanted))
        grad_listed = list(map(gradient_for, listed, wanted[6:]))
        levels = _describe(tex, ctx.sampler.levels, mip)
        if listed:
            lists = _addresses(listed), _addresses(grad_listed)
            levels.mip_list, levels.grad_mip_list = map(c.addressof, lists)
        desc = _describe_lookup(ctx.sampler, uv, uv_da, bias)
        desc.grad_out = grad_out.data_ptr()
        levels.grad_texels, desc.grad_uv, desc.grad_uv_da, desc.grad_bias = map(address, gradients)
        run("rs_tensor_sample_backward", tex.device, levels, desc, needs_scratch=True)
        return *gradients, None, None, *grad_listed


def _check_texture(tex: Tensor, cube: bool) -> Tensor:
    tex = floats("tex", tex, None, ("N", 6, "w", "w", "C") if cube else ("N", "h", "w", "C"))
    height, width = tex.shape[-3:-1]
    if not (height and width) or (cube and height != width):
        need = "be square and not empty" if cube else "not be empty"
        raise ArgumentError(f"tex has images of {height} by {width}, which must {need}")
    return tex


def _most_levels(max_mip_level: int | None) -> int:
    if max_mip_level is None:
        return int(_MOST_LEVELS)
    if max_mip_level < 0:
        raise ArgumentError(f"max_mip_level must be 0 or more, not {max_mip_level}")
    return int(min(max_mip_level + 1, _MOST_LEVELS))


def _build_mip(tex: Tensor, most: int) -> Tensor:
    levels = _describe(tex, most)
    mip = tex.new_empty(lib.rs_tensor_mip_floats(c.byref(levels)))
    levels.mip = mip.data_ptr()
    run("rs_tensor_build_mip", tex.device, levels)
    return mip


def _check_list(tex: Tensor, mip: Sequence[Tensor]) -> list[Tensor]:
    if not isinstance(mip, list | tuple):
        raise ArgumentError("mip must be a list of tensors, or come from texture_construct_mip")
    *layers, height, width, channels = tex.shape
    if len(mip) >= max(height, width).bit_length():
        raise ArgumentError(f"mip has {len(mip)} levels, which go on past 1 by 1")
    shapes = [
        (*layers, max(height >> level, 1), max(width >> level, 1), channels)
        for level in range(1, len(mip) + 1)
    ]
    return [floats(f"mip[{i}]", mip[i], tex.device, shape) for i, shape in enumerate(shapes)]


def _choice(name: str, value: str, choices: dict[str, int]) -> int:
    if value not in choices:
        raise ArgumentError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return choices[value]


@torch.compiler.disable
def texture_construct_mip(
    tex: Tensor, max_mip_level: int | None = None, cube_mode: bool = False
) -> Mip:
    """Builds the mip levels of `tex` as it is now, for several calls of `texture`."""
    tex, levels = _check_texture(tex, cube_mode), _most_levels(max_mip_level)
    return Mip(_build_mip(tex, levels), levels, tuple(tex.shape))


@torch.compiler.disable
def texture(
    tex: Tensor,
    uv: Tensor,
    uv_da: Tensor | None = None,
    mip_level_bias: Tensor | None = None,
    mip: Mip | Sequence[Tensor] | None = None,
    filter_mode: str = "auto",
    boundary_mode: str = "wrap",
    max_mip_level: int | None = None,
) -> Tensor:
    """Samples `tex`, of [N or 1, h, w, C], at `uv`, of [N, H, W, 2].

    `filter_mode` is "nearest", "linear", "linear-mipmap-nearest" or "linear-mipmap-linear". The
    last two choose a level by `uv_da`, `mip_level_bias` or both. `boundary_mode` is "wrap",
    "clamp", "zero" or "cube". A cube map is [N or 1, 6, w, w, C], and its `uv` holds directions.
    """
    has_level = uv_da is not None or mip_level_bias is not None
    automatic = _FILTERS["linear-mipmap-linear" if has_level else "linear"]
    lookup = _choice("filter_mode", filter_mode, _FILTERS | {"auto": automatic})
    boundary = _choice("boundary_mode", boundary_mode, h.rs_boundary)
    axes = 3 if boundary == h.RS_BOUNDARY_CUBE else 2
    tex, levels = _check_texture(tex, axes == 3), _most_levels(max_mip_level)
    device, count = tex.device, tex.shape[0]
    uv = floats("uv", uv, device, ("N" if count == 1 else count, "H", "W", axes))
    if lookup < h.RS_LOOKUP_LINEAR_MIPMAP_NEAREST or levels == 1:
        sampler = _Sampler(min(lookup, h.RS_LOOKUP_LINEAR), boundary, 1)
        return _Sample.apply(tex, uv, None, None, None, sampler)

    if not has_level:
        raise ArgumentError(f"filter_mode {filter_mode!r} needs uv_da or mip_level_bias")
    if uv_da is not None:
        uv_da = floats("uv_da", uv_da, device, (*uv.shape[:3], 2 * axes))
    if mip_level_bias is not None:
        mip_level_bias = floats("mip_level_bias", mip_level_bias, device, uv.shape[:3])
    built, listed = None, []
    if mip is None:
        built = _build_mip(tex, levels)
    elif isinstance(mip, Mip):
        if mip.tex_shape != tex.shape or mip.texels.device != device:
            raise ArgumentError("mip was made from a texture of another shape or device than tex")
        built, levels = mip.texels, mip.levels
    else:
        listed = _check_list(tex, mip)
        levels = len(listed) + 1
    sampler = _Sampler(lookup, boundary, levels)
    return _Sample.apply(tex, uv, uv_da, mip_level_bias, built, sampler, *listed)
