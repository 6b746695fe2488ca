"""Incremental evaluation of an objective during local search, one move at a time."""

import math
import time
from typing import Any, ClassVar, Protocol

import numpy as np

from ..core.design import Placement
from ..core.geometry import Array
from ..jit.decorators import register_kernel_method
from .mutable_placement import Move, apply_move, create_mutable_placement

_SENSITIVITY_SAMPLE_COUNT = 6  # Random perturbations evaluated per displacement scale.
_LIPSCHITZ_FACTOR = 1000  # Default ratio of the Lipschitz bound to the estimated sensitivity.


class MoveCost(Protocol):
    """An evaluator of moves on a MutablePlacement.

    A NamedTuple of arrays is compiled by numba. Any other class runs as Python.
    """

    def propose(self, move: Move, /) -> float:
        """Apply `move` to the placement and return the cost delta."""

    def accept(self) -> None:
        """Commit the last proposed move."""

    def reject(self, inverse_move: Move, /) -> None:
        """Revert the last proposed move by applying `inverse_move`."""


class ReorderingCost(Protocol):
    """A compiled evaluator of permutations of unit macros that fill one row."""

    @property
    def order(self) -> Array:
        """(2, macros): the macro in each column, in the current and in the proposed order."""

    def propose(self, column_range: tuple[int, int], /) -> float:
        """Return the delta of a smooth surrogate cost for the proposed order in `column_range`.

        `column_range` is the first and last column, inclusive. A new instance has no committed
        state, so its first `column_range` must be the entire row.
        """

    def commit(self, column_range: tuple[int, int], /) -> float:
        """Commit the proposed order in `column_range` and return the exact cost."""


# Kernels call these in place of the methods. Each must have the name of the method that it calls.


@register_kernel_method
def propose(evaluator: Any, move: Any) -> float:
    """Return `evaluator.propose(move)`, for a MoveCost or a ReorderingCost."""
    return evaluator.propose(move)


@register_kernel_method
def accept(evaluator: MoveCost) -> None:
    """Call `evaluator.accept()`."""
    evaluator.accept()


@register_kernel_method
def reject(evaluator: MoveCost, inverse_move: Move) -> None:
    """Call `evaluator.reject(inverse_move)`."""
    evaluator.reject(inverse_move)


@register_kernel_method
def commit(evaluator: ReorderingCost, column_range: tuple[int, int]) -> float:
    """Return `evaluator.commit(column_range)`."""
    return evaluator.commit(column_range)


class Incremental:
    """The move evaluator of a search. This base class recomputes the full cost after each move.

    To do less work, override `rise`, and also `accept` if the subclass keeps state. Alternatively,
    set `moves` to a compiled MoveCost, as the built-in objectives do. The cost may be in any unit,
    provided that `stiffness` uses the same one.

    Args:
        objective: the Objective to evaluate.
        start: the initial placement, which is copied.

    Attributes:
        placement: the current placement, updated by each move. Macros may overlap during a search.
        stiffness: (nodes,) float64 cost sensitivity: the approximate cost change per unit of
            displacement of each node.
        steepest: (nodes,) float64 Lipschitz bound: the maximum cost decrease per unit of
            displacement. Searches use it to reject moves without evaluating them.
        flippable: (nodes,) bool: whether flipping each node can change the cost.
    """

    # Whether `moves` runs as compiled code. Only then does a search gain from parallel chains.
    is_compiled: ClassVar[bool] = False
    # The initial number of moves between checks of the time budget.
    moves_per_stretch: ClassVar[int] = 20

    def __init__(self, objective: Any, start: Placement) -> None:
        self.objective = objective
        self._initialize_placement(start)
        self.moves: MoveCost = self
        self._cost = float(objective(self.placement))
        self._pending_cost_delta = 0.0
        self.stiffness = np.full(len(start.centre), self._estimate_sensitivity())
        self.steepest = _LIPSCHITZ_FACTOR * self.stiffness
        self.flippable = self.mutable_placement.is_macro

    def _initialize_placement(self, start: Placement, is_routed: bool = False) -> None:
        """Copy `start` into `mutable_placement`, and make `placement` a view of its arrays.

        `is_routed` is passed to `create_mutable_placement`.
        """
        self.mutable_placement = create_mutable_placement(start, is_routed)
        self.placement = Placement(
            start.design, self.mutable_placement.centre, self.mutable_placement.orientation
        )

    def _estimate_sensitivity(self) -> float:
        """Estimate the cost change per unit of displacement by perturbing all macros at once.

        The standard deviation of the perturbation is the mean macro side. If that leaves the cost
        unchanged, it is half the longer side of the canvas.
        """
        design = self.placement.design
        macros = design.macros
        rng = np.random.default_rng(0)
        perturbed = self.placement.copy()
        half_size = perturbed.size[macros] / 2
        mean_side = np.sqrt(4 * half_size.prod(axis=1)).mean()
        for displacement_std in (mean_side, design.extent.max() / 2):
            cost_changes = []
            for _ in range(_SENSITIVITY_SAMPLE_COUNT):
                displacement = rng.normal(0, displacement_std, half_size.shape)
                perturbed.centre[macros] = np.clip(
                    self.placement.centre[macros] + displacement,
                    design.origin + half_size,
                    design.canvas[2:] - half_size,
                )
                cost_changes.append(abs(self.objective(perturbed) - self._cost))
            if any(cost_changes):
                break
        return float(np.mean(cost_changes) / displacement_std / math.sqrt(half_size.size))

    @property
    def cost(self) -> float:
        """The cost after all accepted moves."""
        return self._cost

    def seconds_per_move(self) -> float:
        """Estimate the seconds per move, so that a search can convert its budget into moves."""
        node = int(self.placement.design.macros[0])
        x, y = self.mutable_placement.centre[node]
        noop_move = Move(node, x, y, 0, -1, 0.0, 0.0, math.inf)
        start_time = time.perf_counter()
        self.moves.propose(noop_move)
        self.moves.reject(noop_move)
        return time.perf_counter() - start_time

    def cool(self, phase: float) -> None:
        """Update any schedule between batches of moves. `phase` is the progress, from 0 to 1."""

    def rise(self, nodes: tuple[int, ...]) -> float:
        """Compute the cost delta of the last move, which has already moved `nodes` in `placement`.

        Args:
            nodes: the indices of the one or two moved nodes.
        """
        return self.objective(self.placement) - self._cost

    def propose(self, move: Move) -> float:
        """Apply `move` to `placement` and return the cost delta from `rise`."""
        apply_move(self.mutable_placement, move)
        moved_nodes = (move.node,) if move.partner < 0 else (move.node, move.partner)
        self._pending_cost_delta = self.rise(moved_nodes)
        return self._pending_cost_delta

    def accept(self) -> None:
        """Commit the last proposed move."""
        self._cost += self._pending_cost_delta

    def reject(self, undo: Move) -> None:
        """Revert the last proposed move by applying its inverse, `undo`."""
        apply_move(self.mutable_placement, undo)
