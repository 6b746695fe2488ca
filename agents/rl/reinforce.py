"""REINFORCE, written to be read from top to bottom.

Each update samples a batch of episodes, and raises the log-probability of each action in proportion
to its advantage. The policy is any torch module. Every refinement of that rule is an argument, and
benchmarks/learning.py has an ablation of each.

Reference: R. J. Williams, "Simple statistical gradient-following algorithms for connectionist
reinforcement learning", Machine Learning, 1992.
"""

import math

import numpy as np
import torch
from torch import nn

from chipplace_env.core.errors import StrPath, check_count, check_non_negative, check_type
from chipplace_env.core.geometry import Array

from ..core.run import Run
from ..networks.builtin_networks import NetworkLike
from ..rollouts.collector import RolloutBatch, select_batch_size
from ..rollouts.episode_spec import EpisodeSpec
from .advantages import compute_advantages
from .entropy_control import select_initial_entropy
from .learner import PASSES, Learner
from .optimization import LearningRateSchedule, apply_gradients, make_optimizer, scale_learning_rate
from .policy_rollouts import convert_to_arrays, make_policy_rollouts

_LEARNING_RATE = 3e-3
# The range of the default number of episodes in an update.
_MIN_BATCH_SIZE = 4
_MAX_BATCH_SIZE = 128


class Reinforce(Learner):
    """Trains a policy with REINFORCE for the whole budget. One evaluation is one episode.

    After a run, the attribute `network` is the trained policy.

    Args:
        weights: A weights file or a network to start from.
        device: The torch device of the network. "auto" selects a GPU if there is one.
        network: "gnn" (the default), "planner", or a custom module: its class, or an instance.
        passes: The number of passes over the macros in a refinement episode. All episodes refine
            if the run has a `start`.
        learning_rate: Adam's peak learning rate. By default 3e-3 times the network's
            `learning_rate_factor`. With 0, the policy is frozen.
        episodes: The batch size of an update. By default it is 16 to 128, larger for shorter
            episodes, and smaller if the budget would allow only a few updates.
        settle_from: The fraction of the budget after which each batch replays the best episode.
        replay_weight: The replayed episode's advantage at the end of the budget, divided by the
            batch size.
        baseline: Whether to subtract from each reward its step's mean over the batch.
        reward_to_go: Whether an action's return omits the earlier rewards.
        initial_entropy: The target of the entropy bonus, in nats per step. It falls linearly to 0.
            By default it grows with the macros' size in cells. With 0, there is no bonus.
        warmup_updates: The number of updates over which the learning rate rises to its peak.
        final_rate_fraction: The learning rate at the end of the budget, relative to its peak.
    """

    def __init__(
        self,
        weights: StrPath | nn.Module | None = None,
        device: str = "auto",
        network: NetworkLike | None = None,
        passes: int = PASSES,
        *,
        learning_rate: float | None = None,
        episodes: int | None = None,
        settle_from: float = 0.5,
        replay_weight: float = 0.15,
        baseline: bool = True,
        reward_to_go: bool = True,
        initial_entropy: float | None = None,
        warmup_updates: int = 10,
        final_rate_fraction: float = 0.1,
    ) -> None:
        super().__init__(weights, device, network, passes)
        self.learning_rate = _check_optional_number("learning_rate", learning_rate)
        self.episodes = None if episodes is None else check_count("episodes", episodes, minimum=3)
        self.settle_from = check_non_negative("settle_from", settle_from)
        self.replay_weight = check_non_negative("replay_weight", replay_weight)
        self.baseline = check_type("baseline", baseline, bool)
        self.reward_to_go = check_type("reward_to_go", reward_to_go, bool)
        self.initial_entropy = _check_optional_number("initial_entropy", initial_entropy)
        self.warmup_updates = check_count("warmup_updates", warmup_updates)
        self.final_rate_fraction = check_non_negative("final_rate_fraction", final_rate_fraction)

    def train(self, run: Run, episode_spec: EpisodeSpec, network: nn.Module) -> None:
        """Train `network` in place on `episode_spec` until the budget of `run` is spent."""
        episode_count = self.episodes or select_batch_size(
            episode_spec, run, _MIN_BATCH_SIZE, _MAX_BATCH_SIZE
        )
        rollouts = make_policy_rollouts(network, episode_spec, episode_count, run.cores)
        optimizer = make_optimizer(network)
        learning_rate = self.learning_rate
        if learning_rate is None:
            learning_rate = scale_learning_rate(_LEARNING_RATE, network)
        schedule = LearningRateSchedule(
            learning_rate, self.warmup_updates, self.final_rate_fraction
        )
        initial_entropy = self.initial_entropy
        if initial_entropy is None:
            initial_entropy = select_initial_entropy(run.problem)
        best_actions = None
        best_cost = math.inf
        update_count = 0
        run.expect(2 * run.reserve + episode_spec.estimate_batch_seconds(episode_count, run.cores))

        while (progress := run.progress) < 1:
            # Late in the run, episode 0 of each batch replays the best episode so far, with a
            # growing weight. The policy then converges to that episode and samples variants of it.
            replay_actions = None
            replay_progress = 0.0
            if progress > self.settle_from:
                replay_actions = best_actions
                replay_progress = (progress - self.settle_from) / (1 - self.settle_from)

            batch = rollouts.collect_batch(network, run.random, replay_actions)
            episode_spec.submit_episodes(run, batch.action, batch.cost)
            if batch.cost.min() < best_cost:
                best_cost = batch.cost.min()
                best_actions = batch.action[:, batch.cost.argmin()]

            replay_advantage = self.replay_weight * episode_count * replay_progress
            advantages = np.full(batch.reward.shape, replay_advantage)
            sampled_episodes = slice(0 if replay_actions is None else 1, None)
            advantages[:, sampled_episodes] = compute_advantages(
                convert_to_arrays(batch).select_episodes(sampled_episodes),
                initial_entropy * (1 - progress) if initial_entropy else None,
                baseline=self.baseline,
                reward_to_go=self.reward_to_go,
            )
            compute_policy_loss(batch, advantages).backward()

            update_count += 1
            apply_gradients(optimizer, schedule.compute_rate(update_count, progress))


def compute_policy_loss(batch: RolloutBatch[torch.Tensor], advantages: Array) -> torch.Tensor:
    """Return -mean(`advantages` x `batch.log_prob`), the surrogate loss of REINFORCE."""
    return -(batch.log_prob * batch.log_prob.new_tensor(advantages)).mean()


def _check_optional_number(name: str, value: float | None) -> float | None:
    """Return the argument `name`, whose `value` must be None or a non-negative number."""
    return None if value is None else check_non_negative(name, value)
