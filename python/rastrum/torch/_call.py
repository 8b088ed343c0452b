"""Runs the tensor calls of rastrum.h on PyTorch's stream, with its allocator's scratch memory."""

import ctypes as c
from collections.abc import Sequence
from typing import Any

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


def stream_of(device: torch.device) -> int:
    """The current one, found as compiled PyTorch code finds it: the public call is much slower."""
    return int(torch._C._cuda_getCurrentRawStream(device.index))  # noqa: SLF001


def run(name: str, device: torch.device, *arguments: Any, needs_scratch: bool = False) -> None:
    """`arguments` are structs and addresses. Any deterministic call may need scratch memory."""
    deterministic = torch.are_deterministic_algorithms_enabled()
    if device.type == "cuda":
        call = h.rs_tensor_call(True, deterministic, False, device.index, 0, stream_of(device))
    else:
        call = h.rs_tensor_call(deterministic=deterministic, threads=torch.get_num_threads())
    function, error = getattr(lib, name), h.rs_error()
    passed = [
        each if each is None or type(each) is int else c.byref(each)
        for each in (call, *arguments, error)
    ]
    if needs_scratch or deterministic:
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
