"""The runtime model that plans a time budget, and the allowances for overrunning one.

Estimates are in seconds on one fast reference core, and `measure_cpu_factor` converts them to this
machine. They decide batch sizes, reserves and warnings, so a factor of two is accurate enough.

The time of one move of a search is not here: it is `Incremental.seconds_per_move`, which each
objective provides.
"""

import functools
import timeit

from chipplace_env.problem.problem import Problem

_REFERENCE_LOOP = "for i in range(30_000): i * i"
_REFERENCE_LOOP_SECONDS = 0.75e-3  # Its runtime on the reference core.
_REFERENCE_LOOP_REPEATS = 9

# An episode in a batch: a step for each macro, which scans the grid, and then the cluster placer.
_STEP_SECONDS = 1e-6
_STEP_SECONDS_PER_GRID_CELL = 0.25e-9
_EPISODE_SECONDS_PER_CLUSTER = 10e-6
_UNBATCHED_STEP_SECONDS = 30e-6  # Python's overhead, which the episodes of a batch share.
_BATCH_SAFETY_FACTOR = 2  # Makes the duration of a batch that has not been timed an overestimate.

# A learner: its network, the planner's prior, the GNN's rounds, and its training.
_NETWORK_SECONDS_PER_MACRO = 100e-6
_PRIOR_SECONDS_PER_MACRO = 2e-3
_MAX_PRIOR_SECONDS = 0.6
_PRIOR_MACRO_LIMIT = 1100  # The mean-field placer skips designs from about this size on.
_ROUND_SECONDS = 3e-3
_ROUND_SECONDS_PER_MACRO_PAIR = 40e-9
PPO_UPDATE_FACTOR = 5  # An update takes at most this many times as long as its rollout.

# `Run.report`: the cost and the legality check, and the cluster placer.
_REPORT_SECONDS_PER_PIN = 0.2e-6
_REPORT_SECONDS_PER_CLUSTER = 20e-6

# Macro legalization.
_LEGALIZATION_SECONDS_PER_MACRO_PAIR = 2e-9
_ALOPEX_LEGALIZATION_FACTOR = 1.5  # For the result of Alopex, relative to any other.

# One analytic placement of macros and clusters.
_ANALYTIC_SECONDS_PER_PIN = 2e-6
_ANALYTIC_SECONDS_PER_NODE = 30e-6
_CONGESTION_RELIEF_FACTOR = 1.8  # With congestion relief, relative to a placement without it.

# Building the net arrays of a search chain.
_CHAIN_SETUP_SECONDS_PER_PIN = 1e-6

# An agent plans to exceed its time budget by at most this fraction.
_PLANNED_OVERRUN_FRACTION = 0.04
# An iteration starts only if this fraction of its estimated duration fits in the time budget.
_MIN_ITERATION_FRACTION = 0.7
# A comparison fails a run that exceeds this multiple of its budget, plus one iteration.
BUDGET_TOLERANCE = 1.1
_NODES_PER_SIZE_FACTOR = 1000  # This many macros and clusters add 1 to the size factor.
_MAX_ITERATION_SECONDS = 1.0  # Of any agent, per unit of the size factor.


@functools.cache
def measure_cpu_factor() -> float:
    """Return the ratio of runtimes on this machine to runtimes on the reference core."""
    timings = timeit.repeat(_REFERENCE_LOOP, number=1, repeat=_REFERENCE_LOOP_REPEATS)
    return min(timings) / _REFERENCE_LOOP_SECONDS


def estimate_episode_seconds(problem: Problem) -> float:
    """Estimate the time that one more episode of `problem` adds to a batch."""
    grid_cell_count = problem.grid.rows * problem.grid.cols
    step_seconds = _STEP_SECONDS + _STEP_SECONDS_PER_GRID_CELL * grid_cell_count
    cluster_seconds = _EPISODE_SECONDS_PER_CLUSTER * len(problem.netlist.floating)
    return len(problem.netlist.macros) * step_seconds + cluster_seconds


def estimate_first_episode_seconds(problem: Problem) -> float:
    """Estimate the time to run one unbatched episode of `problem` and report its placement."""
    overhead_seconds = _UNBATCHED_STEP_SECONDS * len(problem.netlist.macros)
    return estimate_episode_seconds(problem) + overhead_seconds + _estimate_report_seconds(problem)


def estimate_max_batch_seconds(episode_seconds: float, episode_count: int, cores: int) -> float:
    """Overestimate the time for `episode_count` episodes of `episode_seconds` each on `cores`."""
    return _BATCH_SAFETY_FACTOR * episode_count * episode_seconds / cores


def estimate_layout_seconds(macro_count: int, round_count: int, start_count: int) -> float:
    """Estimate the time of `round_count` GNN rounds on `start_count` x `macro_count` macros."""
    pair_count = start_count * macro_count**2
    return round_count * (_ROUND_SECONDS + _ROUND_SECONDS_PER_MACRO_PAIR * pair_count)


def estimate_min_learner_seconds(problem: Problem, has_prior: bool) -> float:
    """Estimate the time for a learner's first episode on `problem`, with a prior if `has_prior`."""
    macro_count = len(problem.netlist.macros)
    prior_seconds = 0.0
    if has_prior and macro_count < _PRIOR_MACRO_LIMIT:
        prior_seconds = min(_PRIOR_SECONDS_PER_MACRO * macro_count, _MAX_PRIOR_SECONDS)
    network_seconds = _NETWORK_SECONDS_PER_MACRO * macro_count
    return estimate_first_episode_seconds(problem) + network_seconds + prior_seconds


def estimate_legalization_seconds(problem: Problem) -> float:
    """Estimate the time to legalize the macros of `problem` and report the placement."""
    macro_pair_count = len(problem.netlist.macros) ** 2
    legalization_seconds = _LEGALIZATION_SECONDS_PER_MACRO_PAIR * macro_pair_count
    return legalization_seconds + _estimate_report_seconds(problem)


def estimate_min_analytic_seconds(problem: Problem) -> float:
    """Estimate the time to place `problem` analytically, relieve its congestion and legalize it."""
    relief_factor = _CONGESTION_RELIEF_FACTOR if problem.relieves_congestion else 1.0
    placement_seconds = relief_factor * _estimate_analytic_seconds(problem)
    return placement_seconds + estimate_legalization_seconds(problem)


def estimate_min_annealing_seconds(problem: Problem) -> float:
    """Estimate the time to place `problem` analytically, set up a chain and legalize its result."""
    return (
        _estimate_analytic_seconds(problem)
        + _estimate_chain_setup_seconds(problem)
        + estimate_legalization_seconds(problem)
    )


def estimate_min_alopex_seconds(problem: Problem) -> float:
    """Estimate the time to set up an Alopex chain for `problem` and legalize its result."""
    legalization_seconds = _ALOPEX_LEGALIZATION_FACTOR * estimate_legalization_seconds(problem)
    return _estimate_chain_setup_seconds(problem) + legalization_seconds


def _estimate_report_seconds(problem: Problem) -> float:
    """Estimate the time for `Run.report` to check a placement of `problem` and place clusters."""
    pin_seconds = _REPORT_SECONDS_PER_PIN * len(problem.netlist.pin_node)
    return pin_seconds + _REPORT_SECONDS_PER_CLUSTER * len(problem.netlist.floating)


def _estimate_analytic_seconds(problem: Problem) -> float:
    """Estimate the time of one analytic placement of the macros and clusters of `problem`."""
    placer = problem.clustered_design.mixed_size_placer
    pin_seconds = _ANALYTIC_SECONDS_PER_PIN * len(placer.nets.node)
    return pin_seconds + _ANALYTIC_SECONDS_PER_NODE * len(placer.movable_nodes)


def _estimate_chain_setup_seconds(problem: Problem) -> float:
    """Estimate the time to build a search chain's net arrays for `problem`."""
    return _CHAIN_SETUP_SECONDS_PER_PIN * len(problem.netlist.pin_node)


def compute_planned_deadline(budget_seconds: float) -> float:
    """Return the elapsed seconds by which optional work within `budget_seconds` must end."""
    return (1 + _PLANNED_OVERRUN_FRACTION) * budget_seconds


def compute_latest_start(budget_seconds: float, iteration_seconds: float) -> float:
    """Return the elapsed seconds from which no iteration of `iteration_seconds` may start.

    Most of an iteration must fit in `budget_seconds`, and all of it before the planned deadline.
    """
    return min(
        budget_seconds - _MIN_ITERATION_FRACTION * iteration_seconds,
        compute_planned_deadline(budget_seconds) - iteration_seconds,
    )


def compute_enforced_deadline(problem: Problem, budget_seconds: float) -> float:
    """Return the elapsed seconds after which a run on `problem` has exceeded `budget_seconds`."""
    iteration_seconds = _MAX_ITERATION_SECONDS * compute_size_factor(problem)
    return BUDGET_TOLERANCE * budget_seconds + iteration_seconds


def compute_size_factor(problem: Problem) -> float:
    """Return how many times longer an iteration may take on `problem` than on a small design."""
    node_count = len(problem.netlist.macros) + len(problem.netlist.floating)
    return 1 + node_count / _NODES_PER_SIZE_FACTOR
