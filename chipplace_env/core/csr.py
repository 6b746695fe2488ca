"""Compressed sparse row (CSR) offsets: the items of row i are `items[start[i]:start[i + 1]]`."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .geometry import Array


def compute_csr_offsets(counts: ArrayLike) -> Array:
    """Return the (rows + 1,) int64 offsets of consecutive rows that have `counts` items each."""
    return np.append(0, np.cumsum(counts, dtype=np.int64))


def find_csr_offsets(sorted_rows: Array, row_count: int) -> Array:
    """Return the (`row_count` + 1,) offsets of items whose row indices are `sorted_rows`."""
    return np.searchsorted(sorted_rows, np.arange(row_count + 1))


def group_by_row(rows: Array, row_count: int) -> tuple[Array, Array]:
    """Group items by their row index, keeping their order within each row.

    Args:
        rows: (items,) the row index of each item.
        row_count: the number of rows, some of which may be empty.

    Returns:
        The (`row_count` + 1,) offsets, and the (items,) item indices that they point into.
    """
    item_indices = np.argsort(rows, kind="stable")
    return find_csr_offsets(rows[item_indices], row_count), item_indices


def expand_csr_offsets(start: Array, dtype: DTypeLike = np.int64) -> Array:
    """Return the (items,) row index, as `dtype`, of each item of the offsets `start`."""
    return np.repeat(np.arange(len(start) - 1, dtype=dtype), np.diff(start))


def select_items(
    rows: Array, row_count: int, item_mask: Array, min_count: int
) -> tuple[Array, Array, Array]:
    """Select the items in `item_mask`, and drop each row left with fewer than `min_count` of them.

    Args:
        rows: (items,) the row index of each item, in ascending order.
        row_count: the number of rows.
        item_mask: (items,) bool, the items to select.
        min_count: the minimum number of selected items in a row that remains.

    Returns:
        The offsets of the remaining rows, and the bool masks of those rows and of their items.
    """
    counts = np.bincount(rows[item_mask], minlength=row_count)
    row_mask = counts >= min_count
    return compute_csr_offsets(counts[row_mask]), row_mask, item_mask & row_mask[rows]
