"""The exact entropy of the distribution in `action_distribution`, and its gradient.

Each logit is `logit_parameters @ features(action)`. For any action a, the entropy is therefore
`logit_parameters @ (features(a) - expected features) - log_prob(a)`, whose terms `sample_actions`
has already computed. The gradient is minus the covariance of the features with the logit, which
needs another pass over the actions.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from chipplace_env.core.geometry import Array
from chipplace_env.jit.decorators import inline_kernel, kernel

from ..rollouts.action_distribution import ABUTMENT_WEIGHT_INDEX, WIRELENGTH_WEIGHT_INDEX
from ..rollouts.cell_sampler import NEGLIGIBLE_LOGIT_GAP, count_abutments


def compute_entropy(
    logit_parameters: Tensor,
    log_prob: Tensor,
    log_prob_gradient: Tensor,
    compute_gradient: Callable[[], Array],
) -> Tensor:
    """Return the (batch,) entropies, differentiable with respect to `logit_parameters`.

    Args:
        logit_parameters: (batch, parameters).
        log_prob: (batch,), from an ActionSample for those parameters.
        log_prob_gradient: (batch, parameters), from the same ActionSample.
        compute_gradient: Returns the (batch, parameters) gradient of the entropies. It is called
            only if a loss depends on the entropy, so `ent_coef=0` costs nothing.
    """
    entropy = (logit_parameters.detach() * log_prob_gradient).sum(dim=1) - log_prob.detach()
    attach_gradient: Any = _LazyGradient.apply
    return attach_gradient(logit_parameters, entropy.clamp(min=0), compute_gradient)


class _LazyGradient(torch.autograd.Function):
    """An identity function whose gradient is computed by a callback, and only if it is needed."""

    @staticmethod
    def forward(
        ctx: Any, logit_parameters: Tensor, entropy: Tensor, compute_gradient: Callable[[], Array]
    ) -> Tensor:
        """Return a copy of `entropy`, as a function of `logit_parameters`.

        `compute_gradient` is saved in `ctx` for the backward pass.
        """
        ctx.compute_gradient = compute_gradient
        ctx.input_shape = logit_parameters.shape
        return entropy.clone()

    @staticmethod
    def backward(ctx: Any, output_gradient: Tensor) -> tuple[Tensor, None, None]:
        """Return the input gradients. Skip the callback in `ctx` if `output_gradient` is 0."""
        if not output_gradient.any():
            return output_gradient.new_zeros(ctx.input_shape), None, None
        gradient = torch.from_numpy(ctx.compute_gradient()).to(output_gradient)
        return output_gradient[:, None] * gradient, None, None


def compute_entropy_gradient(
    logit_parameters: Array, mask: Array, wire_x: Array, wire_y: Array
) -> Array:
    """Return the (batch, parameters) float32 gradient of the entropy.

    `logit_parameters`, `mask`, `wire_x` and `wire_y` are as in `sample_actions`.
    """
    sample_count = len(mask)
    wire_x, wire_y = (wire.reshape(len(wire), -1, wire.shape[-1]) for wire in (wire_x, wire_y))
    wire = np.concatenate(
        [wire_x.reshape(sample_count, -1), wire_y.reshape(sample_count, -1)], axis=1
    )
    wirelength_weights = logit_parameters[:, WIRELENGTH_WEIGHT_INDEX, None].astype(np.float64)
    abutment_weights = logit_parameters[:, ABUTMENT_WEIGHT_INDEX].astype(np.float64)
    line_logits = logit_parameters[:, :WIRELENGTH_WEIGHT_INDEX] - wirelength_weights * wire
    masks = mask.reshape(sample_count, -1, wire_y.shape[-1], wire_x.shape[-1])
    moments = np.zeros((sample_count, 2, logit_parameters.shape[1]))
    _sum_moments(masks, line_logits, abutment_weights, moments)
    moments[..., WIRELENGTH_WEIGHT_INDEX] = -(
        moments[..., :WIRELENGTH_WEIGHT_INDEX] * wire[:, None]
    ).sum(axis=2)
    # Each action is in exactly one column, so the sums of the columns add up to the totals.
    totals = moments[..., : wire_x[0].size].sum(axis=2, keepdims=True)
    total_weight = np.where(totals[:, 0] > 0, totals[:, 0], 1.0)
    mean_features = moments[:, 0] / total_weight
    mean_logit = totals[:, 1] / total_weight
    return (mean_features * mean_logit - moments[:, 1] / total_weight).astype(np.float32)


@kernel
def _sum_moments(masks: Array, line_logits: Array, abutment_weights: Array, moments: Array) -> None:
    """Add the sums over legal actions of feature x weight, and of that x logit, to `moments`.

    An action's weight is exp(logit). Logits are relative to their maximum without abutment.

    Args:
        masks: (batch, flips, rows, columns) int8.
        line_logits: (batch, parameters - 2), each column's and then each row's term of a logit.
        abutment_weights: (batch,).
        moments: (batch, 2, parameters). The entries for the wirelength weight are not changed.
    """
    _, flip_count, row_count, column_count = masks.shape
    first_row_index = (2 if flip_count > 1 else 1) * column_count
    for index in range(len(masks)):
        mask = masks[index]
        logits = line_logits[index]
        sums = moments[index]
        abutment_weight = abutment_weights[index]
        max_column_logit = _find_max(logits[:first_row_index])
        max_logit = _find_max_legal_logit(mask, logits, first_row_index, max_column_logit)
        min_logit = -NEGLIGIBLE_LOGIT_GAP - 2 * abs(abutment_weight)
        for flip in range(flip_count):
            for row in range(row_count):
                row_index = first_row_index + (flip >> 1) * row_count + row
                row_logit = logits[row_index] - max_logit
                if row_logit + max_column_logit < min_logit:
                    continue
                for column in range(column_count):
                    column_index = (flip & 1) * column_count + column
                    logit = row_logit + logits[column_index]
                    if mask[flip, row, column] and logit >= min_logit:
                        abutment_count = count_abutments(mask[0], row, column)
                        logit += abutment_weight * abutment_count
                        weight = math.exp(logit)
                        for order, term in enumerate((weight, weight * logit)):
                            sums[order, column_index] += term
                            sums[order, row_index] += term
                            sums[order, ABUTMENT_WEIGHT_INDEX] += term * abutment_count


@inline_kernel
def _find_max(values: Array) -> float:
    """Return the maximum of the one-dimensional array `values`."""
    maximum = -math.inf
    for value in values:
        maximum = max(maximum, value)
    return maximum


@inline_kernel
def _find_max_legal_logit(
    mask: Array, logits: Array, first_row_index: int, max_column_logit: float
) -> float:
    """Return the maximum logit of a legal action without abutment, or -inf if none is legal.

    `mask` is (flips, rows, columns). `logits` holds the column logits, whose maximum is
    `max_column_logit`, and from `first_row_index` on the row logits.
    """
    flip_count, row_count, column_count = mask.shape
    max_logit = -math.inf
    for flip in range(flip_count):
        column_logits = logits[(flip & 1) * column_count :]
        for row in range(row_count):
            row_logit = logits[first_row_index + (flip >> 1) * row_count + row]
            if row_logit + max_column_logit > max_logit:
                for column in range(column_count):
                    if mask[flip, row, column]:
                        max_logit = max(max_logit, row_logit + column_logits[column])
    return max_logit
