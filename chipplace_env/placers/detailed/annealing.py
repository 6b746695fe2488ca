"""The simulated annealing loop of detailed placement: evaluating, accepting and applying moves."""

from typing import Any

import numpy as np

from ...core.geometry import Array
from ...core.sites import FREE_SITE, RowGeometry
from ...jit.decorators import inline_kernel, kernel
from ...jit.metropolis import should_accept_move
from ..site_occupancy import SiteOccupancy, is_row_allowed, mark_sites
from .moves import MoveBuffer, sample_move
from .state import (
    CELL,
    MIRRORED,
    ROW,
    SITE,
    Connectivity,
    DetailedPlacementState,
    MoveConstraints,
    ThreadWorkspace,
)

_BLOCK_SIZE = 256  # Neighboring cells are annealed in blocks of this size, which stay in the cache.


@inline_kernel
def _update_pin_positions(
    connectivity: Connectivity,
    rows: RowGeometry,
    pin_position: Array,
    cell: int,
    cell_class: int,
    site: int,
    row: int,
    mirrored: int,
) -> None:
    """Write to `pin_position` the pins of `cell` in `connectivity`, for the cell at `site`, `row`.

    Its orientation is the one that `rows` gives `cell_class`, with x negated if `mirrored` is 1.
    """
    x = np.float32(rows.x[row] + site * rows.site_width) + connectivity.half_size[cell, 0]
    y = np.float32(rows.y[row]) + connectivity.half_size[cell, 1]
    orientation = rows.orientation[np.uint64(cell_class), row] ^ mirrored
    sign_x = np.float32(1 - 2 * (orientation & 1))
    sign_y = np.float32(1 - (orientation & 2))
    for k in range(connectivity.pin_start[cell], connectivity.pin_start[cell + 1]):
        pin_position[connectivity.pin[k], 0] = x + sign_x * connectivity.offset[k, 0]
        pin_position[connectivity.pin[k], 1] = y + sign_y * connectivity.offset[k, 1]


@inline_kernel
def _compute_net_length(connectivity: Connectivity, pin_position: Array, net: Any) -> Any:
    """Return the float32 weighted HPWL of `net`, a uint32, in `connectivity` at `pin_position`."""
    first_pin = connectivity.net_start[net]
    x0, y0 = pin_position[first_pin, 0], pin_position[first_pin, 1]
    x1, y1 = x0, y0
    for pin in range(first_pin + np.uint32(1), connectivity.net_start[net + np.uint32(1)]):
        x, y = pin_position[pin, 0], pin_position[pin, 1]
        x0 = x if x < x0 else x0
        x1 = x if x > x1 else x1
        y0 = y if y < y0 else y0
        y1 = y if y > y1 else y1
    return connectivity.weight[net] * ((x1 - x0) + (y1 - y0))


@kernel
def synchronize_workspace(state: DetailedPlacementState, workspace: ThreadWorkspace) -> float:
    """Recompute the pin positions and net lengths of `workspace` from `state`; return the HPWL."""
    rows, (_, position, _, cell_class), mirrored, connectivity, _ = state
    pin_position = workspace.pin_position
    net_length = workspace.net_length
    for cell in range(len(mirrored)):
        site, row = position[cell, 0], position[cell, 1]
        _update_pin_positions(
            connectivity, rows, pin_position, cell, cell_class[cell], site, row, mirrored[cell]
        )
    total = 0.0
    for net in range(len(net_length)):
        net_length[net] = _compute_net_length(connectivity, pin_position, np.uint32(net))
        total += net_length[net]
    return total


@inline_kernel
def _compute_cost_delta(
    connectivity: Connectivity,
    rows: RowGeometry,
    cell_class: Array,
    workspace: ThreadWorkspace,
    cell_count: int,
) -> tuple[Any, int]:
    """Apply a move to the pin positions, and compute the new lengths of the affected nets.

    Args:
        connectivity: the nets.
        rows: the row geometry.
        cell_class: (cells,).
        workspace: holds the move, and receives the pin positions, nets and lengths.
        cell_count: the number of entries in the move.

    Returns:
        The change in weighted HPWL, as float32, and the number of affected nets.
    """
    move = workspace.move
    pin_position = workspace.pin_position
    net_count = 0
    cost_delta = np.float32(0)
    for k in range(cell_count):
        cell, site, row = move[k, CELL], move[k, SITE], move[k, ROW]
        _update_pin_positions(
            connectivity, rows, pin_position, cell, cell_class[cell], site, row, move[k, MIRRORED]
        )
        for pin in range(connectivity.pin_start[cell], connectivity.pin_start[cell + 1]):
            net = connectivity.net[pin]
            # A branchless append: the entry is overwritten if the net is already listed.
            workspace.affected_nets[np.uint64(net_count)] = net
            net_count += not workspace.is_affected[net]
            workspace.is_affected[net] = True
    for k in range(net_count):
        net = workspace.affected_nets[k]
        new_length = _compute_net_length(connectivity, pin_position, net)
        workspace.is_affected[net] = False
        workspace.new_length[k] = new_length
        cost_delta += workspace.new_length[k] - workspace.net_length[net]
    return cost_delta, net_count


@inline_kernel
def _update_bin_capacity(
    buffer: MoveBuffer, capacity: Array, bin_size: tuple[int, int], cell_count: int, sign: int
) -> bool:
    """Move the area of the `cell_count` cells in `buffer` between the bins of `capacity`.

    `sign` is 1 to apply the move and -1 to revert it. A cell counts in the bin, of `bin_size`, that
    has the middle of its bottom row. Returns whether no destination bin is over capacity.
    """
    _, position, size, _, _, move = buffer
    bin_width, bin_height = bin_size
    for k in range(cell_count):
        cell = move[k, CELL]
        area = sign * size[cell, 0] * size[cell, 1]
        half_width = size[cell, 0] // 2
        old_column = (position[cell, 0] + half_width) // bin_width
        capacity[position[cell, 1] // bin_height, old_column] += area
        capacity[move[k, ROW] // bin_height, (move[k, SITE] + half_width) // bin_width] -= area
    for k in range(cell_count):
        half_width = size[move[k, CELL], 0] // 2
        if capacity[move[k, ROW] // bin_height, (move[k, SITE] + half_width) // bin_width] < 0:
            return False
    return True


@inline_kernel
def _check_constraints(
    buffer: MoveBuffer, rows: RowGeometry, constraints: MoveConstraints, cell_count: int
) -> bool:
    """Return whether `rows` and `constraints` allow the move of `cell_count` cells in `buffer`.

    If they do, the move has been applied to `constraints.bin_capacity`.
    """
    move, size = buffer.move, buffer.size
    for k in range(cell_count):
        if not is_row_allowed(rows, move[k, ROW], buffer.cell_class[move[k, CELL]]):
            return False
    if len(constraints.cell_region):
        for k in range(cell_count):
            cell, row = move[k, CELL], move[k, ROW]
            x0 = rows.x[row] + move[k, SITE] * rows.site_width
            x1 = x0 + size[cell, 0] * rows.site_width
            y0 = rows.y[row]
            y1 = rows.top[row + size[cell, 1] - 1]
            region = constraints.cell_region[cell]
            first, end = constraints.keepout_start[region], constraints.keepout_start[region + 1]
            for box in constraints.keepout_boxes[first:end]:
                if x0 < box[2] and x1 > box[0] and y0 < box[3] and y1 > box[1]:
                    return False
    capacity, bin_size = constraints.bin_capacity, constraints.bin_size
    if capacity.size and not _update_bin_capacity(buffer, capacity, bin_size, cell_count, 1):
        _update_bin_capacity(buffer, capacity, bin_size, cell_count, -1)
        return False
    return True


@inline_kernel
def _apply_move(occupancy: SiteOccupancy, mirrored: Array, move: Array, cell_count: int) -> None:
    """Apply the first `cell_count` entries of `move` to `occupancy` and `mirrored`."""
    for k in range(cell_count):
        mark_sites(occupancy, move[k, CELL], FREE_SITE)
    for k in range(cell_count):
        cell = move[k, CELL]
        occupancy.position[cell, 0], occupancy.position[cell, 1] = move[k, SITE], move[k, ROW]
        mirrored[cell] = move[k, MIRRORED]
        mark_sites(occupancy, cell, cell)


@kernel
def anneal_band(
    state: DetailedPlacementState,
    workspace: ThreadWorkspace,
    cells: Array,
    first_row: int,
    end_row: int,
    moves_per_cell: int,
    temperature: float,
) -> None:
    """Propose moves within one band of rows, and accept them by the Metropolis criterion.

    Args:
        state: updated in place. Other threads may work on other bands at the same time.
        workspace: this thread's, synchronized with `state`.
        cells: the indices of the cells that lie entirely in the band.
        first_row: the band's first row.
        end_row: one past its last row.
        moves_per_cell: the number of proposals for each of `cells`.
        temperature: in units of weighted HPWL.
    """
    rows, occupancy, mirrored, connectivity, constraints = state
    pin_position, net_length, affected_nets, new_length, _, move, rng_state = workspace
    owner, position, size, cell_class = occupancy
    buffer = MoveBuffer(owner, position, size, cell_class, mirrored, move)
    for block_start in range(0, len(cells), _BLOCK_SIZE):
        for _ in range(moves_per_cell):
            for cell in cells[block_start : block_start + _BLOCK_SIZE]:
                cell_count = sample_move(
                    buffer, rows, connectivity, pin_position, rng_state, cell, first_row, end_row
                )
                if not cell_count:
                    continue
                cost_delta, net_count = _compute_cost_delta(
                    connectivity, rows, cell_class, workspace, cell_count
                )
                is_accepted = should_accept_move(cost_delta, temperature, rng_state)
                if is_accepted and _check_constraints(buffer, rows, constraints, cell_count):
                    _apply_move(occupancy, mirrored, move, cell_count)
                    for k in range(net_count):
                        net_length[affected_nets[k]] = new_length[k]
                else:
                    for k in range(cell_count):  # Restore the pin positions.
                        moved_cell = move[k, CELL]
                        _update_pin_positions(
                            connectivity,
                            rows,
                            pin_position,
                            moved_cell,
                            cell_class[moved_cell],
                            position[moved_cell, 0],
                            position[moved_cell, 1],
                            mirrored[moved_cell],
                        )
