"""Removal of tap cells and endcaps when macros move in a floorplan whose rows were cut for them."""

import numpy as np

from .design import Placement
from .geometry import Array, expand_boxes, make_centred_boxes
from .legality import NodeBoxes, find_overlaps, make_obstacle_boxes

# Row cuts are expanded by this many tolerances, so that a cell that only abuts one overlaps it.
_ABUTMENT_TOLERANCES = 3


def has_restored_rows(placement: Placement) -> bool:
    """Return whether the design has `row_cuts` and `placement` moves or reorients any macro.

    The cuts then no longer match the macros, so the rows are restored.
    """
    design = placement.design
    if design.floorplan.row_cuts is None:
        return False
    macros = design.macros
    displacement = np.abs(placement.centre[macros] - design.centre[macros])
    is_reoriented = placement.orientation[macros] != design.orientation[macros]
    return bool(not (displacement <= design.floorplan.tolerance).all() or is_reoriented.any())


def find_removed_taps(placement: Placement) -> Array:
    """Return the node indices, (n,) int64, of the fixed cells that `placement` removes.

    These are the endcaps of restored row cuts, and the tap cells under a macro or its halo.
    """
    design = placement.design
    row_cuts = design.floorplan.row_cuts
    if row_cuts is None or not has_restored_rows(placement):
        return np.zeros(0, np.int64)
    tap_nodes = design.removable_cells
    macros = design.macros[placement.placed[design.macros]]
    tolerance = design.floorplan.tolerance
    boxes = make_centred_boxes(placement.centre, placement.size)
    halo_boxes = expand_boxes(
        boxes[macros], design.rules.get_halos(macros, placement.orientation[macros])
    )
    cut_boxes = expand_boxes(row_cuts.boxes, _ABUTMENT_TOLERANCES * tolerance)
    obstacles = make_obstacle_boxes(np.vstack([halo_boxes, cut_boxes]))
    removed_nodes, _ = find_overlaps(NodeBoxes(boxes[tap_nodes], tap_nodes), obstacles, tolerance)
    return np.unique(removed_nodes)
