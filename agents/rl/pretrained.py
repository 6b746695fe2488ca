"""The agents that run a fixed policy: a pre-trained one, or the mean-field planner."""

import copy
import math
from typing import Any

import torch
from torch import nn

from chipplace_env.core.errors import StrPath
from chipplace_env.envs.engine.design_arrays import build_design_arrays
from chipplace_env.envs.engine.netlist_observation import build_density_map
from chipplace_env.problem.problem import Problem

from ..core.run import Run
from ..core.runtime_estimates import measure_cpu_factor
from ..networks.builtin_networks import NetworkLike
from ..networks.design_graph import build_graph
from ..networks.gnn_actor_critic import GNNActorCritic
from ..networks.torch_settings import use_training_settings
from ..rollouts.collector import select_batch_size
from ..rollouts.episode_spec import EpisodeSpec
from ..storage.weights import PRETRAINED_WEIGHTS, load_weights
from .learner import (
    PASSES,
    Learner,
    estimate_layout_network_seconds,
    evaluate_policy,
    sample_until_deadline,
)
from .policy_rollouts import CompiledRollouts, make_policy_rollouts
from .prior_tuning import tune_prior_hyperparameters

# For refinement, in nats per step. The target falls linearly to 0 over the budget.
_INITIAL_TARGET_ENTROPY = 2.5
_TEMPERATURE_TIME_CONSTANT = 2  # log(temperature) falls by the excess entropy divided by this.
_MAX_GNN_MACRO_COUNT = 400  # The time of the GNN's rounds is quadratic: a few seconds at this size.
_GNN_BUDGET_FACTOR = 1.5  # A time budget must exceed their estimated time by this factor.


def _run_combined_episode(run: Run, episode_spec: EpisodeSpec, planner: Any, gnn: Any) -> float:
    """Submit to `run` the deterministic episode of `gnn` on `episode_spec`, and return its cost.

    The centers in the prior of `planner` replace the initial placement that `gnn` observes.
    """
    rollouts = make_policy_rollouts(gnn, episode_spec, 1)
    assert isinstance(rollouts, CompiledRollouts)
    prior = planner.mean_field_placer(rollouts.graph, rollouts.grid_shape)
    rollouts.graph = rollouts.graph._replace(fine_sketch=prior.centre)
    batch = rollouts.collect_batch(gnn, None)
    episode_spec.submit_episodes(run, batch.action, batch.cost)
    run.expect(0.0)  # The next iteration does not repeat the prior or the rounds.
    return float(batch.cost[0])


class Pretrained(Learner):
    """Runs one deterministic episode. With a larger budget, it also tunes the prior and samples.

    The result is the best episode. During refinement, each batch of samples starts from the best
    episode of the previous batch, and the softmax temperature is controlled so that the entropy
    falls over the budget.

    By default it combines this package's two networks. In the first episode the GNN starts its
    rounds from the planner's prior, if they apply to the problem. The planner runs all the others.

    Args:
        weights: A weights file or a network. By default, the weights in this package.
        device: The torch device of the network. "auto" selects a GPU if there is one.
        network: The class or an instance of the module to load the file `weights` into. With the
            default `weights`, "gnn" or "planner" selects that network alone.
        passes: The number of passes over the macros in a refinement episode.
    """

    combines_networks = False

    def __init__(
        self,
        weights: StrPath | nn.Module = PRETRAINED_WEIGHTS,
        device: str = "auto",
        network: NetworkLike | None = None,
        passes: int = PASSES,
    ) -> None:
        super().__init__(weights, device, network, passes)
        if weights == PRETRAINED_WEIGHTS:
            self.combines_networks = network is None

    @use_training_settings()
    def prepare(self, problem: Problem) -> None:
        """Compute the cached arrays and features of `problem`, outside the budget."""
        _ = build_design_arrays(problem), build_graph(problem)

    @torch.no_grad()
    def run_policy(self, run: Run, episode_spec: EpisodeSpec, network: nn.Module) -> None:
        """Spend `run` on `episode_spec`: one episode of the GNN if it applies, then `network`."""
        gnn = self._load_applicable_gnn(run, episode_spec)
        if gnn is None:
            return self._evaluate_and_sample_policy(run, episode_spec, network)
        first_cost = _run_combined_episode(run, episode_spec, network, gnn.to(self.device))
        if run.progress < 1 or run.best is None:
            self._evaluate_and_sample_policy(run, episode_spec, network)
        run.figures["policy_cost"] = first_cost

    def _load_applicable_gnn(self, run: Run, episode_spec: EpisodeSpec) -> nn.Module | None:
        """Return the pre-trained GNN if it should run the first episode of `episode_spec`.

        Its rounds model no refinement, flips, blockages or standard cells, and they must fit in
        the time budget of `run`.
        """
        problem = run.problem
        if not self.combines_networks or episode_spec.refining or problem.mirrors > 1:
            return None
        if len(problem.order) > _MAX_GNN_MACRO_COUNT or build_density_map(problem).any():
            return None
        gnn = load_weights(PRETRAINED_WEIGHTS, GNNActorCritic)
        seconds = self.least_seconds(problem) + estimate_layout_network_seconds(gnn, problem)
        required_seconds = _GNN_BUDGET_FACTOR * measure_cpu_factor() * seconds
        return None if 0 < (run.max_seconds or 0) < required_seconds else gnn

    def _evaluate_and_sample_policy(
        self, run: Run, episode_spec: EpisodeSpec, network: nn.Module
    ) -> None:
        """Evaluate `network` on `episode_spec`, and then sample for the rest of `run`."""
        episode_seconds = evaluate_policy(run, episode_spec, network)
        if run.progress < 1:
            network = copy.deepcopy(network)  # Tuning the prior modifies the network.
            self.train(run, episode_spec.with_best_start(run), network)
        if run.max_seconds:
            sample_until_deadline(run, episode_spec.with_best_start(run), network, episode_seconds)

    def train(self, run: Run, episode_spec: EpisodeSpec, network: nn.Module) -> None:
        """Tune the prior of `network`, then sample batches of `episode_spec` until `run` ends."""
        tune_prior_hyperparameters(run, episode_spec, network)
        episode_count = select_batch_size(episode_spec, run)
        rollouts = make_policy_rollouts(network, episode_spec, episode_count, run.cores)
        extra_seconds = episode_spec.estimate_batch_seconds(episode_count - 1, run.cores)
        run.expect(run.next_iteration_seconds + extra_seconds)
        while run.progress < 1:
            batch = rollouts.collect_batch(network, run.random)
            episode_spec.submit_episodes(run, batch.action, batch.cost)
            if episode_spec.refining:
                best_placement = episode_spec.decode_placement(batch.action[:, batch.cost.argmin()])
                episode_spec = episode_spec._replace(start_placement=best_placement)
                rollouts.collector.episode_spec = episode_spec
                entropy = -batch.log_prob.mean().item()
                target_entropy = _INITIAL_TARGET_ENTROPY * (1 - run.progress)
                excess_entropy = min(entropy - target_entropy, 1.0)
                rollouts.temperature *= math.exp(-excess_entropy / _TEMPERATURE_TIME_CONSTANT)

    def trained_weights(self) -> None:
        """Return None, because this agent trains no weights."""


class MeanField(Pretrained):
    """The mean-field planner, with no learned weights. It is a search baseline.

    It follows the prior of an untrained PlacementNetwork for one deterministic episode. With a
    larger budget it tries other hyperparameters of the prior, samples, and keeps the best episode.

    Args:
        passes: The number of passes over the macros in a refinement episode.
    """

    def __init__(self, passes: int = PASSES) -> None:
        Learner.__init__(self, None, "cpu", "planner", passes)
