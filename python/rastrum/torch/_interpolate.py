"""Vertex attributes across the images."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from rastrum import _header as h
from rastrum.errors import ArgumentError

from ._call import address, geometry_of, run
from ._checks import floats, triangles
from ._gradients import Gradients, first_order, gradient_for


class _Interpolate(torch.autograd.Function):
    """With `rast_db`, it differentiates every channel."""

    @staticmethod
    def forward(
        ctx: Any, attr: Tensor, rast: Tensor, rast_db: Tensor | None, tri: Tensor
    ) -> tuple[Tensor, Tensor]:
        images, channels = rast.shape[:3], attr.shape[-1]
        out = attr.new_empty((*images, channels))
        out_da = attr.new_empty((*images, 0 if rast_db is None else 2 * channels))
        desc = h.rs_interpolate_desc(
            channels=channels,
            attributes=attr.data_ptr(),
            rast=rast.data_ptr(),
            rast_db=address(rast_db),
            out=out.data_ptr(),
            out_da=out_da.data_ptr(),
        )
        geometry = geometry_of(images, attr, tri)
        run("rs_tensor_interpolate", attr.device, geometry, desc)
        ctx.save_for_backward(attr, rast, rast_db, tri)
        ctx.set_materialize_grads(False)
        return out, out_da

    @staticmethod
    @first_order
    def backward(
        ctx: Any, saved: Any, grad_out: Tensor | None, grad_out_da: Tensor | None
    ) -> Gradients:
        attr, rast, rast_db, tri = saved
        if grad_out_da is None or rast_db is None:
            rast_db = grad_out_da = None
        grad_attr, grad_rast, grad_rast_db = map(
            gradient_for, (attr, rast, rast_db), ctx.needs_input_grad
        )
        desc = h.rs_interpolate_desc(
            channels=attr.shape[-1],
            attributes=attr.data_ptr(),
            rast=rast.data_ptr(),
            rast_db=address(rast_db),
            grad_out=address(grad_out),
            grad_out_da=address(grad_out_da),
            grad_attributes=address(grad_attr),
            grad_rast=address(grad_rast),
            grad_rast_db=address(grad_rast_db),
        )
        run("rs_tensor_interpolate_backward", attr.device, geometry_of(rast.shape, attr, tri), desc)
        return grad_attr, grad_rast, grad_rast_db, None


def _listed_channels(diff_attrs: Sequence[int] | Tensor, channels: int) -> list[int]:
    listed = diff_attrs.tolist() if hasattr(diff_attrs, "tolist") else diff_attrs
    if not isinstance(listed, list | tuple | range) or not all(
        each in range(-channels, channels) for each in listed
    ):
        raise ArgumentError(
            f"diff_attrs must be 'all' or a list among attr's {channels} channels, not {listed!r}"
        )
    return [int(each) % channels for each in listed]


@torch.compiler.disable
def interpolate(
    attr: Tensor,
    rast: Tensor,
    tri: Tensor,
    rast_db: Tensor | None = None,
    diff_attrs: str | Sequence[int] | None = None,
) -> tuple[Tensor, Tensor]:
    """Gives the attributes as [N, H, W, C], and (d/dX, d/dY) of each channel in `diff_attrs`.

    `attr` is [N, V, C], or [1, V, C] or [V, C] for all images. `diff_attrs` is "all" or a list of
    channels, and needs `rast_db`.
    """
    rast = floats("rast", rast, None, ("N", "H", "W", 4))
    device = rast.device
    attr = floats("attr", attr, device, ("V", "C"), (1, "V", "C"), (rast.shape[0], "V", "C"))
    tri = triangles(tri, device)
    every = list(range(attr.shape[-1]))
    if isinstance(diff_attrs, str) and diff_attrs == "all":
        listed = every
    else:
        listed = [] if diff_attrs is None else _listed_channels(diff_attrs, len(every))
    if not listed:
        rast_db = None
    elif rast_db is None:
        raise ArgumentError("diff_attrs needs rast_db")
    else:
        rast_db = floats("rast_db", rast_db, device, rast.shape)
    out, out_da = _Interpolate.apply(attr, rast, rast_db if listed == every else None, tri)
    if listed and listed != every:
        # Indexing by the list would copy it from the host, which a CUDA graph cannot capture.
        chosen = torch.stack([attr[..., each] for each in listed], dim=-1)
        _, out_da = _Interpolate.apply(chosen, rast, rast_db, tri)
    return out, out_da
