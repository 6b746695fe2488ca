"""The baseline, the entropy bonus and the infeasibility penalty, against scalar references."""

import numpy as np
import pytest

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.rl import advantages as advantages_module
from chipplace_agents.rl.advantages import MeanBaseline, compute_advantages
from chipplace_agents.rl.entropy_control import compute_entropy_coefficient
from chipplace_agents.rl.optimization import LearningRateSchedule
from chipplace_agents.rollouts.collector import RolloutBatch


def compute_reference_advantages(batch, entropy_coefficient, infeasibility_weight):
    """Compute the advantages of `batch` one step and one episode at a time."""
    step_count, episode_count = batch.reward.shape
    soft_rewards = batch.reward - entropy_coefficient * batch.log_prob
    returns = np.zeros((step_count, episode_count))
    for step in range(step_count):
        episodes = [
            episode
            for episode, length in enumerate(batch.episode_length)
            if step < (length if np.isfinite(batch.cost[episode]) else length - 1)
        ]
        for episode in episodes:
            centered_reward = soft_rewards[step, episode] - soft_rewards[step, episodes].mean()
            returns[: step + 1, episode] += centered_reward
    penalties = [
        0 if np.isfinite(cost) else infeasibility_weight * (4 - 2 * length / step_count)
        for cost, length in zip(batch.cost, batch.episode_length, strict=True)
    ]
    advantages = np.zeros((step_count, episode_count))
    for episode, length in enumerate(batch.episode_length):
        centered_penalty = penalties[episode] - np.mean(penalties)
        advantages[:length, episode] = returns[:length, episode] / returns.std() - centered_penalty
    return advantages


def test_advantage_includes_future_rewards():
    batch = RolloutBatch(
        action=None,
        log_prob=np.zeros((2, 2)),
        reward=np.array([[0.0, 0], [-1, -3]]),
        episode_length=np.full(2, 2),
        cost=np.array([1.0, 3]),
    )
    assert compute_advantages(batch).tolist() == [[1, -1], [1, -1]]


@pytest.mark.parametrize(
    ("options", "expected_returns"),
    [
        ({}, [[3, -3], [1, -1]]),
        ({"baseline": False}, [[-2, -8], [-1, -3]]),
        ({"reward_to_go": False}, [[3, -3], [3, -3]]),
        ({"baseline": False, "reward_to_go": False}, [[-2, -8], [-2, -8]]),
    ],
)
def test_baseline_and_reward_to_go_can_be_disabled(options, expected_returns):
    rewards = np.array([[-1.0, -5], [-1, -3]])
    batch = RolloutBatch(None, np.zeros((2, 2)), rewards, np.full(2, 2), -rewards.sum(axis=0))
    expected = expected_returns / np.std(expected_returns)
    np.testing.assert_allclose(compute_advantages(batch, **options), expected)


def test_entropy_coefficient_falls_with_entropy_and_scales_with_returns():
    coefficients = [compute_entropy_coefficient(entropy, 2.0, 1.0, 9) for entropy in (1, 2, 3)]
    assert coefficients[0] > coefficients[1] > coefficients[2] > 0
    assert compute_entropy_coefficient(2.0, 2.0, 1e6, 9) == pytest.approx(1e6 * coefficients[1])


@pytest.mark.parametrize("episode_length", [[6, 6, 6, 6], [6, 2, 6, 4], [3, 1, 5, 2]])
def test_advantages_match_scalar_reference(episode_length, monkeypatch):
    rng = np.random.default_rng(0)
    lengths = np.array(episode_length)
    log_prob, reward = -rng.random((2, 6, 4))
    batch = RolloutBatch(None, log_prob, reward, lengths, np.where(lengths == 6, 1.0, np.inf))
    return_stds = []

    def get_fixed_coefficient(entropy, target_entropy, return_std, step_count):
        assert (entropy, target_entropy, step_count) == (-log_prob[batch.step_mask].mean(), 0.7, 6)
        return_stds.append(return_std)
        return 0.25

    monkeypatch.setattr(advantages_module, "compute_entropy_coefficient", get_fixed_coefficient)
    actual = compute_advantages(batch, 0.7, infeasibility_weight=3.0)
    assert len(return_stds) == 1
    expected = compute_reference_advantages(batch, 0.25, 3.0)
    np.testing.assert_allclose(actual, expected, atol=1e-12)


def test_baseline_is_mean_of_unmasked_group_members():
    group_indices = np.array([[0, 1, 0], [1, 0, 2]])
    mask = np.array([[True, True, True], [True, False, False]])
    values = np.array([[1.0, 10, 3], [20, 100, 7]])
    centered_values = MeanBaseline(group_indices, mask).subtract_from(values)
    assert centered_values.tolist() == [[-1, -5, 1], [5, 98, 7]]


@pytest.mark.parametrize(("reward", "factor"), [("dense", 1), ("terminal", 2)])
def test_ppo_reward_of_infeasible_episode_is_the_shared_penalty(reward, factor):
    design = cp.make_design((20, 10), [(8, 8)] * 2, [[0, "p"]], ports=[("p", 10, 5)])
    problem = cp.Problem(design, grid=(10, 20), order=[0, 1])
    env = ca.make_ppo(problem, num_envs=2, reward=reward).env
    env.reset()
    _, rewards, dones, _ = env.step(np.array([6, 0]))  # Column 6 leaves no space on either side.
    assert dones.tolist() == [True, False]
    assert rewards[0] == pytest.approx(-factor * (4 - 2 * 1 / 2))


def test_learning_rate_warms_up_and_decays_linearly():
    schedule = LearningRateSchedule(peak=2.0, warmup_updates=4, final_fraction=0.25)
    rates = [schedule.compute_rate(*point) for point in ((1, 0), (4, 0), (9, 0.5), (20, 1))]
    assert rates == [0.5, 2.0, 1.25, 0.5]
