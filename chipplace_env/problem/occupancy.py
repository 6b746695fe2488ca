"""Grid occupancy, stored as run lengths.

`run_lengths[row, col]`, an int16, is the number of consecutive free cells from that cell to the
right. A footprint fits where enough consecutive rows have a long enough run, so the action mask
takes one vectorized pass for a footprint of any size.
"""

import numpy as np

from ..core.geometry import Array
from ..jit.decorators import inline_kernel, kernel

_SCAN_BLOCK_SIZE = 256  # Mask entries that are reduced with OR between checks for an early exit.


@inline_kernel
def fill_corner_mask(
    run_lengths: Array, width: int, height: int, column_run_lengths: Array, mask: Array
) -> bool:
    """Write the mask of a footprint's legal lower-left corners. Return whether there is any.

    Args:
        run_lengths: (rows, cols) int16.
        width: the footprint's width, in cells.
        height: the footprint's height, in cells.
        column_run_lengths: (cols,) int16 scratch space, for the number of consecutive rows in which
            the run from each column is long enough.
        mask: (rows * cols,) int8 output.
    """
    row_count, column_count = run_lengths.shape
    min_width = np.int16(width)
    min_height = np.int16(height)
    for col in range(column_count):
        column_run_lengths[col] = 0
    # Rows are scanned upwards, because LLVM does not vectorize this loop with a negative stride.
    for row in range(row_count):
        start = max(row - height + 1, 0) * column_count
        row_run_lengths = run_lengths[row]
        mask_row = mask[start : start + column_count]
        for col in range(column_count):
            # Loaded unconditionally, because only AVX-512 could vectorize a conditional load.
            extended_length = np.int16(column_run_lengths[col] + 1)
            length = extended_length if row_run_lengths[col] >= min_width else np.int16(0)
            column_run_lengths[col] = length
            mask_row[col] = length >= min_height
    mask[(row_count - height + 1) * column_count :] = 0

    any_legal = np.int8(0)
    for start in range(0, len(mask), _SCAN_BLOCK_SIZE):
        block = mask[start : start + _SCAN_BLOCK_SIZE]
        for cell in range(len(block)):
            any_legal = np.int8(any_legal | block[cell])
        if any_legal:
            break
    return any_legal != 0


@inline_kernel
def intersect_masks(mask: Array, allowed_mask: Array) -> bool:
    """AND `allowed_mask` into `mask`, both flat int8. Return whether any entry remains set."""
    any_legal = np.int8(0)
    for cell in range(len(mask)):
        mask[cell] &= allowed_mask[cell]
        any_legal = np.int8(any_legal | mask[cell])
    return any_legal != 0


@inline_kernel
def is_footprint_free(run_lengths: Array, row: int, col: int, width: int, height: int) -> bool:
    """Return whether `width` x `height` cells from (`row`, `col`) are free in `run_lengths`."""
    if row + height > len(run_lengths):
        return False
    for box_row in range(row, row + height):  # noqa: SIM110 (numba has no generator expressions)
        if run_lengths[box_row, col] < width:
            return False
    return True


@inline_kernel
def mark_occupied(run_lengths: Array, row: int, col: int, width: int, height: int) -> None:
    """Mark `width` x `height` cells from (`row`, `col`) as occupied in `run_lengths`."""
    for box_row in range(row, row + height):
        row_run_lengths = run_lengths[np.uint64(box_row)]
        for box_col in range(col, col + width):
            row_run_lengths[np.uint64(box_col)] = 0
        for left_col in range(col):
            row_run_lengths[left_col] = min(row_run_lengths[left_col], np.int16(col - left_col))


@inline_kernel
def mark_free(run_lengths: Array, row: int, col: int, width: int, height: int) -> None:
    """Mark `width` x `height` occupied cells from (`row`, `col`) as free in `run_lengths`."""
    for box_row in range(row, row + height):
        row_run_lengths = run_lengths[np.uint64(box_row)]
        right_length = row_run_lengths[col + width] if col + width < len(row_run_lengths) else 0
        added_length = np.int16(width + right_length)
        for offset in range(width):
            row_run_lengths[np.uint64(col + offset)] = added_length - offset
        for left_col in range(col):
            length = row_run_lengths[left_col]
            ends_at_box = length == np.int16(col - left_col)
            row_run_lengths[left_col] = np.int16(length + added_length) if ends_at_box else length


@kernel
def mark_boxes_occupied(run_lengths: Array, boxes: Array) -> None:
    """Mark `boxes`, (n, 4) of col0, row0, col1, row1, as occupied in `run_lengths`."""
    for index in range(len(boxes)):
        col = boxes[index, 0]
        row = boxes[index, 1]
        mark_occupied(run_lengths, row, col, boxes[index, 2] - col, boxes[index, 3] - row)


@kernel
def pack_footprints(
    run_lengths: Array,
    footprints: Array,
    region_masks: Array,
    mask_index: Array,
    class_index: Array,
    last_cell_by_class: Array,
    corners: Array,
) -> bool:
    """Place each footprint in turn at the first cell where it fits. Return whether all fit.

    Args:
        run_lengths: (rows, cols) int16, updated in place.
        footprints: (n, 2), widths and heights in cells, in packing order.
        region_masks: (masks, rows * cols) int8, the corners that satisfy region constraints.
        mask_index: (n,), each footprint's index into `region_masks`, or -1 for none.
        class_index: (n,). Footprints of one class have the same size and region mask.
        last_cell_by_class: zeroed scratch space, for the cell that each class was last placed at.
            No later footprint of that class can fit at an earlier cell.
        corners: (n, 2) output, the (col, row) of each footprint.
    """
    column_count = run_lengths.shape[1]
    flat_run_lengths = run_lengths.reshape(run_lengths.size)
    cell = 0
    for index in range(len(footprints)):
        width = footprints[index, 0]
        height = footprints[index, 1]
        # Only a smaller footprint, or one with another mask, can fit at a cell already rejected.
        if index and (width < footprints[index - 1, 0] or height < footprints[index - 1, 1]):
            cell = 0
        if index and mask_index[index] != mask_index[index - 1]:
            cell = 0
        cell = max(cell, last_cell_by_class[class_index[index]])
        while cell < run_lengths.size and not (
            flat_run_lengths[cell] >= width
            and (mask_index[index] < 0 or region_masks[mask_index[index], cell] != 0)
            and is_footprint_free(
                run_lengths, cell // column_count, cell % column_count, width, height
            )
        ):
            # A run that is too short is skipped entirely.
            cell += max(flat_run_lengths[cell], 1) if flat_run_lengths[cell] < width else 1
        if cell >= run_lengths.size:
            return False
        corners[index, 0] = cell % column_count
        corners[index, 1] = cell // column_count
        last_cell_by_class[class_index[index]] = cell
        mark_occupied(run_lengths, corners[index, 1], corners[index, 0], width, height)
    return True
