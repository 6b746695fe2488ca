"""A map with sparse pending deltas, so that evaluating a move reads only the cells it changes."""

from typing import NamedTuple

import numpy as np

from ...core.geometry import Array
from ...jit.decorators import inline_kernel, kernel, sum_kernel


class DeltaMap(NamedTuple):
    """A flattened grid of values, and the deltas that have not been committed to them.

    Attributes:
        value: (cells,) float64 committed values.
        delta: (cells,) float64 pending deltas.
        dirty_cells: (cells + 2,) uint32 cells with a pending delta. The last entry is their count.
        is_dirty: (cells,) bool: whether each cell is in `dirty_cells`.
    """

    value: Array
    delta: Array
    dirty_cells: Array
    is_dirty: Array


def create_delta_map(cell_count: int) -> DeltaMap:
    """Return a map of `cell_count` zeros with no pending deltas."""
    value, delta = np.zeros((2, cell_count))
    return DeltaMap(value, delta, np.zeros(cell_count + 2, np.uint32), np.zeros(cell_count, bool))


@inline_kernel
def add_delta(delta_map: DeltaMap, cell: int, delta: float) -> None:
    """Add `delta` to the pending delta of index `cell` in `delta_map`."""
    index = np.uint64(cell)
    count_index = np.uint64(len(delta_map.dirty_cells) - 1)
    dirty_count = delta_map.dirty_cells[count_index]
    # Branchless append: the count advances only if the cell was not dirty.
    delta_map.dirty_cells[dirty_count] = cell
    delta_map.dirty_cells[count_index] = dirty_count + (not delta_map.is_dirty[index])
    delta_map.is_dirty[index] = True
    delta_map.delta[index] += delta


@kernel
def flush_deltas(delta_map: DeltaMap, scale: float) -> None:
    """Clear the pending deltas of `delta_map`: `scale` 1 commits them, and 0 discards them."""
    for index in range(delta_map.dirty_cells[-1]):
        cell = delta_map.dirty_cells[index]
        delta_map.value[cell] += scale * delta_map.delta[cell]
        delta_map.delta[cell] = 0.0
        delta_map.is_dirty[cell] = False
    delta_map.dirty_cells[-1] = 0


@sum_kernel
def compute_excess_delta(delta_map: DeltaMap, threshold: float, smoothing_radius: float) -> float:
    """Return the change in sum(max(value - `threshold`, 0)) if `delta_map` were committed.

    The hinge is quadratic within `smoothing_radius` of `threshold`.
    """
    total = 0.0
    quadratic_start = threshold - smoothing_radius
    quadratic_width = 2 * smoothing_radius
    for index in range(delta_map.dirty_cells[-1]):
        cell = delta_map.dirty_cells[index]
        old = max(delta_map.value[cell] - quadratic_start, 0.0)
        new = max(delta_map.value[cell] + delta_map.delta[cell] - quadratic_start, 0.0)
        old_clipped = min(old, quadratic_width)
        new_clipped = min(new, quadratic_width)
        total += new_clipped * (2 * new - new_clipped) - old_clipped * (2 * old - old_clipped)
    return total / (2 * quadratic_width)
