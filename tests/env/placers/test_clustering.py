"""Clustering of standard cells, and placement of the clusters."""

import gymnasium as gym
import numpy as np
import pytest

import chipplace_env as cp
from chipplace_agents.core.registry import place
from chipplace_env import Kind, Problem
from support import format_fixtures, reference_implementation

MESH_SIDE = 52  # cells


def make_mesh_design():
    """Return two macros and a mesh of cells with corner pads, whose optimum is the mesh itself."""
    macro_count, pad_count = 2, 4
    cells = np.arange(MESH_SIDE**2).reshape(MESH_SIDE, MESH_SIDE) + macro_count + pad_count
    mesh_nets = np.vstack(
        [np.column_stack([grid[:, :-1].ravel(), grid[:, 1:].ravel()]) for grid in (cells, cells.T)]
    )
    corners = [(0, 0), (0, -1), (-1, 0), (-1, -1)]
    pad_nets = [[macro_count + i, int(cells[corner])] for i, corner in enumerate(corners)]
    macro_nets = [[(0, 3, 1), 500], [(1, -2, 4), 900, (0, 1, 1)]]
    design = cp.make_design(
        (70, 70),
        [(8, 8), (6, 9)],
        [*mesh_nets.tolist(), *pad_nets, *macro_nets],
        ports=[(f"p{i}", 70 * -column, 70 * -row) for i, (row, column) in enumerate(corners)],
        clusters=[(f"c{i}", 1) for i in range(cells.size)],
    )
    return design.with_netlist(kind=np.where(design.kind == Kind.CLUSTER, Kind.CELL, design.kind))


def test_cluster_placer_is_deterministic_and_improves_published_proxy_cost(public_benchmark):
    design = cp.load_design(public_benchmark("circuit_training/ariane133_ng45/legalized.plc"))
    problem = Problem(design, objective="proxy")
    centres, orientation = design.centre[design.macros], design.orientation[design.macros]
    first = problem.clustered_design.complete_placement(centres, orientation)
    second = problem.clustered_design.complete_placement(centres, orientation)
    assert (first.centre == second.centre).all()
    assert problem.cost(first) <= 0.675 < cp.evaluate(design).proxy


def test_clustering_is_deterministic_and_preserves_other_nodes():
    design = make_mesh_design()
    clustered = Problem(design).netlist
    assert (clustered.pin_node == Problem(design).netlist.pin_node).all()
    assert 100 <= len(clustered.floating) <= 600
    assert clustered.names[:6] == design.names[:6]
    assert clustered.size[clustered.floating].prod(axis=1).sum() == pytest.approx(MESH_SIDE**2)
    macro_pin_offsets = clustered.pin_offset[clustered.pin_node < 2]
    assert sorted(macro_pin_offsets.tolist()) == [[-2, 4], [1, 1], [3, 1]]


def test_place_spreads_cells_and_scores_flat_design(tmp_path):
    design = make_mesh_design()
    result = place(design, "greedy", seconds=0)
    result.placement.save(tmp_path / "flat.pl")
    saved = cp.load_placement(design, tmp_path / "flat.pl")
    assert cp.evaluate(design, saved).wirelength == pytest.approx(result.score.wirelength)
    assert result.protocol.startswith("flat")
    assert "clustered_wirelength" in result.figures
    counts = np.histogram2d(*saved.centre[design.floating].T, bins=10, range=[[0, 70]] * 2)[0]
    assert counts.max() <= 1.25 * 49  # A bin has a capacity of 49 cells.
    # The mesh layout has a mean net length of 1 to 1.35.
    assert result.score.wirelength < 2.2 * len(design.net_weight)


def test_std_cells_option_places_fixes_or_drops_cells(tmp_path):
    files = format_fixtures.write_files(tmp_path, format_fixtures.BOOKSHELF)
    placements = {}
    for option in ("place", "fixed", "ignore"):
        env = gym.make("MacroPlace-v0", **files, std_cells=option)
        _, info = reference_implementation.run_random_episode(env)
        placement = env.unwrapped.placement()
        expected = reference_implementation.compute_wirelength(
            placement.design, placement.centre, placement.orientation
        )
        assert info["wirelength"] == pytest.approx(expected)
        placements[option] = placement
    assert placements["fixed"].centre[2].tolist() == [41, 15]
    assert placements["place"].centre[2].tolist() != [41, 15]
    assert "nand" not in placements["ignore"].design.names


def test_custom_objective_receives_clustered_design_with_original_names():
    design = make_mesh_design()
    design = design.with_netlist(net_names=tuple(f"wire{i}" for i in range(len(design.net_names))))
    received_designs = []

    def compute_cost(received_design, placement):
        received_designs.append(received_design)
        return placement.centre[received_design.index["c7"]].sum()

    place(Problem(design, objective=compute_cost, upper_bound=200), "cluster", seconds=0)
    clustered = received_designs[0]
    assert clustered.is_clustered and not design.is_clustered
    assert "clustered" in repr(clustered)
    assert clustered.net_names == design.net_names
    assert clustered.kind[clustered.index["c7"]] == Kind.CLUSTER
    for net in (0, 99, len(design.net_names) - 1):
        flat_nodes = design.pin_node[design.pin_net == net]
        expected_nodes = {clustered.index[design.names[node]] for node in flat_nodes}
        assert set(clustered.pin_node[clustered.pin_net == net]) == expected_nodes


def test_mesh_clusters_have_small_cut():
    design = make_mesh_design()
    node_index = Problem(design).clustered_design.clustering.node_index
    cluster = node_index[design.floating].reshape(MESH_SIDE, MESH_SIDE)
    cut = np.count_nonzero(np.diff(cluster, axis=0)) + np.count_nonzero(np.diff(cluster, axis=1))
    assert np.bincount(cluster.ravel()).max() <= 16
    # Square clusters would cut 2 x 52 x (sqrt(200) - 1) nets, and random ones nearly all 5,304.
    assert cut <= 1.5 * 1367


@pytest.mark.parametrize("is_star", [False, True])
def test_clustering_balances_unconnected_or_star_connected_cells(is_star):
    cells = [(f"c{i}", 1) for i in range(2500)]
    nets = [[0, i + 1] for i in range(2500)] if is_star else []
    design = cp.make_design((70, 70), [(8, 8)], nets, clusters=cells)
    node_index = Problem(design).clustered_design.clustering.node_index
    cluster_sizes = np.bincount(node_index[design.floating])[1:]
    assert len(cluster_sizes) == 200
    assert cluster_sizes.max() <= 14
