"""Tests of `orientation="action"` against a reference implementation."""

import copy

import gymnasium as gym
import numpy as np
import pytest

import chipplace_agents as ca
import chipplace_env as cp
from support import reference_implementation

ENV_ID = "chipplace_env:MacroPlace-v0"


def compute_wirelength(env):
    placement = env.placement()
    return reference_implementation.compute_wirelength(
        placement.design, placement.centre, placement.orientation
    )


@pytest.mark.parametrize("seed", range(6))
def test_wire_map_per_flip_equals_added_wirelength(seed):
    keys = ["grid", "nodes", "current", "wire_x", "wire_y"]
    options = {"grid": (14, 17), "orientation": "action", "reward": "dense", "observe": keys}
    env = gym.make(
        ENV_ID, design=reference_implementation.make_random_design(seed), **options
    ).unwrapped
    rng = np.random.default_rng(seed)
    observation, info = env.reset()
    assert env.action_space.n == 4 * 14 * 17

    terminated = False
    episode_return = 0
    while not terminated:
        mask = info["action_mask"].reshape(4, 14, 17)
        macro = observation["current"][0]
        assert (mask == mask[0]).all()
        for action in rng.choice(np.flatnonzero(mask), 6):
            flip, row, col = np.unravel_index(action, mask.shape)
            env_copy = copy.deepcopy(env)
            next_observation = env_copy.step(action)[0]
            wire_cost = observation["grid"][1 + flip, row, col]
            assert wire_cost == pytest.approx(
                observation["wire_x"][flip & 1, col] + observation["wire_y"][flip >> 1, row]
            )
            assert wire_cost * env.problem.wire_scale[macro] == pytest.approx(
                compute_wirelength(env_copy) - compute_wirelength(env), abs=1e-3
            )
            assert env_copy.placement().orientation[env.problem.design.macros[macro]] == flip
            assert next_observation["nodes"][macro, 16:].tolist() == [flip & 1, flip >> 1]
        observation, reward, terminated, _, info = env.step(action)
        episode_return += reward
    assert -episode_return == pytest.approx(compute_wirelength(env))
    assert reference_implementation.count_violations(env.placement()) == (0, 0)


def test_snapped_illegal_action_preserves_flip():
    design = cp.make_design((3, 1), [(2, 1)])
    env = gym.make(ENV_ID, design=design, grid=(1, 3), orientation="action")
    env.reset()
    assert env.step(2 * 3 + 2)[4]["illegal_actions"] == 1
    placement = env.unwrapped.placement()
    assert placement.orientation.tolist() == [2]
    assert placement.corner.tolist() == [[1, 0]]


@pytest.mark.parametrize(
    ("agent", "evaluations"), [("greedy", 1), ("pretrained", 1), ("anneal-grid", 100_000)]
)
def test_flips_reduce_agent_cost_on_grid(agent, evaluations):
    design = cp.load_design("chip-20-4")
    assert design.pin_offset.any()
    unflipped_result, flipped_result = (
        ca.place(cp.Problem(design, orientation=orientation), agent, evaluations=evaluations)
        for orientation in ("N", "action")
    )
    assert flipped_result.on_grid
    assert ", flips," in flipped_result.protocol
    assert flipped_result.cost < unflipped_result.cost


def test_no_flips_option_disables_annealing_flips(cli):
    output = cli("place", "chip-20-4", "--evaluations", 9999, "--no-flips")
    assert output["protocol"].endswith("no flips, no order")
