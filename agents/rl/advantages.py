"""The terms of the advantages: the baseline, the entropy bonus and the infeasibility penalty.

REINFORCE, pre-training and PlacementPPO share them. They differ in how they accumulate rewards into
returns: `compute_advantages` sums to the end of each episode, and PPO uses its critic and GAE.
"""

import numpy as np

from chipplace_env.core.geometry import Array
from chipplace_env.envs.engine.infos import compute_infeasible_cost

from ..rollouts.collector import RolloutBatch
from .entropy_control import compute_entropy_coefficient

# The scale of the infeasibility penalty, in units of a learner's normalized return.
_INFEASIBILITY_SCALE = 2.0
_STD_EPSILON = 1e-30  # Prevents division by zero when all returns are equal.


class MeanBaseline:
    """The mean over comparable steps of a batch, such as all those that place the same macro.

    Args:
        group_indices: (steps, episodes) non-negative integers, equal for comparable steps.
        mask: (steps, episodes) bool, the steps that count towards their group's mean. A group with
            no such step has a baseline of 0.
    """

    def __init__(self, group_indices: Array, mask: Array) -> None:
        self.group_indices = group_indices
        self.mask = mask
        self.group_sizes = np.maximum(np.bincount(group_indices.ravel(), mask.ravel()), 1)

    def subtract_from(self, values: Array) -> Array:
        """Return each of the (steps, episodes) `values` minus the mean of its group, as float64."""
        sums = np.bincount(self.group_indices.ravel(), (values * self.mask).ravel())
        return values - (sums / self.group_sizes)[self.group_indices]


def compute_entropy_bonus(
    log_prob: Array,
    step_mask: Array,
    baseline: MeanBaseline,
    target_entropy: float,
    return_std: float,
    step_count: float,
) -> Array:
    """Return the (steps, episodes) rewards that make a policy gradient maximize entropy as well.

    Each is the entropy coefficient times minus the action's log-probability, less its baseline.

    Args:
        log_prob: (steps, episodes), the log-probabilities of the actions.
        step_mask: (steps, episodes) bool, the steps over which the entropy is estimated.
        baseline: The baseline of the batch.
        target_entropy: In nats per step.
        return_std: The standard deviation of the returns, after the baseline and without the bonus.
        step_count: The number of steps in an episode.
    """
    entropy = -float(log_prob[step_mask].mean())
    coefficient = compute_entropy_coefficient(entropy, target_entropy, return_std, step_count)
    return -coefficient * baseline.subtract_from(log_prob)


def compute_infeasibility_penalty(completed_fraction: Array) -> Array:
    """Return the penalty of episodes that are infeasible after `completed_fraction` of the steps.

    This is the environment's formula at another scale. The environment multiplies by the cost's
    upper bound, which would dominate every difference between feasible episodes. The result is 2 to
    4 in the unit that the learner normalizes its returns by: their standard deviation in REINFORCE,
    and a typical cost in PPO.
    """
    return compute_infeasible_cost(_INFEASIBILITY_SCALE, completed_fraction)


def compute_advantages(
    batch: RolloutBatch[Array],
    target_entropy: float | None = None,
    *,
    baseline: bool = True,
    reward_to_go: bool = True,
    infeasibility_weight: float = 1.0,
) -> Array:
    """Return REINFORCE's (steps, episodes) advantages, scaled to a standard deviation of 1.

    Args:
        batch: The rollouts.
        target_entropy: The target of the entropy bonus, in nats per step, or None for no bonus.
        baseline: Whether to subtract from each reward its step's mean over the episodes.
        reward_to_go: Whether a step's return omits the earlier rewards, which it cannot affect.
        infeasibility_weight: The factor of `compute_infeasibility_penalty`.
    """
    step_mask = batch.step_mask
    step_count = len(step_mask)
    step_indices = np.indices(step_mask.shape)[0]
    is_infeasible = np.isinf(batch.cost)
    # The last reward of an infeasible episode is the environment's penalty. It is replaced below.
    reward_mask = step_indices < batch.episode_length - is_infeasible
    step_baseline = MeanBaseline(step_indices, reward_mask)

    centered_rewards = step_baseline.subtract_from(batch.reward) * reward_mask
    rewards = centered_rewards if baseline else batch.reward * reward_mask
    if target_entropy is not None:
        return_std = _sum_future_rewards(centered_rewards).std()
        rewards = rewards + reward_mask * compute_entropy_bonus(
            batch.log_prob, step_mask, step_baseline, target_entropy, return_std, step_count
        )
    returns = _sum_future_rewards(rewards)
    if not reward_to_go:
        returns = np.broadcast_to(returns[0], returns.shape)
    normalized_returns = returns / (returns.std() + _STD_EPSILON)

    completed_fraction = batch.episode_length / step_count
    penalty = (
        infeasibility_weight * is_infeasible * compute_infeasibility_penalty(completed_fraction)
    )
    return (normalized_returns - (penalty - penalty.mean())) * step_mask


def _sum_future_rewards(rewards: Array) -> Array:
    """Return the sums of the (steps, episodes) `rewards` from each step to the last."""
    return rewards[::-1].cumsum(axis=0)[::-1]
