"""The observations that are constant during an episode, except for the static node features."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...core.design import Design
from ...core.geometry import Array, make_centred_boxes
from ...core.memoization import cache_on_instance
from ...problem.problem import Problem
from .features import get_observed_positions

DENSITY_MAP_SIZE = 32  # Bins per side of the density map, which is the `room` observation.


class PinObservation(NamedTuple):
    """The pins of the nets among macros and fixed nodes, sorted by net.

    The nets include the estimated paths through standard cells. The field names are observation
    keys.

    Attributes:
        pin_index: (2, pins) int32 net of each pin, and its macro or -1 if it is fixed.
        pin_offset: (pins, 2) float32 offset from the macro's center, or from the origin if the pin
            is fixed, as fractions of the canvas.
        pin_weight: (pins, 2) float32 cost of the net per canvas width and per canvas height,
            normalized to a maximum of 1.
    """

    pin_index: Array
    pin_offset: Array
    pin_weight: Array


@cache_on_instance
def build_pin_observation(problem: Problem) -> PinObservation:
    """Build the cached pin arrays of `problem`, with one all-zero pin if it has none."""
    nets, macro_count = problem.connectivity.nets_with_cluster_paths
    extent = problem.netlist.extent
    if not len(nets.node):
        return PinObservation(np.zeros((2, 1), np.int32), *np.zeros((2, 1, 2), np.float32))
    pin_nets = nets.compute_pin_nets()
    is_fixed = nets.node == macro_count
    pin_macros = np.where(is_fixed, -1, nets.node.astype(np.int64))
    offset = np.clip(nets.offset / extent, np.where(is_fixed, 0, -1)[:, None], 1)
    weight = nets.weight[pin_nets, None] * extent
    return PinObservation(
        pin_index=np.stack([pin_nets, pin_macros]).astype(np.int32),
        pin_offset=offset.astype(np.float32),
        pin_weight=(weight / weight.max()).astype(np.float32),
    )


@cache_on_instance
def build_density_map(problem: Problem) -> Array:
    """Build the cached (2, bins, bins) float32 density map of `problem`.

    Plane 0 is the fraction of each bin that obstacles cover. Plane 1 is the fraction that standard
    cells cover in the best initial placement, or 0 if that is not observed.
    """
    design = problem.netlist
    clustered = problem.clustered_design
    cell_boxes = np.zeros((0, 4))
    if len(design.floating) and problem.observes_initial_placement:
        placement = clustered.complete_normalized_placement(clustered.best_initial_placement)
        cell_boxes = make_centred_boxes(placement.centre, placement.size)[design.floating]
    density_planes = [_rasterize_boxes(design, boxes) for boxes in (design.obstacles, cell_boxes)]
    return np.array(density_planes, np.float32)


def _rasterize_boxes(design: Design, boxes: Array) -> Array:
    """Return the fraction of each bin of `design` that the (n, 4) `boxes` cover, at most 1."""
    corners = (boxes.reshape(-1, 2, 2) - design.origin) / design.extent * DENSITY_MAP_SIZE
    corners_in_bins = np.clip(corners[..., None] - np.arange(DENSITY_MAP_SIZE), 0, 1)
    low, high = corners_in_bins.transpose(1, 0, 2, 3)  # Each is (boxes, axes, bins).
    return np.minimum((high - low)[:, 1].T @ (high - low)[:, 0], 1)


def build_netlist_observation(problem: Problem, keys: Collection[str]) -> dict[str, Array]:
    """Return the unpadded observations of `problem` for those `keys` that are constant."""
    edge_index, edge_weight = problem.connectivity.edges
    observation = {
        "node_mask": np.ones(len(problem.order), np.int8),
        "edge_index": edge_index,
        "edge_weight": edge_weight,
    }
    if any(key in keys for key in PinObservation._fields):
        observation.update(build_pin_observation(problem)._asdict())
    if "fine_sketch" in keys:
        positions = get_observed_positions(problem, use_best=True)
        observation["fine_sketch"] = np.clip(positions, 0, 1).astype(np.float32)
    if "room" in keys:
        observation["room"] = build_density_map(problem)
    return {key: array for key, array in observation.items() if key in keys}
