"""Projection of nodes into their fences, regions and guides during global placement."""

from typing import NamedTuple

import numpy as np

from ..core.csr import compute_csr_offsets
from ..core.design import Design
from ..core.geometry import Array, subtract_boxes
from ..jit.decorators import inline_kernel, kernel

_GRID_TOLERANCE = 1e-6  # in manufacturing grid steps; absorbs rounding errors
# The cost of a unit by which a node exceeds a box, relative to a unit of displacement.
_OVERHANG_PENALTY = 1000


class FenceRegions(NamedTuple):
    """The area that each region's nodes may occupy. Region 0 is for the nodes of no region.

    Attributes:
        node_region: (nodes,), the region index of each node.
        region_start: (regions + 1,), indices into `boxes`.
        boxes: (boxes, 4), x0, y0, x1, y1. A region's boxes tile its allowed area.
    """

    node_region: Array
    region_start: Array
    boxes: Array


def build_fence_regions(design: Design) -> FenceRegions:
    """Return the regions of `design`, with their boxes shrunk to the manufacturing grid.

    A region with no allowed area gets the entire canvas.
    """
    canvas = np.array(design.canvas)
    region_boxes = []
    for region in range(len(design.floorplan.regions) + 1):
        boxes = subtract_boxes(canvas, design.rules.compute_keepout_boxes(region))
        if pitch := design.floorplan.manufacturing_grid:
            sign = np.array([-1, -1, 1, 1])  # rounds x0 and y0 up, and x1 and y1 down
            boxes = sign * np.floor(sign * boxes / pitch + _GRID_TOLERANCE) * pitch
        region_boxes.append(boxes if len(boxes) else canvas[None])
    region_start = compute_csr_offsets([len(boxes) for boxes in region_boxes])
    return FenceRegions(design.rules.region_index, region_start, np.vstack(region_boxes))


@inline_kernel
def project_into_region(fences: FenceRegions, centre: Array, size: Array, node: int) -> None:
    """Move `node` into the nearest box of its region in `fences`, preferring boxes that it fits.

    `centre`, which is updated in place, and `size` are (nodes, 2).
    """
    x, y = centre[node, 0], centre[node, 1]
    region = fences.node_region[node]
    best_cost = np.inf
    for box in fences.boxes[fences.region_start[region] : fences.region_start[region + 1]]:
        half_width = min(size[node, 0], box[2] - box[0]) / 2
        half_height = min(size[node, 1], box[3] - box[1]) / 2
        new_x = min(max(x, box[0] + half_width), box[2] - half_width)
        new_y = min(max(y, box[1] + half_height), box[3] - half_height)
        overhang = size[node, 0] + size[node, 1] - 2 * (half_width + half_height)
        cost = abs(new_x - x) + abs(new_y - y) + _OVERHANG_PENALTY * overhang
        if cost < best_cost:
            best_cost = cost
            centre[node, 0], centre[node, 1] = new_x, new_y


@kernel
def project_into_regions(fences: FenceRegions, centre: Array, size: Array, nodes: Array) -> None:
    """Call `project_into_region` with `fences`, `centre` and `size` for each of `nodes`."""
    for node in nodes:
        project_into_region(fences, centre, size, node)
