"""Tests of the Gymnasium and Stable-Baselines3 interfaces, and of copying environment state."""

import copy
import pickle
import subprocess
import sys
import warnings

import gymnasium as gym
import numpy as np
import pytest
import stable_baselines3 as sb3
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from stable_baselines3.common import env_checker as sb3_checker
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

from chipplace_agents import make_sb3_vec_env
from chipplace_env import ChipplaceError
from support import reference_implementation

ENV_ID = "chipplace_env:MacroPlace-v0"


def sample_design(rng):
    return reference_implementation.make_random_design(rng.integers(100))


OBSERVATION_KEYS = [
    "grid",
    "nodes",
    "pin_index",
    "pin_offset",
    "pin_weight",
    "room",
    "wire_x",
    "wire_y",
    "fine_sketch",
]
ENV_CONFIGS = {
    "tutorial": {},
    "dense": {"design": "soc-12", "grid": 24, "reward": "dense", "on_illegal": "terminate"},
    "clusters": {
        "design": reference_implementation.make_random_design(3, 4),
        "grid": 12,
        "objective": "proxy",
    },
    "flips": {
        "design": ["soc-8", "soc-5"],
        "grid": 12,
        "orientation": "action",
        "observe": OBSERVATION_KEYS,
    },
    "list": {"design": ["tutorial", "soc-8", "planted-9"], "grid": 20},
    "sampler": {"design": sample_design, "grid": 14, "max_macros": 9},
}
parametrize_options = pytest.mark.parametrize("options", ENV_CONFIGS.values(), ids=ENV_CONFIGS)
parametrize_env_id = pytest.mark.parametrize("env_id", ["MacroPlace-v0", "MacroRefine-v0"])


def test_import_loads_neither_torch_nor_numba():
    code = (
        "import sys, chipplace_env, chipplace_agents; print({'torch', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@parametrize_env_id
@parametrize_options
@pytest.mark.filterwarnings("error::UserWarning:gymnasium")
def test_gymnasium_checker_passes_without_warnings(env_id, options):
    check_env(gym.make(env_id, **options).unwrapped)


@parametrize_env_id
def test_sb3_checker_warns_only_about_observation_formats(env_id):
    with warnings.catch_warnings(record=True) as caught_warnings:
        warnings.simplefilter("always")
        sb3_checker.check_env(gym.make(env_id))
    expected_messages = [
        "observation edge_index has an unconventional shape",
        "observation grid is an image but its `dtype`",
        "observation space grid is an image but the upper and lower bounds",
        "minimal resolution for an image is 36x36",
        "observation nodes has an unconventional shape",
    ]
    assert len(caught_warnings) == len(expected_messages)
    for expected, warning in zip(expected_messages, caught_warnings, strict=True):
        assert expected in str(warning.message)


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [(sb3.PPO, {"n_steps": 64}), (sb3.DQN, {"buffer_size": 500, "learning_starts": 32})],
)
def test_unmasked_sb3_algorithms_complete_episodes(algorithm, options):
    model = algorithm("MultiInputPolicy", gym.make(ENV_ID), seed=0, **options).learn(128)
    assert [episode["l"] for episode in model.ep_info_buffer] == [16] * 8


@parametrize_options
@pytest.mark.parametrize("autoreset_mode", ["NextStep", "SameStep"])
@parametrize_env_id
def test_vector_env_matches_sync_vector_env(env_id, options, autoreset_mode):
    native_envs = gym.make_vec(env_id, 3, autoreset_mode=autoreset_mode, **options)
    vector_kwargs = {"autoreset_mode": autoreset_mode}
    sync_envs = gym.make_vec(env_id, 3, "sync", vector_kwargs=vector_kwargs, **options)
    assert data_equivalence(native_envs.reset(seed=5), sync_envs.reset(seed=5), exact=True)
    sync_envs.action_space.seed(0)
    for step_index in range(40):
        actions = sync_envs.action_space.sample()
        actual = native_envs.step(actions)
        expected = sync_envs.step(actions)
        assert data_equivalence(actual, expected, exact=True)
        assert actual[0] in native_envs.observation_space
        if step_index == 20:
            reset_mask = np.array([True, False, True])
            actual = native_envs.reset(options={"reset_mask": reset_mask})
            expected = sync_envs.reset(options={"reset_mask": reset_mask})
            assert data_equivalence(actual, expected, exact=True)


@parametrize_options
@parametrize_env_id
def test_sb3_vec_env_matches_dummy_vec_env(env_id, options):
    native_envs = make_sb3_vec_env(num_envs=3, seed=5, env_id=env_id, **options).venv
    dummy_envs = DummyVecEnv([lambda: gym.make(env_id, **options)] * 3)
    dummy_envs.seed(5)
    np.testing.assert_equal(native_envs.reset(), dict(dummy_envs.reset()))
    for actions in np.random.default_rng(0).integers(native_envs.action_space.n, size=(40, 3)):
        actual = native_envs.step(actions)
        expected = dummy_envs.step(actions)
        np.testing.assert_equal(actual, (dict(expected[0]), *expected[1:]))
        np.testing.assert_equal(
            native_envs.env_method("action_masks"), dummy_envs.env_method("action_masks")
        )


@parametrize_options
@pytest.mark.parametrize("copy_env", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@parametrize_env_id
def test_env_copy_has_equal_independent_state(env_id, options, copy_env):
    env = gym.make(env_id, **options)
    _, info = env.reset(seed=1)
    info = env.step(info["action_mask"].argmax())[4]
    env_copy = copy_env(env)
    terminated = False
    while not terminated:
        action = info["action_mask"].argmax()
        expected = env.step(action)
        *_, terminated, _, info = expected
        assert data_equivalence(expected, env_copy.step(action), exact=True)


@parametrize_env_id
@parametrize_options
def test_snapshot_restores_episode_in_env_with_same_config(env_id, options):
    env, second_env = (gym.make(env_id, **options).unwrapped for _ in range(2))
    vector_env = gym.make_vec(env_id, 3, **options)
    _, info = env.reset(seed=1, options={"order": "area"})
    expected_observation = env.step(info["action_mask"].argmax())[0]
    snapshot = env.get_state()
    expected_order = env.problem.order
    transitions = []
    terminated = False
    while not terminated:
        action = np.flatnonzero(env.action_masks())[-1]
        result = env.step(action)
        transitions.append((action, result))
        terminated = result[2]

    unpickled_snapshot = pickle.loads(pickle.dumps(snapshot))
    for target_env, state in ((env, snapshot), (env, snapshot), (second_env, unpickled_snapshot)):
        reference_implementation.run_random_episode(target_env, seed=7)
        target_env.set_state(state)
        assert data_equivalence(target_env.observe(), expected_observation, exact=True)
        assert (target_env.problem.order == expected_order).all()
        for action, expected in transitions:
            assert data_equivalence(target_env.step(action), expected, exact=True)

    vector_env.set_state(snapshot)
    for action, (observation, reward, *_) in transitions:
        batched_observation, rewards, *_ = vector_env.step(np.full(3, action))
        assert (batched_observation["grid"] == observation["grid"]).all()
        assert (rewards == reward).all()


def test_indexed_snapshot_reorders_episodes():
    envs = gym.make_vec(ENV_ID, 3, design=["tutorial", "soc-8"], grid=20)
    envs.reset(options={"design": [0, "soc-8-0", 1]})
    observation = envs.step(np.arange(3))[0]
    envs.set_state(envs.get_state()[[2, 0, 0]])
    expected = {key: batch[[2, 0, 0]] for key, batch in observation.items()}
    assert data_equivalence(envs.observe(), expected)
    assert envs.step(np.arange(3))[4]["design"].tolist() == ["soc-8-0", "tutorial", "tutorial"]


def test_set_state_rejects_snapshot_with_different_config():
    env = gym.make(ENV_ID, design="soc-8", grid=20).unwrapped
    for source_env, expected_message in (
        (gym.make(ENV_ID, design="soc-8-1", grid=20), "other designs or rules"),
        (gym.make(ENV_ID, design="soc-8", grid=21), "other designs or rules"),
        (gym.make("MacroRefine-v0", design="soc-8", grid=20), "other designs or rules"),
        (gym.make_vec(ENV_ID, 2, design="soc-8", grid=20), "state has 2 episodes"),
    ):
        with pytest.raises(ChipplaceError, match=expected_message):
            env.set_state(source_env.unwrapped.get_state())
    with pytest.raises(ResetNeeded):
        env.observe()


@parametrize_env_id
def test_info_keys_are_constant_and_final_info_has_terms(env_id):
    design = reference_implementation.make_random_design(3, 4)
    env = gym.make(env_id, design=design, grid=12, objective="proxy")
    infos = [env.reset(seed=0)[1]]
    terminated = False
    while not terminated:
        *_, terminated, _, info = env.step(infos[-1]["action_mask"].argmax())
        infos.append(info)
    assert all(info.keys() == infos[0].keys() for info in infos)
    assert infos[-2]["density"] == np.inf
    expected = reference_implementation.compute_density_and_congestion(env.unwrapped.placement())
    assert (infos[-1]["density"], infos[-1]["congestion"]) == pytest.approx(expected)


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_async_vector_env_matches_native_vector_env(start_method):
    native_envs = gym.make_vec(ENV_ID, 2)
    async_envs = gym.make_vec(ENV_ID, 2, "async", vector_kwargs={"context": start_method})
    for envs in (native_envs, async_envs):
        envs.reset()
    for action in range(16):
        assert data_equivalence(
            native_envs.step(np.full(2, action)), async_envs.step(np.full(2, action))
        )
    async_envs.close()


def test_subproc_vec_env_returns_action_masks():
    from sb3_contrib.common.maskable.utils import get_action_masks

    envs = SubprocVecEnv([lambda: gym.make(ENV_ID)], start_method="fork")
    envs.reset()
    envs.step([3])
    assert np.flatnonzero(~get_action_masks(envs)[0]).tolist() == [3]
    envs.close()
