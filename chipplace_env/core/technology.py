"""Routing tracks by layer, and the pitches, channel widths and IO pin sizes that they imply."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple

from .geometry import Array
from .library import Library

MIN_CHANNEL_TRACKS = 5  # the width of any pin access channel before its pins are counted
# The manufacturing grid, in database units, is read as a fraction with at most this denominator.
_MAX_GRID_DENOMINATOR = 1000
_ROUNDING_TOLERANCE = 1e-9  # floating-point error that is not rounded up, in tracks or grid steps


class Tracks(NamedTuple):
    """Tracks at `start` + k * `step` for every integer k, in database units."""

    start: int
    step: int


class Technology:
    """The routing tracks of a design. An axis is 0 for x and 1 for y.

    A layer has the tracks of the DEF or, if the DEF has none for it, those of its LEF pitch.

    Args:
        library: the LEF layers and manufacturing grid.
        def_tracks: the DEF's track patterns, by layer and by the axis they are spaced along.
        origin: (2,) the die's lower-left corner in microns, which LEF offsets are relative to.
        units: database units per micron.

    Attributes:
        tracks: the track patterns from both sources, with keys as in `def_tracks`.
        grid: the smallest multiple of the manufacturing grid that is an integer in database units.
        layers: the names of the layers that have tracks: those of the LEF first, lowest to highest.
    """

    def __init__(
        self,
        library: Library,
        def_tracks: Mapping[tuple[str, int], Iterable[Tracks]],
        origin: Array,
        units: float,
    ) -> None:
        self.library = library
        self.units = units
        self.tracks = {key: list(tracks) for key, tracks in def_tracks.items()}
        grid_fraction = Fraction(library.manufacturing_grid * units)
        self.grid = max(grid_fraction.limit_denominator(_MAX_GRID_DENOMINATOR).numerator, 1)
        def_layers = dict.fromkeys(name for name, _ in def_tracks)
        for name, layer in library.layers.items():
            for axis in range(2):
                step = round(layer.pitch[axis] * units)
                if name not in def_layers and step:
                    start = round((origin[axis] + layer.offset[axis]) * units)
                    self.tracks[name, axis] = [Tracks(start, step)]
        names = dict.fromkeys([*library.layers, *def_layers])
        self.layers = [
            name for name in names if self.compute_pitch(name, 0) or self.compute_pitch(name, 1)
        ]

    def get_track_axis(self, layer: str) -> int | None:
        """Return the axis along which the wires of `layer` are spaced, or None if it is unknown."""
        lef_layer = self.library.layers.get(layer)
        if lef_layer and lef_layer.axis is not None:
            return lef_layer.axis
        axes = [axis for axis in range(2) if (layer, axis) in self.tracks]
        return axes[0] if len(axes) == 1 else None

    def compute_pitch(self, layer: str, axis: int) -> float:
        """Return the mean track spacing of `layer` along `axis` in microns; 0 without tracks."""
        track_density = sum(1 / tracks.step for tracks in self.tracks.get((layer, axis), ()))
        return 1 / track_density / self.units if track_density else 0.0

    def compute_preferred_pitch(self, layer: str) -> float:
        """Return the pitch of `layer` for its preferred routing direction, in microns.

        Without tracks in that direction, return its larger pitch. For a layer with no tracks at
        all, return the minimum over all layers.
        """
        if layer not in self.layers:
            return min(map(self.compute_preferred_pitch, self.layers), default=0.0)
        track_axis = self.get_track_axis(layer)
        pitches = [self.compute_pitch(layer, axis) for axis in range(2)]
        preferred_pitch = pitches[track_axis] if track_axis is not None else 0.0
        return preferred_pitch or max(pitches)

    def compute_channel_width(self, pin_count: int, pitch: float, axis: int) -> float:
        """Return the width along `axis` of a pin access channel, in microns.

        The channel has `MIN_CHANNEL_TRACKS` tracks of `pitch` microns, plus tracks for the wires of
        `pin_count` pins, half of which leave at each end. The wires use every layer that runs along
        the channel; a layer with no direction counts half.
        """
        layer_weights = {axis: 1.0, None: 0.5}
        track_density = sum(
            layer_weights.get(self.get_track_axis(name), 0) / self.compute_preferred_pitch(name)
            for name in self.layers
        )
        if not pitch:
            return 0.0
        wires_per_track = (track_density * pitch) or 1
        pin_track_count = math.ceil(pin_count / 2 / wires_per_track - _ROUNDING_TOLERANCE)
        return pitch * (MIN_CHANNEL_TRACKS + pin_track_count)

    def select_io_layer(self, axis: int) -> str | None:
        """Return the layer for IO pins that are spaced along `axis`, or None if none has tracks.

        It is the lowest suitable layer above the first, which standard cells use. If the LEF
        defines no layers, it is the one with the smallest pitch.
        """
        layers = [name for name in self.layers if self.get_track_axis(name) in (axis, None)]
        layers = [name for name in layers if self.compute_pitch(name, axis)]
        if self.library.layers:
            upper_layers = [name for name in layers if name != self.layers[0]]
            return next(iter(upper_layers or layers), None)
        return min(layers, key=lambda name: self.compute_pitch(name, axis), default=None)

    def compute_io_pin_width(self, axis: int) -> int:
        """Return the width along `axis` of a new IO pin shape: an even multiple of `grid`."""
        name = self.select_io_layer(axis) or ""
        layer = self.library.layers.get(name)
        width = (layer and layer.width) or self.compute_pitch(name, axis) / 2
        half_width_steps = math.ceil(width * self.units / 2 / self.grid - _ROUNDING_TOLERANCE)
        return 2 * self.grid * max(half_width_steps, 1)
