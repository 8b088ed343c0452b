"""Checks of the callers' tensors, which give them back as the C calls need them."""

import functools
from collections.abc import Sequence

import torch
from torch import Tensor

from rastrum.errors import ArgumentError, LimitError

# A size, or the name of one that is free.
Shape = tuple[int | str, ...]

LARGEST_INT32 = 2**31 - 1


def packed(tensor: Tensor) -> Tensor:
    """Contiguous, and aligned for vector loads."""
    tensor = tensor.contiguous()
    return tensor.clone() if tensor.data_ptr() % 16 else tensor


def _fits(sizes: Sequence[int], shape: Shape) -> bool:
    return len(sizes) == len(shape) and all(
        size == wanted or isinstance(wanted, str) for size, wanted in zip(sizes, shape, strict=True)
    )


@functools.lru_cache(maxsize=256)  # a training loop asks the same at every step
def _check_shape(name: str, sizes: tuple[int, ...], shapes: tuple[Shape, ...]) -> None:
    if not any(_fits(sizes, shape) for shape in shapes):
        wanted = " or ".join(dict.fromkeys(f"[{', '.join(map(str, each))}]" for each in shapes))
        raise ArgumentError(f"{name} has shape {list(sizes)}, and must be {wanted}")
    if max(sizes) > LARGEST_INT32:  # ctypes would drop the high bits
        raise LimitError(f"{name} has shape {list(sizes)}; the limit is 2^31 along each dimension")


def check(
    name: str, tensor: Tensor, device: torch.device | None, shapes: tuple[Shape, ...]
) -> None:
    """`device` is that of the call's first tensor, or None for that tensor itself."""
    if not isinstance(tensor, Tensor) or tensor.layout is not torch.strided:
        raise ArgumentError(f"{name} must be a dense tensor, not {type(tensor).__name__}")
    if device is None:
        if not (tensor.is_cuda or tensor.is_cpu):
            raise ArgumentError(f"{name} is on {tensor.device}, and must be on the CPU or on CUDA")
    elif tensor.device != device:
        raise ArgumentError(f"{name} is on {tensor.device}, and must be on {device}")
    _check_shape(name, tensor.shape, shapes)


def floats(name: str, tensor: Tensor, device: torch.device | None, *shapes: Shape) -> Tensor:
    check(name, tensor, device, shapes)
    if tensor.dtype is not torch.float32:
        if tensor.dtype not in (torch.float16, torch.bfloat16):  # which autocast makes
            raise ArgumentError(f"{name} is {tensor.dtype}, and must be torch.float32")
        tensor = tensor.float()
    return packed(tensor)


def integers(name: str, tensor: Tensor, device: torch.device | None, shape: Shape) -> Tensor:
    check(name, tensor, device, (shape,))
    if tensor.dtype is not torch.int32:
        if tensor.dtype is not torch.int64:
            raise ArgumentError(f"{name} is {tensor.dtype}, and must be torch.int32 or torch.int64")
        tensor = tensor.clamp(-1, LARGEST_INT32).int()  # what is out of range stays so
    return packed(tensor)


def triangles(tri: Tensor, device: torch.device | None) -> Tensor:
    return integers("tri", tri, device, ("T", 3))
