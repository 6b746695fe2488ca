"""Placement-based clustering of a flat design's standard cells into some hundreds of clusters.

A cluster consists of cells that are close in two coarse global placements with different macro
positions. Such clusters predict the final wirelength better than min-cut clusters, whose cells end
up far apart.
"""

from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..core.cpu import count_available_cores
from ..core.csr import compute_csr_offsets
from ..core.design import Design
from ..core.geometry import Array
from ..core.hpwl import Nets
from ..core.netlist import Kind, Netlist
from ..macro_legalization.fine_grid import build_fine_grid
from ..macro_legalization.legalizer import legalize_corners
from ..macro_legalization.placement_grid import MacroOrientations
from .nesterov_placer import DensityWeightSchedule, NesterovPlacer, initialize_at_centre

_MAX_UNCLUSTERED_CELLS = 2000
_CELLS_PER_CLUSTER = 25  # unless that gives a count outside these limits
_MIN_CLUSTER_COUNT = 200
_MAX_CLUSTER_COUNT = 600
_MIN_CELL_WEIGHT = 1 / 8  # in balancing the clusters, relative to a cell of the mean area
_COARSE_SCHEDULE = DensityWeightSchedule(growth_factor=1.1, target_overflow=0.15)
_COARSE_TARGET_DENSITY = 0.95


class Clustering(NamedTuple):
    """The result of `cluster_cells`.

    Attributes:
        design: has the nodes that are not clustered, unchanged, followed by the clusters.
        node_index: (flat nodes,), the index in `design` of each flat node or of its cluster.
    """

    design: Design
    node_index: Array


def cluster_cells(design: Design, orientation: Array, merge_nets: bool) -> Clustering:
    """Cluster the movable cells of `design`, if there are more than `_MAX_UNCLUSTERED_CELLS`.

    Args:
        design: a flat design.
        orientation: (macros,), the macro orientations.
        merge_nets: whether to merge nets with the same pins. Otherwise every net keeps its name,
            index and weight.
    """
    cells = design.floating
    if len(cells) <= _MAX_UNCLUSTERED_CELLS:
        return Clustering(design, np.arange(len(design.names)))
    area = design.size[cells].prod(axis=1)
    cell_cluster = _assign_clusters(design, orientation, area)
    is_retained = np.ones(len(design.names), bool)
    is_retained[cells] = False
    node_index = is_retained.cumsum() - 1
    node_index[cells] = is_retained.sum() + cell_cluster

    nets, net_names = _build_clustered_nets(design, is_retained, node_index, merge_nets)
    cluster_side = np.sqrt(np.bincount(cell_cluster, area))
    netlist = _build_clustered_netlist(design, is_retained, cluster_side, nets, net_names)
    regions = []
    for region_index, region in enumerate(design.floorplan.regions, 1):
        members = np.unique(node_index[design.rules.region_index == region_index])
        regions.append(region._replace(members=tuple(netlist.names[node] for node in members)))
    floorplan = replace(design.floorplan, regions=tuple(regions))
    # The library data and the source describe the flat netlist, so they stay with `design`.
    clustered = replace(
        design,
        netlist=netlist,
        floorplan=floorplan,
        given_routing=design.routing,
    )
    clustered = clustered.with_provenance(
        source=None, library_data=None, flat_names=design.names, node_of=node_index, flat=design
    )
    return Clustering(clustered, node_index)


def _assign_clusters(design: Design, orientation: Array, area: Array) -> Array:
    """Return the cluster index of each movable cell of `design`.

    `orientation` is (macros,), and `area` is (cells,).
    """
    cells = design.floating
    weight = np.maximum(area / (area.mean() or 1.0), _MIN_CELL_WEIGHT)
    cluster_count = int(
        np.clip(len(cells) // _CELLS_PER_CLUSTER, _MIN_CLUSTER_COUNT, _MAX_CLUSTER_COUNT)
    )
    positions = _compute_coarse_positions(design, orientation)
    cell_cluster = _partition_points(positions, weight, cluster_count)
    if regions := design.floorplan.regions:  # A cluster must not span a region boundary.
        keys = cell_cluster * (len(regions) + 1) + design.rules.region_index[cells]
        _, cell_cluster = np.unique(keys, return_inverse=True)
    return cell_cluster


def _build_clustered_nets(
    design: Design, is_retained: Array, node_index: Array, merge_nets: bool
) -> tuple[Nets, tuple[str, ...]]:
    """Return the nets of the clustered design, each with its driver first, and their names.

    Args:
        design: the flat design.
        is_retained: (flat nodes,) bool, the nodes that are in no cluster. Pins of other nodes move
            to the center of their cluster.
        node_index: (flat nodes,), see `Clustering`.
        merge_nets: see `cluster_cells`.
    """
    pins = design.netlist.drivers_first
    offsets = (design.pin_offset * is_retained[design.pin_node, None])[pins]
    nets = Nets(design.net_start, node_index[design.pin_node[pins]], offsets, design.net_weight)
    if merge_nets:
        nets = nets.merge_duplicates(distinguish_drivers=True)
        return nets, tuple(f"merged_{net}" for net in range(len(nets.weight)))
    is_distinct = nets.compute_unique_pin_mask()
    start = compute_csr_offsets(is_distinct)[nets.start]
    nets = nets._replace(start=start, node=nets.node[is_distinct], offset=offsets[is_distinct])
    return nets, design.net_names


def _build_clustered_netlist(
    design: Design, is_retained: Array, cluster_side: Array, nets: Nets, net_names: tuple[str, ...]
) -> Netlist:
    """Return a netlist of the retained nodes, followed by square clusters with no position.

    Args:
        design: the flat design.
        is_retained: (flat nodes,) bool, the nodes that are in no cluster.
        cluster_side: (clusters,), in the design's units.
        nets: on the new node indices.
        net_names: one for each of `nets`.
    """
    cluster_count = len(cluster_side)

    def append_clusters(node_values: Array, cluster_values: Array | float) -> Array:
        """Return the retained rows of `node_values`, followed by `cluster_values`, broadcast."""
        shape = cluster_count, *node_values.shape[1:]
        return np.concatenate([node_values[is_retained], np.broadcast_to(cluster_values, shape)])

    cluster_names = (f"Grp_{index}" for index in range(cluster_count))
    return Netlist(
        names=(*compress(design.names, is_retained.tolist()), *cluster_names),
        kind=append_clusters(design.kind, Kind.CLUSTER),
        fixed=append_clusters(design.fixed, False),
        size=append_clusters(design.size, cluster_side[:, None]),
        centre=append_clusters(design.centre, np.nan),
        orientation=append_clusters(design.orientation, 0),
        net_names=net_names,
        net_start=nets.start,
        net_weight=nets.weight,
        pin_node=nets.node,
        pin_offset=nets.offset,
    )


def _compute_coarse_positions(design: Design, orientation: Array) -> Array:
    """Return (cells, 4): the cell centers of `design` in two coarse global placements.

    In the first the macros move with the cells, and in the second they are packed into a corner.
    `orientation` is (macros,).
    """
    macros, cells = design.macros, design.floating
    cores = count_available_cores()
    mixed = initialize_at_centre(design.placement(), np.append(macros, cells))
    mixed.orientation[macros] = orientation
    no_flips = np.zeros(len(macros), np.int8)
    NesterovPlacer(
        mixed, _COARSE_TARGET_DENSITY, no_flips, max_bins_per_node=1
    ).run_global_placement(_COARSE_SCHEDULE, cores)

    grid = build_fine_grid(MacroOrientations(design, orientation))
    packed = initialize_at_centre(mixed, cells)
    corners = legalize_corners(grid, np.zeros((len(macros), 2)))
    if corners is not None:
        packed.centre[macros] = grid.compute_centres(corners)
    NesterovPlacer(packed, _COARSE_TARGET_DENSITY, max_bins_per_node=1).run_global_placement(
        _COARSE_SCHEDULE, cores
    )
    return np.hstack([mixed.centre[cells], packed.centre[cells]])


def _partition_points(points: Array, weight: Array, part_count: int) -> Array:
    """Partition `points`, (n, dimensions), by recursive bisection along the most variable axis.

    Returns each point's part, (n,), among at most `part_count` parts of similar total `weight`.
    """
    part = np.zeros(len(points), int)
    stack = [(np.arange(len(points)), 0, part_count)]
    while stack:
        members, first_part, end_part = stack.pop()
        part[members] = first_part
        middle_part = (first_part + end_part) // 2
        if middle_part > first_part and len(members) > 1:
            axis = points[members].std(axis=0).argmax()
            members = members[np.argsort(points[members, axis], kind="stable")]
            cumulative_weight = weight[members].cumsum()
            cut_weight = (
                cumulative_weight[-1] * (middle_part - first_part) / (end_part - first_part)
            )
            cut = np.searchsorted(cumulative_weight, cut_weight)
            stack.append((members[:cut], first_part, middle_part))
            stack.append((members[cut:], middle_part, end_part))
    return np.unique(part, return_inverse=True)[1]
