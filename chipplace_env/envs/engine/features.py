"""The node features of the `nodes` observation. Each is in [0, 1] and derives from the netlist."""

import numpy as np

from ...core.geometry import Array
from ...core.memoization import cache_on_instance
from ...problem.graph import MacroGraph
from ...problem.problem import Problem

# The column names, as in docs/environment.md. Weight files store them, so they must not change.
NODE_FEATURES = (
    "width",
    "height",
    "area",
    "degree",
    "anchored",  # The fraction of the weighted degree that connects to fixed pins.
    "turn",  # The relative position in the placement order.
    "sketch_x",  # The position in the initial analytic placement, if that is observed.
    "sketch_y",
    "waiting",  # The fraction of the weighted degree that connects to macros later in the order.
    "waiting_x",  # The weighted mean initial position of those macros.
    "waiting_y",
    "noise_0",
    "noise_1",
    "placed",
    "x",
    "y",
)
STATIC_FEATURE_COUNT = NODE_FEATURES.index("placed")  # Earlier columns are constant in an episode.
FLIP_FEATURES = "flip_x", "flip_y"  # Appended if actions select the orientation.

_NEUTRAL_POSITION = 0.5  # Replaces every coordinate of an initial placement that is not observed.
_MIN_DEGREE = 1e-300  # Replaces a weighted degree of 0, which is a divisor.
_NOISE_SMOOTHING_ITERATIONS = 4


def get_observed_positions(problem: Problem, use_best: bool = False) -> Array:
    """Return the (macros, 2) initial placement that `problem` shows, as fractions of the canvas.

    `use_best` selects the best of several analytic placements, instead of the first. With
    `initial_placement="none"`, every macro is at the center and no placement is computed.
    """
    if not problem.observes_initial_placement:
        return np.full((len(problem.design.macros), 2), _NEUTRAL_POSITION)
    clustered = problem.clustered_design
    return clustered.best_initial_placement if use_best else clustered.initial_placement


@cache_on_instance
def compute_node_features(problem: Problem) -> Array:
    """Compute the (macros, 16) float32 features of `problem` at reset. The result is cached."""
    graph = problem.connectivity.graph
    grid = problem.grid
    initial_positions = get_observed_positions(problem)
    size = grid.footprints / (grid.cols, grid.rows)
    area = size.prod(axis=1)
    order_positions = np.argsort(problem.order)
    degree = np.where(graph.degree > 0, graph.degree, _MIN_DEGREE)
    unplaced_weight, unplaced_centroid = _summarize_unplaced_neighbors(
        graph, order_positions, initial_positions
    )
    columns = [
        size,
        area / (area + area.mean()),
        degree / (degree + degree.mean()),
        graph.fixed_pin_weight / degree,
        (order_positions + 0.5) / len(problem.order),
        initial_positions,
        unplaced_weight / degree[:, None],
        unplaced_centroid,
        _generate_smoothed_noise(graph, degree),
        np.zeros((len(area), len(NODE_FEATURES) - STATIC_FEATURE_COUNT)),
    ]
    return np.clip(np.column_stack(columns), 0, 1).astype(np.float32)


def _summarize_unplaced_neighbors(
    graph: MacroGraph, order_positions: Array, initial_positions: Array
) -> tuple[Array, Array]:
    """Summarize each macro's neighbors that are later in the order, which its wire map omits.

    Args:
        graph: the macro graph.
        order_positions: (macros,) the index of each macro in the placement order.
        initial_positions: (macros, 2) the initial placement, as fractions of the canvas.

    Returns:
        The (macros, 1) total edge weight to those neighbors, and their (macros, 2) weighted mean
        initial position. A macro with no such neighbor gets its own initial position.
    """
    adjacency = graph.adjacency.tocoo()
    is_later = order_positions[adjacency.col] > order_positions[adjacency.row]
    adjacency.data = adjacency.data * is_later
    total_weight = adjacency.sum(axis=1)[:, None]
    has_neighbors = total_weight > 0
    centroid = adjacency.tocsr() @ initial_positions / np.where(has_neighbors, total_weight, 1)
    return total_weight, np.where(has_neighbors, centroid, initial_positions)


def _generate_smoothed_noise(graph: MacroGraph, degree: Array) -> Array:
    """Return (macros, 2) normalized ranks of fixed random values smoothed over `graph`.

    Neighbors get similar values, and symmetric macros get distinct ones. `degree` is the (macros,)
    positive weighted degree.
    """
    values = np.random.default_rng(0).normal(size=(len(degree), 2))
    for _ in range(_NOISE_SMOOTHING_ITERATIONS):
        values += graph.adjacency @ values / degree[:, None]
    return (values.argsort(axis=0).argsort(axis=0) + 0.5) / len(values)
