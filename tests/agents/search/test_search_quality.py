"""Solution quality of simulated annealing, Alopex and the analytic placer."""

import numpy as np
import pytest

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_env import Problem


@pytest.mark.parametrize(
    ("design", "agent", "evaluations", "max_gap"),
    [
        ("tutorial", "anneal", 10**6, 0),
        ("planted-25", "anneal", 2 * 10**6, 0),
        ("tutorial", "alopex", 3 * 10**6, 0.035),
        ("planted-25", "analytic", 50, 0.25),
    ],
)
def test_search_agent_approaches_known_optimum(design, agent, evaluations, max_gap):
    result = ca.place(design, agent, evaluations=evaluations, cores=2)
    assert -1e-6 < result.cost / result.placement.design.best_known - 1 <= max_gap + 1e-6


def test_anneal_refines_start_off_grid_and_on_grid():
    problem = Problem("soc-30", grid=80)
    greedy = ca.place(problem, "greedy", seconds=0)
    assert ca.place(problem, "anneal", evaluations=1, start=greedy.placement).cost <= greedy.cost
    refined = ca.place(problem, "anneal-grid", evaluations=10**6, start=greedy.placement)
    corners = problem.grid.compute_corners(refined.placement.centre[:30])
    assert refined.cost < 0.95 * greedy.cost
    assert not refined.placement.orientation.any()
    assert corners == pytest.approx(corners.round())


def test_anneal_outperforms_analytic_on_wirelength_and_proxy():
    design = cp.generators.soc(30, 4, clusters=10)
    for objective, max_cost_ratio in (("wirelength", 0.95), ("proxy", 0.9)):
        problem = Problem(design, objective=objective)
        anneal_cost = ca.place(problem, "anneal", evaluations=300_000, cores=1).cost
        analytic_cost = ca.place(problem, "analytic", evaluations=20).cost
        assert anneal_cost < max_cost_ratio * analytic_cost


def test_congestion_net_weights_reduce_congestion_of_analytic_placement(public_benchmark):
    def compute_zero_increments(_placement, nets):
        return 0 * nets.weight

    problem = Problem(
        public_benchmark("circuit_training/ibm01_rebuilt/netlist.pb.txt"), objective="proxy"
    )
    placer = problem.clustered_design.mixed_size_placer

    def measure_congestion(start, compute_weight_increments):
        placement = start.copy()
        placer.relieve_congestion(placement, compute_weight_increments)
        return problem.objective.terms(placement)["congestion"]

    unweighted_congestion = 0.0
    weighted_congestion = 0.0
    for seed in range(3):
        start = placer.place_nodes(np.random.default_rng(seed))
        unweighted_congestion += measure_congestion(start, compute_zero_increments)
        weighted_congestion += measure_congestion(start, problem.objective.surcharges)
    assert weighted_congestion < 0.99 * unweighted_congestion


ALOPEX_OPTIONS = {"delta": (0.1, 0.002), "iterations": 3000}


def compute_squared_errors(x):
    return (x - 1) ** 2


def compute_quadratic_cost(x):
    return compute_squared_errors(x).sum()


def test_alopex_minimizes_quadratic():
    optimum = ca.alopex(compute_quadratic_cost, np.zeros(4), **ALOPEX_OPTIONS)
    assert optimum.x == pytest.approx(np.ones(4), abs=0.02)


def test_alopex_maximizes_within_bounds():
    optimum = ca.alopex(
        lambda x: -compute_quadratic_cost(x),
        np.zeros(4),
        maximise=True,
        bounds=(-1, 0.5),
        **ALOPEX_OPTIONS,
    )
    assert optimum.value == pytest.approx(-1, abs=0.02)


def test_alopex_crosses_plateau():
    assert ca.alopex(lambda x: float(x[0] < 1), [0.0], delta=0.1, bounds=(0, 2)).value == 0


def test_alopex_converges_faster_with_local_costs():
    global_cost_optimum = ca.alopex(compute_quadratic_cost, np.zeros(400), **ALOPEX_OPTIONS)
    local_cost_optimum = ca.alopex(
        compute_quadratic_cost, np.zeros(400), own_costs=compute_squared_errors, **ALOPEX_OPTIONS
    )
    assert local_cost_optimum.value < global_cost_optimum.value / 100


@pytest.mark.parametrize("name", ["chip-42-3", "soc-60-1"])
def test_alopex_outperforms_single_greedy_episode(name):
    design = cp.generators.soc(60, 1, clusters=60) if name == "soc-60-1" else name
    alopex_cost = ca.place(design, "alopex", evaluations=8000, cores=1).cost
    assert alopex_cost < ca.place(design, "greedy", seconds=0).cost


def test_alopex_reaches_track_bound_on_large_gate_matrix(public_benchmark):
    design = public_benchmark("gate_matrix/w4.gatematrix")
    assert ca.place(design, "alopex", evaluations=80_000, cores=1).cost <= 29
