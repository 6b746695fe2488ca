"""Macro orders, action grids and the macro graph of a Problem."""

import gymnasium as gym
import numpy as np
import pytest

import chipplace_env as cp
from chipplace_env import ChipplaceError, Problem, make_design
from support import reference_implementation


def test_order_option_yields_expected_macro_sequence():
    sizes = [(1, 1), (9, 9), (2, 1), (1, 1), (1, 1)]
    design = make_design((40, 40), sizes, [[1, 4], [4, 0], [0, 2], [2, 3]], weights=[1, 2, 3, 9])
    expected_orders = {
        "connected": [1, 4, 0, 2, 3],
        "degree": [2, 3, 0, 4, 1],
        "area": [1, 2, 3, 0, 4],
    }
    for rule, expected_order in expected_orders.items():
        assert Problem(design, order=rule).order.tolist() == expected_order
    assert Problem(design, order=["m4", 3, "m2", 1, 0]).order.tolist() == [4, 3, 2, 1, 0]


def test_automatic_grid_is_smallest_within_ten_percent_area_overhead():
    design = cp.load_design("soc-40-3")
    sizes = design.size[design.macros]

    def compute_area_overhead(grid_side):
        pitch = design.extent / grid_side
        rounded_sizes = np.ceil(sizes / pitch - 1e-9) * pitch
        return rounded_sizes.prod(1).sum() / sizes.prod(1).sum() - 1

    expected_side = next(side for side in range(64, 257) if compute_area_overhead(side) <= 0.1)
    assert Problem(design).grid.rows == expected_side


def test_infeasible_grid_error_reports_cause_and_feasible_grid():
    design = make_design((10, 10), [(3, 3)] * 9)
    expected_message = r"need 36 cells and only 16.*grid=(\d+) is feasible"
    with pytest.raises(ChipplaceError, match=expected_message) as error:
        gym.make("MacroPlace-v0", design=design, grid=4)
    suggested_side = int(str(error.value).split("=")[1].split()[0])
    gym.make("MacroPlace-v0", design=design, grid=suggested_side)
    with pytest.raises(ChipplaceError, match=r"'wide' \(11 x 1\) fits nowhere; no grid"):
        gym.make("MacroPlace-v0", design=make_design((10, 10), [("wide", 11, 1)]))


def test_macro_graph_includes_paths_through_clusters():
    nets = [["m0", "c"], ["c", "d"], ["d", "m2"]]
    design = make_design((50, 50), [(5, 5)] * 3, nets, clusters=[("c", 9), ("d", 9)])
    edge_index, _ = Problem(design).connectivity.edges
    assert edge_index.T.tolist() == [[2, 0], [0, 2]]


def test_varied_problem_shares_clustering_and_objective():
    design = reference_implementation.make_random_design(3, cluster_count=3)
    problem = Problem(design, grid=20, objective="proxy")
    varied_problem = problem.varied(grid=31, order="area")
    assert varied_problem.clustered_design is problem.clustered_design
    assert varied_problem.objective is problem.objective
    assert (problem.grid.rows, varied_problem.grid.rows) == (20, 31)
    assert varied_problem.order.tolist() == Problem(problem.design, order="area").order.tolist()


def test_order_rejects_booleans_as_indices():
    with pytest.raises(ChipplaceError, match=r"order must list .* got \[True, False"):
        Problem("tutorial", order=[True, False, *range(2, 16)])


@pytest.mark.parametrize("options", [{"objective": "proxy"}, {"orientation": "N"}, {"halo": 1}])
def test_varied_rejects_options_that_invalidate_shared_data(options):
    with pytest.raises(ChipplaceError, match=f"only grid and order, got {min(options)!r}"):
        Problem("tutorial").varied(**options)
