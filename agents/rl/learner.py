"""The base class and the helpers of the agents that train a policy."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn

from chipplace_env.core.errors import ChipplaceError, StrPath, check_count
from chipplace_env.problem.problem import Problem

from ..core.agent import Agent
from ..core.run import Run
from ..core.runtime_estimates import estimate_layout_seconds, estimate_min_learner_seconds
from ..networks.builtin_networks import (
    NetworkLike,
    get_mean_field_placer,
    make_evaluator,
    resolve_network,
    supports_compiled_rollouts,
)
from ..networks.design_graph import build_graph
from ..networks.layout_cache import clear_layout_cache
from ..networks.layout_network import MAX_MACRO_COUNT, count_starts
from ..networks.placement_network import PlacementNetwork
from ..networks.prior.mean_field_placer import clear_prior_cache
from ..networks.torch_settings import use_training_settings
from ..rollouts.action_distribution import get_problem_grid_shape
from ..rollouts.episode_spec import EpisodeSpec, make_episode_spec
from ..storage.initial_network import make_initial_network
from ..storage.weights import serialize_weights
from .policy_rollouts import make_policy_rollouts
from .prior_tuning import tune_prior_hyperparameters

PASSES = 2  # The default number of passes over the macros in a refinement episode.


def resolve_device(device: str) -> torch.device:
    """Return the torch device named `device`. "auto" selects CUDA if it is available.

    Raises:
        ChipplaceError: If torch cannot allocate a tensor on `device`.
    """
    if device == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=device).device
    except (RuntimeError, AssertionError) as error:
        raise ChipplaceError(f"cannot use the device {device!r}: {error}") from error


@contextmanager
def use_single_torch_thread() -> Iterator[None]:
    """Limit torch to one thread.

    The network is small, and idle torch threads would spin on the cores that collect rollouts.
    """
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(thread_count)


@use_training_settings()
def warm_up_torch(device: str = "cpu") -> None:
    """Create an optimizer, which triggers torch's lazy imports and initializes `device`."""
    torch.optim.Adam([torch.zeros(1, requires_grad=True, device=device)])


def estimate_layout_network_seconds(network: object, problem: Problem) -> float:
    """Estimate the time that the recurrent rounds of `network` take on `problem`, if it has any."""
    layout_network = getattr(network, "layout_network", None)
    macro_count = len(problem.netlist.macros)
    if layout_network is None or not 0 < macro_count <= MAX_MACRO_COUNT:
        return 0.0
    generation_count, start_count = count_starts(macro_count)
    round_count = generation_count * layout_network.round_count
    return estimate_layout_seconds(macro_count, round_count, start_count)


def evaluate_policy(run: Run, episode_spec: EpisodeSpec, network: nn.Module) -> float:
    """Run the deterministic episode of `network` on `episode_spec`, and return its seconds.

    The episode is submitted to `run`, and its cost becomes the metric `policy_cost`. The returned
    time excludes computing a prior or a layout, which is cached for later episodes.
    """
    if supports_compiled_rollouts(network):
        problem = episode_spec.problem
        with torch.no_grad():
            make_evaluator(network).encode_design(
                build_graph(problem), get_problem_grid_shape(problem), episode_spec.refining
            )
    run.expect(0.0)
    start_seconds = run.seconds
    rollouts = make_policy_rollouts(network, episode_spec, 1)
    run.figures["policy_cost"] = rollouts.run_deterministic_episode(network, run)
    return run.seconds - start_seconds


@torch.no_grad()
def sample_until_deadline(
    run: Run, episode_spec: EpisodeSpec, network: nn.Module, episode_seconds: float
) -> None:
    """Sample single episodes for the rest of the time of `run`, which is too short for a batch.

    `episode_seconds` is the expected duration of one episode of `network` on `episode_spec`.
    """
    run.reserve = 0.0
    run.expect(episode_seconds)
    if run.progress == 1:
        return
    rollouts = make_policy_rollouts(network, episode_spec, 1)
    while run.progress < 1:
        batch = rollouts.collect_batch(network, run.random)
        episode_spec.submit_episodes(run, batch.action, batch.cost)


class Learner(Agent):
    """An agent that evaluates its policy, trains it for the budget, and evaluates it again.

    Each evaluation is one deterministic episode. The result is never worse than the first, and the
    metric `policy_cost` is the cost of the last.

    Args:
        weights: A weights file or a network to start from.
        device: The torch device of the network. "auto" selects a GPU if there is one.
        network: "gnn" (the default), "planner", or a custom module: its class, or an instance.
        passes: The number of passes over the macros in a refinement episode.
    """

    def __init__(
        self,
        weights: StrPath | nn.Module | None = None,
        device: str = "auto",
        network: NetworkLike | None = None,
        passes: int = PASSES,
    ) -> None:
        self.passes = check_count("passes", passes)
        self.weights = None if weights is None else make_initial_network(weights, None, network)
        self.untrained_network = None
        if weights is None and network is not None:
            self.untrained_network = resolve_network(network)
        self.device = str(resolve_device(device))

    def prepare(self, problem: Problem) -> None:
        """Compute the cached features of `problem` and initialize torch, outside the budget."""
        super().prepare(problem)
        with use_training_settings():
            _ = build_graph(problem)
        warm_up_torch(self.device)

    def least_seconds(self, problem: Problem) -> float:
        """Estimate the minimum runtime on `problem`: a prior or a layout, and one episode."""
        network = self.untrained_network if self.weights is None else self.weights
        has_prior = network is PlacementNetwork or get_mean_field_placer(network) is not None
        layout_seconds = estimate_layout_network_seconds(network, problem)
        return estimate_min_learner_seconds(problem, has_prior) + layout_seconds

    @abstractmethod
    def train(self, run: Run, episode_spec: EpisodeSpec, network: nn.Module) -> None:
        """Train `network` in place on `episode_spec` until the budget of `run` is spent."""

    def solve(self, run: Run) -> None:
        """Create the network, as the attribute `network`, and spend the budget of `run` on it."""
        # The time that a run takes must not depend on earlier runs.
        clear_prior_cache()
        clear_layout_cache()
        with use_single_torch_thread(), use_training_settings():
            self.network = make_initial_network(self.weights, run.seed, self.untrained_network)
            self.run_policy(run, make_episode_spec(run, self.passes), self.network.to(self.device))

    def run_policy(self, run: Run, episode_spec: EpisodeSpec, network: nn.Module) -> None:
        """Evaluate, train and re-evaluate `network` on `episode_spec`, in the budget of `run`."""
        episode_seconds = evaluate_policy(run, episode_spec, network)
        if run.max_seconds:
            run.reserve = episode_seconds  # For the last deterministic episode.
        if run.progress < 1:
            # The training curve starts with the first episodes of `train`.
            run.mean_cost_history.clear()
            tune_prior_hyperparameters(run, episode_spec, network)
            self.train(run, episode_spec, network)
            evaluate_policy(run, episode_spec, network)
        if run.max_seconds:
            sample_until_deadline(run, episode_spec, network, episode_seconds)

    def trained_weights(self) -> bytes | None:
        """Return the last run's network as the content of a weights file; None before any run."""
        return serialize_weights(self.network) if hasattr(self, "network") else None
