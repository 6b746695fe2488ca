"""Tests of the option `reward_scale`, and of the typical cost by which "auto" divides."""

import math
import re

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_env.problem.typical_cost import estimate_typical_cost
from support import format_fixtures
from support.reference_implementation import make_random_design, run_random_episode

ENV_IDS = ["MacroPlace-v0", "MacroRefine-v0"]
# The last two designs have lengths that differ by a factor of a million.
DESIGNS = ["planted-9", make_random_design(1, scale=1e-3), make_random_design(3, 4, scale=1e3)]


def sample_design(rng):
    return DESIGNS[rng.integers(len(DESIGNS))]


def compute_mean_random_return(problem):
    env = gym.make("MacroPlace-v0", design=problem, reward_scale="auto", observe=["current"])
    episodes = [run_random_episode(env, seed) for seed in range(10)]
    return np.mean([sum(rewards) for rewards, info in episodes if info["is_success"]])


@pytest.mark.parametrize("env_id", ENV_IDS)
@pytest.mark.parametrize("reward", ["terminal", "dense"])
@pytest.mark.parametrize("objective", ["wirelength", "proxy"])
def test_number_scales_rewards_but_not_info(env_id, reward, objective):
    options = {"design": "soc-8", "grid": 32, "reward": reward, "objective": objective}
    rewards, info = run_random_episode(gym.make(env_id, **options))
    scaled_rewards, scaled_info = run_random_episode(gym.make(env_id, reward_scale=0.3, **options))
    assert scaled_rewards == pytest.approx(0.3 * np.array(rewards))
    assert data_equivalence(scaled_info, info, exact=True)


@pytest.mark.parametrize("reward", ["terminal", "dense"])
def test_infeasibility_penalty_is_scaled(reward):
    env = gym.make("MacroPlace-v0", reward=reward, reward_scale=0.25, on_illegal="terminate")
    env.reset()
    first_reward = env.step(0)[1]
    _, last_reward, _, _, info = env.step(0)
    assert info["cost"] == pytest.approx(env.unwrapped.problem.upper_bound * (2 - 1 / 16))
    assert first_reward + last_reward == pytest.approx(-0.25 * info["cost"])


@pytest.mark.parametrize("env_id", ENV_IDS)
@pytest.mark.parametrize("reward", ["terminal", "dense"])
@pytest.mark.parametrize("design", [DESIGNS, sample_design], ids=["list", "sampler"])
def test_auto_uses_the_design_of_each_episode(env_id, reward, design):
    options = {"grid": 20, "max_macros": 9, "reward": reward, "reward_scale": "auto"}
    envs = ca.make_sb3_vec_env(design, 3, seed=0, env_id=env_id, **options)
    envs.reset()
    typical_costs = set()
    for _ in range(40):
        problems = envs.get_attr("problem")
        _, _, dones, infos = envs.step(np.argmax(envs.env_method("action_masks"), axis=1))
        for index in np.flatnonzero(dones):
            info = infos[index]
            typical_cost = estimate_typical_cost(problems[index])
            expected_return = (info.get("start_cost", 0) - info["cost"]) / typical_cost
            assert info["episode"]["r"] == pytest.approx(expected_return, abs=1e-5)
            typical_costs.add(typical_cost)
    assert len(typical_costs) == len(DESIGNS)


@pytest.mark.parametrize(
    ("name", "max_factor"),
    # On ibm01-macros a random placement costs 13 times as much as a good one.
    [("n100", 2), ("ami49", 2.5), ("nug30", 2), ("ibm01-hb", 2), ("ibm01-macros", 4)],
)
def test_auto_returns_of_random_and_greedy_episodes_are_near_minus_one(
    public_benchmark, name, max_factor
):
    problem = cp.Problem(public_benchmark(name))
    greedy_cost = ca.place(problem, "greedy", seconds=0).cost
    assert 1 / max_factor < greedy_cost / estimate_typical_cost(problem) < 1
    assert 1 < -compute_mean_random_return(problem) < max_factor


def test_auto_return_is_near_minus_one_for_each_objective(tmp_path):
    def compute_spread(design, placement):
        return 1e-9 * placement.centre[design.macros].std()

    for problem in (
        cp.Problem("tutorial"),
        cp.Problem("soc-20", objective="proxy"),
        cp.Problem(**format_fixtures.write_files(tmp_path, format_fixtures.GATES)),
        cp.Problem("soc-20", objective=compute_spread, upper_bound=1e9),
    ):
        assert -2 < compute_mean_random_return(problem) < -0.5, problem


@pytest.mark.parametrize(("cost", "expected_return"), [(0.0, 0.0), (-7.0, 1.0), (7.0, -1.0)])
def test_auto_accepts_a_constant_cost_of_any_sign(cost, expected_return):
    problem = cp.Problem(objective=lambda _design, _placement: cost, upper_bound=100)
    assert compute_mean_random_return(problem) == pytest.approx(expected_return)


def test_typical_cost_is_bounded_when_the_analytic_cost_is_zero():
    design = cp.make_design((40, 40), [(1, 1)] * 2, [[0, 1]])

    def compute_excess_distance(_design, placement):
        return max(np.abs(np.diff(placement.centre, axis=0)).sum() - 10, 0)

    problem = cp.Problem(design, grid=40, objective=compute_excess_distance, upper_bound=80)
    assert -8 < compute_mean_random_return(problem) < -2


def test_typical_cost_evaluates_only_legal_placements():
    overlap_flags = []

    def record_overlap(design, placement):
        overlap_flags.append(not cp.evaluate(design, placement).legal)
        return 1.0

    estimate_typical_cost(cp.Problem("soc-20", objective=record_overlap, upper_bound=1))
    assert set(overlap_flags) == {False}


def test_typical_cost_is_independent_of_order_and_observation():
    variants = ({}, {"order": "area"}, {"initial_placement": "none"})
    costs = {estimate_typical_cost(cp.Problem("soc-12", **options)) for options in variants}
    assert len(costs) == 1


@pytest.mark.parametrize(
    "value",
    [0, -1.0, math.inf, math.nan, pytest.param(2**1024, id="overflow"), True, None, "1", [1]],
)
def test_invalid_value_is_rejected(value):
    expected_message = f"reward_scale must be .* got {re.escape(repr(value)[:20])}"
    with pytest.raises(cp.ChipplaceError, match=expected_message):
        gym.make("MacroPlace-v0", reward_scale=value)
