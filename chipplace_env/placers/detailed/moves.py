"""The move proposals of detailed placement. No move makes a cell overlap a cell or blocked site.

A proposal appends entries to `MoveBuffer.move` and returns their count, which is 0 if it fails.
Ranges of sites and rows are half-open.
"""

import math
from typing import NamedTuple

from ...core.geometry import Array
from ...core.sites import BLOCKED_SITE, FREE_SITE, RowGeometry
from ...jit.decorators import inline_kernel
from ...jit.rng import sample_integer, sample_uniform
from ..site_occupancy import is_row_allowed
from .state import CELL, MAX_MOVED_CELLS, MIRRORED, ROW, SITE, Connectivity

_MAX_PUSHED_CELLS = 4  # that an insertion shifts on each side

# Thresholds on one uniform draw, which selects the type of move. Moves that neither only mirror
# nor slide go to a sampled target.
_MIRROR_ONLY_THRESHOLD = 0.06  # below: mirror the cell where it is, if it is mirrorable
_MIRROR_THRESHOLD = 0.35  # below: mirror the cell as part of the move
_SLIDE_THRESHOLD = 0.9  # above: slide the cell along its row
_SLIDE_RIGHT_THRESHOLD = 0.95  # above: slide it to the right
# A slide is at most this many sites, plus the cell's width over the divisor.
_BASE_SLIDE_DISTANCE = 2
_SLIDE_WIDTH_DIVISOR = 4

_SAME_ROW_SWAP_PROBABILITY = 0.5  # for cells of equal width; otherwise the cell is inserted
_INSERT_PROBABILITY = 0.15  # next to a cell of another row; otherwise the two are swapped
_BALANCE_PROBABILITY = 0.6  # that a swap includes neighbors to equalize the two widths
_MAX_BALANCE_STEPS = 3

_NET_TARGET_PROBABILITY = 0.25  # that the target lies toward a pin of one of the cell's nets
# The half-size of the window around a target, in rows, is minimum + range * uniform() ** 3.
_MIN_WINDOW_RADIUS = 0.9
_WINDOW_RADIUS_RANGE = 3


class MoveBuffer(NamedTuple):
    """The current cell positions, as in `SiteOccupancy`, and the `move` that is being built."""

    owner: Array
    position: Array
    size: Array
    cell_class: Array
    mirrored: Array
    move: Array


@inline_kernel
def _append_cell(buffer: MoveBuffer, count: int, cell: int, site: int, row: int) -> int:
    """Write `cell` at `site`, `row` after the `count` entries of `buffer`; return the new count."""
    move = buffer.move
    move[count, CELL], move[count, SITE], move[count, ROW] = cell, site, row
    move[count, MIRRORED] = buffer.mirrored[cell]
    return count + 1


@inline_kernel
def _append_site_range(
    buffer: MoveBuffer, count: int, row: int, first: int, end: int, shift: int, new_row: int
) -> int:
    """Append the cells that start in the sites `first:end` of `row`; return the new count.

    They move by `shift` sites and to `new_row`, and follow the `count` entries of `buffer`.
    """
    row_owner = buffer.owner[row]
    site = first
    while site < end:
        cell = row_owner[site]
        if cell >= 0:
            count = _append_cell(buffer, count, cell, site + shift, new_row)
        site += buffer.size[cell, 0] if cell >= 0 else 1
    return count


@inline_kernel
def _open_gap(
    buffer: MoveBuffer,
    count: int,
    row: int,
    boundary: int,
    width: int,
    vacated_first: int,
    vacated_end: int,
) -> tuple[int, int]:
    """Open a gap in a row by pushing cells into the nearest free sites on both sides.

    Args:
        buffer: receives the pushed cells.
        count: the number of entries already in the move.
        row: the row of the gap.
        boundary: the gap opens at the left edge of this site.
        width: of the gap, in sites.
        vacated_first: the first site of a range that counts as free, as its cells are leaving.
        vacated_end: the end of that range.

    Returns:
        The new count, or -1 if no gap can be opened; and the gap's first site.
    """
    row_owner = buffer.owner[row]
    size = buffer.size
    left = right = boundary  # the range of sites that has been scanned
    free_left = free_right = 0
    pushed_left = pushed_right = 0
    while free_left + free_right < width:
        scans_right = pushed_right <= _MAX_PUSHED_CELLS and (
            pushed_left > _MAX_PUSHED_CELLS or right - boundary <= boundary - left
        )
        if not scans_right and pushed_left > _MAX_PUSHED_CELLS:
            return -1, 0
        site = right if scans_right else left - 1
        if vacated_first <= site < vacated_end:
            cell = FREE_SITE
        elif 0 <= site < len(row_owner):
            cell = row_owner[site]
        else:
            cell = BLOCKED_SITE
        if cell == FREE_SITE:
            step, free_count, pushed_count = 1, 1, 0
        elif cell < 0 or size[cell, 1] > 1:  # An immovable obstacle ends the scan on this side.
            step, free_count, pushed_count = 0, 0, _MAX_PUSHED_CELLS + 1
        else:
            step, free_count, pushed_count = size[cell, 0], 0, 1
        if scans_right:
            right += step
            free_right += free_count
            pushed_right += pushed_count
        else:
            left -= step
            free_left += free_count
            pushed_left += pushed_count
    for direction in (1, -1):
        site, shift = (boundary, free_right) if direction > 0 else (boundary - 1, free_left)
        while shift:
            cell = FREE_SITE if vacated_first <= site < vacated_end else row_owner[site]
            if cell == FREE_SITE:
                site += direction
                shift -= 1
            else:
                new_site = buffer.position[cell, 0] + direction * shift
                count = _append_cell(buffer, count, cell, new_site, row)
                site += direction * size[cell, 0]
    return count, boundary - free_left


@inline_kernel
def _extend_site_range(buffer: MoveBuffer, row: int, end: int) -> int:
    """Return `end` plus the width of the single-row cell of `buffer` there in `row`, if any."""
    row_owner = buffer.owner[row]
    cell = row_owner[end] if end < len(row_owner) else FREE_SITE
    return end + buffer.size[cell, 0] if cell >= 0 and buffer.size[cell, 1] == 1 else end


@inline_kernel
def _propose_insert_or_swap(
    buffer: MoveBuffer, rng_state: Array, cell: int, site: int, row: int
) -> int:
    """Insert the single-row `cell` at `site`, `row`, or swap it with the cell there.

    `rng_state` decides which. Returns the number of entries written to `buffer`.
    """
    owner, position, size = buffer.owner, buffer.position, buffer.size
    other = owner[row, site]
    source_row = position[cell, 1]
    source_first = position[cell, 0]
    source_end = position[cell, 0] + size[cell, 0]
    if other == cell or other < FREE_SITE or (other >= 0 and size[other, 1] > 1):
        return 0
    target_first = position[other, 0] if other >= 0 else site
    target_end = target_first + size[other, 0] if other >= 0 else site
    if (
        other >= 0
        and row == source_row
        and target_end - target_first == source_end - source_first
        and sample_uniform(rng_state) < _SAME_ROW_SWAP_PROBABILITY
    ):
        count = _append_cell(buffer, 0, cell, target_first, row)
        return _append_cell(buffer, count, other, source_first, row)
    if other < 0 or row == source_row or sample_uniform(rng_state) < _INSERT_PROBABILITY:
        boundary = target_first if 2 * site < target_first + target_end else target_end
        vacated_end = source_end if row == source_row else 0
        count, gap_site = _open_gap(
            buffer, 0, row, boundary, source_end - source_first, source_first, vacated_end
        )
        return _append_cell(buffer, count, cell, gap_site, row) if count >= 0 else 0

    # Swap two ranges of sites. The narrower takes in its right neighbors while that reduces the
    # difference in width.
    if sample_uniform(rng_state) < _BALANCE_PROBABILITY:
        for _ in range(_MAX_BALANCE_STEPS):
            width_difference = (source_end - source_first) - (target_end - target_first)
            if width_difference > 0:
                extended_end = _extend_site_range(buffer, row, target_end)
                if extended_end - target_end < 2 * width_difference:
                    target_end = extended_end
            elif width_difference < 0:
                extended_end = _extend_site_range(buffer, source_row, source_end)
                if extended_end - source_end < -2 * width_difference:
                    source_end = extended_end
    boundary = (target_first + target_end) // 2
    count, gap_site = _open_gap(
        buffer, 0, row, boundary, source_end - source_first, target_first, target_end
    )
    if count < 0:
        return 0
    count = _append_site_range(
        buffer, count, source_row, source_first, source_end, gap_site - source_first, row
    )
    boundary = (source_first + source_end) // 2
    count, gap_site = _open_gap(
        buffer, count, source_row, boundary, target_end - target_first, source_first, source_end
    )
    if count < 0:
        return 0
    return _append_site_range(
        buffer, count, row, target_first, target_end, gap_site - target_first, source_row
    )


@inline_kernel
def _propose_box_swap(buffer: MoveBuffer, rows: RowGeometry, cell: int, site: int, row: int) -> int:
    """Swap `cell` with all the cells in the box of its size at `site`, `row` of `rows`.

    If the box overlaps the cell, the rest of it must be free. Returns the number of entries written
    to `buffer`.
    """
    owner, position, size = buffer.owner, buffer.position, buffer.size
    width, height = size[cell, 0], size[cell, 1]
    dx, dy = position[cell, 0] - site, position[cell, 1] - row  # the other cells' displacement
    is_inside = 0 <= site <= owner.shape[1] - width
    if not (is_row_allowed(rows, row, buffer.cell_class[cell]) and is_inside and (dx or dy)):
        return 0
    is_disjoint = abs(dx) >= width or abs(dy) >= height
    count = 0
    for box_row in range(row, row + height):
        next_site = site
        while next_site < site + width:
            other = owner[box_row, next_site]
            next_site += 1
            if other in (FREE_SITE, cell):
                continue
            if other < 0 or not is_disjoint or count == MAX_MOVED_CELLS - 1:
                return 0
            other_site, other_row = position[other, 0], position[other, 1]
            next_site = other_site + size[other, 0]
            if (
                other_site < site
                or next_site > site + width
                or other_row < row
                or other_row + size[other, 1] > row + height
            ):
                return 0
            if other_row == box_row:  # A multi-row cell is appended only at its bottom row.
                if not is_row_allowed(rows, other_row + dy, buffer.cell_class[other]):
                    return 0
                count = _append_cell(buffer, count, other, other_site + dx, other_row + dy)
    return _append_cell(buffer, count, cell, site, row)


@inline_kernel
def _propose_slide(buffer: MoveBuffer, cell: int, dx: int) -> int:
    """Shift the single-row `cell` by `dx` sites, pushing the cells ahead of it.

    It checks for obstacles as it pushes, in one pass. `_open_gap` must scan first, to divide the
    gap between two sides, and then pushes with no checks.

    Returns the number of entries written to `buffer`.
    """
    owner, position, size = buffer.owner, buffer.position, buffer.size
    direction = 1 if dx > 0 else -1
    shift = abs(dx)
    site, row = position[cell, 0], position[cell, 1]
    site += 0 if direction > 0 else size[cell, 0] - 1
    count = 0
    while shift:
        other = owner[row, site] if 0 <= site < owner.shape[1] else BLOCKED_SITE
        if other == FREE_SITE:
            site += direction
            shift -= 1
        elif other < 0 or size[other, 1] > 1 or count > _MAX_PUSHED_CELLS:
            return 0
        else:
            count = _append_cell(buffer, count, other, position[other, 0] + direction * shift, row)
            site += direction * size[other, 0]
    return count


@inline_kernel
def _sample_target(
    buffer: MoveBuffer,
    rows: RowGeometry,
    connectivity: Connectivity,
    pin_position: Array,
    rng_state: Array,
    cell: int,
) -> tuple[int, int]:
    """Return a random site and row near `cell`, or toward a pin of one of its nets.

    The result may be outside `rows`. `buffer`, `connectivity`, `pin_position` and `rng_state` are
    as in `sample_move`.
    """
    position, size = buffer.position, buffer.size
    dx, dy = size[cell, 0] / 2, 0.0  # in sites and rows, from the cell's corner
    pin_count = connectivity.pin_start[cell + 1] - connectivity.pin_start[cell]
    if pin_count and sample_uniform(rng_state) < _NET_TARGET_PROBABILITY:
        entry = connectivity.pin_start[cell] + sample_integer(rng_state, pin_count)
        net = connectivity.net[entry]
        first_pin = connectivity.net_start[net]
        target_pin = first_pin + sample_integer(
            rng_state, connectivity.net_start[net + 1] - first_pin
        )
        fraction = sample_uniform(rng_state) ** 0.5
        cell_pin = connectivity.pin[entry]
        dx += fraction * (pin_position[target_pin, 0] - pin_position[cell_pin, 0]) / rows.site_width
        dy += fraction * (pin_position[target_pin, 1] - pin_position[cell_pin, 1]) / rows.height
    radius = _MIN_WINDOW_RADIUS + _WINDOW_RADIUS_RANGE * sample_uniform(rng_state) ** 3
    dx += (sample_uniform(rng_state) - 0.5) * (
        2 * radius * rows.height / rows.site_width + size[cell, 0]
    )
    dy += (sample_uniform(rng_state) - 0.5) * 2 * radius * size[cell, 1]
    return position[cell, 0] + math.floor(dx), position[cell, 1] + round(dy)


@inline_kernel
def sample_move(
    buffer: MoveBuffer,
    rows: RowGeometry,
    connectivity: Connectivity,
    pin_position: Array,
    rng_state: Array,
    cell: int,
    first_row: int,
    end_row: int,
) -> int:
    """Write a random move of `cell`, and return the number of cells that it moves.

    Args:
        buffer: has the current positions, and receives the move.
        rows: the row geometry.
        connectivity: the nets.
        pin_position: (pins, 2) float32, the current pin positions.
        rng_state: advanced in place.
        cell: the cell index.
        first_row: the first row that the move may use.
        end_row: one past the last such row.
    """
    owner, position, size, _, _, move = buffer
    is_mirrorable = connectivity.is_mirrorable
    selector = sample_uniform(rng_state)
    if selector < _MIRROR_ONLY_THRESHOLD and is_mirrorable[cell]:
        count = _append_cell(buffer, 0, cell, position[cell, 0], position[cell, 1])
    elif selector > _SLIDE_THRESHOLD:
        max_distance = _BASE_SLIDE_DISTANCE + size[cell, 0] // _SLIDE_WIDTH_DIVISOR
        direction = 1 if selector > _SLIDE_RIGHT_THRESHOLD else -1
        dx = (1 + sample_integer(rng_state, max_distance)) * direction
        if size[cell, 1] == 1:
            return _propose_slide(buffer, cell, dx)
        return _propose_box_swap(buffer, rows, cell, position[cell, 0] + dx, position[cell, 1])
    else:
        site, row = _sample_target(buffer, rows, connectivity, pin_position, rng_state, cell)
        if not (first_row <= row <= end_row - size[cell, 1] and 0 <= site < owner.shape[1]):
            return 0
        if size[cell, 1] == 1:
            count = _propose_insert_or_swap(buffer, rng_state, cell, site, row)
        else:
            other = owner[row, site]
            if other >= 0:
                site, row = position[other, 0], position[other, 1]
            else:
                site -= size[cell, 0] // 2
            count = _propose_box_swap(buffer, rows, cell, site, row) if row >= first_row else 0
    if selector < _MIRROR_THRESHOLD and is_mirrorable[cell]:
        for k in range(count):
            if move[k, CELL] == cell:
                move[k, MIRRORED] ^= 1
    return count
