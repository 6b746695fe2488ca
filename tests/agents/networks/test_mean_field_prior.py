"""The mean-field prior, against brute-force computation and known optima."""

import numpy as np
import pytest
import torch

import chipplace_env as cp
from chipplace_agents.networks.design_graph import OPTIONAL_GRAPH_KEYS, build_graph
from chipplace_agents.networks.prior.mean_field_placer import MeanFieldPlacer
from chipplace_agents.networks.prior.mean_field_state import MeanFieldState
from chipplace_agents.rollouts.action_distribution import get_problem_grid_shape
from chipplace_env.core.hpwl import compute_wirelength


def test_wirelength_cost_matches_net_lengths_for_each_mirror_state():
    nets = [[(0, 8, -3), (1, 2, 5)], [(0, -6, 0), "p"]]
    design = cp.make_design((100, 100), [(20, 10)] * 2, nets, ports=[("p", 90, 0)], weights=[2, 1])
    bin_count = 96
    state = MeanFieldState(build_graph(cp.Problem(design, grid=50)), 2, bin_count)
    coefficients = torch.zeros(1, 2, 2, 2, len(state.basis[0]))
    coefficients[0, 1, 1, 0] = state.evaluate_basis(torch.tensor(0.3))  # m1: mirrored, at x = 30.

    cost_coefficients = state._compute_wirelength_cost(coefficients)[0, 0, :, 0]
    fixed_pin_coefficients = state.wirelength_operator.fixed_pin_coefficients[0, :, 0]
    cost_coefficients += torch.view_as_real(torch.from_numpy(fixed_pin_coefficients)).flatten(-2)
    actual = (cost_coefficients @ state.basis[:, bin_count:].T).numpy()

    x = 100 * state.bin_centres.numpy()
    expected = np.array([2 * abs(x + 8 * sign - 28) + abs(x - 6 * sign - 90) for sign in (1, -1)])
    expected = expected / 100 / state.macro_side / 2.5  # The mean degree is 2.5.
    is_interior = (x > 10) & (x < 90)
    # The cost is defined up to a constant, so compare differences from the central bin.
    assert (actual - actual[0, 48])[:, is_interior] == pytest.approx(
        (expected - expected[0, 48])[:, is_interior], abs=0.06
    )


def test_prior_orders_chain_between_two_ports_without_overlap():
    order = [3, 0, 4, 1, 2]
    nets = [list(pair) for pair in zip(["a", *order], [*order, "b"], strict=True)]
    design = cp.make_design((100, 22), [(18, 18)] * 5, nets, ports=[("a", 0, 11), ("b", 100, 11)])
    problem = cp.Problem(design, grid=100)
    problem.clustered_design.initial_placement = np.full((5, 2), 0.5)
    prior = MeanFieldPlacer(150)(build_graph(problem), get_problem_grid_shape(problem))
    assert (prior.centre[order, 0].diff() > 0.15).all()


def test_prior_with_standard_cells_stays_near_best_initial_placement():
    problem = cp.Problem(cp.generators.soc(20, 1, clusters=60))
    clustered = problem.clustered_design
    initial_centre = clustered.initial_placement
    best_centre = clustered.best_initial_placement
    initial_placement, best_placement = map(
        clustered.complete_normalized_placement, (initial_centre, best_centre)
    )
    assert compute_wirelength(best_placement) < compute_wirelength(initial_placement)
    centre = MeanFieldPlacer(100)(
        build_graph(problem), get_problem_grid_shape(problem)
    ).centre.numpy()
    assert np.abs(centre - best_centre).mean() < 0.02 < np.abs(centre - initial_centre).mean()


def test_optional_graph_keys_work_independently():
    problem = cp.Problem(cp.generators.soc(10, 1, clusters=8))
    for keys in (("room",), ("fine_sketch",), ("pin_index", "pin_offset", "pin_weight")):
        graph = build_graph(problem, keys)
        assert {key for key in OPTIONAL_GRAPH_KEYS if getattr(graph, key) is not None} == set(keys)
        prior = MeanFieldPlacer(60)(graph, get_problem_grid_shape(problem))
        assert prior.wirelength_cost.isfinite().all()
