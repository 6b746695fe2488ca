"""The `Run`: the timer, the budget and the best placement of one agent on one problem."""

import math
import time
from collections.abc import Callable

import numpy as np
from numba.core import event

from chipplace_env.core import limits
from chipplace_env.core.cpu import count_available_cores
from chipplace_env.core.design import Placement
from chipplace_env.core.errors import ChipplaceError, check_count, check_non_negative
from chipplace_env.core.geometry import Array
from chipplace_env.core.io_pin_placement import place_io_pins
from chipplace_env.core.legality import check_legality
from chipplace_env.problem.problem import Problem

from .runtime_estimates import compute_latest_start

DEFAULT_SECONDS = 10.0
# numba broadcasts this event while it compiles a kernel or loads one from its cache.
COMPILE_EVENT = "numba:compiler_lock"


class Run:
    """The state of one agent solving one problem, within a budget of seconds or of evaluations.

    Args:
        problem: The problem to solve.
        seconds: The time budget, or None if `evaluations` is set.
        evaluations: The budget in episodes or moves, or None if `seconds` is set.
        seed: The seed of `random`.
        cores: The number of CPU cores that the agent may use.
        on_progress: Called with this Run by `spend` and `show_cells`.

    Attributes:
        problem (Problem): The problem to solve.
        start (Placement | None): An initial placement of `problem.netlist` to refine.
        random (numpy.random.Generator): The run's seeded random number generator.
        cores (int): The number of CPU cores that the agent may use.
        best (Placement | None): The best legal placement passed to `report`.
        best_cost (float): The cost of `best`, in the objective's units.
        figures (dict[str, float]): Additional metrics that the agent adds to the result.
        reserve (float): The seconds that `progress` reserves for the agent's final step.
    """

    def __init__(
        self,
        problem: Problem,
        seconds: float | None,
        evaluations: int | None,
        seed: int,
        cores: int,
        on_progress: Callable[["Run"], None] | None = None,
    ) -> None:
        self.problem = problem
        self.seed = seed
        self.cores = cores
        self.random = np.random.default_rng(seed)
        self.max_seconds = seconds
        self.max_evaluations = evaluations
        self.start: Placement | None = None
        self.evaluations = 0
        self.steps = 0
        self.best: Placement | None = None
        self.best_cost = math.inf
        # (seconds, best cost)
        self.best_cost_history: list[tuple[float, float]] = []
        # (seconds, mean cost of the latest episodes)
        self.mean_cost_history: list[tuple[float, float]] = []
        # (steps, best cost, mean cost of the latest episodes)
        self.step_history: list[tuple[int, float, float]] = []
        self.figures: dict[str, float] = {}
        self.interrupted = False
        # An off-grid agent sets these two for the refinement of its macros with the cells.
        self.allow_flips = False
        self.align_arrays = False
        # Progress of cell placement, from 0 to 1. It is None until the budget has ended.
        self.cell_progress: float | None = None
        self.reserve = 0.0
        # Estimated duration of the agent's next iteration, in seconds.
        self.next_iteration_seconds = 0.0
        self._iteration_start_seconds = 0.0
        self.compile_timer = event.TimingListener()
        self._on_progress = on_progress
        self._start_time = time.perf_counter()

    @property
    def seconds(self) -> float:
        """The elapsed time, excluding the time that numba spent compiling or loading kernels."""
        compile_seconds = self.compile_timer.duration if self.compile_timer.done else 0.0
        return time.perf_counter() - self._start_time - compile_seconds

    @property
    def progress(self) -> float:
        """The fraction of the budget that has been used, from 0 to 1.

        It is already 1 if another iteration would overrun a time budget significantly.
        """
        if self.interrupted:
            return 1.0
        if self.max_evaluations is not None:
            return min(self.evaluations / self.max_evaluations, 1.0)
        elapsed_seconds = self.seconds
        usable_seconds = (self.max_seconds or 0.0) - self.reserve
        if elapsed_seconds >= compute_latest_start(usable_seconds, self.next_iteration_seconds):
            return 1.0
        return elapsed_seconds / usable_seconds

    def expect(self, seconds: float) -> None:
        """Mark the start of the agent's next iteration, and estimate its duration as `seconds`."""
        self.next_iteration_seconds = seconds
        self._iteration_start_seconds = self.seconds

    def affordable(self, evaluations: int) -> int:
        """Return `evaluations`, clamped to the number that remain in the budget."""
        if self.max_evaluations is None:
            return evaluations
        return max(min(evaluations, self.max_evaluations - self.evaluations), 0)

    def spend(self, evaluations: int, steps: int = 0, mean_cost: float = math.inf) -> None:
        """Record one iteration of the agent against the budget, and call `on_progress`.

        Args:
            evaluations: The number of episodes or moves in the iteration.
            steps: The number of environment steps in the iteration.
            mean_cost: The mean cost of its episodes. It is infinite if there is none.
        """
        self.evaluations += evaluations
        self.steps += steps
        if mean_cost < math.inf:
            self.mean_cost_history.append((self.seconds, mean_cost))
        if steps and self.best:
            self.step_history.append((self.steps, self.best_cost, mean_cost))
        self.expect(self.seconds - self._iteration_start_seconds)
        if self._on_progress:
            self._on_progress(self)

    def report(self, placement: Placement | Array, orientation: Array | None = None) -> float:
        """Submit a candidate placement, which becomes `best` if it is legal and costs less.

        The agent's cluster positions are used only if the objective penalizes density. Otherwise
        overlapping clusters would minimize the cost, so the problem's cluster placer places them.

        Args:
            placement: A Placement of `problem.netlist`, or a (macros, 2) float array of macro
                centers in the design's units.
            orientation: With an array of centers, (macros,) integers from 0 to 7, as in a
                Placement.

        Returns:
            The cost, which is infinite if the placement is illegal.
        """
        placement = self.admitted(placement, orientation)
        if check_legality(placement).violation_message:
            return math.inf
        cost = self.problem.cost(placement)
        if cost < self.best_cost:
            self.best = placement.copy()
            self.best_cost = cost
            self.best_cost_history.append((self.seconds, cost))
        return cost

    def admitted(self, offer: Placement | Array, orientation: Array | None = None) -> Placement:
        """Normalize a candidate to the Placement of `problem.netlist` that `report` evaluates.

        `offer` and `orientation` are the two arguments of `report`.
        """
        clustered = self.problem.clustered_design
        netlist = self.problem.netlist
        if not isinstance(offer, Placement):
            if np.shape(offer) != (len(netlist.macros), 2):
                raise ChipplaceError(
                    "report takes a Placement, or macro centers of shape "
                    f"({len(netlist.macros)}, 2), got shape {np.shape(offer)}"
                )
            return clustered.complete_placement(offer, orientation)
        if orientation is not None:
            raise ChipplaceError(
                "orientation must be None when reporting a Placement, which includes orientations"
            )
        if offer.design is not netlist:
            offer = clustered.cluster_placement(offer)
        if clustered.cluster_placer and not self.problem.can_move_clusters:
            return clustered.complete_placement(
                offer.centre[netlist.macros], offer.orientation[netlist.macros]
            )
        return place_io_pins(offer.of(netlist).copy())

    def show_cells(self, done: float) -> bool:
        """Record `done`, the progress of cell placement from 0 to 1, and call `on_progress`.

        Returns:
            Whether the run was interrupted, in which case optional work should be skipped.
        """
        self.cell_progress = done
        if self._on_progress:
            self._on_progress(self)
        return self.interrupted

    def interrupt(self) -> None:
        """End the budget immediately, so that `progress` is 1."""
        self.interrupted = True


def check_budget(seconds: float | None, evaluations: int | None) -> tuple[float | None, int | None]:
    """Validate a budget, and return `seconds` and `evaluations` with exactly one of them set.

    If both are None, the budget is `DEFAULT_SECONDS`.
    """
    if evaluations is None:
        return check_non_negative("seconds", DEFAULT_SECONDS if seconds is None else seconds), None
    if seconds is not None:
        raise ChipplaceError(
            f"set either seconds or evaluations, not both: got {seconds=}, {evaluations=}"
        )
    return None, check_count("evaluations", evaluations)


def check_cores(cores: int | None) -> int:
    """Validate and return `cores`, or return the number of available cores if it is None."""
    if cores is None:
        return count_available_cores()
    limits.check_limit(limits.CORE_COUNT, check_count("cores", cores), "cores")
    return int(cores)
