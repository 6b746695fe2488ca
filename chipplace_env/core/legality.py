"""Legality checks of a macro placement. Clusters and standard cells are soft, and may overlap."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..jit.decorators import kernel
from .design import Design, Placement
from .geometry import (
    Array,
    compute_bounding_box,
    compute_oriented_sizes,
    drop_empty_boxes,
    expand_boxes,
    make_centred_boxes,
    subtract_boxes,
)
from .netlist import Kind

_MAX_NAMES_PER_RULE = 5  # The number of nodes that a violation message lists for each rule.
# Files round positions to six or seven digits, so a fixed node may be displaced by this fraction
# of the canvas's longer side.
_FIXED_POSITION_TOLERANCE = 1e-5
# The text that follows the violation count in a message, by rule name, in reporting order.
_RULE_DESCRIPTIONS = {
    "overlap": "overlaps",
    "halo": "overlaps with a halo",
    "blockage": "overlaps with a blockage or a gap in the rows",
    "canvas": "outside the canvas",
    "fence": "on the wrong side of a fence or region",
    "channel": "in or against the channel of a macro's pins",
    "IO channel": "in the channel of IO pins",
    "sliver": "beside a sliver too narrow for cells",
    "orientation": "in an orientation that SYMMETRY forbids",
    "tracks": "with pins off their tracks",
    "manufacturing grid": "off the manufacturing grid",
    "fixed": "fixed nodes moved",
    "unplaced": "nodes unplaced",
}

# (rule name, violating node indices), followed by the number of pairs for a pairwise rule.
RuleResult = tuple[Any, ...]


class Violation(NamedTuple):
    """The violations of one rule.

    Attributes:
        violation_count: the number of pairs for the three overlap rules, and otherwise of nodes.
        node_names: the names of the violating nodes.
    """

    violation_count: int
    node_names: list[str]


class LegalityReport(NamedTuple):
    """The result of `check_legality`.

    Attributes:
        violations: by rule name, for the violated rules only.
    """

    violations: dict[str, Violation]

    def count_violations(self, *rules: str) -> int:
        """Return the total number of violations of the named `rules`."""
        return sum(
            self.violations[rule].violation_count for rule in rules if rule in self.violations
        )

    @property
    def overlap_count(self) -> int:
        """The number of overlapping macro-macro and macro-obstacle pairs, including halos."""
        return self.count_violations("overlap", "halo", "blockage")

    @property
    def violation_message(self) -> str:
        """A description of all violations. It is empty for a legal placement."""
        messages = []
        for rule, (count, names) in self.violations.items():
            message = f"{count} {_RULE_DESCRIPTIONS[rule]}: "
            message += ", ".join(names[:_MAX_NAMES_PER_RULE])
            if len(names) > _MAX_NAMES_PER_RULE:
                message += f" and {len(names) - _MAX_NAMES_PER_RULE} more"
            messages.append(message)
        return "; ".join(messages)


class NodeBoxes(NamedTuple):
    """Boxes, each with the node that it belongs to.

    Attributes:
        boxes: (n, 4).
        nodes: (n,) node indices; -1 for a box that belongs to no node.
    """

    boxes: Array
    nodes: Array

    def expand_by_margins(self, margins: Array | float) -> "NodeBoxes":
        """Return the boxes expanded by `margins`: one length, or (n, 4) per-side lengths."""
        return NodeBoxes(expand_boxes(self.boxes, margins), self.nodes)

    def select_boxes(self, selection: Array) -> "NodeBoxes":
        """Return the boxes chosen by `selection`, a boolean mask or an index array."""
        return NodeBoxes(self.boxes[selection], self.nodes[selection])


def make_obstacle_boxes(boxes: Array) -> NodeBoxes:
    """Return the non-empty `boxes`, (n, 4 or more), as obstacles that belong to no node."""
    boxes = drop_empty_boxes(boxes[:, :4])
    return NodeBoxes(boxes, np.full(len(boxes), -1))


def concatenate_node_boxes(*groups: NodeBoxes) -> NodeBoxes:
    """Concatenate the boxes and node indices of `groups`."""
    return NodeBoxes(*map(np.concatenate, zip(*groups, strict=True)))


def check_legality(
    placement: Placement, extra_results: Iterable[RuleResult] = ()
) -> LegalityReport:
    """Check the rules that a placer is responsible for, and return the violations in `placement`.

    `extra_results`, from checks that the caller ran, are merged into the report.
    """
    design = placement.design
    macros = design.macros[placement.placed[design.macros]]
    sizes = compute_oriented_sizes(design.size[macros], placement.orientation[macros])
    macro_boxes = NodeBoxes(make_centred_boxes(placement.centre[macros], sizes), macros)
    results: list[RuleResult] = [
        *_find_overlap_violations(placement, macro_boxes),
        *_find_position_violations(placement, macro_boxes),
    ]
    if design.floorplan.macro_rules:
        results += _find_clearance_violations(placement, macro_boxes)
        results += find_alignment_violations(placement, macro_boxes)
    return _build_report(design, [*results, *extra_results])


def _build_report(design: Design, results: list[RuleResult]) -> LegalityReport:
    """Merge `results` by rule, and convert their node indices to the node names of `design`."""
    violations: dict[str, Violation] = {}
    for rule, nodes, *pair_counts in results:
        if len(nodes):
            previous = violations.get(rule, Violation(0, []))
            names = [design.names[node] for node in np.unique(nodes).tolist()]
            names = list(dict.fromkeys(previous.node_names + names))
            count = previous.violation_count + pair_counts[0] if pair_counts else len(names)
            violations[rule] = Violation(count, names)
    return LegalityReport(
        {rule: violations[rule] for rule in _RULE_DESCRIPTIONS if rule in violations}
    )


def _add_halos(placement: Placement, node_boxes: NodeBoxes) -> NodeBoxes:
    """Return `node_boxes` expanded by their nodes' halos, oriented as in `placement`."""
    orientation = placement.orientation[node_boxes.nodes]
    return node_boxes.expand_by_margins(
        placement.design.rules.get_halos(node_boxes.nodes, orientation)
    )


def _find_overlap_violations(
    placement: Placement, macro_boxes: NodeBoxes
) -> Iterator[tuple[str, Array, int]]:
    """Yield the "overlap", "halo" and "blockage" results for `macro_boxes` in `placement`."""
    design = placement.design
    tolerance = design.floorplan.tolerance
    halo_boxes = _add_halos(placement, macro_boxes)
    # One sweep suffices in the common case of no overlap at all.
    _, total_pair_count = find_overlaps(
        halo_boxes, make_obstacle_boxes(design.obstacles), tolerance, include_query_pairs=True
    )
    if not total_pair_count:
        return

    fixed_boxes = NodeBoxes(*design.fixed_solids)
    has_area = (fixed_boxes.boxes[:, 2:] > fixed_boxes.boxes[:, :2]).all(axis=1)
    fixed_boxes = fixed_boxes.select_boxes(np.flatnonzero(has_area))
    overlap_nodes, overlap_count = find_overlaps(
        macro_boxes, fixed_boxes, tolerance, include_query_pairs=True
    )
    yield "overlap", overlap_nodes, overlap_count

    fixed_halo_boxes = _add_halos(placement, fixed_boxes)
    halo_nodes, halo_count = find_overlaps(
        halo_boxes, fixed_halo_boxes, tolerance, include_query_pairs=True
    )
    if halo_count > overlap_count:
        halo_only_nodes = np.setdiff1d(halo_nodes, overlap_nodes)
        reported_nodes = halo_only_nodes if len(halo_only_nodes) else halo_nodes
        yield "halo", reported_nodes, halo_count - overlap_count
    yield "blockage", *find_overlaps(halo_boxes, make_obstacle_boxes(design.blockages), tolerance)


def _find_position_violations(
    placement: Placement, macro_boxes: NodeBoxes
) -> Iterator[tuple[str, Array]]:
    """Yield the "canvas", "fence", "fixed" and "unplaced" results for `placement`.

    `macro_boxes` must be inside the canvas with their halos; of a soft node, only the center must.
    """
    design = placement.design
    soft_nodes = np.flatnonzero(design.soft & ~design.pinned)
    soft_centres = NodeBoxes(np.tile(placement.centre[soft_nodes], 2), soft_nodes)
    movable_boxes = concatenate_node_boxes(_add_halos(placement, macro_boxes), soft_centres)
    yield (
        "canvas",
        find_boundary_violations(
            movable_boxes, np.array(design.canvas), design.floorplan.tolerance
        ),
    )
    yield from find_fence_violations(design, macro_boxes)

    fixed_nodes = np.flatnonzero(design.pinned)
    displacement = np.abs(placement.centre[fixed_nodes] - design.centre[fixed_nodes])
    is_moved = (displacement > _FIXED_POSITION_TOLERANCE * design.extent.max()).any(axis=1)
    is_reoriented = placement.orientation[fixed_nodes] != design.orientation[fixed_nodes]
    has_size = design.size[fixed_nodes].any(axis=1)
    yield "fixed", fixed_nodes[is_moved | (is_reoriented & has_size)]
    yield "unplaced", np.flatnonzero(~placement.placed)


def find_fence_violations(design: Design, node_boxes: NodeBoxes) -> Iterator[tuple[str, Array]]:
    """Yield a "fence" result for each region of `design` that has members among `node_boxes`."""
    if not design.floorplan.regions:
        return
    region_indices = design.rules.region_index[node_boxes.nodes]
    for region_index in np.unique(region_indices).tolist():
        member_boxes = node_boxes.select_boxes(region_indices == region_index)
        keepouts = make_obstacle_boxes(
            design.rules.compute_keepout_boxes(region_index, enforce_guides=False)
        )
        violating_nodes, _ = find_overlaps(member_boxes, keepouts, design.floorplan.tolerance)
        yield "fence", violating_nodes


def find_boundary_violations(node_boxes: NodeBoxes, boundary: Array, tolerance: float) -> Array:
    """Return the nodes of `node_boxes` that extend more than `tolerance` beyond box `boundary`."""
    boxes = node_boxes.boxes
    is_below = boxes[:, :2] < boundary[:2] - tolerance
    is_above = boxes[:, 2:] - tolerance > boundary[2:]
    is_outside = is_below | is_above
    return node_boxes.nodes[is_outside[:, 0] | is_outside[:, 1]]


def _find_clearance_violations(
    placement: Placement, macro_boxes: NodeBoxes
) -> Iterator[tuple[str, Array]]:
    """Yield the "channel", "IO channel" and "sliver" results for `macro_boxes` in `placement`."""
    design = placement.design
    fixed_boxes = NodeBoxes(*design.fixed_solids)
    fixed_macro_boxes = fixed_boxes.select_boxes(design.kind[fixed_boxes.nodes] == Kind.MACRO)
    yield "channel", _find_channel_violations(placement, macro_boxes, fixed_macro_boxes)
    yield "IO channel", _find_io_channel_violations(placement, macro_boxes)
    if design.floorplan.sliver:
        yield "sliver", _find_sliver_violations(placement, macro_boxes, fixed_macro_boxes)


def _find_channel_violations(
    placement: Placement, macro_boxes: NodeBoxes, fixed_macro_boxes: NodeBoxes
) -> Array:
    """Return the movable macros of `placement` that block a pin channel, or have one blocked.

    A channel is blocked by one of `macro_boxes` or `fixed_macro_boxes`, or by the die boundary.
    """
    design = placement.design
    tolerance = design.floorplan.tolerance
    movable_channels = compute_channel_boxes(placement, macro_boxes)
    fixed_channels = compute_channel_boxes(placement, fixed_macro_boxes)
    node_groups = [
        find_overlaps(
            movable_channels, concatenate_node_boxes(macro_boxes, fixed_macro_boxes), tolerance
        )[0],
        find_overlaps(fixed_channels, macro_boxes, tolerance)[0],
    ]
    die_boundary = design.floorplan.rim
    if die_boundary:
        die_box = compute_bounding_box(
            np.vstack([die_boundary.outline, np.reshape(design.canvas, (2, 2))])
        )
        node_groups.append(find_boundary_violations(movable_channels, die_box, tolerance))
    nodes = np.concatenate(node_groups)
    return nodes[~design.fixed[nodes]]


def _find_io_channel_violations(placement: Placement, macro_boxes: NodeBoxes) -> Array:
    """Return the nodes of `macro_boxes` that overlap the channel of an IO pin in `placement`."""
    design = placement.design
    movable_pin_points = np.tile(placement.centre[design.loose_ports], 2)
    movable_pin_channels = expand_boxes(movable_pin_points, design.rules.min_io_channel_width)
    channels = make_obstacle_boxes(np.vstack([design.rules.io_channel_boxes, movable_pin_channels]))
    return find_overlaps(macro_boxes, channels, design.floorplan.tolerance)[0]


def _find_sliver_violations(
    placement: Placement, macro_boxes: NodeBoxes, fixed_macro_boxes: NodeBoxes
) -> Array:
    """Return the movable macros of `placement` that border a gap too narrow for standard cells.

    Gaps are measured from the halos of `macro_boxes` to each other, to the halos of
    `fixed_macro_boxes`, to blockages and to the canvas boundary.
    """
    design = placement.design
    tolerance = design.floorplan.tolerance
    min_notch_width = design.floorplan.sliver
    canvas = np.array(design.canvas)
    canvas_border = subtract_boxes(expand_boxes(canvas, min_notch_width), canvas[None])
    obstacles = concatenate_node_boxes(
        _add_halos(placement, fixed_macro_boxes),
        make_obstacle_boxes(np.vstack([design.blockages[:, :4], canvas_border])),
    )
    # Track-aligned macros cannot always abut, so a gap of up to one track period is allowed.
    orientation = placement.orientation[macro_boxes.nodes]
    track_periods, _ = design.rules.get_track_alignment(macro_boxes.nodes, orientation)
    max_abutment_gap = min(track_periods.max(initial=0), min_notch_width / 2)
    gap_range = (max_abutment_gap + tolerance, min_notch_width - tolerance)
    halo_boxes = _add_halos(placement, macro_boxes)
    nodes, _ = find_overlaps(
        halo_boxes, obstacles, tolerance, include_query_pairs=True, gap_range=gap_range
    )
    return nodes[~design.fixed[nodes]]


def compute_channel_boxes(placement: Placement, macro_boxes: NodeBoxes) -> NodeBoxes:
    """Return a box for each pin channel beside `macro_boxes`, oriented as in `placement`."""
    orientation = placement.orientation[macro_boxes.nodes]
    widths = placement.design.rules.get_channel_widths(macro_boxes.nodes, orientation)
    box_index, side = np.nonzero(widths)
    # Expand each macro on one side, and then move the opposite side up to the macro's edge.
    channel_boxes = expand_boxes(macro_boxes.boxes[box_index], widths[box_index] * np.eye(4)[side])
    opposite_side = side ^ 2
    channel_boxes[np.arange(len(side)), opposite_side] = macro_boxes.boxes[box_index, side]
    return NodeBoxes(channel_boxes, macro_boxes.nodes[box_index])


def find_alignment_violations(
    placement: Placement, macro_boxes: NodeBoxes
) -> Iterator[tuple[str, Array]]:
    """Yield "orientation", "tracks" and "manufacturing grid" for `macro_boxes` in `placement`."""
    rules = placement.design.rules
    manufacturing_grid = placement.design.floorplan.manufacturing_grid
    nodes = macro_boxes.nodes
    corners = macro_boxes.boxes[:, :2]
    orientation = placement.orientation[nodes]
    yield "orientation", nodes[~rules.is_orientation_allowed(nodes, orientation)]
    yield "tracks", nodes[~rules.is_on_tracks(nodes, orientation, corners)]
    if manufacturing_grid:
        is_on_grid = rules.is_multiple_of(corners, manufacturing_grid).all(axis=1)
        yield "manufacturing grid", nodes[~is_on_grid]


def find_overlaps(
    query_boxes: NodeBoxes,
    other_boxes: NodeBoxes,
    tolerance: float,
    include_query_pairs: bool = False,
    gap_range: tuple[float, float] | None = None,
) -> tuple[Array, int]:
    """Find the pairs of a query box and another box that overlap.

    Args:
        query_boxes: the first box of each pair.
        other_boxes: the second box of each pair.
        tolerance: boxes must overlap by more than this length along both axes.
        include_query_pairs: whether pairs of two query boxes count too.
        gap_range: if set, find instead the pairs that face each other across a gap in this range.

    Returns:
        The node indices of the boxes in those pairs, except -1, and the number of pairs.
    """
    boxes, nodes = concatenate_node_boxes(query_boxes, other_boxes)
    order = np.argsort(boxes[:, 0])
    is_query = order < len(query_boxes.nodes)
    is_in_pair = np.zeros(len(nodes), bool)
    min_gap, max_gap = gap_range or (-np.inf, -tolerance)
    pair_count = _sweep_pairs(
        boxes[order], is_query, include_query_pairs, min_gap, max_gap, tolerance, is_in_pair
    )
    violating_nodes = nodes[order[is_in_pair]]
    return violating_nodes[violating_nodes >= 0], pair_count


@kernel
def _sweep_pairs(
    boxes: Array,
    is_query: Array,
    include_query_pairs: bool,
    min_gap: float,
    max_gap: float,
    tolerance: float,
    is_in_pair: Array,
) -> int:
    """Count the pairs of boxes whose gap is in a range, by sweeping along x.

    Args:
        boxes: (n, 4), sorted by their left edges.
        is_query: (n,) bool. A pair must contain a query box.
        include_query_pairs: whether a pair may consist of two query boxes.
        min_gap: the exclusive lower bound on the gap. A negative gap is an overlap.
        max_gap: the exclusive upper bound on the gap.
        tolerance: the pair must overlap by more than this length along the other axis.
        is_in_pair: (n,) bool output, set for both boxes of each pair.
    """
    pair_count = 0
    for i in range(len(boxes)):
        for j in range(i + 1, len(boxes)):
            gap_x = boxes[j, 0] - boxes[i, 2]
            if gap_x >= max_gap:
                break
            if is_query[i] != is_query[j] or (include_query_pairs and is_query[i]):
                gap_y = max(boxes[i, 1], boxes[j, 1]) - min(boxes[i, 3], boxes[j, 3])
                if min(gap_x, gap_y) < -tolerance and min_gap < max(gap_x, gap_y) < max_gap:
                    is_in_pair[i] = True
                    is_in_pair[j] = True
                    pair_count += 1
    return pair_count
