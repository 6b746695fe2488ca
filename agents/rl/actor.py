"""Inference with a built-in network for custom search algorithms, through the compiled kernels."""

from collections.abc import Mapping

import numpy as np
import torch

from chipplace_env.core.errors import ChipplaceError, StrPath
from chipplace_env.core.geometry import Array
from chipplace_env.problem.problem import Problem

from ..networks.builtin_networks import (
    BuiltinNetwork,
    StepPolicy,
    make_evaluator,
    make_step_policy,
    supports_compiled_rollouts,
)
from ..networks.design_graph import build_graph, infer_refining
from ..networks.torch_settings import use_default_tensor_types
from ..networks.wrapped_modules import copy_network
from ..rollouts.action_distribution import (
    DETERMINISTIC_ACTION,
    allocate_action_sample,
    get_observation_grid_shape,
    get_problem_grid_shape,
    get_wire_vectors,
    sample_actions,
)
from ..storage.weights import PRETRAINED_WEIGHTS, load_weights


class Actor:
    """Selects actions for one problem, without gradients. The design's encoding is cached.

    It runs a copy of the network in evaluation mode. Call it with one observation of either
    environment, or with a batch. It reads `current`, `nodes`, `action_mask`, and either `grid` or
    `wire_x` and `wire_y`.

    Args:
        problem: The problem that the observations come from.
        weights: A weights file, a GNNActorCritic or a PlacementNetwork. By default, the
            pre-trained weights.

    Raises:
        ChipplaceError: If the network is of another class, or overrides the forward pass.
    """

    def __init__(
        self, problem: Problem, weights: StrPath | BuiltinNetwork = PRETRAINED_WEIGHTS
    ) -> None:
        if isinstance(weights, torch.nn.Module):
            network = copy_network(weights).eval()
        else:
            network = load_weights(weights).eval()
        if not supports_compiled_rollouts(network):
            raise ChipplaceError(
                "Actor needs a GNNActorCritic or PlacementNetwork with the built-in forward pass "
                f"as `weights`, got {type(network).__name__}: call that module directly"
            )
        self.problem = problem
        self.network = network
        # By whether they refine: each policy, and the number of rows that it has memory for.
        self._step_policies: dict[bool, tuple[StepPolicy, int]] = {}

    def __call__(
        self, observation: Mapping[str, Array], rng: np.random.Generator | None = None
    ) -> Array:
        """Return the most probable action for `observation`, or one sampled with `rng` if given.

        For a batch of observations, the result is (envs,) int64.
        """
        if observation["current"].ndim == 1:
            return self({key: array[None] for key, array in observation.items()}, rng)[0]
        self._check_observation(observation)
        current = observation["current"][:, 0]
        nodes = observation["nodes"]
        env_count = len(nodes)
        policy = self._get_step_policy(infer_refining(observation), env_count)

        grid_shape = get_problem_grid_shape(self.problem)
        logit_parameters = np.empty((env_count, grid_shape.parameter_count), np.float32)
        for macro in set(current.tolist()):  # The policy evaluates one current macro at a time.
            rows = current == macro
            group_nodes = nodes[rows]
            group_slice = slice(0, len(group_nodes))
            logit_parameters[rows] = policy(0, macro, group_slice, {"nodes": group_nodes})

        mask = observation["action_mask"].astype(np.int8, copy=False)
        uniform = np.full(env_count, DETERMINISTIC_ACTION) if rng is None else rng.random(env_count)
        wire_x, wire_y = map(np.ascontiguousarray, get_wire_vectors(observation))
        sample = allocate_action_sample(env_count, parameter_count=grid_shape.parameter_count)
        return sample_actions(logit_parameters, mask, wire_x, wire_y, uniform, sample).action

    def _check_observation(self, observation: Mapping[str, Array]) -> None:
        """Raise ChipplaceError if the batch `observation` cannot come from `self.problem`."""
        expected_shape = get_problem_grid_shape(self.problem)
        actual_shape = get_observation_grid_shape(observation)
        macro_count = len(self.problem.order)
        node_count = observation["nodes"].shape[1]
        max_current = observation["current"][:, 0].max()
        if actual_shape != expected_shape or node_count < macro_count or max_current >= macro_count:
            raise ChipplaceError(
                f"observation does not match {self.problem.design.name}: expected {macro_count} "
                f"macros on {expected_shape}, got {node_count} nodes on {actual_shape} with "
                f"`current` up to {max_current}"
            )

    def _get_step_policy(self, refining: bool, env_count: int) -> StepPolicy:
        """Return the cached policy for `refining`, rebuilt if too small for `env_count` rows."""
        policy, max_env_count = self._step_policies.get(refining, (None, 0))
        if policy is None or max_env_count < env_count:
            with use_default_tensor_types(), torch.no_grad():
                graph = build_graph(self.problem)
                grid_shape = get_problem_grid_shape(self.problem)
                encoding = make_evaluator(self.network).encode_design(graph, grid_shape, refining)
            policy = make_step_policy(self.network, encoding, 1, env_count)
            self._step_policies[refining] = policy, env_count
        return policy
