"""Collection of episodes under a torch policy, with differentiable log-probabilities."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from chipplace_env.core.geometry import Array

from ..core.run import Run
from ..networks.builtin_networks import (
    BuiltinNetwork,
    StepPolicy,
    get_mean_field_placer,
    make_evaluator,
    make_step_policy,
    supports_compiled_rollouts,
)
from ..networks.design_graph import OPTIONAL_GRAPH_KEYS, DesignGraph, build_graph
from ..networks.encoding_cache import DesignEvaluator
from ..networks.placement_network import PlacementNetwork
from ..networks.policy import compute_logits_and_values, get_device, get_observation_keys
from ..networks.prior.mean_field_placer import perturb_hyperparameters
from ..rollouts.action_distribution import get_problem_grid_shape
from ..rollouts.collector import RolloutBatch, RolloutCollector
from ..rollouts.episode_loop import replay_transitions
from ..rollouts.episode_spec import EpisodeSpec
from ..rollouts.infeasibility_recovery import run_deterministic_episode
from ..rollouts.logit_sampler import WIRE_KEYS, LogitParameterFunction, LogitSampler
from .replay_gradient import attach_replay_gradient

_FALLBACK_PRIOR_COUNT = 4  # Perturbed priors to try after an infeasible deterministic episode.
# Limits on the observations in one call of a module.
_MAX_MINIBATCH_BYTES = 2**20
_MAX_MINIBATCH_ROWS = 2048
_MIN_MINIBATCH_ROWS = 4  # From this limit on, an even split never gives BatchNorm a single row.


class PolicyRollouts(ABC):
    """Collects batches of episodes under a torch policy.

    Collecting sets the policy's mode. Training mode is used only in passes that compute gradients.

    Args:
        collector: The collector that runs the episodes.

    Attributes:
        temperature: The softmax temperature. Change it only while gradients are disabled.
    """

    temperature = 1.0

    def __init__(self, collector: RolloutCollector) -> None:
        self.collector = collector

    @property
    def episode_spec(self) -> EpisodeSpec:
        """The episodes that the collector runs."""
        return self.collector.episode_spec

    @abstractmethod
    def collect_batch(
        self, policy: Any, rng: np.random.Generator | None, replay_actions: Array | None = None
    ) -> RolloutBatch[Tensor]:
        """Run one batch of episodes under `policy`.

        Actions are sampled with `rng`. If it is None, each action is the most probable one. Episode
        0 is forced to take `replay_actions` (steps,), if they are given. The log-probabilities
        are differentiable if gradients are enabled.
        """

    def run_deterministic_episode(self, policy: Any, run: Run) -> float:
        """Run the deterministic episode of `policy`, submit it to `run`, and return its cost.

        The batch size must be 1.
        """
        with torch.no_grad():
            batch = self.collect_batch(policy, None)
        self.episode_spec.submit_episodes(run, batch.action, batch.cost)
        return float(batch.cost[0])


def convert_to_arrays(batch: RolloutBatch[Tensor]) -> RolloutBatch[Array]:
    """Return `batch` with its log-probabilities as a NumPy array, without their gradient."""
    return batch.with_log_prob(batch.log_prob.detach().cpu().numpy())


def make_policy_rollouts(
    policy: nn.Module,
    episode_spec: EpisodeSpec,
    episode_count: int,
    cores: int = 1,
    use_optional_keys: bool = True,
) -> PolicyRollouts:
    """Create CompiledRollouts if `policy` supports them, and otherwise ModuleRollouts.

    Args:
        policy: The network.
        episode_spec: The episodes to run.
        episode_count: The batch size.
        cores: The maximum number of threads of CompiledRollouts.
        use_optional_keys: If False, CompiledRollouts build the graph from only the keys of the
            default observation.
    """
    if supports_compiled_rollouts(policy):
        graph = build_graph(episode_spec.problem, OPTIONAL_GRAPH_KEYS if use_optional_keys else ())
        is_stateless = isinstance(policy, PlacementNetwork) and policy.board is None
        keys = WIRE_KEYS if is_stateless and not episode_spec.refining else (*WIRE_KEYS, "nodes")
        return CompiledRollouts(RolloutCollector(episode_spec, episode_count, keys, cores), graph)
    return ModuleRollouts(episode_spec, episode_count, get_observation_keys(policy))


class ModuleRollouts(PolicyRollouts):
    """Rollouts for any module, whose `forward` is called at every step.

    As in Stable-Baselines3, actions are sampled in evaluation mode without gradients. The backward
    pass replays them, and calls the module in training mode on one minibatch at a time.

    Args:
        episode_spec: The episodes to run.
        episode_count: The batch size.
        observation_keys: The keys to pass to the module, including `action_mask`.
    """

    def __init__(
        self, episode_spec: EpisodeSpec, episode_count: int, observation_keys: Sequence[str]
    ) -> None:
        # One thread: a module need not be thread-safe, and torch's gradient mode is per thread.
        super().__init__(RolloutCollector(episode_spec, episode_count, observation_keys, cores=1))

    def collect_batch(
        self,
        policy: nn.Module,
        rng: np.random.Generator | None,
        replay_actions: Array | None = None,
    ) -> RolloutBatch[Tensor]:
        """Run one batch. `policy`, `rng` and `replay_actions` are as in the base class."""
        policy.eval()

        @torch.no_grad()
        def sample_module_actions(
            step: int, _env_slice: slice, observation: dict[str, Array], _mask: Array
        ) -> tuple[Array, Array]:
            minibatches = self._compute_log_probs(policy, observation)
            log_probs = torch.cat([minibatch for _, minibatch in minibatches]).cpu()
            actions = _select_actions(log_probs, rng)
            if replay_actions is not None:
                actions[0] = int(replay_actions[step])
            return actions.numpy(), log_probs.gather(1, actions[:, None])[:, 0].numpy()

        batch = self.collector.collect_rollouts(sample_module_actions)
        log_prob = torch.from_numpy(batch.log_prob).to(get_device(policy))
        replay = partial(self._replay_minibatches, policy, self.episode_spec, batch.action)
        return batch.with_log_prob(attach_replay_gradient(log_prob, policy, replay))

    def _replay_minibatches(
        self, policy: nn.Module, episode_spec: EpisodeSpec, actions: Array
    ) -> Iterator[Tensor]:
        """Replay `actions` on `episode_spec`, and yield their log-probabilities under `policy`.

        `actions` is (steps, episodes). The results are differentiable, and are consecutive
        minibatches of the flattened array.
        """
        policy.train()
        (env,) = self.collector.envs
        first_observation, first_info = episode_spec.reset_envs(env)
        # The last step is skipped, because it would only compute the cost again.
        transitions = replay_transitions(env, (first_observation, first_info), actions[:-1])
        observations = chain([first_observation], (step.observation for step in transitions))
        step_count = max(_count_minibatch_rows(first_observation) // actions.shape[1], 1)
        for first_step in range(0, len(actions), step_count):
            steps = list(islice(observations, step_count))
            rows = {key: np.concatenate([step[key] for step in steps]) for key in first_observation}
            row_actions = actions[first_step : first_step + step_count].reshape(-1, 1)
            for row_slice, log_prob in self._compute_log_probs(policy, rows):
                action_indices = torch.as_tensor(row_actions[row_slice], device=log_prob.device)
                yield log_prob.gather(1, action_indices)[:, 0]

    def _compute_log_probs(
        self, policy: nn.Module, observation: dict[str, Array]
    ) -> Iterator[tuple[slice, Tensor]]:
        """Call `policy` on minibatches of `observation`.

        Yield each minibatch's slice of the rows, and its (rows, actions) log-probabilities.
        """
        row_count = len(observation["action_mask"])
        device = get_device(policy)
        minibatch_count = math.ceil(row_count / _count_minibatch_rows(observation))
        boundaries = [index * row_count // minibatch_count for index in range(minibatch_count + 1)]
        for row_slice in map(slice, boundaries, boundaries[1:]):
            tensors = {
                key: torch.as_tensor(array[row_slice], device=device)
                for key, array in observation.items()
            }
            logits = compute_logits_and_values(policy, tensors)[0]
            yield row_slice, (logits / self.temperature).log_softmax(dim=1)


def _select_actions(log_probs: Tensor, rng: np.random.Generator | None) -> Tensor:
    """Sample an action for each row of `log_probs`. If `rng` is None, take the most probable."""
    if rng is None:
        return log_probs.argmax(dim=1)
    cdf = log_probs.double().exp().cumsum(dim=1)
    thresholds = torch.from_numpy(rng.random((len(cdf), 1))) * cdf[:, -1:]
    return torch.searchsorted(cdf, thresholds, right=True)[:, 0]


def _count_minibatch_rows(observation: dict[str, Array]) -> int:
    """Return the maximum number of rows like those of `observation` in one minibatch."""
    row_bytes = sum(array[0].nbytes for array in observation.values())
    return max(min(_MAX_MINIBATCH_BYTES // row_bytes, _MAX_MINIBATCH_ROWS), _MIN_MINIBATCH_ROWS)


class CompiledRollouts(PolicyRollouts):
    """Rollouts for the built-in networks, many times faster than ModuleRollouts.

    The episodes run without autograd. The sampling kernel also returns the gradient of
    each log-probability with respect to the logit parameters. One torch pass over all the steps
    then connects those gradients to the network's weights.

    Args:
        collector: The collector that runs the episodes. It must observe `WIRE_KEYS`, and `nodes` if
            the network reads the placement state.
        graph: The graph of the collector's problem.
    """

    def __init__(self, collector: RolloutCollector, graph: DesignGraph) -> None:
        super().__init__(collector)
        self.graph = graph
        self.evaluators: dict[nn.Module, DesignEvaluator] = {}  # For the last network only.
        self.grid_shape = get_problem_grid_shape(self.episode_spec.problem)

    def _make_step_policy(self, network: BuiltinNetwork) -> StepPolicy:
        """Set the mode of `network`, encode the design with it, and return its StepPolicy."""
        network.train(torch.is_grad_enabled())
        if network not in self.evaluators:
            self.evaluators = {network: make_evaluator(network)}
        encoding = self.evaluators[network].encode_design(
            self.graph, self.grid_shape, self.episode_spec.refining
        )
        return make_step_policy(network, encoding, *self.collector.batch_shape)

    def collect_batch(
        self,
        policy: BuiltinNetwork,
        rng: np.random.Generator | None,
        replay_actions: Array | None = None,
    ) -> RolloutBatch[Tensor]:
        """Run one batch. `policy`, `rng` and `replay_actions` are as in the base class."""
        step_policy = self._make_step_policy(policy)
        sampler = LogitSampler(self.collector, step_policy, rng, replay_actions, self.temperature)
        batch = self.collector.collect_rollouts(sampler)
        device = get_device(policy)
        log_prob = torch.from_numpy(batch.log_prob).to(device)
        if torch.is_grad_enabled():
            surrogate = step_policy.compute_surrogate(
                torch.tensor(self.episode_spec.macro_sequence).to(device),
                torch.from_numpy(sampler.sample.log_prob_gradient).to(device),
            )
            log_prob = log_prob + (surrogate - surrogate.detach())  # Adds only the gradient.
        return batch.with_log_prob(log_prob)

    @torch.no_grad()
    def run_deterministic_episode(self, policy: BuiltinNetwork, run: Run) -> float:
        """Run the deterministic episode of `policy`, submit it to `run`, and return its cost.

        While `run` has no legal placement, variants of the policy are tried next.
        """
        fallback_policies = self._generate_fallback_policies(policy, run.random)
        return run_deterministic_episode(
            run, self.collector, self._make_step_policy(policy), fallback_policies
        )

    def _generate_fallback_policies(
        self, network: Any, rng: np.random.Generator
    ) -> Iterator[LogitParameterFunction]:
        """Yield `network` with priors of hyperparameters that `rng` perturbs, if it has a prior."""
        placer = get_mean_field_placer(network)
        if not (placer and placer.count_iterations(self.graph, self.grid_shape)):
            return
        device = get_device(network)
        candidates = perturb_hyperparameters(placer.log_hyperparameters, rng, _FALLBACK_PRIOR_COUNT)
        for prior in placer.compute_priors(self.graph, self.grid_shape, candidates):
            encoding = network.study(
                self.graph.to(device), self.grid_shape, prior.to(device), self.episode_spec.refining
            )
            yield make_step_policy(network, encoding, *self.collector.batch_shape)
