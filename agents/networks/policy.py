"""The policy interface: a torch module that maps observations to logits and values."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn

from chipplace_env.core.errors import ChipplaceError
from chipplace_env.envs.engine.observation_spec import DEFAULT_OBSERVATION_KEYS

from .dense_distribution import MASKED_LOGIT
from .migrating_module import MigratingModule

ObservationBatch = Mapping[str, Tensor]


class Policy(MigratingModule):
    """The base class of actor-critic networks for the learners.

    `forward` takes a batch of observations, as a dict of tensors with a leading batch axis. It
    returns float32 logits (batch, actions) and values (batch,). The caller masks the logits.

    Any module with such a `forward` can be trained. This class also records its constructor
    arguments, so that the network can be reconstructed from a weights file.

    Attributes:
        observes: The observation keys that the learners pass to `forward`, besides `action_mask`.
        learning_rate_factor: Multiplies each learner's default learning rate.
    """

    observes: Sequence[str] = DEFAULT_OBSERVATION_KEYS
    learning_rate_factor: ClassVar[float] = 1.0
    constructor_arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        """Create the instance, and record the constructor's `args` and `kwargs`."""
        policy = super().__new__(cls)
        policy.constructor_arguments = args, kwargs
        return policy


def get_observation_keys(policy: object) -> list[str]:
    """Return the sorted observation keys that `policy` receives, including `action_mask`."""
    return sorted({*getattr(policy, "observes", DEFAULT_OBSERVATION_KEYS), "action_mask"})


def get_device(policy: nn.Module) -> torch.device:
    """Return the device of the first parameter of `policy`, or the CPU if it has none."""
    return next((parameter.device for parameter in policy.parameters()), torch.device("cpu"))


def compute_logits_and_values(
    policy: nn.Module, observation: ObservationBatch
) -> tuple[Tensor, Tensor]:
    """Return the masked logits (batch, actions) and values (batch,) of `policy` on `observation`.

    Raises:
        ChipplaceError: If the output of `policy` is not a pair of tensors with those shapes.
    """
    mask = observation["action_mask"].bool()
    output = policy({**observation, "action_mask": mask})
    is_pair = isinstance(output, tuple | list) and len(output) == 2
    is_tensor_pair = is_pair and all(isinstance(item, Tensor) for item in output)
    if not is_tensor_pair or output[0].shape != mask.shape or output[1].numel() != len(mask):
        raise ChipplaceError(
            f"{type(policy).__name__} must return logits of shape {tuple(mask.shape)} "
            f"and values of shape ({len(mask)},)"
        )
    logits, values = output
    return torch.where(mask, logits.float(), MASKED_LOGIT), values.float().flatten()
