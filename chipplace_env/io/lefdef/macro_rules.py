"""The placement rules of a macro master: orientations, pin access channels and track alignment.

Sides are indexed left, bottom, right, top, so `side % 2` is the axis normal to a side.
"""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from ...core.floorplan import MacroRules, TrackAlignment
from ...core.geometry import (
    ORIENTATION_CODES,
    Array,
    compute_oriented_offsets,
    compute_oriented_sizes,
)
from ...core.library import Master, Shape
from ...core.technology import MIN_CHANNEL_TRACKS, Technology

_ORIENTATION_COUNT = 8
# A pin deeper in its macro than this fraction of the macro's size is accessed from above.
_MAX_PIN_DEPTH_FRACTION = 0.1
# In tracks. Layers whose track patterns coincide less often than this cannot all be aligned to.
_MAX_ALIGNMENT_PERIOD = 16
_ROUNDING_TOLERANCE = 1e-6  # in manufacturing grid steps, so that an exact half rounds up


class _PinShapes(NamedTuple):
    """The shapes through which the signal pins of a master are accessed. Lengths are microns.

    Attributes:
        boxes: (shapes, 4) relative to the master's lower-left corner.
        layers: (shapes,) layer names, with dtype object.
        pin_indices: (shapes,) the pin that each shape belongs to.
        depths: (shapes, 4) the distance to each side of the master.
        nearest_sides: (shapes,) the side at the minimum depth.
    """

    boxes: Array
    layers: Array
    pin_indices: Array
    depths: Array
    nearest_sides: Array


def build_master_rules(technology: Technology, master: Master) -> MacroRules:
    """Return the rules that the tracks of `technology` imply for `master`, with no halo."""
    orientation_mask = _compute_orientation_mask(master)
    size = np.array(master.size)
    shapes = _collect_pin_shapes(technology, master)
    if shapes is None:
        return MacroRules(orientation_mask)
    pin_counts, channel_widths = _compute_channels(technology, shapes, size)
    return MacroRules(
        orientation_mask,
        pin_counts=tuple(pin_counts.tolist()),
        channel_widths=tuple(channel_widths.round(9).tolist()),
        alignment=_compute_alignments(technology, shapes, size),
    )


def _compute_orientation_mask(master: Master) -> int:
    """Return a mask whose bit i is set if the SYMMETRY of `master` allows `ORIENTATIONS[i]`."""
    has_x, has_y, has_r90 = (symmetry in master.symmetry for symmetry in ("X", "Y", "R90"))
    is_allowed = {"N": True, "FS": has_x, "FN": has_y, "S": has_x and has_y}
    is_allowed |= dict.fromkeys(("W", "E"), has_r90)
    is_allowed |= dict.fromkeys(("FW", "FE"), has_r90 and (has_x or has_y))
    return sum(1 << ORIENTATION_CODES[name] for name in is_allowed if is_allowed[name])


def _collect_pin_shapes(technology: Technology, master: Master) -> _PinShapes | None:
    """Return the access shapes of `master` under `technology`, or None if it has none."""
    shapes_by_pin = [
        _list_access_shapes(technology, shapes) for shapes in master.signal_shapes.values()
    ]
    shapes = [shape for pin_shapes in shapes_by_pin for shape in pin_shapes]
    if not shapes:
        return None
    boxes = np.array([shape.box for shape in shapes])
    layers = np.array([shape.layer for shape in shapes], object)
    shape_counts = [len(pin_shapes) for pin_shapes in shapes_by_pin]
    pin_indices = np.repeat(np.arange(len(shapes_by_pin)), shape_counts)
    depths = np.maximum(np.hstack([boxes[:, :2], np.array(master.size) - boxes[:, 2:]]), 0)
    return _PinShapes(boxes, layers, pin_indices, depths, depths.argmin(axis=1))


def _list_access_shapes(technology: Technology, shapes: list[Shape]) -> list[Shape]:
    """Return a pin's `shapes` on layers with tracks in `technology`, or else all; sorted."""
    return sorted({shape for shape in shapes if shape.layer in technology.layers} or set(shapes))


def _compute_channels(
    technology: Technology, shapes: _PinShapes, size: Array
) -> tuple[Array, Array]:
    """Return the (4,) number of pins accessed from each side, and the (4,) channel widths.

    `shapes` belong to a master of (2,) `size`. `technology` gives their pitches.
    """
    sides = shapes.nearest_sides
    pitches = np.array([technology.compute_preferred_pitch(layer) for layer in shapes.layers])
    max_depths = np.maximum(_MAX_PIN_DEPTH_FRACTION * size[sides % 2], MIN_CHANNEL_TRACKS * pitches)
    is_at_edge = shapes.depths[np.arange(len(sides)), sides] <= max_depths
    # A pin counts once on each side where it has a shape.
    pin_side_keys = np.unique((4 * shapes.pin_indices + sides)[is_at_edge])
    pin_counts = np.bincount(pin_side_keys % 4, minlength=4)
    # A pin near a corner needs the minimum clearance on both sides.
    widths = np.maximum(MIN_CHANNEL_TRACKS * pitches[:, None] - shapes.depths, 0).max(axis=0)
    for side in np.flatnonzero(pin_counts).tolist():
        pitch = pitches[is_at_edge & (sides == side)].max()
        width = technology.compute_channel_width(pin_counts[side], pitch, side % 2)
        widths[side] = max(widths[side], width)
    return pin_counts, widths


def _infer_track_axes(technology: Technology, shapes: _PinShapes) -> Array:
    """Return, for each of `shapes`, the axis along which the tracks of its layer are spaced.

    A layer with no direction in `technology` is assumed to run perpendicular to the side that
    most of its shapes are nearest to.
    """
    axis_counts: dict[str, Counter[int]] = defaultdict(Counter)
    for layer, side in zip(shapes.layers, shapes.nearest_sides.tolist(), strict=True):
        axis = technology.get_track_axis(layer)
        if axis is None:
            axis = 1 - side % 2
        axis_counts[layer][axis] += 1
    return np.array([axis_counts[layer].most_common(1)[0][0] for layer in shapes.layers])


def _compute_alignments(
    technology: Technology, shapes: _PinShapes, size: Array
) -> tuple[tuple[TrackAlignment, TrackAlignment], ...]:
    """Return the x and y alignment to the tracks of `technology`, for each orientation.

    `shapes` belong to a master of (2,) `size`.
    """
    track_axes = _infer_track_axes(technology, shapes)
    orientations = np.arange(_ORIENTATION_COUNT)
    centre_offsets = (shapes.boxes[:, :2] + shapes.boxes[:, 2:] - size) / 2
    oriented_offsets = compute_oriented_offsets(
        np.tile(centre_offsets, (_ORIENTATION_COUNT, 1)), orientations.repeat(len(centre_offsets))
    ).reshape(_ORIENTATION_COUNT, -1, 2)
    oriented_sizes = compute_oriented_sizes(np.tile(size, (_ORIENTATION_COUNT, 1)), orientations)
    # (orientations, shapes, 2): from the lower-left corner to each shape's center.
    corner_offsets = (oriented_offsets + oriented_sizes[:, None] / 2) * technology.units
    alignments_by_axis = []
    for axis in range(2):
        is_on_axis = track_axes == axis
        layers = shapes.layers[is_on_axis]
        pin_indices = shapes.pin_indices[is_on_axis]
        offsets_by_orientation = list(map(tuple, corner_offsets[:, is_on_axis, axis].tolist()))
        # Pairs of orientations have equal offsets along one axis, so compute each only once.
        alignments = {
            offsets: _compute_alignment(technology, layers, pin_indices, np.array(offsets), axis)
            for offsets in set(offsets_by_orientation)
        }
        alignments_by_axis.append([alignments[offsets] for offsets in offsets_by_orientation])
    return tuple(zip(*alignments_by_axis, strict=True))


def _select_alignment_layers(
    technology: Technology, layers: Array, axis: int
) -> tuple[list[str], int]:
    """Return the layers to align to along `axis`, and their common period in database units.

    `layers` has the layer of each shape. The most frequent come first, and one is skipped if its
    tracks in `technology` would make the period exceed `_MAX_ALIGNMENT_PERIOD`.
    """
    period = technology.grid
    selected_layers = []
    for layer, _ in Counter(layers.tolist()).most_common():
        steps = [tracks.step for tracks in technology.tracks.get((layer, axis), ())]
        common_period = math.lcm(period, *steps)
        if steps and common_period <= _MAX_ALIGNMENT_PERIOD * max(period, *steps):
            period = common_period
            selected_layers.append(layer)
    return selected_layers, period


def _compute_alignment(
    technology: Technology, layers: Array, pin_indices: Array, offsets: Array, axis: int
) -> TrackAlignment:
    """Return the corner coordinates at which the most pins have a shape centered on a track.

    Args:
        technology: the tracks and the manufacturing grid.
        layers: (shapes,) the layer of each shape.
        pin_indices: (shapes,) the pin of each shape.
        offsets: (shapes,) from the macro's corner to each shape's center, in database units.
        axis: 0 for x, 1 for y.
    """
    grid = technology.grid
    selected_layers, period = _select_alignment_layers(technology, layers, axis)
    aligned_pins: set[tuple[int, int]] = set()  # (corner modulo period, pin index)
    for layer in selected_layers:
        is_on_layer = layers == layer
        for start, step in technology.tracks[layer, axis]:
            corners = start + np.arange(0, period, step)[:, None] - offsets[is_on_layer]
            corners = np.floor(corners / grid + 0.5 + _ROUNDING_TOLERANCE).astype(np.int64) * grid
            corner_pins = np.tile(pin_indices[is_on_layer], len(corners)).tolist()
            aligned_pins.update(zip((corners % period).ravel().tolist(), corner_pins, strict=True))
    pin_counts = Counter(phase for phase, _ in aligned_pins)
    if not pin_counts:
        return TrackAlignment()
    max_pin_count = max(pin_counts.values())
    phases = np.array(sorted(phase for phase in pin_counts if pin_counts[phase] == max_pin_count))
    spacings = set(np.diff(phases, append=phases[0] + period).tolist())
    if len(phases) > 1 and len(spacings) == 1:  # Evenly spaced: one phase of a shorter period.
        period = period // len(phases)
        phases = phases[:1]
    return TrackAlignment(period / technology.units, tuple((phases / technology.units).tolist()))
