"""The encoding of actions. These functions work both inside kernels and on numpy arrays.

An action is `(flip * rows + row) * cols + col`. `flip` is an orientation code from 0 to 3: bit 0
mirrors x, and bit 1 mirrors y. It is 0 unless `orientation="action"`.
"""

from typing import TypeVar

from ..core.geometry import Array
from ..jit.decorators import make_jitable

IntOrArray = TypeVar("IntOrArray", int, Array)


@make_jitable
def decode_action(
    action: IntOrArray, row_count: int, column_count: int
) -> tuple[IntOrArray, IntOrArray, IntOrArray]:
    """Return the (flip, row, col) of `action` on a grid of `row_count` x `column_count` cells.

    The row and column are those of the footprint's lower-left cell.
    """
    flip_and_row = action // column_count
    return flip_and_row // row_count, flip_and_row % row_count, action % column_count


@make_jitable
def encode_action(
    flip: IntOrArray, row: IntOrArray, col: IntOrArray, row_count: int, column_count: int
) -> IntOrArray:
    """Return the action for `flip`, `row` and `col` on a `row_count` x `column_count` grid."""
    return (flip * row_count + row) * column_count + col
