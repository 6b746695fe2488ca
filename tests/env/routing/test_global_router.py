"""The global router."""

import itertools

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree

import chipplace_env as cp
from chipplace_env.routing.global_router import route_nets
from support import lefdef_fixtures


def make_grid_placement(nets, side=12, tracks=100.0, weights=None):
    """Return a placement whose `nets` have IO pins at the centers of these (column, row) GCells."""
    ports = [
        (f"p{n}_{k}", x + 0.5, y + 0.5)
        for n, net in enumerate(nets)
        for k, (x, y) in enumerate(net)
    ]
    names = [[f"p{n}_{k}" for k in range(len(net))] for n, net in enumerate(nets)]
    design = cp.make_design(
        (side, side), [(1, 1)], names, ports=ports, weights=weights, fixed={0: (0, 0)}
    )
    routing = cp.Routing(side, side, (tracks, tracks), (0.0, 0.0))
    return cp.Design("grid", design.netlist, design.floorplan, given_routing=routing).placement()


def compute_spanning_tree_length(points):
    points = np.array(points)
    return minimum_spanning_tree(np.abs(points[:, None] - points).sum(axis=2)).sum()


def compute_optimal_steiner_length(points):
    """Return the length of the minimum Steiner tree, by brute force over the Hanan grid."""
    hanan_points = set(itertools.product(*zip(*points, strict=True))) - set(points)
    return min(
        compute_spanning_tree_length([*points, *steiner_points])
        for count in range(len(points) - 1)
        for steiner_points in itertools.combinations(hanan_points, count)
    )


def test_steiner_trees_are_near_optimal():
    rng = np.random.default_rng(0)
    total_length = total_optimum = 0
    for pin_count in [3, 4, 5] * 12:
        net = [divmod(int(gcell), 12) for gcell in rng.choice(144, pin_count, False)]
        routes = route_nets(make_grid_placement([net]))
        length = routes.usage.sum()
        assert 0 <= length <= compute_spanning_tree_length(net)
        assert routes.net_lengths[0] == length
        if pin_count < 5:
            optimum = compute_optimal_steiner_length(net)
            assert optimum <= length
            assert pin_count > 3 or length == optimum
            total_length += length
            total_optimum += optimum
    assert total_length <= 1.03 * total_optimum


def test_routed_wirelength_adds_one_gcell_per_straight_run():
    routes = route_nets(make_grid_placement([[(1, 1), (6, 1)], [(2, 3), (5, 7)], [(9, 9), (9, 9)]]))
    assert routes.routed_wirelength == (5 + 1) + (7 + 2)


def test_rerouting_removes_overflow_with_detours():
    placement = make_grid_placement([[(2, 6), (9, 6)]] * 7, tracks=2)
    assert route_nets(placement, max_iterations=0).overflow == 5 * 7
    routes = route_nets(placement)
    assert routes.overflow == 0
    assert routes.usage.sum() == pytest.approx(routes.net_lengths.sum())
    assert (routes.usage[0, :, 2:9].sum(axis=0) >= 7).all()


def test_overflow_equals_unroutable_demand():
    # Each endpoint has four edges of two tracks, and the total demand is 11.
    routes = route_nets(make_grid_placement([[(2, 6), (9, 6)]] * 11, tracks=2, weights=[1] * 11))
    assert routes.overflow == 2 * (11 - 8)


def test_capacity_equals_layer_tracks_minus_obstructions(tmp_path):
    obstructions = "OBS LAYER m2 ; RECT 0 0 24 18 ; LAYER m3 ; RECT 0 0 24 18 ; END\nEND RAM"
    lef_text = lefdef_fixtures.format_lef().replace("END RAM", obstructions)
    blockage = "LAYER m5 RECT ( 60000 60000 ) ( 90000 90000 )"
    def_text = lefdef_fixtures.format_def(
        ["RAM + PLACED ( 12000 12000 ) E"], cell_count=0, blockages=[blockage]
    )
    files = lefdef_fixtures.write_design_files(tmp_path, def_text, lef_text)
    gcells = route_nets(cp.load_design(**files).placement()).gcell_grid
    # A GCell is 15 tracks wide. Above m1, two layers are horizontal and three are vertical.
    assert gcells.size.tolist() == [3, 3]
    assert gcells.capacity[:, 1, 1].tolist() == [30, 45]
    assert gcells.capacity[:, 10, 6].tolist() == [15, 30]
    assert gcells.capacity[:, 6, 11].tolist() == [30, 45]
    assert gcells.capacity[:, 24, 24].tolist() == [15, 45]


def test_gcd_routed_wirelength_does_not_exceed_openroad(public_benchmark):
    lef = public_benchmark("lefdef/gcd_mem/NangateOpenCellLibrary.macro.mod.lef")
    metrics = cp.route(
        cp.load_design(public_benchmark("timing/gcd/gcd.def"), lef=lef).placement()
    ).figures()
    assert metrics["overflow"] == 0
    assert 6587 < metrics["routed_wirelength"] <= 10_767
