"""What the backward passes share."""

import functools
from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

import torch
from torch import Tensor

from ._checks import packed

Gradients: TypeAlias = tuple[Tensor | None, ...]


def gradient_for(tensor: Tensor | None, wanted: bool) -> Tensor | None:
    return torch.empty_like(tensor) if wanted and tensor is not None else None


class _RefuseDerivative(torch.autograd.Function):
    """Ties a gradient to its `sources`, so that differentiating it fails and does not give 0."""

    @staticmethod
    def forward(ctx: Any, gradient: Tensor, *sources: Tensor | None) -> Tensor:
        return gradient.clone()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> NoReturn:
        raise NotImplementedError("rastrum.torch has no second derivatives")


def first_order(backward: Callable[..., Gradients]) -> Callable[..., Gradients]:
    """Calls `backward` with the saved tensors, and with the outputs' gradients packed."""

    @functools.wraps(backward)
    def wrapper(ctx: Any, *incoming: Tensor | None) -> Gradients:
        saved = ctx.saved_tensors
        gradients = backward(ctx, saved, *[g if g is None else packed(g) for g in incoming])
        if not torch.is_grad_enabled():  # which create_graph=True turns on
            return gradients
        sources = (*saved, *incoming)
        return tuple(g if g is None else _RefuseDerivative.apply(g, *sources) for g in gradients)

    return wrapper
