"""Clip-space triangles to barycentrics, depth and ids."""

import operator
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import torch
from torch import Tensor

from rastrum import _header as h
from rastrum.errors import ArgumentError, LimitError

from ._call import address, geometry_of, run
from ._checks import floats, integers, triangles
from ._gradients import Gradients, first_order

Device: TypeAlias = torch.device | str | int | None


class RasterizeCudaContext:
    """Holds no memory, and serves any device: each call runs where its tensors are."""

    def __init__(self, device: Device = None) -> None:
        self.device = device
        self.active_depth_peeler: DepthPeeler | None = None


class RasterizeGLContext(RasterizeCudaContext):
    """The same context, for code that asks for OpenGL."""

    def __init__(
        self, output_db: bool = True, mode: str = "automatic", device: Device = None
    ) -> None:
        super().__init__(device)
        self.output_db, self.mode = output_db, mode

    def set_context(self) -> None:
        """Does nothing."""

    def release_context(self) -> None:
        """Does nothing."""


class _Draw(NamedTuple):
    """The checked arguments, but for `pos`."""

    tri: Tensor
    images: tuple[int, int, int]
    ranges: Tensor | None
    grad_db: bool


def _check_context(glctx: RasterizeCudaContext) -> None:
    if not isinstance(glctx, RasterizeCudaContext):
        raise ArgumentError(f"glctx must be a RasterizeCudaContext, not {type(glctx).__name__}")
    if glctx.active_depth_peeler is not None:
        raise ArgumentError("glctx is in use by a DepthPeeler; call its rasterize_next_layer()")


def _check(
    pos: Tensor, tri: Tensor, resolution: Sequence[int], ranges: Tensor | None, grad_db: bool
) -> tuple[Tensor, _Draw]:
    pos = floats("pos", pos, None, ("N", "V", 4), ("V", 4))
    try:
        height, width = map(operator.index, resolution)
    except (TypeError, ValueError):
        height = width = 0
    if height < 1 or width < 1:
        raise ArgumentError(f"resolution must be two positive integers, not {resolution!r}")
    if pos.ndim == 3:
        count, ranges = pos.shape[0], None
    elif ranges is None:
        raise ArgumentError("pos has shape [V, 4], which needs ranges; pos[None] is one image")
    else:
        ranges = integers("ranges", ranges, torch.device("cpu"), ("N", 2))
        count = ranges.shape[0]
    if max(height, width) > h.RS_MAX_IMAGE_SIZE or count * height * width > h.RS_MAX_TENSOR_ITEMS:
        raise LimitError(
            f"resolution is {height} by {width}, for {count} images; the limits are "
            f"{h.RS_MAX_IMAGE_SIZE} pixels a side and 2^31 in all"
        )
    return pos, _Draw(triangles(tri, pos.device), (count, height, width), ranges, grad_db)


class _Rasterize(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, pos: Tensor, draw: _Draw, layer: Tensor | None, previous_layer: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        rast = pos.new_empty((*draw.images, 4))
        rast_db = torch.empty_like(rast)
        ctx.grad_db = draw.grad_db
        desc = h.rs_rasterize_desc(
            positions=pos.data_ptr(),
            ranges=address(draw.ranges),
            rast=rast.data_ptr(),
            rast_db=rast_db.data_ptr(),
            layer=address(layer),
            previous_layer=address(previous_layer),
        )
        geometry = geometry_of(draw.images, pos, draw.tri)
        run("rs_tensor_rasterize", pos.device, geometry, desc, needs_scratch=True)
        ctx.save_for_backward(pos, draw.tri, rast)
        ctx.set_materialize_grads(False)
        return rast, rast_db

    @staticmethod
    @first_order
    def backward(
        ctx: Any, saved: Any, grad_rast: Tensor | None, grad_rast_db: Tensor | None
    ) -> Gradients:
        pos, tri, rast = saved
        grad_pos = torch.empty_like(pos)
        desc = h.rs_rasterize_desc(
            positions=pos.data_ptr(),
            rast=rast.data_ptr(),
            grad_rast=address(grad_rast),
            grad_rast_db=address(grad_rast_db) if ctx.grad_db else None,
            grad_positions=grad_pos.data_ptr(),
        )
        run("rs_tensor_rasterize_backward", pos.device, geometry_of(rast.shape, pos, tri), desc)
        return grad_pos, None, None, None


@torch.compiler.disable
def rasterize(
    glctx: RasterizeCudaContext,
    pos: Tensor,
    tri: Tensor,
    resolution: Sequence[int],
    ranges: Tensor | None = None,
    grad_db: bool = True,
) -> tuple[Tensor, Tensor]:
    """Gives (u, v, z/w, id) and (du/dX, du/dY, dv/dX, dv/dY), each as [N, H, W, 4].

    `pos` is [N, V, 4] in clip space, or [V, 4] with `ranges` of [N, 2], on the CPU, which hold each
    image's first triangle and count. `tri` is [T, 3], and `resolution` is (H, W).
    """
    _check_context(glctx)
    outputs: tuple[Tensor, Tensor] = _Rasterize.apply(
        *_check(pos, tri, resolution, ranges, grad_db), None, None
    )
    return outputs


class DepthPeeler:
    """A context manager that rasterizes one layer of surfaces after another, the nearest first."""

    @torch.compiler.disable
    def __init__(
        self,
        glctx: RasterizeCudaContext,
        pos: Tensor,
        tri: Tensor,
        resolution: Sequence[int],
        ranges: Tensor | None = None,
        grad_db: bool = True,
    ) -> None:
        _check_context(glctx)
        self._context = glctx
        self._pos, self._draw = _check(pos, tri, resolution, ranges, grad_db)
        self._layer: Tensor | None = None

    def __enter__(self) -> "DepthPeeler":
        _check_context(self._context)
        self._context.active_depth_peeler = self
        return self

    def __exit__(self, *exception: object) -> None:
        self._context.active_depth_peeler = self._layer = None

    @torch.compiler.disable
    def rasterize_next_layer(self) -> tuple[Tensor, Tensor]:
        """As `rasterize`, for the nearest surfaces that are strictly behind the last layer's."""
        if self._context.active_depth_peeler is not self:
            raise ArgumentError(
                "rasterize_next_layer() belongs inside the DepthPeeler's with block"
            )
        layer = self._pos.new_empty(self._draw.images, dtype=torch.int64)
        outputs: tuple[Tensor, Tensor] = _Rasterize.apply(self._pos, self._draw, layer, self._layer)
        self._layer = layer
        return outputs
