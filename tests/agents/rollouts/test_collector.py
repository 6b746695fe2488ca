"""The episode loop and the rollout collector, against direct use of a single environment."""

import gymnasium as gym
import numpy as np
import pytest

import chipplace_env as cp
from chipplace_agents.rollouts.collector import RolloutCollector
from chipplace_agents.rollouts.episode_loop import replay_transitions
from chipplace_agents.rollouts.episode_spec import EpisodeSpec
from chipplace_agents.rollouts.infeasibility_recovery import adapt_abutment_weight
from chipplace_agents.rollouts.logit_sampler import make_uniform_sampler


@pytest.mark.parametrize("cores", [1, 2])
def test_batch_matches_episodes_of_single_environment(cores):
    # The first macro leaves no space for the second unless it is near the left or right edge.
    design = cp.make_design((20, 10), [(8, 8), (8, 8), (1, 1)], [[0, 1, 2]])
    problem = cp.Problem(design, grid=(10, 20))
    collector = RolloutCollector(EpisodeSpec(problem), 64, ["current"], cores)
    assert len(collector.envs) == cores
    sample_uniformly = make_uniform_sampler(collector, np.random.default_rng(0))

    def sample_with_log_prob(step, env_slice, observation, mask):
        actions, _ = sample_uniformly(step, env_slice, observation, mask)
        return actions, -np.log(np.maximum(mask.sum(axis=1), 1))

    batch = collector.collect_rollouts(sample_with_log_prob)
    assert 0 < np.isinf(batch.cost).sum() < 64

    env = gym.make("MacroPlace-v0", design=problem, reward="dense", on_illegal="raise")
    for episode in range(64):
        _, info = env.reset()
        terminated = False
        step = 0
        while not terminated:
            expected_log_prob = -np.log(info["action_mask"].sum())
            assert batch.log_prob[step, episode] == pytest.approx(expected_log_prob)
            _, reward, terminated, _, info = env.step(batch.action[step, episode])
            assert batch.reward[step, episode] == reward
            step += 1
        assert batch.episode_length[episode] == batch.step_mask[:, episode].sum() == step
        assert batch.cost[episode] == (info["cost"] if info["is_success"] else np.inf)


def test_only_single_environment_stops_at_infeasible_step():
    design = cp.make_design((20, 10), [(8, 8)] * 2)
    problem = cp.Problem(design, grid=(10, 20))
    actions = np.array([6, 0])  # Column 6 leaves no space on either side.
    env = gym.make("MacroPlace-v0", design=problem)
    transitions = replay_transitions(env, env.reset(), actions)
    assert [transition.terminated for transition in transitions] == [True]
    envs = gym.make_vec("MacroPlace-v0", 1, design=problem)
    transitions = replay_transitions(envs, envs.reset(), actions[:, None])
    assert [transition.terminated[0] for transition in transitions] == [True, False]


@pytest.mark.parametrize(
    ("weight", "infeasible_count", "expected_weight"), [(4, 2, 4), (4, 3, 8), (28, 4, 30)]
)
def test_abutment_weight_increases_only_if_most_episodes_are_infeasible(
    weight, infeasible_count, expected_weight
):
    costs = np.where(np.arange(4) < infeasible_count, np.inf, 1.0)
    assert adapt_abutment_weight(weight, costs) == expected_weight
