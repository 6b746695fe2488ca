"""The nets between macros and fixed pins, for the wire map, the macro graph and the macro order.

The wire map and the order use the design's nets without their pins on clusters, so the map is exact
over the pins that have a position. The graph also uses estimates of the paths through clusters.
"""

from typing import NamedTuple

import numpy as np

from ..core.design import Design
from ..core.geometry import Array
from ..core.hpwl import Nets, build_oriented_nets
from ..placers.cluster_placers import ClusterPlacer

_PATHS_PER_MACRO = 12  # The number of strongest paths to other macros that become nets.
_MACROS_PER_BLOCK = 512  # Rows of the dense macros x macros weight matrix computed at a time.
_MIN_DIVISOR = 1e-300  # Avoids dividing by zero for a macro with no path to a fixed pin.


class MacroNets(NamedTuple):
    """Nets whose nodes are the movable macros, and one extra node that has every fixed pin.

    Attributes:
        nets: nodes 0 to `macro_count` - 1 are the macros. Node `macro_count` is at the canvas's
            origin, so its pin offsets are positions relative to that.
        macro_count: the number of movable macros.
    """

    nets: Nets
    macro_count: int


def build_direct_nets(design: Design, orientation: Array) -> MacroNets:
    """Return the nets between the macros and fixed pins of `design`, for nodes' `orientation`."""
    return MacroNets(build_movable_nets(design, orientation, design.macros), len(design.macros))


def build_movable_nets(design: Design, orientation: Array, movable_nodes: Array) -> Nets:
    """Return the nets between some movable nodes and the fixed pins, numbered as in MacroNets.

    Args:
        design: the design. Pins on `design.followers` are dropped, except on `movable_nodes`.
        orientation: (nodes,), the orientation of every node.
        movable_nodes: (n,), the node indices that become nodes 0 to n - 1.
    """
    nets = build_oriented_nets(design, orientation)
    dropped_nodes = np.setdiff1d(design.followers, movable_nodes)
    nets = nets.select_pins(~np.isin(nets.node, dropped_nodes))
    fixed_pin_node = len(movable_nodes)
    new_node_index = np.full(len(design.names), fixed_pin_node, np.uint32)
    new_node_index[movable_nodes] = np.arange(len(movable_nodes))
    is_fixed_pin = new_node_index[nets.node] == fixed_pin_node
    nets.offset[is_fixed_pin] += design.centre[nets.node[is_fixed_pin]] - design.origin
    return nets._replace(node=new_node_index[nets.node]).merge_duplicates()


def add_cluster_paths(direct_nets: MacroNets, cluster_placer: ClusterPlacer | None) -> MacroNets:
    """Return `direct_nets` with two-pin nets for the paths through the clusters.

    Each macro gains nets for its strongest paths to other macros, and one net to the fixed pins.
    If `cluster_placer` is None there are no clusters, and `direct_nets` itself is returned.
    """
    if cluster_placer is None:
        return direct_nets
    nets = direct_nets.nets
    path_nets = _build_cluster_path_nets(cluster_placer)
    all_nets = Nets(
        np.append(nets.start, nets.start[-1] + path_nets.start[1:]),
        np.concatenate([nets.node, path_nets.node]),
        np.concatenate([nets.offset, path_nets.offset]),
        np.concatenate([nets.weight, path_nets.weight]),
    )
    return direct_nets._replace(nets=all_nets.merge_duplicates())


def _build_cluster_path_nets(cluster_placer: ClusterPlacer) -> Nets:
    """Return two-pin nets from the Kron reduction in `cluster_placer`, which removes clusters."""
    design = cluster_placer.design
    macro_cluster_weights = cluster_placer.macro_adjacency.T
    macro_count = macro_cluster_weights.shape[0]
    path_count = min(_PATHS_PER_MACRO, macro_count)
    node_pairs = []
    weights = []
    for first_macro in range(0, macro_count, _MACROS_PER_BLOCK):
        block = macro_cluster_weights[first_macro : first_macro + _MACROS_PER_BLOCK]
        path_weights = block @ cluster_placer.macro_sensitivity
        rows = np.arange(len(path_weights))
        path_weights[rows, first_macro + rows] = 0
        targets = np.argpartition(-path_weights, path_count - 1, axis=1)[:, :path_count]
        sources = np.repeat(first_macro + rows, path_count)
        node_pairs.append(np.column_stack([sources, targets.ravel()]))
        # Halved, because both macros of a pair can select it.
        weights.append(np.take_along_axis(path_weights, targets, axis=1).ravel() / 2)

    # One net from each macro to the weighted mean of the fixed pins that it reaches.
    fixed_pin_weight = macro_cluster_weights @ cluster_placer.anchor_fraction
    weighted_positions = macro_cluster_weights @ cluster_placer.base_position
    divisor = np.maximum(fixed_pin_weight, _MIN_DIVISOR)[:, None]
    fixed_pin_offset = weighted_positions / divisor - design.origin
    node_pairs.append(np.column_stack([np.arange(macro_count), np.full(macro_count, macro_count)]))

    node = np.sort(np.vstack(node_pairs), axis=1).ravel().astype(np.uint32)
    offset = np.zeros((len(node), 2))
    first_fixed_pin = len(node) - 2 * macro_count + 1
    offset[first_fixed_pin::2] = np.clip(fixed_pin_offset, 0, design.extent)
    weight = np.maximum(np.concatenate([*weights, fixed_pin_weight]), 0)
    return Nets(np.arange(0, len(node) + 1, 2), node, offset, weight)
