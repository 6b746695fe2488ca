"""Tests of MacroRefine-v0 against a reference implementation."""

import gymnasium as gym
import numpy as np
import pytest

import chipplace_agents as ca
import chipplace_env as cp
from support import reference_implementation

ENV_ID = "MacroRefine-v0"


def compute_wirelength(placement):
    return reference_implementation.compute_wirelength(
        placement.design, placement.centre, placement.orientation
    )


def create_random_placement(design, seed):
    """Return a placement with random flips and off-grid macro centers. Macros may overlap."""
    rng = np.random.default_rng(seed)
    placement = design.placement()
    macro_count = len(design.macros)
    placement.centre[design.macros] = design.origin + rng.random((macro_count, 2)) * design.extent
    placement.orientation[design.macros] = rng.integers(4, size=macro_count)
    return placement


def compute_occupancy(grid, corners, excluded_macro):
    occupancy = grid.free_run_lengths == 0
    for macro in set(range(len(corners))) - {excluded_macro}:
        col, row = corners[macro]
        width, height = grid.footprints[macro]
        occupancy[row : row + height, col : col + width] = True
    return occupancy


@pytest.mark.parametrize("orientation", ["N", "action"])
@pytest.mark.parametrize("seed", range(4))
def test_mask_wire_map_and_reward_match_single_macro_move(seed, orientation):
    design = reference_implementation.make_random_design(seed)
    rng = np.random.default_rng(seed)
    env = gym.make(
        ENV_ID, design=design, grid=9, passes=2, orientation=orientation, on_illegal="raise"
    )
    options = {"placement": create_random_placement(design, seed)} if seed % 2 else {}
    observation, info = env.reset(seed=seed, options=options)
    problem = env.unwrapped.problem
    grid = problem.grid
    initial_wirelength = compute_wirelength(env.unwrapped.placement())
    rewards = []
    for macro in np.tile(problem.order, 2):
        placement = env.unwrapped.placement()
        node = design.macros[macro]
        assert observation["current"] == macro
        assert reference_implementation.count_violations(placement) == (0, 0)
        corners = grid.compute_corners(placement.centre[design.macros]).round().astype(int)
        assert (observation["grid"][0] == compute_occupancy(grid, corners, macro)).all()
        assert info["action_mask"][env.unwrapped.staying_action()]

        wirelength_by_action = {}
        for action in rng.permutation(np.flatnonzero(info["action_mask"]))[:6]:
            flip, row, col = np.unravel_index(action, (4, 9, 9))
            corners[macro] = col, row
            candidate = placement.copy()
            candidate.centre[node] = grid.compute_centres(corners)[macro]
            if orientation == "action":
                candidate.orientation[node] = flip
            wirelength_by_action[action] = compute_wirelength(candidate)
        # The wire map differs from the total wirelength by a constant.
        wire_map = observation["grid"][1:].ravel()
        wire_costs = wire_map[list(wirelength_by_action)] * problem.wire_scale[macro]
        assert np.ptp(wire_costs - list(wirelength_by_action.values())) < 1e-5 * initial_wirelength

        observation, reward, terminated, _, info = env.step(action)
        expected_reward = compute_wirelength(placement) - wirelength_by_action[action]
        assert reward == pytest.approx(expected_reward, abs=1e-7)
        rewards.append(reward)
    assert terminated
    assert info["is_success"]
    assert info["start_cost"] == pytest.approx(initial_wirelength)
    final_wirelength = compute_wirelength(env.unwrapped.placement())
    assert sum(rewards) == pytest.approx(initial_wirelength - final_wirelength)


@pytest.mark.parametrize("reward", ["dense", "terminal"])
@pytest.mark.parametrize("objective", ["wirelength", "proxy"])
def test_return_equals_cost_decrease_with_clusters(objective, reward):
    design = reference_implementation.make_random_design(3, cluster_count=4)
    env = gym.make(ENV_ID, design=design, grid=14, objective=objective, reward=reward, passes=3)
    env.reset(seed=0)
    initial_cost = getattr(cp.evaluate(design, env.unwrapped.placement()), objective)
    rewards, _ = reference_implementation.run_random_episode(env, seed=0)
    final_cost = getattr(cp.evaluate(design, env.unwrapped.placement()), objective)
    assert len(rewards) == 3 * len(design.macros)
    assert initial_cost != final_cost
    assert sum(rewards) == pytest.approx(initial_cost - final_cost)


def test_noop_actions_preserve_on_grid_placement(tmp_path):
    problem = cp.Problem("soc-12", orientation="action")
    initial_placement = ca.place(problem, "greedy", seconds=0).placement
    path = tmp_path / "start.pl"
    initial_placement.save(path)
    for options in ({"orientation": "action", "placement": initial_placement}, {"placement": path}):
        env = gym.make(ENV_ID, design="soc-12", **options).unwrapped
        env.reset()
        rewards = [env.step(env.staying_action())[1] for _ in range(12)]
        assert rewards == pytest.approx([0] * 12, abs=1e-9)
        assert env.placement().centre == pytest.approx(initial_placement.centre)
        assert (env.placement().orientation == initial_placement.orientation).all()
        assert initial_placement.orientation.any()


def test_off_grid_placement_is_legalized_with_bounded_wirelength_increase():
    initial_placement = ca.place("soc-20", "anneal", evaluations=200_000).placement
    env = gym.make(ENV_ID, design=initial_placement.design, grid=200).unwrapped
    env.reset(options={"placement": initial_placement})
    assert reference_implementation.count_violations(env.placement()) == (0, 0)
    assert compute_wirelength(env.placement()) < 1.1 * compute_wirelength(initial_placement)


@pytest.mark.parametrize("design", ["soc-12", "tutorial"])
def test_default_placement_is_seeded_and_override_applies_to_one_episode(design):
    env = gym.make(ENV_ID, design=design).unwrapped

    def reset_and_get_centres(**arguments):
        env.reset(**arguments)
        return env.placement().centre.tobytes()

    first_centres = reset_and_get_centres(seed=0)
    second_centres = reset_and_get_centres()
    assert first_centres != second_centres
    assert reset_and_get_centres(options={"placement": env.placement()}) == second_centres
    assert reset_and_get_centres() != second_centres
    assert reset_and_get_centres(seed=0) == first_centres
    assert reset_and_get_centres() == second_centres


def test_illegal_action_termination_costs_twice_upper_bound():
    env = gym.make(ENV_ID, design="soc-12", on_illegal="terminate")
    mask = env.reset(seed=0)[1]["action_mask"]
    _, reward, terminated, _, info = env.step(mask.argmin())
    assert terminated
    assert not info["is_success"]
    assert reward == pytest.approx(info["start_cost"] - 2 * env.unwrapped.problem.upper_bound)


def test_invalid_refinement_option_raises_descriptive_error():
    env = gym.make(ENV_ID, design="soc-12")
    for placement, expected_message in (
        (cp.load_design("soc-8").placement(), "do not match the nodes of"),
        (cp.load_design("soc-12").placement(), "without a position"),
        ([1, 2], "the placement must be"),
    ):
        with pytest.raises(cp.ChipplaceError, match=expected_message):
            env.reset(options={"placement": placement})
    with pytest.raises(cp.ChipplaceError, match="passes"):
        gym.make(ENV_ID, passes=0)
    with pytest.raises(cp.ChipplaceError, match="an option of reset"):
        gym.make("MacroPlace-v0").reset(options={"placement": placement})


def test_actions_for_placement_reproduce_cost():
    problem = cp.Problem("soc-12", orientation="action", order="area")
    result = ca.place(problem, "anneal-grid", evaluations=20_000)
    env = gym.make("MacroPlace-v0", design=problem, on_illegal="raise")
    env.reset()
    rewards = [env.step(action)[1] for action in cp.actions_for(problem, result.placement)]
    assert -sum(rewards) == pytest.approx(result.cost)
