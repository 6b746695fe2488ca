"""Kernels that sample one grid cell from a softmax over separable logits and an abutment term.

The logit of a legal cell is

    column_logits[column] + row_logits[row] + abutment_weight * abutment_count

Cells with negligible probability are skipped, so the time depends on how peaked the softmax is.
"""

import math

import numpy as np

from chipplace_env.core.geometry import Array
from chipplace_env.jit.decorators import inline_kernel, sum_kernel

# Cells this far below the maximum logit may be omitted from the sums. exp(-16) is about 1e-7.
NEGLIGIBLE_LOGIT_GAP = 16.0
_NO_LOGIT = -1e300  # A finite substitute for -inf, as the initial value of a maximum.
_MAX_EXPONENT = 500.0  # The largest argument of a row's exp(). float64 overflows at about 709.
_ROUNDING_MARGIN = 1e-12  # Relative. It keeps the inverse-CDF search from passing the last row.


@inline_kernel
def count_abutments(legal: Array, row: int, column: int) -> int:
    """Return the number of axes (0, 1 or 2) on which a macro at (`row`, `column`) abuts something.

    It abuts on an axis if either adjacent cell is outside the grid or is 0 in the (rows, columns)
    int8 mask `legal`.
    """
    row_count, column_count = legal.shape
    # Unsigned indices skip numba's check for negative ones.
    is_clear_x = (
        0 < column < column_count - 1 and legal[row, np.uint64(column - 1)] & legal[row, column + 1]
    )
    is_clear_y = (
        0 < row < row_count - 1 and legal[np.uint64(row - 1), column] & legal[row + 1, column]
    )
    return int(is_clear_x == 0) + int(is_clear_y == 0)


@sum_kernel
def _find_max_legal_column_logit(legal_row: Array, column_logits: Array) -> float:
    """Return the maximum of `column_logits` where `legal_row` is nonzero, or else `_NO_LOGIT`."""
    max_logit = _NO_LOGIT
    for column in range(len(legal_row)):
        logit = column_logits[column]
        max_logit = max(max_logit, logit if legal_row[column] else _NO_LOGIT)
    return max_logit


@sum_kernel
def _accumulate_interior_weights(
    legal: Array,
    row: int,
    start: int,
    stop: int,
    column_factors: Array,
    row_factor: float,
    abutment_factor: float,
    column_weights: Array,
) -> tuple[float, float]:
    """Sum the softmax weights of a range of cells in one row, without branches, so it vectorizes.

    Args:
        legal: (rows, columns) int8 mask.
        row: The row index, which must not be the first or the last.
        start: The first column, at least 1.
        stop: The end of the column range (exclusive), at most `columns - 1`.
        column_factors: Each column's factor of a cell's weight.
        row_factor: This row's factor of a cell's weight.
        abutment_factor: The factor for each axis on which a cell abuts.
        column_weights: The sum of weights in each column, which is added to.

    Returns:
        The sum of the weights, and the sum of weight x abutment count.
    """
    cells = legal[row, start:stop]
    left = legal[row, start - 1 :]
    right = legal[row, start + 1 :]
    below = legal[row - 1, start:]
    above = legal[row + 1, start:]
    column_factors = column_factors[start:]
    column_weights = column_weights[start:]
    weight_sum = abutment_sum = 0.0
    for k in range(len(cells)):
        abuts_x = np.int8(left[k] & right[k]) == 0
        abuts_y = np.int8(below[k] & above[k]) == 0
        weight = (
            column_factors[k]
            * (row_factor if cells[k] else 0.0)
            * (abutment_factor if abuts_x else 1.0)
            * (abutment_factor if abuts_y else 1.0)
        )
        column_weights[k] += weight
        weight_sum += weight
        abutment_sum += (weight if abuts_x else 0.0) + (weight if abuts_y else 0.0)
    return weight_sum, abutment_sum


@inline_kernel
def sample_cell(
    legal: Array,
    line_logits: Array,
    abutment_weight: float,
    uniform: float,
    deterministic: bool,
    marginals: Array,
    column_factors: Array,
) -> tuple[int, int, float, float]:
    """Sample a legal cell by inverting the CDF, and compute the column and row marginals.

    Args:
        legal: (rows, columns) int8 mask.
        line_logits: float64, the logit of each column and then of each row.
        abutment_weight: The logit added for each axis on which a cell abuts.
        uniform: A random number in [0, 1). If it is negative, nothing is sampled, and the returned
            cell is meaningful only with `deterministic`.
        deterministic: Whether to find the most probable cell. `uniform` must then be negative.
        marginals: Output, float64: the probability of each column and then of each row.
        column_factors: float64 scratch space for one value per column.

    Returns:
        The row, the column, the log partition function and the expected abutment count. The row
        and the column are -1 if no cell is legal.
    """
    row_count, column_count = legal.shape
    column_logits = line_logits[:column_count]
    row_logits = line_logits[column_count : column_count + row_count]
    row_weights = marginals[column_count : column_count + row_count]
    max_column_logit = _NO_LOGIT
    for column in range(column_count):
        max_column_logit = max(max_column_logit, column_logits[column])
    max_row_logit, best_row = _NO_LOGIT, 0
    for row in range(row_count):
        if row_logits[row] > max_row_logit:
            max_row_logit, best_row = row_logits[row], row

    # Find the maximum legal logit without the abutment term, which bounds the cells to be summed.
    # Visiting the rows outward from `best_row` lets most of them be skipped.
    max_logit = _NO_LOGIT
    for visit_index in range(2 * row_count):
        row = best_row + (visit_index + 1) // 2 * (1 if visit_index & 1 else -1)
        if 0 <= row < row_count and row_logits[row] + max_column_logit > max_logit:
            best_column_logit = _find_max_legal_column_logit(legal[row], column_logits)
            max_logit = max(max_logit, row_logits[row] + best_column_logit)
    if max_logit < _NO_LOGIT / 2:
        return -1, -1, 0.0, 0.0
    min_logit = max_logit - NEGLIGIBLE_LOGIT_GAP - 2 * abs(abutment_weight)
    first_column, last_column = column_count, 0
    for column in range(column_count):
        if column_logits[column] + max_row_logit >= min_logit:
            first_column, last_column = min(first_column, column), column
    for column in range(first_column, last_column + 1):
        column_factors[column] = math.exp(column_logits[column] - max_column_logit)

    # Sum the weights, exp(logit - max_logit), by column and by row.
    abutment_factor = math.exp(abutment_weight)
    marginals[:] = 0.0
    weight_sum = abutment_sum = max_weight = 0.0
    cell = (0, 0)
    for row in range(row_count):
        row_exponent = row_logits[row] + max_column_logit - max_logit
        min_column_logit = min_logit - row_logits[row]
        if max_column_logit < min_column_logit:
            continue
        row_factor = math.exp(min(row_exponent, _MAX_EXPONENT))
        start = stop = 0  # The range of columns that the vectorized kernel sums.
        if not deterministic and row_exponent <= _MAX_EXPONENT and 0 < row < row_count - 1:
            start = max(first_column, 1)
            stop = min(last_column + 1, column_count - 1)
        row_weight = row_abutment_sum = 0.0
        if start < stop:
            row_weight, row_abutment_sum = _accumulate_interior_weights(
                legal, row, start, stop, column_factors, row_factor, abutment_factor, marginals
            )
        column = first_column
        while column <= last_column:
            if column == start < stop:
                column = stop
                continue
            unsigned_column = np.uint64(column)
            if legal[row, unsigned_column] and column_logits[unsigned_column] >= min_column_logit:
                abutment_count = count_abutments(legal, row, column)
                weight = column_factors[unsigned_column] * row_factor
                if row_exponent > _MAX_EXPONENT:
                    # Far from the wire map's minimum, `column_factors` underflows.
                    weight = math.exp(column_logits[column] + row_logits[row] - max_logit)
                single_factor = abutment_factor if abutment_count else 1.0
                weight *= single_factor * abutment_factor if abutment_count == 2 else single_factor
                marginals[unsigned_column] += weight
                row_weight += weight
                row_abutment_sum += weight * abutment_count
                if weight > max_weight:
                    max_weight, cell = weight, (row, column)
            column += 1
        row_weights[row] = row_weight
        weight_sum += row_weight
        abutment_sum += row_abutment_sum

    # Invert the CDF: first find the row, and then the column in it.
    if uniform >= 0:
        remaining_weight = uniform * weight_sum * (1 - _ROUNDING_MARGIN)
        row = 0
        while row < row_count and (row_weights[row] == 0 or remaining_weight >= row_weights[row]):
            remaining_weight -= row_weights[row]
            row += 1
        for column in range(first_column, last_column + 1 if row < row_count else first_column):
            if legal[row, column]:
                cell = (row, column)
                logit = column_logits[column] + row_logits[row] - max_logit
                abutment_count = count_abutments(legal, row, column)
                remaining_weight -= math.exp(logit + abutment_weight * abutment_count)
                if remaining_weight < 0:
                    break
    for line in range(column_count + row_count):
        marginals[line] /= weight_sum
    return cell[0], cell[1], max_logit + math.log(weight_sum), abutment_sum / weight_sum
