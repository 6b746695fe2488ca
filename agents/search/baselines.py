"""The constructive baseline agents: random, greedy and cluster."""

import numpy as np

from chipplace_env.core.geometry import Array
from chipplace_env.jit.decorators import kernel
from chipplace_env.problem.problem import Problem

from ..core.agent import Agent
from ..core.run import Run
from ..rollouts.action_distribution import (
    ABUTMENT_WEIGHT_INDEX,
    GREEDY_WIRELENGTH_WEIGHT,
    WIRELENGTH_WEIGHT_INDEX,
    allocate_logit_parameters,
)
from ..rollouts.collector import RolloutCollector, select_batch_size
from ..rollouts.episode_spec import EpisodeSpec, make_episode_spec
from ..rollouts.infeasibility_recovery import adapt_abutment_weight, run_deterministic_episode
from ..rollouts.logit_sampler import WIRE_KEYS, make_table_lookup, submit_table_rollouts
from .annealing.descent import run_greedy_descent

_RANDOM_BATCH_DIVISOR = 8  # Random's batches are this many times smaller than the default.
# Until it has a legal placement, Random runs this many episodes regardless of the budget.
_RANDOM_RETRY_EPISODES = 64

_GREEDY_REFINEMENT_PASSES = 2
# The range of log10(wirelength weight / position weight) that a restart samples from.
_GREEDY_LOG10_WEIGHT_RANGE = (1.2, 3)

_LARGE_MACRO_AREA_RATIO = 3  # A macro is large from this multiple of the mean macro area.
_MAX_LABEL_PROPAGATION_SWEEPS = 20


class Random(Agent):
    """Samples legal grid cells uniformly. An evaluation is one episode.

    If most episodes are infeasible, sampling is biased toward cells where the macro abuts another
    object.
    """

    ignores = ("start",)

    def least_seconds(self, problem: Problem) -> float:
        """Estimate the seconds for two episodes of `problem`, as the first may be infeasible."""
        return 2 * super().least_seconds(problem)

    def solve(self, run: Run) -> None:
        """Sample episodes until the budget of `run` ends, and record the metric `mean_cost`."""
        logit_parameters = allocate_logit_parameters(run.problem, 1, 1)[0]
        episode_spec = EpisodeSpec(run.problem)
        if run.max_seconds == 0:
            episode_count = 1
        else:
            episode_count = min(
                select_batch_size(episode_spec) // _RANDOM_BATCH_DIVISOR,
                select_batch_size(episode_spec, run),
            )
        collector = RolloutCollector(episode_spec, episode_count, WIRE_KEYS, run.cores)
        abutment_weight = 0.0
        cost_sum = 0.0
        feasible_count = 0
        while run.progress < 1 or (run.best is None and run.evaluations < _RANDOM_RETRY_EPISODES):
            logit_parameters[..., ABUTMENT_WEIGHT_INDEX] = abutment_weight
            rollouts = submit_table_rollouts(run, collector, logit_parameters)
            feasible_costs = rollouts.cost[np.isfinite(rollouts.cost)]
            cost_sum += float(feasible_costs.sum())
            feasible_count += len(feasible_costs)
            abutment_weight = adapt_abutment_weight(abutment_weight, rollouts.cost)
        if run.best:
            run.figures["mean_cost"] = cost_sum / feasible_count


class Greedy(Agent):
    """Places each macro where it adds the least wirelength, then runs randomized restarts.

    The first episode breaks ties toward the canvas corners. An initial placement is refined, and
    each restart then refines the best placement so far. An evaluation is one episode.
    """

    def solve(self, run: Run) -> None:
        """Run one deterministic episode, then improve on it until the budget of `run` ends."""
        problem = run.problem
        episode_spec = make_episode_spec(run, passes=_GREEDY_REFINEMENT_PASSES)
        policy = make_table_lookup(_build_corner_parameters(problem)[None], 1)
        run_deterministic_episode(run, RolloutCollector(episode_spec, 1, WIRE_KEYS), policy)
        if not problem.capabilities.is_wirelength_driven:
            run_greedy_descent(run, problem.grid)
        if run.progress == 1:
            return
        _run_randomized_restarts(run, episode_spec)


def _build_corner_parameters(problem: Problem) -> Array:
    """Return greedy logit parameters, a row per macro of `problem`, with ties toward a corner."""
    logit_parameters, *axis_views = allocate_logit_parameters(problem, len(problem.order))
    for axis_logits, spans in zip(axis_views, problem.grid.footprints.T, strict=True):
        cell_count = axis_logits.shape[-1]
        cell_indices = np.arange(cell_count)
        edge_distance = np.minimum(cell_indices, cell_count - spans[:, None] - cell_indices)
        axis_logits[:] = -edge_distance / cell_count
    logit_parameters[:, WIRELENGTH_WEIGHT_INDEX] = GREEDY_WIRELENGTH_WEIGHT
    return logit_parameters


def _run_randomized_restarts(run: Run, episode_spec: EpisodeSpec) -> None:
    """Run batches of near-greedy episodes of `episode_spec` until the budget of `run` ends.

    Each episode breaks ties toward its own random point, and has a random wirelength weight.
    """
    problem = run.problem
    grid = problem.grid
    episode_count = select_batch_size(episode_spec, run)
    collector = RolloutCollector(episode_spec, episode_count, WIRE_KEYS, run.cores)
    abutment_weight = 0.0
    macros_per_side = np.sqrt(grid.rows * grid.cols / grid.footprints.prod(axis=1).mean())
    position_weight = 2 * macros_per_side  # Two logits per mean macro side length.
    while run.progress < 1:
        collector.episode_spec = episode_spec.with_best_start(run)
        logit_parameters, *axis_views = allocate_logit_parameters(problem, episode_count, 1)
        for axis_logits in axis_views:
            positions = np.linspace(0, 1, axis_logits.shape[-1])
            target_positions = run.random.random((episode_count, 1, 1))
            axis_logits[:] = -position_weight * np.abs(positions - target_positions)
        exponents = run.random.uniform(*_GREEDY_LOG10_WEIGHT_RANGE, (episode_count, 1))
        logit_parameters[..., WIRELENGTH_WEIGHT_INDEX] = position_weight * 10**exponents
        logit_parameters[..., ABUTMENT_WEIGHT_INDEX] = abutment_weight
        rollouts = submit_table_rollouts(run, collector, logit_parameters)
        abutment_weight = adapt_abutment_weight(abutment_weight, rollouts.cost)


class Cluster(Agent):
    """Packs the grid row by row, one cluster of macros at a time. An evaluation is one packing.

    The clusters are the design's labels if it has any, and otherwise come from label propagation.
    """

    ignores = ("start", "order")

    def solve(self, run: Run) -> None:
        """Pack once by the design's labels, or by new clusters until the budget of `run` ends."""
        problem = run.problem
        design_labels = problem.design.provenance.labels
        # Large macros go first regardless of cluster, or the others would leave no space for them.
        areas = problem.macro_sizes.prod(axis=1)
        large_areas = np.where(areas >= _LARGE_MACRO_AREA_RATIO * areas.mean(), areas, 0)
        while not run.evaluations or (design_labels is None and run.progress < 1):
            if design_labels:
                labels = np.array(design_labels)
            else:
                labels = find_macro_clusters(problem, run.random)
            cost = self._pack_macros(run, np.lexsort((labels, -large_areas)))
            if np.isinf(cost) and run.best is None:
                self._pack_macros(run, np.lexsort((labels, -areas)))

    def _pack_macros(self, run: Run, order: Array) -> float:
        """Pack the macros first-fit in `order`, report to `run`, and return the cost or inf."""
        grid = run.problem.grid
        corners = grid.pack_first_fit(order)
        run.spend(1)
        return np.inf if corners is None else run.report(grid.compute_centres(corners))


def find_macro_clusters(problem: Problem, rng: np.random.Generator) -> Array:
    """Return (macros,) integer cluster labels for `problem`, by label propagation.

    `rng` draws the initial labels and the visiting order of each sweep. See Raghavan, Albert and
    Kumara, "Near linear time algorithm to detect community structures in large-scale networks",
    Physical Review E, 2007.
    """
    adjacency = problem.connectivity.graph.adjacency
    macro_count = adjacency.shape[0]
    labels = rng.permutation(macro_count)
    edge_start = adjacency.indptr.astype(np.int64)
    neighbors = adjacency.indices.astype(np.int64)
    for _ in range(_MAX_LABEL_PROPAGATION_SWEEPS):
        order = rng.permutation(macro_count)
        label_weights = np.zeros(macro_count)
        has_changed = _propagate_labels(
            edge_start, neighbors, adjacency.data, order, labels, label_weights
        )
        if not has_changed:
            break
    return labels


@kernel
def _propagate_labels(
    edge_start: Array,
    neighbors: Array,
    edge_weights: Array,
    order: Array,
    labels: Array,
    label_weights: Array,
) -> bool:
    """Give each macro the label with the largest total edge weight among its neighbors.

    Args:
        edge_start: (macros + 1,) CSR offsets into `neighbors` and `edge_weights`.
        neighbors: (edges,) macro indices.
        edge_weights: (edges,) connection weights.
        order: (macros,) visiting order.
        labels: (macros,) labels, updated in place.
        label_weights: (macros,) scratch array, all zero on entry and on return.

    Returns:
        Whether any label changed.
    """
    has_changed = False
    for macro in order:
        best_label = labels[macro]
        for edge in range(edge_start[macro], edge_start[macro + 1]):
            label = labels[neighbors[edge]]
            label_weights[label] += edge_weights[edge]
            best_label = label if label_weights[label] > label_weights[best_label] else best_label
        for edge in range(edge_start[macro], edge_start[macro + 1]):
            label_weights[labels[neighbors[edge]]] = 0
        has_changed |= best_label != labels[macro]
        labels[macro] = best_label
    return has_changed
