"""Placement of IO pins that have no input position: each on the die edge nearest its net."""

from typing import NamedTuple

import numpy as np

from ..jit.decorators import kernel
from .csr import compute_csr_offsets
from .design import Design, Placement
from .errors import ChipplaceError
from .floorplan import Rim
from .geometry import (
    Array,
    compute_oriented_offsets,
    compute_overlap_mask,
    concatenate_ranges,
    expand_boxes,
    make_centred_boxes,
)
from .hpwl import Nets, compute_net_box

_CORNER_CLEARANCE_TRACKS = 2  # The distance that IO pins keep from a corner of the die.


class IoPinNets(NamedTuple):
    """The unplaced IO pins of a design, with their nets and the die edges available to them.

    Attributes:
        ports: (ports,), the node indices of the unplaced IO pins.
        nets: one net for each of `ports`: the pins of its net, except for unplaced IO pins.
        edges: (edges, 4), the segments on which the IO pins' centers lie, as zero-area boxes.
    """

    ports: Array
    nets: Nets
    edges: Array


def build_io_pin_nets(design: Design, orientation: Array) -> IoPinNets:
    """Return the unplaced IO pins of `design` and their nets, for the nodes' `orientation`."""
    ports = design.loose_ports
    first_pin = np.zeros(len(ports), int)
    pin_counts = np.zeros(len(ports), int)
    other_pins = np.zeros(0, int)
    if len(ports):
        is_port_pin = np.isin(design.pin_node, ports)
        port_net = np.full(len(ports), -1)
        port_net[np.searchsorted(ports, design.pin_node[is_port_pin])] = design.pin_net[is_port_pin]
        other_pins = np.flatnonzero(~is_port_pin)
        other_pin_net = design.pin_net[other_pins]
        first_pin = np.searchsorted(other_pin_net, port_net)
        pin_counts = np.searchsorted(other_pin_net, port_net + 1) - first_pin
    start = compute_csr_offsets(pin_counts)
    pins = other_pins[concatenate_ranges(first_pin, pin_counts)]
    node = design.pin_node[pins]
    offset = compute_oriented_offsets(design.pin_offset[pins], orientation[node])
    nets = Nets(start, node.astype(np.uint32), np.ascontiguousarray(offset), np.ones(len(ports)))
    die_boundary = design.floorplan.rim
    edges = _compute_inset_edges(die_boundary) if die_boundary else np.zeros((0, 4))
    return IoPinNets(ports, nets, edges)


def _compute_inset_edges(die_boundary: Rim) -> Array:
    """Return the edges of `die_boundary` in order, moved inwards by its inset, as (n, 4) boxes."""
    starts = die_boundary.outline
    ends = np.roll(starts, -1, axis=0)
    directions = np.sign(ends - starts)
    # The sign of the shoelace formula: 1 for a counterclockwise outline, -1 for a clockwise one.
    winding = np.sign((starts[:, 0] * ends[:, 1] - starts[:, 1] * ends[:, 0]).sum())
    inward_shift = winding * directions[:, ::-1] * (-1, 1) * die_boundary.inset
    edges = np.hstack([np.minimum(starts, ends), np.maximum(starts, ends)])
    has_length = directions.any(axis=1)
    return (edges + np.tile(inward_shift, 2))[has_length]


@kernel
def project_io_pins_to_edges(io_pin_nets: IoPinNets, centre: Array) -> None:
    """Move each IO pin of `io_pin_nets` to the edge point that adds the least HPWL to its net.

    `centre`, (nodes, 2), is updated in place. Tracks and other pins are ignored.
    """
    edges = io_pin_nets.edges
    for port in range(len(io_pin_nets.ports)):
        x0, y0, x1, y1 = edges[0, 0], edges[0, 1], edges[0, 2], edges[0, 3]
        if io_pin_nets.nets.start[port + 1] > io_pin_nets.nets.start[port]:
            x0, y0, x1, y1 = compute_net_box(io_pin_nets.nets, centre, port)
        min_added_hpwl = np.inf
        for edge in edges:
            x = min(max((x0 + x1) / 2, edge[0]), edge[2])
            y = min(max((y0 + y1) / 2, edge[1]), edge[3])
            added_hpwl = max(x0 - x, x - x1, 0.0) + max(y0 - y, y - y1, 0.0)
            if added_hpwl < min_added_hpwl:
                min_added_hpwl = added_hpwl
                centre[io_pin_nets.ports[port], 0] = x
                centre[io_pin_nets.ports[port], 1] = y


def place_io_pins(placement: Placement) -> Placement:
    """Assign each unplaced IO pin of the design to a distinct free track, in place.

    Returns `placement`, which is unchanged unless all of its other nodes have positions.

    Raises:
        ChipplaceError: if the die boundary has fewer free tracks than there are pins to place.
    """
    design = placement.design
    ports = design.loose_ports
    if not len(ports) or not np.delete(placement.placed, ports).all():
        return placement
    from scipy.optimize import isotonic_regression
    from scipy.spatial import KDTree

    io_pin_nets = build_io_pin_nets(design, placement.orientation)
    project_io_pins_to_edges(io_pin_nets, placement.centre)
    slots = _find_free_slots(placement, io_pin_nets.edges, track_stride=2)
    if len(slots) < len(ports):
        slots = _find_free_slots(placement, io_pin_nets.edges, track_stride=1)
    if len(slots) < len(ports):
        raise ChipplaceError(
            f"{design.name}: {len(ports)} IO pins have no position, and the die boundary has only "
            f"{len(slots)} free tracks"
        )
    _, nearest_slot = KDTree(slots, balanced_tree=False).query(placement.centre[ports])
    order = np.argsort(nearest_slot, kind="stable")
    rank = np.arange(len(ports))
    # Slots are distinct and in order if slot - rank is non-decreasing. The isotonic regression
    # therefore spreads pins with the same nearest slot to both sides of it.
    slot_offset = isotonic_regression(nearest_slot[order] - rank).x.round().astype(int)
    slot_offset = np.clip(slot_offset, 0, len(slots) - len(ports))
    placement.centre[ports[order]] = slots[slot_offset + rank]
    return placement


def ensure_io_pins_placed(placement: Placement) -> Placement:
    """Return `placement` if all its IO pins have positions, and otherwise a copy with them set."""
    has_unplaced_pins = np.isnan(placement.centre[placement.design.loose_ports]).any()
    return place_io_pins(placement.copy()) if has_unplaced_pins else placement


def _find_free_slots(placement: Placement, edges: Array, track_stride: int) -> Array:
    """Return the IO pin positions, (slots, 2), that are clear of other pins and of macros.

    Args:
        placement: the positions of the macros.
        edges: (edges, 4), the die edges in order. The slots follow that order around the die.
        track_stride: the spacing between slots, in tracks.
    """
    design = placement.design
    die_boundary = design.floorplan.rim
    assert die_boundary is not None
    max_pitch = max(die_boundary.track_pitch)
    corner_clearance = _CORNER_CLEARANCE_TRACKS * max_pitch + die_boundary.inset

    hard_nodes = np.append(design.macros, design.fixed_solids[1])
    hard_boxes = make_centred_boxes(placement.centre[hard_nodes], placement.size[hard_nodes])
    pin_boxes = expand_boxes(die_boundary.pin_groups[:, :4], max_pitch)
    blocked_boxes = np.vstack(
        [expand_boxes(hard_boxes, design.rules.min_io_channel_width), pin_boxes]
    )

    slots = []
    for edge, next_edge in zip(edges, np.roll(edges, -1, axis=0), strict=True):
        axis = int(edge[3] > edge[1])  # The axis that the edge runs along.
        first_track = die_boundary.first_track[axis]
        slot_pitch = track_stride * die_boundary.track_pitch[axis]
        usable_range = edge[axis::2] + np.array([corner_clearance, -corner_clearance])
        first_index, end_index = (usable_range - first_track) / slot_pitch
        coordinates = first_track + slot_pitch * np.arange(np.ceil(first_index), end_index)

        # A coordinate is free if every blocked interval that starts before it has also ended.
        boxes_on_edge = blocked_boxes[compute_overlap_mask(blocked_boxes, edge)]
        started_counts = np.searchsorted(np.sort(boxes_on_edge[:, axis]), coordinates, "right")
        ended_counts = np.searchsorted(np.sort(boxes_on_edge[:, 2 + axis]), coordinates)
        coordinates = coordinates[started_counts == ended_counts]

        points = np.tile(edge[:2], (len(coordinates), 1))
        points[:, axis] = coordinates
        is_ascending = next_edge[axis] > edge[axis::2].mean()
        slots.append(points if is_ascending else points[::-1])
    return np.vstack(slots)
