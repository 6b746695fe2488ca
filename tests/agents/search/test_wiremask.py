"""WireMask-EA, and the macro order recorded in each agent's result."""

import numpy as np
import pytest

import chipplace_agents as ca
import chipplace_env as cp
from support import reference_implementation


def test_net_area_order_sorts_by_total_macro_area_on_nets():
    design = reference_implementation.make_random_design(1)
    areas = dict(zip(design.macros.tolist(), design.size[design.macros].prod(axis=1), strict=True))
    nets = [set(pins.tolist()) for pins in np.split(design.pin_node, design.net_start[1:-1])]
    net_areas = [
        sum(areas.get(node, 0) for net in nets if macro in net for node in net) for macro in areas
    ]
    expected_order = np.argsort(net_areas)[::-1].tolist()
    assert cp.Problem(design, order="net-area").order.tolist() == expected_order


def test_decoder_minimizes_wirelength_then_distance_to_target():
    ports = [("a", 0, 4.5), ("b", 10, 4.5)]
    design = cp.make_design((10, 10), [(1, 1)] * 2, [[0, "a", "b"]], ports=ports)
    target = design.placement()
    target.centre[:2] = (6.5, 0.5), (2.5, 8.5)
    result = ca.place(design, "wiremask-ea", evaluations=1, start=target)
    assert result.placement.centre[:2].tolist() == [[6.5, 4.5], [2.5, 8.5]]


@pytest.mark.parametrize("seed", range(3))
def test_swap_mutations_improve_on_initial_genome(seed):
    # A genome only breaks ties in the wire map, so its effect needs a design with many: unit cells.
    agent = ca.make_agent("wiremask-ea", random_genomes=1)
    initial_result = agent.run("planted-36", evaluations=1, seed=seed)
    evolved_result = agent.run("planted-36", evaluations=300, seed=seed)
    assert evolved_result.cost < 0.95 * initial_result.cost
    assert evolved_result.steps == 300 * 36


@pytest.mark.parametrize("seed", range(3))
def test_evolution_finds_the_one_optimal_permutation(seed):
    # Without nets, every macro goes to its target. Only 1 of the 12! permutations costs 0, so it
    # takes both mutation and selection: neither random genomes nor a random walk would find it.
    design = cp.make_design((12, 1), [(1, 1)] * 12)
    optimal_x = np.arange(12) + 0.5

    def count_misplaced_macros(_design, placement):
        return np.count_nonzero(placement.centre[:12, 0] != optimal_x)

    problem = cp.Problem(design, grid=(1, 12), objective=count_misplaced_macros, upper_bound=12)
    start = design.placement()
    start.centre[:12] = np.column_stack([np.roll(optimal_x, 1), np.full(12, 0.5)])
    assert ca.place(problem, "wiremask-ea", evaluations=1, start=start, seed=seed).cost == 12
    assert ca.place(problem, "wiremask-ea", evaluations=800, start=start, seed=seed).cost == 0


@pytest.mark.parametrize(
    ("agent", "requested_order", "expected_order"),
    [
        ("greedy", None, "connected"),
        ("pretrained", "area", "area"),
        ("wiremask-ea", None, "net-area"),
        ("wiremask-ea", "connected", "connected"),
        ("reinforce-tutorial", "area", "degree"),
        ("anneal", "area", None),
    ],
)
def test_result_records_macro_order(agent, requested_order, expected_order):
    result = ca.place(cp.Problem("tutorial", order=requested_order), agent, evaluations=1)
    assert result.order == result.summary()["order"] == expected_order
    assert (f"order {expected_order}" if expected_order else "no order") in result.protocol


def test_explicit_order_name_depends_only_on_macro_sequence():
    design = cp.make_design((9, 9), [(2, 2)] * 3, [[0, 1, 2]])
    by_index, by_name, reversed_by_index = (
        cp.Problem(design, order=order).order_name
        for order in ([0, 1, 2], ["m0", "m1", "m2"], [2, 1, 0])
    )
    assert by_index == by_name != reversed_by_index
