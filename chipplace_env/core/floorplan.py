"""The Floorplan: the canvas, its rows and blockages, and the placement constraints."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from . import limits
from .errors import ChipplaceError, check_count, check_non_negative
from .geometry import (
    FLIP_Y,
    ORIENTATION_COUNT,
    RELATIVE_TOLERANCE,
    Array,
    Box,
    Sides,
    make_read_only_array,
)

_ALL_ORIENTATIONS_MASK = 255
# Rounding error allowed in a coordinate, in units in the last place of the canvas's coordinates.
_TOLERANCE_ULPS = 8
# Added to a count of rows or sites before it is rounded down, so that an exact fit is not lost.
_COUNT_TOLERANCE = 1e-6
# The columns of each Floorplan field that is an array of boxes.
_CORNERS = ("x0", "y0", "x1", "y1")
_BOX_COLUMNS = {
    "blockages": (*_CORNERS, "density rate"),
    "screens": (*_CORNERS, "blocked fraction"),
    "avoided": _CORNERS,
    "rows": (*_CORNERS, "site width", "orientation"),
}


class Routing(NamedTuple):
    """The grid and routing capacities of the proxy cost.

    Attributes:
        rows: the number of grid rows.
        cols: the number of grid columns.
        routes: the horizontal and vertical routing capacity, in tracks per unit of length.
        macro_routes: the horizontal and vertical capacity that a macro blocks, in the same units.
        smoothing: the number of grid cells on each side over which a route's demand is spread.
    """

    rows: int
    cols: int
    routes: tuple[float, float]
    macro_routes: tuple[float, float]
    smoothing: int = 0

    def check_fields(self) -> None:
        # Internal, so omitted from the API reference. Raises ChipplaceError for an invalid field.
        row_count = check_count("rows", self.rows)
        column_count = check_count("columns", self.cols)
        smoothing = check_count("smoothing", self.smoothing, minimum=0)
        max_side = max(row_count, column_count, smoothing)
        limits.check_limit(limits.GRID_SIDE, max_side, "the proxy cost's grid")
        for value in self.routes:
            check_non_negative("routes", value)
        for value in self.macro_routes:
            check_non_negative("macro_routes", value)
        if len(self.routes) != 2 or len(self.macro_routes) != 2 or not all(self.routes):
            raise ChipplaceError(
                "routes must be two positive numbers and macro_routes two non-negative numbers, "
                f"got routes={self.routes}, macro_routes={self.macro_routes}"
            )


class TrackAlignment(NamedTuple):
    """The corner coordinates along one axis that put most of a macro's pins on routing tracks.

    Attributes:
        period: the distance at which these coordinates repeat; 0 if any coordinate is allowed.
        phases: the allowed coordinates modulo `period`.
    """

    period: float = 0.0
    phases: tuple[float, ...] = (0.0,)


class MacroRules(NamedTuple):
    """The placement constraints of one macro. Per-side values refer to orientation N.

    Attributes:
        orientation_mask: bit i is set if `geometry.ORIENTATIONS[i]` is allowed.
        halo: the halo width on each side.
        blockage_margins: how far the blockages that move with the macro extend beyond each side.
        pin_counts: the number of pins that are accessed from each side.
        channel_widths: the width of the routing channel required on each side.
        alignment: for each orientation code, the track alignment along x and along y.
    """

    orientation_mask: int = _ALL_ORIENTATIONS_MASK
    halo: Sides = (0, 0, 0, 0)
    blockage_margins: Sides = (0, 0, 0, 0)
    pin_counts: tuple[int, int, int, int] = (0, 0, 0, 0)
    channel_widths: Sides = (0, 0, 0, 0)
    alignment: tuple[tuple[TrackAlignment, TrackAlignment], ...] = (
        (TrackAlignment(), TrackAlignment()),
    ) * ORIENTATION_COUNT


class CellRails(NamedTuple):
    """The supply rails along a standard cell's edges, in orientation N.

    A rail is 0 for the supply along the bottom of an unflipped row, 1 for the other supply, or None
    if the edge has no rail.

    Attributes:
        bottom: the rail along the bottom edge.
        top: the rail along the top edge.
        can_flip: whether SYMMETRY allows the cell to be flipped vertically relative to its row.
    """

    bottom: int | None
    top: int | None
    can_flip: bool


class RowCuts(NamedTuple):
    """The areas where rows were cut for movable macros. They are restored once any macro moves.

    Attributes:
        boxes: (n, 4), the cut areas.
        rows: (m, 6), the entries of `Floorplan.rows` that fill `boxes`.
        site_names: the site name of each of `rows`.
        tap_cells: the names of fixed cells with no signal pin, which a macro may displace.
    """

    boxes: Array
    rows: Array
    site_names: tuple[str, ...]
    tap_cells: tuple[str, ...]


class Region(NamedTuple):
    """A placement region, as in DEF's REGIONS section.

    Attributes:
        name: the region's name.
        kind: "region" if its members must be inside it, "fence" if all other nodes must also be
            outside it, or "guide" if it is only a preference.
        boxes: (n, 4), the region's area.
        members: the names of the nodes assigned to it.
    """

    name: str
    kind: str
    boxes: Array
    members: tuple[str, ...]


class Rim(NamedTuple):
    """The die boundary, and the IO pins on it.

    Attributes:
        outline: (vertices, 2), the die polygon.
        pin_groups: (groups, 5): the bounding box of a group of adjacent IO pins, and the width of
            the group's routing channel.
        min_channel_width: the channel width of a single IO pin.
        first_track: the first track's coordinate, for pins spaced along x and along y.
        track_pitch: the track pitch, for pins spaced along x and along y.
        inset: the distance from the die boundary to the center of a pin that chipplace places.
    """

    outline: Array
    pin_groups: Array
    min_channel_width: float
    first_track: tuple[float, float]
    track_pitch: tuple[float, float]
    inset: float


@dataclass(frozen=True, eq=False)
class Floorplan:
    """The placement area and constraints. Lengths are in design units; a box is x0, y0, x1, y1.

    Attributes:
        canvas: the box of the placement area.
        blockages: (n, 5) float64, hard blockages: a box, and the rate at which its area counts
            towards density.
        halo: the minimum clearance on each side of every macro.
        manufacturing_grid: macro corners must be multiples of this length, unless it is 0.
        shapes: by node name, the (n, 4) float64 boxes of each fixed rectilinear macro.
        density_grid: the (rows, cols) of the proxy cost's density term, if they differ from those
            of the design's Routing.
        macro_rules: by node name, each macro's allowed orientations, halo, channels and alignment.
        regions: the fences, regions and guides.
        screens: (n, 5) float64, partial blockages, which apply only to standard cells: a box, and
            the fraction of its area to leave empty.
        avoided: (n, 4) float64, soft blockages: boxes that macros avoid where feasible.
        rim: the die boundary, and the IO pins on it.
        channel: if not None, a channel width that overrides every individual channel's width.
        sliver: the minimum notch width: a narrower gap cannot hold standard cells.
        rows: (n, 6) float64: a placement row's box, its site width, and its orientation code.
        unmirrored: the names of the cells that must not be mirrored along their row.
        target_density: the maximum fraction of the local free area that cells should fill.
        cell_rails: by node name, each cell's supply rails. A cell with no entry takes its row's
            orientation, and starts on an unflipped row if it spans an even number of rows.
        row_cuts: the rows that were cut for movable macros, if any.
    """

    canvas: tuple[float, float, float, float]
    blockages: Array = field(default_factory=lambda: np.zeros((0, 5)))
    halo: float = 0.0
    manufacturing_grid: float = 0.0
    shapes: Mapping[str, Array] = field(default_factory=dict)
    density_grid: tuple[int, int] | None = None
    macro_rules: Mapping[str, MacroRules] = field(default_factory=dict)
    regions: tuple[Region, ...] = ()
    screens: Array = field(default_factory=lambda: np.zeros((0, 5)))
    avoided: Array = field(default_factory=lambda: np.zeros((0, 4)))
    rim: Rim | None = None
    channel: float | None = None
    sliver: float = 0.0
    rows: Array = field(default_factory=lambda: np.zeros((0, 6)))
    unmirrored: tuple[str, ...] = ()
    target_density: float = 1.0
    cell_rails: Mapping[str, CellRails] = field(default_factory=dict)
    row_cuts: RowCuts | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "canvas", tuple(map(float, self.canvas)))
        for field_name in _BOX_COLUMNS:
            object.__setattr__(
                self, field_name, make_read_only_array(getattr(self, field_name), np.float64)
            )
        self._check_scalars()
        self._check_shapes()
        self._check_ranges()

    def _check_scalars(self) -> None:
        """Raise ChipplaceError if `halo`, `channel` or `target_density` is out of range."""
        check_non_negative("halo", self.halo)
        channel_width = check_non_negative("channel", self.channel or 0)
        limits.check_limit(limits.MAGNITUDE, channel_width, "channel")
        if not 0 < check_non_negative("target_density", self.target_density) <= 1:
            raise ChipplaceError(
                f"target_density must be greater than 0 and at most 1, got {self.target_density}"
            )

    def _check_shapes(self) -> None:
        """Raise ChipplaceError if `canvas` or an array of boxes is malformed."""
        for field_name, columns in _BOX_COLUMNS.items():
            shape = getattr(self, field_name).shape
            if shape[1:] != (len(columns),):
                raise ChipplaceError(
                    f"{field_name} must have shape (n, {len(columns)}), "
                    f"for {', '.join(columns)}; got {shape}"
                )
        if not (self.rows[:, 4] > 0).all():
            raise ChipplaceError(
                f"rows must have a positive site width, got {self.rows[:, 4].min()}"
            )
        if len(self.canvas) != 4:
            raise ChipplaceError(f"canvas must be (x0, y0, x1, y1), got {self.canvas}")

    def _check_ranges(self) -> None:
        """Raise ChipplaceError if `blockages`, `density_grid` or `canvas` has an invalid value."""
        if (self.blockages[:, 4] < 0).any():
            raise ChipplaceError(
                f"a blockage's density rate is negative: {self.blockages[:, 4].min()}"
            )
        for side in self.density_grid or ():
            limits.check_limit(limits.GRID_SIDE, check_count("density_grid", side), "density_grid")
        limits.check_magnitudes(self, "canvas", "blockages", "halo")
        if not (self.extent > 1 / limits.LIMITS[limits.MAGNITUDE]).all():
            raise ChipplaceError(f"the canvas {self.canvas} has no area")
        is_inverted = (self.blockages[:, 2:4] < self.blockages[:, :2]).any(axis=1)
        if is_inverted.any():
            raise ChipplaceError(
                "a blockage's corners must satisfy x0 <= x1 and y0 <= y1, "
                f"got {self.blockages[is_inverted.argmax(), :4].tolist()}"
            )

    @property
    def origin(self) -> Array:
        """(2,) float64: the canvas's lower-left corner."""
        return np.array(self.canvas[:2])

    @property
    def extent(self) -> Array:
        """(2,) float64: the canvas's width and height."""
        return np.array(self.canvas[2:]) - self.origin

    @cached_property
    def tolerance(self) -> float:
        """The length below which a difference counts as floating-point rounding error."""
        coordinate_ulp = np.spacing(np.abs(self.canvas).max())
        return float(RELATIVE_TOLERANCE * self.extent.max() + _TOLERANCE_ULPS * coordinate_ulp)


def generate_rows(
    canvas: Box, site_width: float, row_height: float, alternate_flips: bool
) -> Array:
    """Generate as many placement rows as fit in `canvas`, from its lower-left corner.

    Args:
        canvas: the box to fill.
        site_width: the width of one site.
        row_height: the height of one row.
        alternate_flips: whether every second row has orientation FS instead of N.

    Returns:
        (rows, 6) float64, in the format of `Floorplan.rows`.
    """
    x0, y0, x1, y1 = canvas
    site_count = (x1 - x0) / site_width + _COUNT_TOLERANCE
    row_count = (y1 - y0) / row_height + _COUNT_TOLERANCE
    limits.check_limit(limits.SITE_COUNT, site_count * row_count, "the canvas")
    row_index = np.arange(int(row_count))
    bottom = y0 + row_index * row_height
    top = y0 + (row_index + 1) * row_height
    right = x0 + int(site_count) * site_width
    odd_row_orientation = FLIP_Y if alternate_flips else 0
    orientation = odd_row_orientation * (row_index % 2)
    return np.column_stack(np.broadcast_arrays(x0, bottom, right, top, site_width, orientation))
