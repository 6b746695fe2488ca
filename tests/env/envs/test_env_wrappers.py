"""Tests of chipplace's observation wrappers, and of Gymnasium's wrappers on MacroPlace-v0."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from chipplace_env import wrappers
from support import reference_implementation

ENV_ID = "chipplace_env:MacroPlace-v0"


@pytest.mark.parametrize("wrapper_name", wrappers.__all__)
@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_wrapper_passes_checker_and_round_trips_through_spec(wrapper_name):
    env = getattr(wrappers, wrapper_name)(gym.make(ENV_ID))
    check_env(env)
    recreated_env = gym.make(gym.envs.registration.EnvSpec.from_json(env.spec.to_json()))
    assert data_equivalence(recreated_env.reset(), env.reset())


@pytest.mark.parametrize(
    ("wrapper_class", "get_mask"),
    [
        (wrappers.FlatObservation, lambda observation: observation[-16:]),
        (wrappers.RLlibObservation, lambda observation: observation["action_mask"]),
        (wrappers.TianshouObservation, lambda observation: observation["mask"]),
        (wrappers.TorchRLObservation, lambda observation: observation["action_mask"]),
    ],
)
def test_wrapper_observation_contains_action_mask(wrapper_class, get_mask):
    env = wrapper_class(gym.make(ENV_ID))
    env.reset()
    observation = env.step(7)[0]
    assert observation in env.observation_space
    assert np.flatnonzero(get_mask(observation) == 0).tolist() == [7]


def test_wrapper_concatenates_keys_and_sets_terminal_mask_to_ones():
    reference_env = gym.make(ENV_ID, observe=["grid", "current"])
    wrapped_env = wrappers.RLlibObservation(copy.deepcopy(reference_env))
    reference_env.reset()
    wrapped_env.reset()
    for action in range(16):
        observation = reference_env.step(action)[0]
        wrapped_observation = wrapped_env.step(action)[0]
        expected = np.append(observation["current"] / 15, observation["grid"])
        assert wrapped_observation["observations"] == pytest.approx(expected)
    assert wrapped_observation["action_mask"].all()


@pytest.mark.parametrize(
    "wrap_env",
    [
        gym.wrappers.FlattenObservation,
        gym.wrappers.TimeAwareObservation,
        gym.wrappers.NormalizeReward,
        lambda env: gym.wrappers.FilterObservation(env, ["grid"]),
        lambda env: gym.wrappers.FrameStackObservation(env, 2),
    ],
)
def test_gymnasium_wrapper_preserves_episode_cost(wrap_env):
    env = wrap_env(gym.wrappers.RecordEpisodeStatistics(gym.make(ENV_ID, max_episode_steps=99)))
    _, info = reference_implementation.run_random_episode(env)
    expected_rewards, expected_info = reference_implementation.run_random_episode(gym.make(ENV_ID))
    assert info["cost"] == expected_info["cost"]
    assert info["episode"]["r"] == sum(expected_rewards)


@pytest.mark.parametrize("autoreset_mode", ["NextStep", "SameStep"])
def test_gymnasium_vector_wrappers_report_episode_statistics(autoreset_mode):
    def run_to_final_info(wrapper_class):
        env = wrapper_class(gym.make_vec(ENV_ID, 2, autoreset_mode=autoreset_mode))
        env.reset()
        for action in range(16):
            *_, info = env.step(np.full(2, action))
        return info

    statistics = run_to_final_info(gym.wrappers.vector.RecordEpisodeStatistics)["episode"]
    _, info = run_to_final_info(gym.wrappers.vector.DictInfoToList)
    assert statistics["r"][1] == -info.get("final_info", info)["cost"]
    assert statistics["l"][1] == 16
