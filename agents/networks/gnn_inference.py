"""GNNActorCritic on many states of one design, which it encodes only once."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from chipplace_env.core.geometry import Array

from ..rollouts.action_distribution import ActionGridShape
from .design_graph import POSITION_FEATURES, DesignGraph
from .gnn_actor_critic import (
    DesignInputs,
    GNNActorCritic,
    MacroOutputs,
    compute_logit_parameters,
    compute_values,
)
from .policy import get_device

# The surrogate is computed in chunks of about this many logit parameters, which fit in the CPU
# cache. Their number is limited, because each one's backward pass allocates a table of all macros.
_CHUNK_SIZE = 200_000
_MAX_CHUNK_COUNT = 32


class GNNEncoding:
    """The network's `inputs` and `outputs` for one design."""

    def __init__(self, inputs: DesignInputs, outputs: MacroOutputs) -> None:
        self.inputs = inputs
        self.outputs = outputs

    @cached_property
    def array_encoding(self) -> "GNNEncoding":
        """This encoding with NumPy arrays in place of the tensors."""
        return GNNEncoding(
            DesignInputs(*(field.numpy(force=True) for field in self.inputs)),
            MacroOutputs(*(field.numpy(force=True) for field in self.outputs)),
        )

    def evaluate_states(self, current: Any, state: Any) -> tuple[Any, Any]:
        """Return the logit parameters and the values, as in `DesignEvaluator.evaluate_states`.

        `current` and `state` are tensors or arrays, as the fields of this encoding are.
        """
        macro = 0, current
        centers = state[..., 1:]
        neighbor_centers = centers[np.arange(len(current))[:, None], self.inputs.neighbors[macro]]
        return (
            compute_logit_parameters(self.inputs, self.outputs, macro, neighbor_centers),
            compute_values(self.inputs, self.outputs, centers),
        )


class GNNEvaluator:
    """The DesignEvaluator of the GNNActorCritic `network`. It keeps the last design's inputs."""

    def __init__(self, network: GNNActorCritic) -> None:
        self.network = network
        self._cached_inputs: tuple[DesignGraph, tuple[Any, ...], DesignInputs] | None = None

    def encode_design(
        self, graph: DesignGraph, shape: ActionGridShape, refining: bool
    ) -> GNNEncoding:
        """Encode `graph` for the action grid `shape`, and for refinement if `refining`."""
        device = get_device(self.network)
        key = shape, refining, device, torch.is_inference_mode_enabled()
        cached = self._cached_inputs
        if cached is None or cached[0] is not graph or cached[1] != key:
            observation = graph.to(device).convert_to_observation()
            mode = torch.tensor([refining], device=device)
            inputs = self.network.prepare_inputs(observation, shape, mode)
            cached = self._cached_inputs = graph, key, inputs
        return GNNEncoding(cached[2], self.network.encode_macros(cached[2]))

    def evaluate_states(
        self, encoding: GNNEncoding, current: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return logit parameters and values from `encoding`, the `current` macros and `state`."""
        if torch.is_grad_enabled() or not state.is_cpu:
            return encoding.evaluate_states(current, state)
        parameters, values = encoding.array_encoding.evaluate_states(current.numpy(), state.numpy())
        return torch.from_numpy(parameters), torch.from_numpy(values)


class GNNStepPolicy:
    """The StepPolicy of a GNNActorCritic.

    Args:
        encoding: From `GNNEvaluator.encode_design`.
        step_count: The number of steps in an episode.
        episode_count: The batch size.
    """

    def __init__(self, encoding: GNNEncoding, step_count: int, episode_count: int) -> None:
        self.encoding = encoding
        self.array_encoding = encoding.array_encoding
        shape = step_count, episode_count, encoding.inputs.neighbors.shape[2], 2
        self.neighbor_centers = np.empty(shape, np.float32)

    def __call__(
        self, step: int, macro: int, env_slice: slice, observation: dict[str, Array]
    ) -> Array:
        """Return the (episodes, parameters) float32 logit parameters of `macro` at `step`.

        `observation` holds the episodes in `env_slice` of the batch. Only `nodes` is read.
        """
        inputs, outputs = self.array_encoding.inputs, self.array_encoding.outputs
        centers = self.neighbor_centers[step, env_slice]
        centers[:] = observation["nodes"][:, inputs.neighbors[0, macro], POSITION_FEATURES]
        return compute_logit_parameters(inputs, outputs, (0, macro), centers)

    def compute_surrogate(self, macro_sequence: Tensor, log_prob_gradient: Tensor) -> Tensor:
        """Implement `StepPolicy.compute_surrogate` for `macro_sequence` and `log_prob_gradient`."""
        inputs, outputs = self.encoding.inputs, self.encoding.outputs
        centers = torch.from_numpy(self.neighbor_centers).to(log_prob_gradient.device)
        chunk_count = min(math.ceil(log_prob_gradient.numel() / _CHUNK_SIZE), _MAX_CHUNK_COUNT)
        chunks = (
            tensor.chunk(chunk_count) for tensor in (macro_sequence, centers, log_prob_gradient)
        )
        surrogates = []
        for macros, neighbor_centers, gradient in zip(*chunks, strict=True):
            macro = 0, macros[:, None]
            parameters = compute_logit_parameters(inputs, outputs, macro, neighbor_centers)
            surrogates.append((parameters * gradient).sum(dim=2))
        return torch.cat(surrogates)
