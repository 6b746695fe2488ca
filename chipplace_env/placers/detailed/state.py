"""The data of detailed placement, in the form that its kernels take.

Positions are float32, relative to the canvas origin.
"""

from typing import NamedTuple

from ...core.geometry import Array
from ...core.sites import RowGeometry
from ..site_occupancy import SiteOccupancy

MAX_MOVED_CELLS = 48  # in one move
CELL, SITE, ROW, MIRRORED = range(4)  # the columns of a move, which has one entry per moved cell


class Connectivity(NamedTuple):
    """The nets of the movable cells.

    Pins are indexed net by net. The fixed pins of a net are reduced to two, at opposite corners of
    their bounding box.

    Attributes:
        net_start: (nets + 1,) uint32, the index of each net's first pin.
        weight: (nets,) float32.
        pin_start: (cells + 1,) uint32, indices into `pin`, `net` and `offset`, which list the
            movable pins cell by cell.
        pin: (movable pins,) uint32, the pin index.
        net: (movable pins,) uint32, the net index.
        offset: (movable pins, 2) float32, from the cell's center, in orientation N.
        half_size: (cells, 2) float32, from a cell's corner to its center.
        is_mirrorable: (cells,) bool, whether mirroring is allowed and moves a pin.
    """

    net_start: Array
    weight: Array
    pin_start: Array
    pin: Array
    net: Array
    offset: Array
    half_size: Array
    is_mirrorable: Array


class MoveConstraints(NamedTuple):
    """The region and density constraints on moves.

    Attributes:
        cell_region: (cells,), the region index of each cell; empty if there are no regions.
        keepout_start: (regions + 1,), indices into `keepout_boxes`.
        keepout_boxes: (boxes, 4), the boxes that each region's cells must not overlap.
        bin_capacity: (bin rows, bin columns) int64, the sites that further cells may take in each
            bin; empty if the density is not limited.
        bin_size: the width in sites and the height in rows.
    """

    cell_region: Array
    keepout_start: Array
    keepout_boxes: Array
    bin_capacity: Array
    bin_size: tuple[int, int]


class ThreadWorkspace(NamedTuple):
    """One thread's arrays. They have other threads' cells where those were at the round's start.

    Attributes:
        pin_position: (pins, 2) float32.
        net_length: (nets,) float32, the weighted HPWL of each net.
        affected_nets: scratch, the nets that the current move changes.
        new_length: scratch, the weighted HPWL of each of `affected_nets` after the move.
        is_affected: scratch, (nets,) bool, all false between moves.
        move: (`MAX_MOVED_CELLS`, 4) int32, the current move.
        rng_state: the state of the thread's random number generator.
    """

    pin_position: Array
    net_length: Array
    affected_nets: Array
    new_length: Array
    is_affected: Array
    move: Array
    rng_state: Array


class DetailedPlacementState(NamedTuple):
    """The state that all threads share. `mirrored` is (cells,) int8, 1 for a mirrored cell."""

    rows: RowGeometry
    occupancy: SiteOccupancy
    mirrored: Array
    connectivity: Connectivity
    constraints: MoveConstraints
