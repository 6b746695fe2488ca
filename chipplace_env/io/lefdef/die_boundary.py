"""The die boundary of a DEF design: tracks for unplaced IO pins, and channels for placed ones."""

import numpy as np

from ...core.floorplan import Rim
from ...core.geometry import Array, compute_bounding_box
from ...core.library import Shape
from ...core.technology import MIN_CHANNEL_TRACKS, Technology, Tracks

_MAX_PIN_GAP = 20  # in tracks: IO pins that are at most this far apart use one channel
_DEFAULT_TRACK_COUNT = 1000  # IO pin positions per die side, if no layer has tracks


def build_die_boundary(technology: Technology, outline: Array, pins: list[Shape]) -> Rim:
    """Return the die boundary. Lengths are microns.

    Args:
        technology: the routing tracks.
        outline: (corners, 2) the die polygon.
        pins: the IO pin shapes whose access a macro could block, in die coordinates.
    """
    die = compute_bounding_box(outline)
    io_layers = [technology.select_io_layer(axis) or "" for axis in range(2)]
    tracks = []
    for axis, layer in enumerate(io_layers):
        if layer_tracks := technology.tracks.get((layer, axis)):
            tracks.append(layer_tracks[0])
        else:
            die_length = (die[2 + axis] - die[axis]) * technology.units
            grid_steps = max(round(die_length / _DEFAULT_TRACK_COUNT / technology.grid), 1)
            tracks.append(Tracks(0, grid_steps * technology.grid))
    (x_start, x_pitch), (y_start, y_pitch) = np.array(tracks) / technology.units
    max_pitch = max(technology.compute_pitch(layer, axis) for axis, layer in enumerate(io_layers))
    inset = max(map(technology.compute_io_pin_width, range(2))) / technology.units
    return Rim(
        outline,
        _group_io_pins(technology, die, pins),
        MIN_CHANNEL_TRACKS * max_pitch,
        (x_start, y_start),
        (x_pitch, y_pitch),
        inset,
    )


def _group_io_pins(technology: Technology, die: Array, pins: list[Shape]) -> Array:
    """Group the neighboring `pins` along each side of the (4,) box `die`.

    Return (groups, 5): each group's bounding box, and its channel width under `technology`.
    """
    boxes = np.reshape([pin.box for pin in pins], (-1, 4))
    layer_pitches = {
        layer: technology.compute_preferred_pitch(layer) for layer in {pin.layer for pin in pins}
    }
    pitches = np.array([layer_pitches[pin.layer] for pin in pins])
    nearest_sides = np.abs(boxes - die).argmin(axis=1)
    groups = []
    for side in np.unique(nearest_sides).tolist():
        normal_axis = side % 2
        indices = np.flatnonzero(nearest_sides == side)
        indices = indices[np.lexsort((boxes[indices, 1 - normal_axis], boxes[indices, side]))]
        previous_boxes, next_boxes = boxes[indices[:-1]], boxes[indices[1:]]
        gaps = np.maximum(
            next_boxes[:, :2] - previous_boxes[:, 2:], previous_boxes[:, :2] - next_boxes[:, 2:]
        )
        is_separated = gaps.max(axis=1) > _MAX_PIN_GAP * pitches[indices[1:]]
        for group in np.split(indices, np.flatnonzero(is_separated) + 1):
            width = technology.compute_channel_width(len(group), pitches[group].max(), normal_axis)
            groups.append([*compute_bounding_box(boxes[group]), width])
    return np.reshape(groups, (-1, 5))
