"""The optimizer settings and the learning rate schedule that the learners share."""

from typing import Any, NamedTuple

import torch
from torch import nn

from ..networks.wrapped_modules import unwrap_module

ADAM_OPTIONS: dict[str, Any] = {"betas": (0.9, 0.99), "fused": True}
MAX_GRADIENT_NORM = 1.0


class LearningRateSchedule(NamedTuple):
    """A linear decay over the training, multiplied by a linear warm-up.

    Attributes:
        peak: The learning rate at the start, without the warm-up.
        warmup_updates: The number of updates over which the warm-up factor rises to 1.
        final_fraction: The learning rate at the end, as a fraction of `peak`.
    """

    peak: float
    warmup_updates: int = 1
    final_fraction: float = 0.1

    def compute_rate(self, update: int, progress: float) -> float:
        """Return the learning rate of `update`, counted from 1, at a `progress` from 0 to 1."""
        warmup_factor = min(update / self.warmup_updates, 1)
        decay_factor = 1 - (1 - self.final_fraction) * progress
        return self.peak * warmup_factor * decay_factor


def scale_learning_rate(default_rate: float, network: nn.Module) -> float:
    """Return a learner's `default_rate` times the `learning_rate_factor` of `network`, if any."""
    return default_rate * getattr(unwrap_module(network), "learning_rate_factor", 1.0)


def make_optimizer(network: nn.Module) -> torch.optim.Adam:
    """Create Adam for the parameters of `network`. `apply_gradients` sets its learning rate."""
    return torch.optim.Adam(network.parameters(), **ADAM_OPTIONS)


def apply_gradients(optimizer: torch.optim.Adam, learning_rate: float) -> None:
    """Clip the gradients, take one step of `optimizer` at `learning_rate`, and clear them."""
    (parameter_group,) = optimizer.param_groups
    parameter_group["lr"] = learning_rate
    torch.nn.utils.clip_grad_norm_(parameter_group["params"], MAX_GRADIENT_NORM)
    optimizer.step()
    optimizer.zero_grad()
