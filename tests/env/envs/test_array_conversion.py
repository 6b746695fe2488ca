"""Tests of Gymnasium's NumpyToTorch wrappers against the unwrapped environments."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium import wrappers

import chipplace_env  # noqa: F401

pytestmark = pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="Gymnasium 1.2's wrappers need numpy 2.1"
)
parametrize_env_id = pytest.mark.parametrize("env_id", ["MacroPlace-v0", "MacroRefine-v0"])
OPTIONS = {"design": ["soc-8", "soc-12"], "grid": 192, "objective": "proxy"}


def assert_converted(actual, expected):
    if isinstance(expected, dict):
        assert actual.keys() == expected.keys()
        for key in expected:
            assert_converted(actual[key], expected[key])
    elif expected is None or isinstance(expected, str):
        assert actual == expected
    elif isinstance(expected, list | tuple) or np.asarray(expected).dtype == object:
        for pair in zip(actual, expected, strict=True):
            assert_converted(*pair)
    else:
        assert isinstance(actual, torch.Tensor) or not np.ndim(expected)
        np.testing.assert_allclose(actual, expected, rtol=1e-6)  # A float becomes float32.


def collect_steps(env, step_count):
    """Return all reset and step results. Retaining them exposes any reuse of their buffers."""
    results = [env.reset(seed=0, options={"design": "soc-8-0", "order": "area"})]
    for _ in range(step_count):
        results.append(env.step(results[-1][0]["action_mask"].argmax(-1)))
    return results


@parametrize_env_id
def test_single_env_results_convert_to_torch(env_id):
    reference_env, inner_env = (gym.make(env_id, render_mode="ansi", **OPTIONS) for _ in range(2))
    wrapped_env = wrappers.NumpyToTorch(inner_env)
    assert_converted(collect_steps(wrapped_env, 8), collect_steps(reference_env, 8))
    assert wrapped_env.render() == reference_env.render()


@parametrize_env_id
@pytest.mark.parametrize(
    "options",
    [{}, {"autoreset_mode": "SameStep"}, {"vectorization_mode": "sync"}],
    ids=["next step", "same step", "sync"],
)
def test_vector_env_results_convert_to_torch(env_id, options):
    reference_env, inner_env = (gym.make_vec(env_id, 2, **OPTIONS, **options) for _ in range(2))
    assert_converted(
        collect_steps(wrappers.vector.NumpyToTorch(inner_env), 10), collect_steps(reference_env, 10)
    )


def test_placement_option_is_not_converted():
    reference_env, inner_env = (gym.make("MacroRefine-v0", design="soc-8") for _ in range(2))
    expected = reference_env.reset(seed=0)[0]
    options = {"placement": reference_env.unwrapped.placement()}
    assert_converted(wrappers.NumpyToTorch(inner_env).reset(options=options)[0], expected)
