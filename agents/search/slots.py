"""Unit-size macros, whose placement is an assignment to slots. A slot is a free grid cell."""

import numpy as np

from chipplace_env.core.geometry import Array
from chipplace_env.costs.incremental import ReorderingCost, commit, propose
from chipplace_env.jit.decorators import kernel
from chipplace_env.problem.problem import Problem


def find_free_slots(problem: Problem) -> Array:
    """Return the (slots, 2) columns and rows of the free cells of `problem.grid`, row by row."""
    return np.argwhere(problem.grid.free_run_lengths)[:, ::-1].copy()


def supports_row_reordering(problem: Problem) -> bool:
    """Return whether the macros of `problem` fill one row, and its cost has a ReorderingCost."""
    netlist = problem.netlist
    return (
        netlist.unit_grid == (1, len(netlist.macros))
        and problem.capabilities.create_reordering_cost(netlist, netlist.macros) is not None
    )


@kernel
def set_row_order(reordering: ReorderingCost, order: Array) -> tuple[float, float]:
    """Commit the (macros,) `order` to `reordering`.

    Returns:
        The change in the smooth surrogate cost, and the exact cost.
    """
    for column in range(len(order)):
        reordering.order[1, column] = order[column]
    column_range = (0, len(order) - 1)
    cost_delta = propose(reordering, column_range)
    return cost_delta, commit(reordering, column_range)
