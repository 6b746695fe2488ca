"""The annealing chains' incremental costs, compared with full evaluations."""

from dataclasses import replace

import numpy as np
import pytest

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.search.annealing.agents import prepare_chains
from chipplace_agents.search.annealing.permutations import CURRENT_COST
from chipplace_env import Problem
from chipplace_env.core.hpwl import build_oriented_nets
from chipplace_env.costs.mutable_placement import Move, invert_move
from chipplace_env.costs.proxy.maps import build_proxy_maps, compute_density_and_congestion
from support import reference_implementation


def run_short_chain(problem, seed, on_grid=False):
    """Return the annealing chain for `problem` after three batches of moves."""
    (chain,) = prepare_chains(ca.Run(problem, None, 1, seed, cores=1), on_grid)
    chain.start_cycle()
    for progress in (0.0, 0.3, 0.6):
        chain.run_moves(3000, progress, progress + 0.01)
    return chain


@pytest.mark.parametrize("objective", ["wirelength", "proxy"])
@pytest.mark.parametrize("seed", range(6))
def test_box_chain_cost_matches_full_evaluation(seed, objective):
    routing = cp.Routing(7, 9, (0.9, 1.3), (0.5, 0.3), seed % 3)
    design = replace(
        reference_implementation.make_random_design(seed, cluster_count=4), given_routing=routing
    )
    on_grid = seed == 5
    chain = run_short_chain(Problem(design, objective=objective), seed, on_grid)
    placement = chain.incremental.placement
    assert placement.orientation.any() == (not on_grid)
    expected_wirelength = reference_implementation.compute_wirelength(
        design, placement.centre, placement.orientation
    )
    assert chain.incremental.wirelength_cost.net_lengths.sum() == pytest.approx(expected_wirelength)
    if objective == "proxy":
        expected_terms = reference_implementation.compute_density_and_congestion(placement)
        assert compute_density_and_congestion(chain.incremental.moves.maps) == pytest.approx(
            expected_terms
        )


@pytest.mark.parametrize("seed", range(4))
def test_swap_chain_cost_matches_full_evaluation(seed):
    design = cp.generators.clustered(14, seed)
    chain = run_short_chain(Problem(design), seed)
    centre = chain.slots[chain.assignment[:14]] + 0.5
    assert chain.costs[CURRENT_COST] == pytest.approx(
        reference_implementation.compute_wirelength(design, centre, design.orientation)
    )


@pytest.mark.parametrize("seed", range(4))
def test_row_chain_cost_matches_full_evaluation(seed):
    rng = np.random.default_rng(seed)
    nets = [rng.choice(20, rng.integers(4), replace=False).tolist() for _ in range(90)]
    design = cp.make_design((20, 1), [(1, 1)] * 20, nets)
    chain = run_short_chain(Problem(design, objective="tracks"), seed)
    reordering = chain.reordering
    macro_columns = np.argsort(reordering.order[0])
    expected_loads = [
        sum(min(macro_columns[net]) <= column <= max(macro_columns[net]) for net in nets if net)
        for column in range(20)
    ]
    assert reordering.net_counts[0].tolist() == expected_loads
    assert chain.costs[CURRENT_COST] == pytest.approx(
        reordering.cost_by_net_count[expected_loads].sum()
    )


def test_move_onto_cluster_increases_density_cost():
    design = cp.make_design((80, 80), [(1, 1)], clusters=[("a", 400), ("b", 400)])
    objective = cp.Proxy(0, 1, 0)
    start = cp.Placement(design, [(1, 1), (20, 20), (60, 60)], [0, 0, 0])
    move_cost = objective.incremental(objective, start).moves
    assert move_cost.propose(Move(1, 60.0, 60.0, 0, -1, 0.0, 0.0, np.inf)) > 0


@pytest.mark.parametrize("smoothing", [0, 1, 3])
def test_incremental_proxy_cost_matches_full_evaluation(smoothing):
    routing = cp.Routing(6, 8, (0.9, 1.3), (0.5, 0.3), smoothing)
    design = replace(cp.generators.soc(8, smoothing, clusters=12), given_routing=routing)
    objective = cp.Proxy()
    rng = np.random.default_rng(0)
    start = ca.place(Problem(design), "greedy", seconds=0).placement
    incremental = objective.incremental(objective, start)
    move_cost = incremental.moves
    placement = incremental.placement
    movable_nodes = [*design.macros, *design.floating]

    def compute_full_cost():
        maps = build_proxy_maps(
            placement, build_oriented_nets(design, placement.orientation, drivers_first=True)
        )
        cost = reference_implementation.compute_wirelength(
            design, placement.centre, placement.orientation
        )
        for values, (threshold, radius, weight) in zip(
            (maps.density.value, maps.congestion.value), move_cost.hinge_parameters, strict=True
        ):
            excess = np.maximum(values - threshold + radius, 0)
            smooth_hinge = np.where(excess < 2 * radius, excess**2 / (4 * radius), excess - radius)
            cost += weight * smooth_hinge.sum()
        return cost

    for _ in range(150):
        previous_cost = compute_full_cost()
        node, other_node = rng.choice(movable_nodes, 2, replace=False).tolist()
        x, y, partner_x, partner_y = (rng.random((2, 2)) * design.extent).ravel().tolist()
        flip = int(rng.integers(4))
        partner = int(rng.choice([-1, other_node]))
        move = Move(node, x, y, flip, partner, partner_x, partner_y, np.inf)
        inverse_move = invert_move(placement.centre, move)
        cost_delta = move_cost.propose(move)
        expected_delta = compute_full_cost() - previous_cost
        assert cost_delta == pytest.approx(expected_delta, abs=1e-9 * previous_cost)
        if rng.random() < 0.5:
            move_cost.accept()
        else:
            move_cost.reject(inverse_move)
