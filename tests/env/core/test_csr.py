"""CSR offsets, against lists of lists."""

import itertools

import numpy as np
import pytest

from chipplace_env.core.csr import (
    compute_csr_offsets,
    expand_csr_offsets,
    group_by_row,
    select_items,
)


@pytest.mark.parametrize(("item_count", "row_count"), [(0, 0), (0, 3), (5, 20), (200, 7)])
def test_offsets_match_nested_lists(item_count, row_count):
    rows = np.random.default_rng(0).integers(max(row_count, 1), size=item_count, dtype=np.uint32)
    expected = [
        [item for item in range(item_count) if rows[item] == row] for row in range(row_count)
    ]
    start, items = group_by_row(rows, row_count)
    assert [items[low:high].tolist() for low, high in itertools.pairwise(start)] == expected
    offsets = compute_csr_offsets([len(row_items) for row_items in expected])
    assert offsets.dtype == np.int64
    assert offsets.tolist() == start.tolist()


def test_select_items_drops_rows_with_too_few_items():
    rows = expand_csr_offsets(np.array([0, 3, 3, 5, 7, 7]))
    assert rows.tolist() == [0, 0, 0, 2, 2, 3, 3]
    item_mask = np.array([1, 0, 1, 0, 1, 1, 1], bool)
    start, row_mask, item_mask = select_items(rows, 5, item_mask, min_count=2)
    assert start.tolist() == [0, 2, 4]
    assert np.flatnonzero(row_mask).tolist() == [0, 3]
    assert np.flatnonzero(item_mask).tolist() == [0, 2, 5, 6]
