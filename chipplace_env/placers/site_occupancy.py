"""The positions of legal standard cells on the grid of placement sites."""

from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..core.sites import RowGeometry
from ..jit.decorators import inline_kernel, kernel


class SiteOccupancy(NamedTuple):
    """Legal cell positions, and the occupant of each site.

    Attributes:
        owner: (rows, sites) int32, the index of the cell on each site, or FREE or BLOCKED.
        position: (cells, 2) int32, the site and row of each cell's lower-left corner.
        size: (cells, 2) int32, the width in sites and the height in rows.
        cell_class: (cells,) int32, the first index into `RowGeometry.orientation`.
    """

    owner: Array
    position: Array
    size: Array
    cell_class: Array


@inline_kernel
def mark_sites(occupancy: SiteOccupancy, cell: int, value: int) -> None:
    """Write `value` to each entry of `occupancy.owner` that `cell` covers."""
    first_site, first_row = occupancy.position[cell, 0], occupancy.position[cell, 1]
    for row in range(first_row, first_row + occupancy.size[cell, 1]):
        for site in range(first_site, first_site + occupancy.size[cell, 0]):
            occupancy.owner[np.uint64(row), np.uint64(site)] = value


@kernel
def occupy_sites(occupancy: SiteOccupancy, cells: Array) -> None:
    """Make each of `cells` the owner of the sites that it covers in `occupancy`."""
    for cell in cells:
        mark_sites(occupancy, cell, cell)


@inline_kernel
def is_row_allowed(rows: RowGeometry, row: int, cell_class: int) -> bool:
    """Return whether `row` is an index into `rows` at which a cell of `cell_class` may start."""
    return 0 <= row < len(rows.y) and rows.orientation[cell_class, row] >= 0
