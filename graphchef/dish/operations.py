"""The network's operations whose gradients are written out, to pass over the colours fewer times."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from graphchef.dish.kernels import EPSILON


def activate(centred: Tensor, variance: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    gain = scale * (variance + EPSILON).rsqrt()
    return torch.addcmul(shift[:, None], centred, gain[:, None]).relu_()


def normalise(hidden: Tensor, shares: Tensor, scale: Tensor, shift: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Batch norm, weighted by `shares`, then ReLU. Also gives the mean and variance that it measured."""
    active, mean, variance = _Normalise.apply(hidden, shares, scale, shift)  # type: ignore[no-untyped-call]
    return active, mean, variance


class _Normalise(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, hidden: Tensor, shares: Tensor, scale: Tensor, shift: Tensor) -> tuple[Tensor, ...]:
        mean = hidden @ shares
        centred = hidden - mean[:, None]
        variance = centred.square() @ shares
        active = activate(centred, variance, scale, shift)
        ctx.save_for_backward(centred, active, shares, scale, (variance + EPSILON).rsqrt())
        ctx.mark_non_differentiable(mean, variance)
        return active, mean, variance

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, Tensor, Tensor]:
        centred, active, shares, scale, inverse = ctx.saved_tensors
        passed = active.sign().mul_(gradients[0])
        scratch = passed * centred
        of_shift, of_scale = passed.sum(dim=1), scratch.sum(dim=1) * inverse
        # What reaches a row through the mean and the variance, in proportion to its share.
        torch.addcmul(of_shift[:, None], centred, (of_scale * inverse)[:, None], out=scratch)
        return (
            passed.addcmul_(scratch, shares, value=-1).mul_((scale * inverse)[:, None]),
            None,
            of_scale,
            of_shift,
        )


def choose(logits: Tensor, noise: float) -> Tensor:
    """The hard straight-through Gumbel-softmax: states x colours in, one-hot colours x states out."""
    if noise:
        logits = logits.add(torch.rand_like(logits).clamp_(min=1e-12).log_().neg_().log_(), alpha=-noise)
    chosen: Tensor = _StraightThrough.apply(logits)  # type: ignore[no-untyped-call]
    return chosen


class _StraightThrough(torch.autograd.Function):
    """The argmax going forward, with ties to the lowest state, and the softmax's gradient going back."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor) -> Tensor:
        ctx.save_for_backward(logits)
        identity = torch.eye(len(logits), dtype=logits.dtype, device=logits.device)
        return identity.index_select(0, logits.max(dim=0).indices)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Tensor:
        soft = ctx.saved_tensors[0].softmax(dim=0)
        weighted: Tensor = soft * gradients[0].T.contiguous()
        return weighted.addcmul_(soft, weighted.sum(dim=0), value=-1)
