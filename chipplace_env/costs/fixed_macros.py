"""Legality checks for the fixed macros of a design.

No placer can repair these violations, so only scores report them. Only the rules that the input
files state apply: channels, minimum notch widths and track alignment are the placer's conventions.
"""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from ..core.design import Design, Placement
from ..core.geometry import (
    Array,
    compute_bounding_box,
    compute_overlap_mask,
    decompose_polygon,
    expand_boxes,
    subtract_boxes,
    transform_boxes,
)
from ..core.legality import (
    NodeBoxes,
    RuleResult,
    concatenate_node_boxes,
    find_alignment_violations,
    find_boundary_violations,
    find_fence_violations,
    find_overlaps,
    make_obstacle_boxes,
)
from ..core.library_data import LibraryData
from ..core.netlist import Kind


def find_fixed_violations(design: Design) -> Iterator[RuleResult]:
    """Yield each rule with the fixed macros of `design` that violate it.

    Nothing is yielded if `checks_fixed_macros` is False. LEF pads are exempt, because they may
    overlap one another.
    """
    if not design.provenance.checks_fixed_macros:
        return
    library_data = design.library_data
    floorplan = design.floorplan
    is_checked = design.fixed & (design.kind == Kind.MACRO)
    if library_data:
        is_checked[is_checked] = [
            name in floorplan.macro_rules and library_data.masters[name].class_keywords[0] != "PAD"
            for name in compress(design.names, is_checked)
        ]
    if not is_checked.any():
        return

    placement = design.placement()
    tolerance = floorplan.tolerance
    core_box = expand_boxes(np.array(design.canvas), -tolerance)
    fixed_shapes = NodeBoxes(*design.fixed_solids)
    macro_shapes = _decompose_outlines(
        design, fixed_shapes.select_boxes(is_checked[fixed_shapes.nodes])
    )
    obstacles = fixed_shapes.select_boxes(
        ~is_checked[fixed_shapes.nodes] & compute_overlap_mask(fixed_shapes.boxes, core_box)
    )
    yield "overlap", *find_overlaps(macro_shapes, obstacles, tolerance, include_query_pairs=True)
    yield "canvas", _find_boundary_violations(design, macro_shapes)

    # The remaining rules do not apply to blocks in the pad ring.
    core_shapes = macro_shapes.select_boxes(compute_overlap_mask(macro_shapes.boxes, core_box))
    yield "halo", *_find_halo_overlaps(design, core_shapes)
    yield from find_fence_violations(design, core_shapes)
    if library_data:
        yield from _find_lefdef_violations(placement, library_data, core_shapes)


def _find_lefdef_violations(
    placement: Placement, library_data: LibraryData, macro_shapes: NodeBoxes
) -> Iterator[RuleResult]:
    """Yield the blockage, manufacturing grid and orientation violations of `macro_shapes`.

    Args:
        placement: the design's input placement.
        library_data: that of the design.
        macro_shapes: the boxes of the fixed macros in the core.
    """
    design = placement.design
    blockages = make_obstacle_boxes(_list_explicit_blockages(design, library_data))
    yield "blockage", *find_overlaps(macro_shapes, blockages, design.floorplan.tolerance)

    corners = NodeBoxes(np.tile(placement.corner[macro_shapes.nodes], 2), macro_shapes.nodes)
    misalignments = dict(find_alignment_violations(placement, corners))
    yield "manufacturing grid", misalignments.get("manufacturing grid", corners.nodes[:0])

    # Restricting a master with no SYMMETRY statement to orientation N is a placer convention too.
    nodes = misalignments["orientation"]
    masters = library_data.masters
    has_symmetry = [bool(masters[design.names[node]].symmetry) for node in nodes]
    yield "orientation", nodes[np.array(has_symmetry, bool)]


def _decompose_outlines(design: Design, macro_shapes: NodeBoxes) -> NodeBoxes:
    """Return `macro_shapes` with each rectilinear LEF macro of `design` split into rectangles."""
    library_data = design.library_data
    if library_data is None:
        return macro_shapes
    shapes_per_macro = []
    boxes_by_master = {}
    for node in macro_shapes.nodes.tolist():
        master = library_data.masters[design.names[node]]
        if master.name not in boxes_by_master:
            boxes_by_master[master.name] = library_data.library.tile_outline(master)
        boxes = transform_boxes(
            boxes_by_master[master.name],
            design.size[node],
            design.centre[node],
            design.orientation[node],
        )
        shapes_per_macro.append(NodeBoxes(boxes, np.full(len(boxes), node)))
    return concatenate_node_boxes(*shapes_per_macro)


def _find_halo_overlaps(design: Design, macro_shapes: NodeBoxes) -> tuple[Array, int]:
    """Find the pairs in `macro_shapes` that overlap only with the halos of `design` included.

    Returns:
        The node indices of the pairs, flattened, and the number of pairs.
    """
    nodes, boxes = macro_shapes.nodes, macro_shapes.boxes
    halo_boxes = macro_shapes.expand_by_margins(
        design.rules.get_halos(nodes, design.orientation[nodes])
    ).boxes
    if np.array_equal(halo_boxes, boxes):
        return nodes[:0], 0
    tolerance = design.floorplan.tolerance
    pairs: set[tuple[int, int]] = set()
    for node, box, halo_box in zip(nodes.tolist(), boxes, halo_boxes, strict=True):
        is_violation = compute_overlap_mask(halo_boxes, expand_boxes(halo_box, -tolerance)) & (
            nodes > node
        )
        is_violation &= ~compute_overlap_mask(boxes, expand_boxes(box, -tolerance))
        pairs.update((node, other_node) for other_node in nodes[is_violation].tolist())
    return np.array(list(pairs), int).ravel(), len(pairs)


def _find_boundary_violations(design: Design, macro_shapes: NodeBoxes) -> Array:
    """Return the nodes of `macro_shapes` that violate the core or die boundary of `design`.

    If the design has a die boundary, a macro may extend outside the core, provided that it then
    overlaps no row. It must always be inside the die.
    """
    floorplan = design.floorplan
    tolerance = floorplan.tolerance
    outside_core = find_boundary_violations(macro_shapes, np.array(design.canvas), tolerance)
    if floorplan.rim is None:
        return outside_core
    die_box = compute_bounding_box(floorplan.rim.outline)
    die_cutouts = make_obstacle_boxes(
        subtract_boxes(die_box, decompose_polygon(floorplan.rim.outline))
    )
    outside_core_shapes = macro_shapes.select_boxes(np.isin(macro_shapes.nodes, outside_core))
    on_rows = find_overlaps(outside_core_shapes, make_obstacle_boxes(floorplan.rows), tolerance)[0]
    in_cutout = find_overlaps(macro_shapes, die_cutouts, tolerance)[0]
    outside_die = find_boundary_violations(macro_shapes, die_box, tolerance)
    return np.concatenate([outside_die, in_cutout, on_rows])


def _list_explicit_blockages(design: Design, library_data: LibraryData) -> Array:
    """Return the (blockages, 4) boxes of `design` that fixed macros must not overlap.

    This excludes the gaps between rows, and the blockages that belong to a component according to
    `library_data`.
    """
    tolerance = design.floorplan.tolerance
    rows = design.floorplan.rows
    # Here `nodes` holds each blockage's index.
    blockages = NodeBoxes(design.blockages[:, :4], np.arange(len(design.blockages)))
    if len(rows):
        blockages = blockages.select_boxes(
            np.unique(find_overlaps(blockages, make_obstacle_boxes(rows), tolerance)[0])
        )
    for bounds in library_data.attached_blockage_bounds:
        outside_indices = find_boundary_violations(blockages, bounds, tolerance)
        blockages = blockages.select_boxes(np.isin(blockages.nodes, outside_indices))
    return blockages.boxes
