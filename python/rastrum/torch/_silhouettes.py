"""The two ways to a gradient of visibility: antialiasing, and edge gradients."""

import threading
from typing import Any

import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from rastrum import _header as h
from rastrum.errors import ArgumentError

from ._call import address, geometry_of, run, stream_of
from ._checks import floats, triangles
from ._gradients import Gradients, first_order, gradient_for

# With fewer triangles, finding their adjacency costs less than checking that they are the same.
_WORTH_KEEPING = 1 << 15


def _find_adjacency(tri: Tensor, adjacency: Tensor, last: Tensor | None = None) -> Tensor:
    geometry = h.rs_tensor_geometry(triangle_count=tri.shape[0], triangles=tri.data_ptr())
    arrays = address(adjacency), address(last)
    run("rs_tensor_find_adjacency", tri.device, geometry, *arrays, needs_scratch=True)
    return adjacency


class TopologyHash:
    """What `antialias_construct_topology_hash` gives: the triangles' adjacency.

    It keeps a copy of the triangles, which each use compares on the device. So it follows any edit,
    even one through NumPy or between a graph's replays.
    """

    def __init__(self, tri: Tensor) -> None:
        self.adjacency, self._last = _find_adjacency(tri, torch.empty_like(tri)), tri.clone()

    def update(self, tri: Tensor) -> bool:
        """False if it was made for another number of triangles, or on another device."""
        fits = tri.shape == self._last.shape and tri.device == self._last.device
        if fits:
            _find_adjacency(tri, self.adjacency, self._last)
        return bool(fits)


# For each living `tri`, a hash for each thread and stream: two of those could not share its memory.
_hashes = WeakIdKeyDictionary()


def _adjacency_of(given: Tensor, tri: Tensor, topology_hash: TopologyHash | None) -> Tensor:
    """`tri` is `given`, checked and converted."""
    if topology_hash and topology_hash.update(tri):
        return topology_hash.adjacency
    # A graph must own the memory that it uses.
    if tri.shape[0] < _WORTH_KEEPING or (tri.is_cuda and torch.cuda.is_current_stream_capturing()):
        return _find_adjacency(tri, torch.empty_like(tri))
    user = threading.get_ident(), tri.is_cuda and stream_of(tri.device)
    hashes = _hashes.setdefault(given, {})
    if user not in hashes or not hashes[user].update(tri):
        hashes[user] = TopologyHash(tri)
    return hashes[user].adjacency


def _describe(color: Tensor, rast: Tensor, pos: Tensor, **more: float | None) -> Any:
    return h.rs_silhouette_desc(
        channels=color.shape[-1],
        color=color.data_ptr(),
        rast=rast.data_ptr(),
        positions=pos.data_ptr(),
        **more,
    )


class _Antialias(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        color: Tensor,
        pos: Tensor,
        rast: Tensor,
        tri: Tensor,
        adjacency: Tensor,
        boost: float,
    ) -> Tensor:
        images = rast.shape[:3]
        out, marks = torch.empty_like(color), color.new_empty(images, dtype=torch.uint8)
        desc = _describe(
            color,
            rast,
            pos,
            adjacency=adjacency.data_ptr(),
            marks=marks.data_ptr(),
            out=out.data_ptr(),
        )
        geometry = geometry_of(images, pos, tri)
        run("rs_tensor_antialias", pos.device, geometry, desc)
        ctx.boost = boost
        ctx.save_for_backward(color, pos, rast, tri, marks)
        return out

    @staticmethod
    @first_order
    def backward(ctx: Any, saved: Any, grad_out: Tensor) -> Gradients:
        color, pos, rast, tri, marks = saved
        grad_color, grad_pos = map(gradient_for, (color, pos), ctx.needs_input_grad)
        desc = _describe(
            color,
            rast,
            pos,
            marks=marks.data_ptr(),
            grad_out=grad_out.data_ptr(),
            grad_color=address(grad_color),
            grad_positions=address(grad_pos),
            boost=ctx.boost,
        )
        run("rs_tensor_antialias_backward", pos.device, geometry_of(rast.shape, pos, tri), desc)
        return grad_color, grad_pos, None, None, None, None


class _EdgeGradients(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, color: Tensor, pos: Tensor, rast: Tensor, tri: Tensor) -> Tensor:
        ctx.save_for_backward(color, pos, rast, tri)
        return color.clone()  # so that the caller may edit it in place

    @staticmethod
    @first_order
    def backward(ctx: Any, saved: Any, grad_out: Tensor) -> Gradients:
        color, pos, rast, tri = saved
        grad_pos = gradient_for(pos, ctx.needs_input_grad[1])
        desc = _describe(
            color, rast, pos, grad_out=grad_out.data_ptr(), grad_positions=address(grad_pos)
        )
        run("rs_tensor_edge_gradients", pos.device, geometry_of(rast.shape, pos, tri), desc)
        return grad_out, grad_pos, None, None


def _check(
    color: Tensor, rast: Tensor, pos: Tensor, tri: Tensor
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    rast = floats("rast", rast, None, ("N", "H", "W", 4))
    device, images = rast.device, rast.shape[:3]
    color = floats("color", color, device, (*images, "C"))
    pos = floats("pos", pos, device, (images[0], "V", 4), ("V", 4))
    return color, pos, rast.detach(), triangles(tri, device)


@torch.compiler.disable
def antialias_construct_topology_hash(tri: Tensor) -> TopologyHash:
    """Finds the adjacency of `tri` once, for many calls of `antialias`."""
    return TopologyHash(triangles(tri, None))


@torch.compiler.disable
def antialias(
    color: Tensor,
    rast: Tensor,
    pos: Tensor,
    tri: Tensor,
    topology_hash: TopologyHash | None = None,
    pos_gradient_boost: float = 1.0,
) -> Tensor:
    """Blends `color`, of [N, H, W, C], across silhouettes, which gives `pos` their gradients.

    `pos` and `tri` are those that made `rast`.
    """
    if not isinstance(topology_hash, TopologyHash | None):
        raise ArgumentError("topology_hash must come from antialias_construct_topology_hash")
    color, pos, rast, checked = _check(color, rast, pos, tri)
    adjacency = _adjacency_of(tri, checked, topology_hash)
    return _Antialias.apply(color, pos, rast, checked, adjacency, float(pos_gradient_boost))


@torch.compiler.disable
def edge_gradients(color: Tensor, rast: Tensor, pos: Tensor, tri: Tensor) -> Tensor:
    """Gives `color` as it is, and `pos` the gradients of its edges and intersections.

    `pos` and `tri` are those that made `rast`.
    """
    return _EdgeGradients.apply(*_check(color, rast, pos, tri))
