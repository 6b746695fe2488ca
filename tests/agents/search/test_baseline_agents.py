"""The constructive baseline agents: random, cluster and greedy."""

import itertools

import gymnasium as gym
import numpy as np
import pytest

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.rollouts.action_distribution import sample_uniform_actions
from chipplace_env import Problem
from support import reference_implementation


def test_baselines_match_tutorial_reference_values():
    assert ca.place("tutorial", "cluster", seconds=0).cost == pytest.approx(152.991474)
    mean_cost = ca.place("tutorial", "random", evaluations=20_000).figures["mean_cost"]
    assert mean_cost == pytest.approx(212.775035, rel=0.005)


def test_uniform_sampling_maps_quantiles_to_legal_actions():
    mask = (np.random.default_rng(0).random(1500) < 0.3).astype(np.int8)
    legal_actions = np.flatnonzero(mask)
    legal_count = len(legal_actions)
    quantiles = (np.arange(legal_count) + 0.5) / legal_count
    actions = np.zeros(legal_count, np.int64)
    sample_uniform_actions(np.tile(mask, (legal_count, 1)), quantiles, actions)
    assert actions.tolist() == legal_actions.tolist()


def test_cluster_agent_finds_cliques_without_labels():
    cliques = np.random.default_rng(0).permutation(16).reshape(4, 4).tolist()
    nets = [pair for clique in cliques for pair in itertools.combinations(clique, 2)]
    result = ca.place(cp.make_design((4, 4), [(1, 1)] * 16, nets), "cluster", seconds=0)
    assert all(len(set(result.placement.centre[clique, 1])) == 1 for clique in cliques)


def test_greedy_minimizes_added_wirelength_and_breaks_ties_toward_corner():
    problem = Problem(cp.generators.soc(15, ports=0, utilisation=0.3), grid=48)
    corners = problem.grid.compute_corners(
        ca.place(problem, "greedy", seconds=0).placement.centre
    ).round()
    assert corners[problem.order[0]].tolist() == [0, 0]
    env = gym.make("MacroPlace-v0", design=problem)
    observation, _ = env.reset()
    for column, row in corners[problem.order].astype(int):
        wire_map = observation["grid"][1]
        min_added_wirelength = wire_map.ravel()[observation["action_mask"] == 1].min()
        assert wire_map[row, column] <= min_added_wirelength + 2e-6
        observation = env.step(row * 48 + column)[0]


@pytest.mark.parametrize("name", ["n300", "ami49", "xerox", "ariane133", "ibm02-hb", "gcd-mem3"])
def test_first_greedy_episode_is_feasible_on_public_designs(public_benchmark, name):
    # With channels, the three macros of gcd-mem3 barely fit side by side.
    options = {"channel": 0} if name == "gcd-mem3" else {}
    result = ca.place(cp.Problem(public_benchmark(name), **options), "greedy", seconds=0)
    assert result.evaluations == 1
    assert reference_implementation.count_violations(result.placement) == (0, 0)


def test_greedy_restarts_improve_on_first_episode():
    first_episode_cost = ca.place("soc-20", "greedy", seconds=0).cost
    assert ca.place("soc-20", "greedy", evaluations=500).cost < 0.97 * first_episode_cost
