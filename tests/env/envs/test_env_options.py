"""Tests of the options of `gym.make` and `reset`, and of input validation."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence

import chipplace_env as cp
from chipplace_env import ChipplaceError, make_design
from support import reference_implementation

ENV_ID = "chipplace_env:MacroPlace-v0"
DESIGNS = ["planted-4", "planted-9", "planted-6"]


@pytest.mark.parametrize("env_id", ["MacroPlace-v0", "MacroRefine-v0"])
def test_reset_order_matches_constructor_order_for_one_episode(env_id):
    design = reference_implementation.make_random_design(5)
    options = {"design": design, "grid": 20, "orientation": "action"}
    env = gym.make(env_id, **options)
    default_order_env = gym.make(env_id, **options)
    order = env.unwrapped.problem.order[::-1].tolist()
    reversed_order_env = gym.make(env_id, **options, order=order)

    assert data_equivalence(
        env.reset(seed=0, options={"order": order}), reversed_order_env.reset(seed=0)
    )
    assert env.unwrapped.problem.order.tolist() == order
    for _ in order:
        action = reversed_order_env.unwrapped.action_masks().argmax()
        assert data_equivalence(env.step(action), reversed_order_env.step(action), exact=True)
    with pytest.raises(ChipplaceError, match="each of the"):
        env.reset(options={"order": order[1:]})
    assert data_equivalence(env.reset(seed=0), default_order_env.reset(seed=0), exact=True)


def test_vector_reset_accepts_order_per_env():
    envs = gym.make_vec(ENV_ID, 3, design="planted-3")
    reversed_order = [2, 1, 0]
    default_first_macro = envs.reset()[0]["current"][0, 0]
    for order, expected_first_macros in (
        (reversed_order, [2] * 3),
        ([[1, 0, 2], None, reversed_order], [1, default_first_macro, 2]),
    ):
        observation, _ = envs.reset(options={"order": order})
        assert observation["current"][:, 0].tolist() == expected_first_macros
    for _ in range(4):  # Three steps, and then the autoreset.
        observation = envs.step(envs.action_masks().argmax(axis=1))[0]
    assert (observation["current"] == default_first_macro).all()


def test_suite_samples_designs_and_reports_name_in_info():
    env = gym.make(ENV_ID, design="test-v0", observe=["current"])
    design_names = {env.reset(seed=seed)[1]["design"] for seed in range(20)}
    assert len(design_names) > 10
    assert design_names <= set(cp.suite("test-v0"))
    _, info = reference_implementation.run_random_episode(env)
    assert info["design"] == env.unwrapped.problem.design.name


def test_reset_rejects_unknown_option():
    for env in (gym.make(ENV_ID, design=DESIGNS), gym.make_vec(ENV_ID, 2, design=DESIGNS)):
        with pytest.raises(ChipplaceError, match=r"an option of reset .* 'desing'"):
            env.reset(options={"desing": 1})


def test_vector_reset_accepts_seed_and_design_arrays():
    envs = gym.make_vec(ENV_ID, 8, design=DESIGNS)
    assert data_equivalence(envs.reset(seed=np.arange(8)), envs.reset(seed=0))
    observation, _ = envs.reset(options={"design": np.arange(8) % 2})
    assert observation["node_mask"].sum(axis=1).tolist() == [4, 9] * 4
    for invalid_arguments in (
        {"seed": [1, 2]},
        {"seed": 1.5},
        {"seed": [-1] * 8},
        {"options": {"design": [0]}},
    ):
        with pytest.raises(ChipplaceError, match=r"seed|'design' must be one value or a list"):
            envs.reset(**invalid_arguments)


def sample_design(rng):
    return reference_implementation.make_random_design(rng.integers(100))


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"design": "nowhere.aux"}, "neither a file nor a name"),
        ({"design": 3}, "a name, a path or a Design"),
        ({"design": []}, "empty"),
        ({"design": sample_design}, "needs both grid and max_macros"),
        ({"grid": 0}, "grid must be an integer"),
        ({"grid": "big"}, "grid must be an integer"),
        ({"grid": 100_000}, "over the limit"),
        ({"gird": 8}, "unknown option 'gird'"),
        ({"reward": "sparse"}, "reward must be one of 'terminal', 'dense'"),
        ({"objective": "tracks"}, "unit macros in one row"),
        ({"objective": len}, "needs upper_bound"),
        ({"order": [0, 1]}, "each of the 16 movable macros once"),
        ({"observe": ["pixels"]}, "each key in observe"),
        ({"halo": -1}, "halo must be"),
        ({"canvas": 5}, r"canvas must be \(width, height\)"),
        ({"lef": "cells.lef"}, "lef does not apply"),
        ({"max_macros": 3}, "at least 16"),
    ],
)
def test_invalid_option_raises_descriptive_error(options, expected_message):
    with pytest.raises(ChipplaceError, match=expected_message):
        gym.make(ENV_ID, **options)


def test_design_without_movable_macros_is_scored_but_rejected_by_env():
    design = make_design((9, 9), [(2, 2)] * 2, [[0, 1]], fixed={0: (0, 0), 1: (5, 5)})
    assert cp.evaluate(design).wirelength == 10
    with pytest.raises(ChipplaceError, match="no movable macro"):
        gym.make("MacroPlace-v0", design=design)


@pytest.mark.parametrize("action", [-1, 16, 2**70, 1.5, None, [1, 2]])
def test_invalid_action_raises_without_changing_state(action):
    env = gym.make("MacroPlace-v0").unwrapped
    vector_env = gym.make_vec("MacroPlace-v0", 2)
    env.reset()
    vector_env.reset()
    with pytest.raises(ChipplaceError, match="action"):
        env.step(action)
    dtype = object if action in (2**70, [1, 2]) else None
    with pytest.raises(ChipplaceError, match="action"):
        vector_env.step(np.array([0, action], dtype))
    assert env.action_masks().all()
    assert vector_env.action_masks().all()


def test_step_without_running_episode_raises_reset_needed():
    env = gym.make("MacroPlace-v0").unwrapped
    with pytest.raises(ResetNeeded):
        env.step(0)
    reference_implementation.run_random_episode(env)
    with pytest.raises(ResetNeeded):
        env.step(0)


@pytest.mark.parametrize("design", [0, "tutorial"])
def test_design_reset_option_is_rejected_with_sampler(design):
    env = gym.make("MacroPlace-v0", design=lambda _rng: "tutorial", grid=8, max_macros=16)
    with pytest.raises(cp.ChipplaceError, match="this environment has a sampler"):
        env.reset(options={"design": design})
