"""Runs the tensor calls of rastrum.h on PyTorch's stream, with its allocator's scratch memory."""

import ctypes as c
from collections.abc import Sequence

import torch
from torch import Tensor

from rastrum import _header as h
from rastrum._library import exception, lib


def address(tensor: Tensor | None) -> int | None:
    return None if tensor is None else int(tensor.data_ptr())


def geometry_of(images: Sequence[int], vertices: Tensor, tri: Tensor) -> c.Structure:
    """`images` starts with their count, height and width."""
    sizes = vertices.shape
    geometry: c.Structure = h.rs_tensor_geometry(
        images=images[0],
        height=images[1],
        width=images[2],
        triangle_count=tri.shape[0],
        vertex_count=sizes[-2],
        shares_vertices=len(sizes) == 2 or sizes[0] == 1,
        triangles=tri.data_ptr(),
    )
    return geometry


def run(name: str, device: torch.device, *arguments: object, needs_scratch: bool = True) -> None:
    """`needs_scratch=False` saves measuring, for a call that never takes any."""
    call = h.rs_tensor_call(deterministic=torch.are_deterministic_algorithms_enabled())
    if device.type == "cuda":
        call.on_device, call.device = True, device.index
        call.stream = torch.cuda.current_stream(device.index).cuda_stream
    else:
        call.threads = torch.get_num_threads()
    function, error = getattr(lib, name), h.rs_error()
    passed = [
        c.byref(each) if isinstance(each, c.Structure) else each
        for each in (call, *arguments, error)
    ]
    if needs_scratch:
        call.measure = True
        if not function(*passed):
            raise exception(error)
        call.measure = False
        if call.scratch_bytes:
            # The allocator reuses it only for later work on the same stream.
            scratch = torch.empty(call.scratch_bytes, dtype=torch.uint8, device=device)
            call.scratch = scratch.data_ptr()
    if not function(*passed):
        raise exception(error)
