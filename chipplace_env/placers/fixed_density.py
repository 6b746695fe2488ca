"""The electrostatic fields of a design, and the density in each that does not move."""

from typing import NamedTuple

import numpy as np

from ..core.csr import group_by_row
from ..core.design import Design
from ..core.geometry import Array, expand_boxes
from .density_gradient import BinGrid, compute_coverage

_NO_BOXES = np.zeros((0, 4))


class RegionFields(NamedTuple):
    """One electrostatic field for each fence region that has nodes, and one for all other nodes.

    Only nodes of one field repel each other: a fence's members share its area with no other node.

    Attributes:
        regions: (fields,), the region index of each field; 0 for the nodes of no fence.
        field_start: (fields + 1,), indices into `nodes`.
        nodes: the node indices, grouped by field.
        fixed_density: (fields, rows, columns), the fraction of each bin that a field's nodes cannot
            use, at most 1.
    """

    regions: Array
    field_start: Array
    nodes: Array
    fixed_density: Array


def compute_obstacle_density(
    design: Design, bins: BinGrid, macro_boxes: Array = _NO_BOXES
) -> Array:
    """Return the fraction of each of `bins` that obstacles cover, counting overlaps repeatedly.

    The obstacles are the fixed nodes of `design` with their halos, its hard blockages at their own
    density, and `macro_boxes`, (n, 4).
    """
    boxes, nodes = design.fixed_solids
    halo_boxes = expand_boxes(boxes, design.rules.get_halos(nodes, design.orientation[nodes]))
    node_density = compute_coverage(bins, np.vstack([macro_boxes, halo_boxes]))
    return node_density + compute_coverage(bins, design.blockages)


def build_region_fields(
    design: Design, bins: BinGrid, nodes: Array, blocked_density: Array
) -> RegionFields:
    """Divide `nodes` of `design` among fields on `bins`, keeping their order within each field.

    A field's fixed density is `blocked_density`, (rows, columns), plus its region's keepout boxes.
    """
    is_fence = np.array([False, *(region.kind == "fence" for region in design.floorplan.regions)])
    node_region = design.rules.region_index[nodes]
    regions, node_field = np.unique(node_region * is_fence[node_region], return_inverse=True)
    field_start, field_order = group_by_row(node_field, len(regions))
    fixed_density = np.empty((len(regions), *blocked_density.shape))
    for density, region in zip(fixed_density, regions.tolist(), strict=True):
        keepout_density = compute_coverage(bins, design.rules.compute_keepout_boxes(region))
        np.minimum(blocked_density + keepout_density, 1, out=density)
    return RegionFields(regions, field_start, nodes[field_order], fixed_density)
