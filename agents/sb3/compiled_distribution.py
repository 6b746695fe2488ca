"""The action distribution for a batch of logit parameters, with no logit built for each action."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch import Tensor

from chipplace_env.core.geometry import Array

from ..networks.entropy import compute_entropy, compute_entropy_gradient
from ..rollouts.action_distribution import (
    DETERMINISTIC_ACTION,
    FORCED_ACTION,
    ActionSample,
    allocate_action_sample,
    get_wire_vectors,
    sample_actions,
)
from .rollout_buffer import PACKED_MASK_KEY

_MASK_CHUNK_BYTES = 2**20  # Masks are unpacked in chunks of this size, to stay in the CPU cache.


def convert_masks(action_masks: Any, batch_size: int, action_count: int) -> Array:
    """Return `action_masks` as a contiguous (`batch_size`, `action_count`) int8 array.

    If it is None, every action is legal.
    """
    if action_masks is None:
        return np.ones((batch_size, action_count), np.int8)
    if isinstance(action_masks, Tensor):
        action_masks = action_masks.numpy(force=True)
    masks = np.asarray(action_masks)
    if masks.itemsize != 1:
        masks = masks != 0
    return np.ascontiguousarray(masks).view(np.int8).reshape(-1, action_count)


class CompiledDistribution:
    """Samples and evaluates actions with numba kernels, and connects the results to autograd.

    Args:
        logit_parameters: (batch, parameters).
        observation: the batch that they were computed from.
        action_masks: (batch, actions), or None if every action is legal. It is ignored if
            `observation` is from CompactRolloutBuffer, which holds its own masks.
        action_count: the size of the action space.
        thread_count: the number of threads for a minibatch from CompactRolloutBuffer.
    """

    def __init__(
        self,
        logit_parameters: Tensor,
        observation: dict[str, Any],
        action_masks: Any,
        action_count: int,
        thread_count: int = 1,
    ) -> None:
        self.logit_parameters = logit_parameters
        self.parameter_array = logit_parameters.numpy(force=True)
        self.wire_x, self.wire_y = (
            np.ascontiguousarray(wire.numpy(force=True)) for wire in get_wire_vectors(observation)
        )
        self.packed_masks = observation.get(PACKED_MASK_KEY)
        self.action_masks = action_masks
        self.action_count = action_count
        self.thread_count = thread_count

    def sample_actions(self, deterministic: bool) -> tuple[Tensor, Tensor]:
        """Return (batch,) actions, the most probable if `deterministic`, and log-probabilities."""
        batch_size = len(self.parameter_array)
        if deterministic:
            uniform = np.full(batch_size, DETERMINISTIC_ACTION)
        else:
            uniform = torch.rand(batch_size, dtype=torch.float64).numpy()
        actions, log_prob, _ = self._run_kernel(uniform, 0)
        return actions, log_prob

    def evaluate_actions(self, actions: Tensor) -> tuple[Tensor, Tensor]:
        """Return the (batch,) log-probabilities of `actions`, and the entropies."""
        uniform = np.full(len(self.parameter_array), FORCED_ACTION)
        _, log_prob, gradient = self._run_kernel(uniform, actions.numpy(force=True).ravel())
        entropy = compute_entropy(
            self.logit_parameters, log_prob, gradient, self._compute_entropy_gradient
        )
        return log_prob, entropy

    def _run_kernel(self, uniform: Array, actions: Array | int) -> tuple[Tensor, Tensor, Tensor]:
        """Return the fields of an ActionSample as tensors, of which `log_prob` is differentiable.

        `uniform` is as in `sample_actions`, and `actions` holds those that it forces.
        """
        sample = allocate_action_sample(len(uniform), parameter_count=self.parameter_array.shape[1])
        sample.action[:] = actions

        def sample_chunk(rows: slice, masks: Array) -> None:
            sample_rows = ActionSample(*(field[rows] for field in sample))
            wires = self.wire_x[rows], self.wire_y[rows]
            sample_actions(self.parameter_array[rows], masks, *wires, uniform[rows], sample_rows)

        self._process_mask_chunks(sample_chunk)
        parameters = self.logit_parameters
        selected_actions, log_prob, gradient = (
            torch.from_numpy(field).to(parameters.device) for field in sample
        )
        if parameters.requires_grad:
            # This adds zero to `log_prob`, and attaches the gradient that the kernel computed.
            log_prob = log_prob + ((parameters - parameters.detach()) * gradient).sum(dim=1)
        return selected_actions, log_prob, gradient

    def _compute_entropy_gradient(self) -> Array:
        """Return the (batch, parameters) gradient of the entropies."""
        gradient = np.empty_like(self.parameter_array)

        def fill_chunk(rows: slice, masks: Array) -> None:
            wires = self.wire_x[rows], self.wire_y[rows]
            gradient[rows] = compute_entropy_gradient(self.parameter_array[rows], masks, *wires)

        self._process_mask_chunks(fill_chunk)
        return gradient

    def _process_mask_chunks(self, process: Callable[[slice, Array], None]) -> None:
        """Call `process` with slices of the batch, each with its (rows, actions) int8 masks."""
        batch_size = len(self.parameter_array)
        if self.packed_masks is None:
            process(slice(None), convert_masks(self.action_masks, batch_size, self.action_count))
            return
        packed_masks = self.packed_masks.numpy(force=True)
        chunk_size = max(_MASK_CHUNK_BYTES // self.action_count, 1)

        def process_chunk(start: int) -> None:
            rows = slice(start, start + chunk_size)
            masks = np.unpackbits(packed_masks[rows], axis=1, count=self.action_count)
            process(rows, masks.view(np.int8))

        starts = range(0, batch_size, chunk_size)
        with ThreadPoolExecutor(self.thread_count) as pool:
            is_parallel = self.thread_count > 1 and len(starts) > 1
            list((pool.map if is_parallel else map)(process_chunk, starts))
