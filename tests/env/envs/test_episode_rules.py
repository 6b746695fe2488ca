"""Tests of masks, rewards and termination against brute force and published values."""

import gymnasium as gym
import numpy as np
import pytest

import chipplace_env as cp
from chipplace_env import ChipplaceError, Placement, make_design
from support import reference_implementation

QAPLIB_BEST_COSTS = {
    "nug12": 578,
    "nug14": 1014,
    "nug16b": 1240,
    "nug20": 2570,
    "nug27": 5234,
    "nug30": 6124,
    "scr15": 51140,
    "ste36a": 9526,
    "sko64": 48498,
    "sko100a": 152002,
    "tho150": 8133398,
}


def run_episode(env, action_by_macro):
    """Place each macro with its entry of `action_by_macro`, and return the terminal reward."""
    observation, _ = env.reset()
    for _ in action_by_macro:
        action = action_by_macro[observation["current"][0]]
        observation, reward, terminated, _, info = env.step(action)
    assert terminated
    assert info["illegal_actions"] == 0
    return reward


@pytest.mark.parametrize("seed", range(12))
def test_mask_wire_map_and_rewards_match_brute_force(seed):
    design = reference_implementation.make_random_design(seed)
    rng = np.random.default_rng(seed)
    row_count, column_count = rng.integers(9, 14, 2).tolist()
    keys = ["grid", "current", "action_mask", "wire_x", "wire_y"]
    env = gym.make(
        "MacroPlace-v0", design=design, grid=(row_count, column_count), reward="dense", observe=keys
    )
    pitch = design.extent / (column_count, row_count)
    centre = design.centre.copy()
    orientation = design.orientation
    occupied_boxes = [
        box for box, _ in reference_implementation.list_hard_boxes(design, centre, orientation)
    ]

    def compute_wirelength():
        return reference_implementation.compute_wirelength(design, centre, orientation)

    observation, info = env.reset()
    terminated = False
    rewards = []
    while not terminated:
        macro = observation["current"][0]
        node = design.macros[macro]
        previous_wirelength = compute_wirelength()
        footprint_size = np.ceil((design.size[node] + 2 * design.halo) / pitch) * pitch
        footprints = []
        wirelength_deltas = []
        expected_mask = []
        for row, col in np.ndindex(row_count, column_count):
            corner = design.origin + pitch * (col, row)
            footprint = (*corner, *(corner + footprint_size))
            footprints.append(footprint)
            is_free = not any(
                reference_implementation.has_overlap(footprint, box) for box in occupied_boxes
            )
            is_inside = reference_implementation.is_inside(footprint, design.canvas)
            expected_mask.append(is_free and is_inside)
            centre[node] = corner + design.halo + design.size[node] / 2
            wirelength_deltas.append(compute_wirelength() - previous_wirelength)

        for mask in (observation["action_mask"], info["action_mask"], env.unwrapped.action_masks()):
            assert mask.tolist() == expected_mask
        scale = env.unwrapped.problem.wire_scale[macro]
        expected_deltas = pytest.approx(
            np.array(wirelength_deltas)[expected_mask], abs=1e-6 * scale
        )
        separable_wire_map = observation["wire_x"] + observation["wire_y"][:, None]
        for wire_map in (observation["grid"][1], separable_wire_map):
            assert wire_map.ravel()[expected_mask] * scale == expected_deltas

        action = rng.choice(np.flatnonzero(expected_mask))
        occupied_boxes.append(footprints[action])
        centre[node] = np.add(footprints[action][:2], design.halo + design.size[node] / 2)
        observation, reward, terminated, _, info = env.step(action)
        rewards.append(reward)
        assert terminated or reward == pytest.approx(-wirelength_deltas[action], abs=1e-9)
    assert info["is_success"]
    assert -sum(rewards) == pytest.approx(compute_wirelength())
    assert info["wirelength"] == pytest.approx(-sum(rewards))
    assert env.unwrapped.placement().centre == pytest.approx(centre)
    assert reference_implementation.count_violations(env.unwrapped.placement()) == (0, 0)


@pytest.mark.parametrize("objective", ["wirelength", "proxy"])
@pytest.mark.parametrize("cluster_count", [0, 5])
@pytest.mark.parametrize("seed", range(3))
def test_dense_rewards_sum_to_terminal_reward(seed, cluster_count, objective):
    design = reference_implementation.make_random_design(seed, cluster_count)
    options = {"design": design, "grid": 20, "objective": objective}
    terminal_env = gym.make("MacroPlace-v0", **options)
    terminal_rewards, info = reference_implementation.run_random_episode(terminal_env, seed)
    dense_env = gym.make("MacroPlace-v0", reward="dense", **options)
    dense_rewards, _ = reference_implementation.run_random_episode(dense_env, seed)
    score = cp.evaluate(design, terminal_env.unwrapped.placement())
    assert not any(terminal_rewards[:-1])
    assert any(dense_rewards[:-1])
    assert sum(dense_rewards) == pytest.approx(terminal_rewards[-1]) == -getattr(score, objective)
    assert info["cost"] <= terminal_env.unwrapped.problem.upper_bound


def test_tutorial_rewards_match_reference_values():
    env = gym.make("MacroPlace-v0")
    assert env.unwrapped.problem.design.net_weight.sum() == pytest.approx(79.790638)
    random_actions = np.random.RandomState(7).permutation(16)
    assert run_episode(env, random_actions) == pytest.approx(-248.186967)
    best_actions = [6, 15, 12, 2, 1, 14, 8, 4, 10, 0, 3, 5, 7, 9, 11, 13]
    assert run_episode(env, best_actions) == pytest.approx(-109.194254)


@pytest.mark.parametrize("name", QAPLIB_BEST_COSTS)
def test_qaplib_solution_returns_negative_published_cost(public_benchmark, name):
    design = cp.load_design(public_benchmark(name))
    col, row = cp.load_placement(
        design, public_benchmark(f"qaplib/{name}/{name}.sln")
    ).corner.T.astype(int)
    env = gym.make("MacroPlace-v0", design=design)
    reward = run_episode(env, row * int(design.extent[0]) + col)
    assert reward == -QAPLIB_BEST_COSTS[name] == -design.best_known


@pytest.mark.parametrize("reward", ["terminal", "dense"])
def test_infeasible_state_terminates_immediately_with_penalty(reward):
    design = make_design((5, 1), [(2, 1), (2, 1), (1, 1)], [[0, 1], [1, 2]])
    env = gym.make("MacroPlace-v0", design=design, grid=(1, 5), order=[2, 0, 1], reward=reward)
    env.reset()
    first_reward = env.step(1)[1]
    _, second_reward, terminated, _, info = env.step(2)
    upper_bound = 2 * (5 + 1)
    assert terminated
    assert first_reward + second_reward == pytest.approx(-upper_bound * (1 + 1 / 3))
    assert not info["is_success"]
    assert info["wirelength"] == np.inf


def test_illegal_action_snaps_terminates_or_raises_by_mode():
    envs = {
        mode: gym.make("MacroPlace-v0", on_illegal=mode) for mode in ("snap", "terminate", "raise")
    }
    for env in envs.values():
        env.reset()
        env.step(5)

    assert np.flatnonzero(envs["snap"].step(5)[4]["action_mask"] == 0).tolist() == [1, 5]

    _, reward, terminated, _, info = envs["terminate"].step(5)
    assert terminated
    assert info["illegal_actions"] == 1
    assert reward == pytest.approx(-79.790638 * 8 * (1 + 15 / 16))

    with pytest.raises(ChipplaceError, match="illegal action 5"):
        envs["raise"].step(5)
    assert envs["raise"].step(6)[4]["action_mask"].sum() == 14


def test_callable_objective_defines_reward():
    def get_first_macro_y(design, placement):
        return placement.centre[0, 1]

    env = gym.make("MacroPlace-v0", objective=get_first_macro_y, upper_bound=4)
    assert run_episode(env, [9, *range(9), *range(10, 16)]) == -2.5


def test_orientation_file_preserves_input_orientations():
    design = reference_implementation.make_random_design(1).with_floorplan(halo=0.0)
    design = design.with_netlist(orientation=np.arange(len(design.names)) % 8)
    env = gym.make("MacroPlace-v0", design=design, orientation="file")
    _, info = reference_implementation.run_random_episode(env)
    placement = env.unwrapped.placement()
    assert isinstance(placement, Placement)
    assert (placement.orientation == design.orientation).all()
    assert info["wirelength"] == pytest.approx(
        reference_implementation.compute_wirelength(design, placement.centre, placement.orientation)
    )
    assert reference_implementation.count_violations(placement) == (0, 0)
