"""The stages of pre-training: which gradient each update takes, and at what learning rate.

The policy is trained with REINFORCE. If it is an untrained GNNActorCritic with recurrent rounds,
an earlier stage trains those, on a differentiable cost.
"""

import functools
import math
import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from torch import nn

from chipplace_env.core.errors import ChipplaceError
from chipplace_env.problem.grid_projection import build_packed_placement, convert_grid_placement
from chipplace_env.problem.problem import Problem

from ..core.agent import Agent
from ..core.seeding import seed_global_generators
from ..networks.gnn_actor_critic import GNNActorCritic
from ..networks.graph_encoder import freeze_fourier_projection
from ..networks.placement_network import PlacementNetwork
from ..networks.wrapped_modules import unwrap_module
from ..rollouts.episode_spec import EpisodeSpec
from .advantages import compute_advantages
from .layout_training import add_layout_gradient, select_layout_problems
from .learner import PASSES
from .optimization import LearningRateSchedule, scale_learning_rate
from .policy_rollouts import PolicyRollouts, convert_to_arrays, make_policy_rollouts
from .reinforce import compute_policy_loss

DESIGNS_PER_UPDATE = 4
EPISODES_PER_DESIGN = 12
PEAK_LEARNING_RATE = 1e-3
WARMUP_UPDATES = 20
DEFAULT_OBSERVATION_PERIOD = 6  # One design in this many is shown without the optional keys.

# A policy with too little entropy never samples the infeasible episodes near its deterministic one,
# and stops learning.
TARGET_ENTROPY = 2.5  # In nats per step.
GRID_ENTROPY_DIVISOR = 3  # On a small grid, the target is at most log(grid cells) over this.

# The factor of the penalty for an infeasible episode. It is larger than in `Reinforce`: a search
# tolerates some infeasible episodes, but a single deterministic episode must be feasible.
INFEASIBILITY_WEIGHT = 4.0

# At twice this peak rate, the rounds diverged.
LAYOUT_LEARNING_RATE_SCHEDULE = LearningRateSchedule(1e-3, WARMUP_UPDATES, final_fraction=0.03)
LAYOUT_UPDATE_PERCENTAGE = 90
# The rounds return a packed layout, which noisy actions would destroy. So the REINFORCE stage after
# them starts from a policy that follows it, and its target entropy falls from this value to 0.
LAYOUT_TARGET_ENTROPY = 1.0
MAX_LAYOUT_COUNT = 200  # That stage uses only so many designs, because each layout takes a second.

_METRIC_NAMES = ("cost_over_bound", "entropy", "dead_ends")

# Adds one update's gradient to the network, and returns its metrics by name. The arguments are the
# update's random number generator and the stage's progress, from 0 to 1.
GradientFunction = Callable[[np.random.Generator, float], dict[str, float]]


class TrainingStage(NamedTuple):
    """A sequence of `update_count` calls of `add_gradient`, with the rates of `schedule`."""

    update_count: int
    schedule: LearningRateSchedule
    add_gradient: GradientFunction


def freeze_parameters(network: nn.Module, is_untrained: bool, refining: bool) -> None:
    """Freeze the parameters of a built-in `network` that pre-training must not change.

    `is_untrained` is whether it has its initial weights, and `refining` whether it will refine.
    """
    inner_module = unwrap_module(network)
    if isinstance(inner_module, PlacementNetwork):
        inner_module.ready_to_pretrain(is_untrained, refining=refining)
    elif isinstance(inner_module, GNNActorCritic):
        freeze_fourier_projection(inner_module.encoder, set_to_zero=is_untrained)


def plan_stages(
    network: nn.Module,
    problems: list[Problem],
    update_count: int,
    trains_layout: bool,
    start_agent: Agent | None,
    cores: int,
) -> list[TrainingStage]:
    """Return the stages that train `network` on `problems`, in `update_count` updates in all.

    Args:
        network: The network to train.
        problems: The training set.
        update_count: The total number of updates.
        trains_layout: Whether to train the recurrent rounds, if `network` has any.
        start_agent: The agent whose placements the episodes refine, or None.
        cores: The maximum number of threads that collect episodes.
    """
    get_episode_spec = functools.cache(
        functools.partial(_build_episode_spec, start_agent=start_agent, cores=cores)
    )
    peak_rate = scale_learning_rate(PEAK_LEARNING_RATE, network)
    policy_schedule = LearningRateSchedule(peak_rate, WARMUP_UPDATES, final_fraction=0.05)
    gnn = unwrap_module(network)
    layout_problems = select_layout_problems(problems)
    if not (
        isinstance(gnn, GNNActorCritic) and gnn.layout_network and trains_layout and layout_problems
    ):

        def add_policy_gradient(rng: np.random.Generator, _progress: float) -> dict[str, float]:
            return _accumulate_gradients(
                network, problems, get_episode_spec, TARGET_ENTROPY, cores, rng
            )

        return [TrainingStage(update_count, policy_schedule, add_policy_gradient)]

    layout_network = gnn.layout_network
    subset_indices = np.random.default_rng(0).permutation(len(problems))[:MAX_LAYOUT_COUNT]
    problem_subset = [problems[index] for index in subset_indices]

    def add_layout_network_gradient(rng: np.random.Generator, _progress: float) -> dict[str, float]:
        problem = layout_problems[rng.integers(len(layout_problems))]
        return {"layout_loss": add_layout_gradient(layout_network, problem, rng)}

    def add_head_gradient(rng: np.random.Generator, progress: float) -> dict[str, float]:
        if not gnn.shared_weights.any():
            gnn.initialize_actor_to_follow_layout()
        entropy = LAYOUT_TARGET_ENTROPY * (1 - progress)
        return _accumulate_gradients(network, problem_subset, get_episode_spec, entropy, cores, rng)

    layout_update_count = update_count * LAYOUT_UPDATE_PERCENTAGE // 100
    return [
        TrainingStage(
            layout_update_count, LAYOUT_LEARNING_RATE_SCHEDULE, add_layout_network_gradient
        ),
        TrainingStage(update_count - layout_update_count, policy_schedule, add_head_gradient),
    ]


def _build_episode_spec(problem: Problem, start_agent: Agent | None, cores: int) -> EpisodeSpec:
    """Return the episodes for `problem`.

    With a `start_agent`, they refine the first placement that it finds on `cores` cores. If it
    fails, as it may on a full canvas, they refine a packed placement, with a warning.
    """
    if start_agent is None:
        return EpisodeSpec(problem)
    try:
        start_placement = start_agent.run(problem, seconds=0, cores=cores).placement
    except ChipplaceError as error:
        warnings.warn(
            f"the agent `refine` failed on {problem.design.name}, so its episodes start from a "
            f"packed placement: {error}",
            stacklevel=1,
        )
        start_placement = convert_grid_placement(problem, build_packed_placement(problem))
    return EpisodeSpec(problem, start_placement, PASSES)


def _accumulate_gradients(
    network: nn.Module,
    problems: list[Problem],
    get_episode_spec: Callable[[Problem], EpisodeSpec],
    target_entropy: float,
    cores: int,
    rng: np.random.Generator,
) -> dict[str, float]:
    """Add the gradients of one update to `network`, and return the means of `_METRIC_NAMES`.

    The designs are drawn from `problems` with `rng`. `get_episode_spec` gives the episodes of each,
    which run on up to `cores` threads. `target_entropy` is in nats per step.
    """
    design_rollouts = [
        make_policy_rollouts(
            network,
            get_episode_spec(problems[index]),
            EPISODES_PER_DESIGN,
            cores,
            use_optional_keys=(index + 1) % DEFAULT_OBSERVATION_PERIOD > 0,
        )
        for index in rng.integers(len(problems), size=DESIGNS_PER_UPDATE).tolist()
    ]
    # Dropout draws from torch's global generator, whose state is not in the checkpoint.
    with seed_global_generators(int(rng.spawn(1)[0].integers(2**63))):
        metrics = [
            _add_design_gradient(network, rollouts, target_entropy, rng)
            for rollouts in design_rollouts
        ]
    return dict(zip(_METRIC_NAMES, np.mean(metrics, axis=0).tolist(), strict=True))


def _add_design_gradient(
    network: nn.Module, rollouts: PolicyRollouts, target_entropy: float, rng: np.random.Generator
) -> list[float]:
    """Sample one batch from `rollouts` with `rng`, and add its gradient to `network`.

    `target_entropy`, in nats per step, is lowered for a small grid and for refinement.

    Returns:
        The mean cost as a fraction of its upper bound, the mean entropy per step, and the fraction
        of the episodes that are infeasible.
    """
    batch = rollouts.collect_batch(network, rng)
    problem = rollouts.episode_spec.problem
    entropy = -batch.log_prob.mean().item()
    max_entropy = math.log(problem.grid.rows * problem.grid.cols)
    target_entropy = min(target_entropy, max_entropy / GRID_ENTROPY_DIVISOR)
    if rollouts.episode_spec.refining:
        target_entropy = 0.0  # Refinement has no infeasible episodes to explore.
    advantages = compute_advantages(
        convert_to_arrays(batch), target_entropy, infeasibility_weight=INFEASIBILITY_WEIGHT
    )
    compute_policy_loss(batch, advantages).backward()
    cost_fraction = np.minimum(batch.cost / problem.upper_bound, 1.0).mean()
    return [cost_fraction, entropy, np.isinf(batch.cost).mean()]
