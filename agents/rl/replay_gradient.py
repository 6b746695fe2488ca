"""Differentiation of the log-probabilities of finished episodes, one minibatch at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor, nn

# Recomputes the flattened (steps, episodes) log-probabilities, as consecutive minibatches.
ReplayFunction = Callable[[], Iterator[Tensor]]


def attach_replay_gradient(log_prob: Tensor, policy: nn.Module, replay: ReplayFunction) -> Tensor:
    """Make `log_prob` differentiable with respect to the parameters of `policy`.

    No activations are stored. The backward pass calls `replay` to recompute them.
    """
    trainable_parameters = [
        parameter for parameter in policy.parameters() if parameter.requires_grad
    ]
    attach_gradient: Any = _ReplayGradient.apply
    return attach_gradient(log_prob, replay, *trainable_parameters)


class _ReplayGradient(torch.autograd.Function):
    """An identity function whose backward pass recomputes its input by minibatch."""

    @staticmethod
    def forward(ctx: Any, log_prob: Tensor, replay: ReplayFunction, *parameters: Tensor) -> Tensor:
        """Return a copy of `log_prob`, and save `replay` and `parameters` in `ctx`."""
        ctx.replay = replay
        ctx.save_for_backward(*parameters)
        return log_prob.clone()

    @staticmethod
    def backward(ctx: Any, output_gradient: Tensor) -> tuple[Tensor | None, ...]:
        """Backpropagate `output_gradient` to the parameters in `ctx`, summing over minibatches."""
        parameters = ctx.saved_tensors
        remaining_gradient = output_gradient.flatten()
        totals: list[Tensor | None] = [None] * len(parameters)
        with torch.enable_grad():
            for log_prob in ctx.replay():
                weights, remaining_gradient = remaining_gradient.tensor_split([len(log_prob)])
                if not log_prob.requires_grad:  # The policy may use no parameter in some steps.
                    continue
                gradients = torch.autograd.grad(log_prob, parameters, weights, allow_unused=True)
                totals = list(map(_add_optional_tensors, totals, gradients))
        return None, None, *totals


def _add_optional_tensors(first: Tensor | None, second: Tensor | None) -> Tensor | None:
    """Return `first` + `second`. If one of them is None, return the other."""
    if first is None:
        return second
    if second is None:
        return first
    return first + second
