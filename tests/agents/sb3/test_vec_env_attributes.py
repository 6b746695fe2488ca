"""The batched VecEnv's attributes and methods, against a DummyVecEnv of single environments."""

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3.common.vec_env import DummyVecEnv

import chipplace_agents as ca
import chipplace_env as cp

DESIGNS = {
    "list": {"design": ["soc-8", "soc-12"]},
    "sampler": {"design": lambda rng: cp.generators.soc(rng.integers(6, 12), 0), "max_macros": 12},
}


@pytest.fixture(params=["MacroPlace-v0", "MacroRefine-v0"])
def env_id(request):
    return request.param


@pytest.fixture(params=DESIGNS)
def envs(request, env_id):
    options = {**DESIGNS[request.param], "grid": 32, "render_mode": "ansi"}
    native = ca.make_sb3_vec_env(num_envs=3, env_id=env_id, **options)
    reference = DummyVecEnv([lambda: gym.make(env_id, **options)] * 3)
    for env in (native, reference):
        env.seed(5)
        env.reset()
        env.step(np.array([3, 40, 500]))
    return native, reference


@pytest.mark.parametrize("indices", [None, 1, [2, 0]])
def test_attributes_and_methods_match_single_environments(envs, env_id, indices):
    native, reference = envs
    for name in ("action_space", "observation_space", "render_mode", "metadata", "np_random_seed"):
        assert native.get_attr(name, indices) == reference.get_attr(name, indices)
    actual, expected = (
        {
            "id": [spec.id for spec in env.get_attr("spec", indices)],
            "design": [problem.design.name for problem in env.get_attr("problem", indices)],
            "masks": [method() for method in env.get_attr("action_masks", indices)],
            "centres": [
                placement.centre for placement in env.env_method("placement", indices=indices)
            ],
            "observations": env.env_method("observe", indices=indices),
            "frames": env.env_method("render", indices=indices),
            "spaces": env.env_method("get_wrapper_attr", "action_space", indices=indices),
            "has_attr": [env.has_attr(name) for name in ("staying_action", "num_envs", "problem")],
        }
        for env in envs
    )
    np.testing.assert_equal(actual, expected)
    if env_id == "MacroRefine-v0":
        assert native.env_method("staying_action") == reference.env_method("staying_action")


def test_reset_and_set_state_affect_only_selected_environment(envs):
    results = []
    for env in envs:
        (state,) = env.env_method("get_state", indices=0)
        reset_results = env.env_method("reset", seed=9, options={"order": "area"}, indices=0)
        env.env_method("set_state", state, indices=2)
        results.append((reset_results, env.step(np.array([70, 71, 72]))[0]))
    (actual_reset, actual), (expected_reset, expected) = results
    np.testing.assert_equal(actual_reset, expected_reset)
    np.testing.assert_equal(actual, dict(expected))


def test_custom_attributes_are_per_environment():
    env = ca.make_sb3_vec_env(num_envs=3)
    env.set_attr("difficulty", 0)
    env.set_attr("difficulty", 7, indices=1)
    assert env.get_attr("difficulty") == [0, 7, 0]
    with pytest.raises(cp.ChipplaceError, match="cannot step separately"):
        env.env_method("step", 0, indices=0)
