"""The two uses of the Adam placer: clusters around fixed macros, and mixed-size placement."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import scipy.sparse

from ..core.design import Design, Placement
from ..core.geometry import Array
from ..core.hpwl import Nets, build_oriented_nets, compute_total_hpwl
from .adam_placer import AdamPlacer, AdamSchedule
from .density_gradient import compute_padded_sizes

_CLUSTER_SCHEDULE = AdamSchedule(
    64, step_size=(0.22, 0.009), density_weight=(0.33, 340.0), obstacle_repulsion=0.15
)
# Clusters of real standard cells are packed as tightly as those cells will be.
_PACKED_CLUSTER_SCHEDULE = _CLUSTER_SCHEDULE._replace(
    density_weight=(0.1, 30.0), obstacle_repulsion=1.0
)
_MIXED_SIZE_SCHEDULE = AdamSchedule(300, step_size=(0.2, 0.004), density_weight=(0.5, 1000.0))
_WARM_START_STEP_SIZE = 0.02  # replaces the first step size when a start is supplied
_RANDOM_START_RANGE = (0.3, 0.7)  # fractions of the canvas
# The iteration count is per round; the step sizes and density weights span all rounds.
_CONGESTION_SCHEDULE = AdamSchedule(25, step_size=(0.015, 0.004), density_weight=(600.0, 2500.0))
_CONGESTION_ROUND_COUNT = 6
_WEIGHT_INCREMENT_DECAY = 0.9  # per round

_MAX_CLIQUE_SIZE = 256  # nodes; larger nets are left out of the clique graph
# The weight that ties each cluster to the canvas center, as a fraction of the mean weighted degree.
# It determines the position of an unconnected cluster.
_REGULARIZATION = 1e-6
# Clusters that start at one point would get equal gradients and never separate.
_JITTER_STD = 0.003  # fraction of the canvas
# Pin offsets are rounded to the canvas size over this, so that the nets of a bus merge into a few.
_PIN_OFFSET_RESOLUTION = 32


def build_clique_graph(nets: Nets, node_count: int) -> scipy.sparse.csr_array:
    """Return the clique model of `nets`, as symmetric weights (`node_count`, `node_count`).

    A net on k nodes connects each pair of them with its weight / (k - 1).
    """
    net_count = len(nets.weight)
    node_start, net = nets.index_nets_by_node(node_count)
    incidence = scipy.sparse.csr_array(
        (np.ones(len(net)), net, node_start), (node_count, net_count)
    )
    degree = np.bincount(net, minlength=net_count)
    included_nets = np.flatnonzero((degree > 1) & (degree <= _MAX_CLIQUE_SIZE))
    incidence = incidence[:, included_nets]
    edge_weight = nets.weight[included_nets] / (degree[included_nets] - 1)
    graph = (incidence * edge_weight).tocsr() @ incidence.T
    graph = (graph - scipy.sparse.diags_array(graph.diagonal())).tocsr()
    graph.eliminate_zeros()
    return graph


class ClusterPlacer:
    """Places the movable cells or clusters of a design around its macros, for every agent.

    It starts from the quadratic placement, which by Kron reduction is linear in the macro centers:
    `base_position + macro_sensitivity @ macro_centres`.

    Args:
        design: the design as it is searched, which may be clustered.
        orientation: (nodes,), the orientations for which the nets are precomputed.
        evenness: see `AdamSchedule`.

    Attributes:
        macro_adjacency: sparse (clusters, macros), the clique model's weights.
        macro_sensitivity: (clusters, macros), each cluster's displacement per unit of each macro's.
        anchor_fraction: (clusters,), the part of each position that the fixed nodes determine.
        base_position: (clusters, 2), the fixed nodes' term of each position.
    """

    def __init__(self, design: Design, orientation: Array, evenness: float) -> None:
        self.design = design
        self.orientation = orientation
        is_packed = design.is_clustered and not evenness
        schedule = _PACKED_CLUSTER_SCHEDULE if is_packed else _CLUSTER_SCHEDULE
        self.schedule = schedule._replace(evenness=evenness)
        self.clusters = design.floating
        self.nets = self._build_nets(orientation)
        self.placer = AdamPlacer(design, self.clusters)

        nets = self.nets.select_pins(~np.isin(self.nets.node, design.loose_ports))
        adjacency = build_clique_graph(nets, len(design.names))[self.clusters]
        weighted_degree = adjacency.sum(axis=1)
        regularization = _REGULARIZATION * (weighted_degree.mean() or 1.0)
        cluster_adjacency = adjacency[:, self.clusters].toarray()
        laplacian = np.diag(weighted_degree + regularization) - cluster_adjacency
        inverse = np.linalg.inv(laplacian)
        is_fixed = np.ones(len(design.names), bool)
        is_fixed[design.macros] = False
        is_fixed[design.followers] = False
        fixed_adjacency = adjacency[:, is_fixed]
        canvas_centre = design.origin + design.extent / 2

        self.macro_adjacency = adjacency[:, design.macros]
        self.macro_sensitivity = inverse @ self.macro_adjacency
        self.anchor_fraction = inverse @ (fixed_adjacency.sum(axis=1) + regularization)
        self.base_position = inverse @ (
            fixed_adjacency @ design.centre[is_fixed] + regularization * canvas_centre
        )
        rng = np.random.default_rng(0)
        self.jitter = rng.normal(0, _JITTER_STD, self.base_position.shape) * design.extent

    def _build_nets(self, orientation: Array) -> Nets:
        """Return the merged nets for `orientation`, (nodes,), with rounded pin offsets."""
        nets = build_oriented_nets(self.design, orientation)
        pitch = self.design.extent / _PIN_OFFSET_RESOLUTION
        return (
            nets._replace(offset=np.round(nets.offset / pitch) * pitch)
            .merge_duplicates()
            .sort_by_degree()
        )

    def place_clusters(self, placement: Placement) -> None:
        """Position the clusters of `placement`, in place. The result depends only on its macros."""
        design = self.design
        macros = design.macros
        orientation = placement.orientation
        is_precomputed = (orientation == self.orientation).all()
        nets = self.nets if is_precomputed else self._build_nets(orientation)
        start = self.base_position + self.macro_sensitivity @ placement.centre[macros] + self.jitter
        placement.centre[self.clusters] = np.clip(start, design.canvas[:2], design.canvas[2:])
        size = placement.size
        if design.is_clustered:  # The real cells must stay out of the halos.
            halos = design.rules.get_halos(macros, orientation[macros])
            size[macros] += halos[:, :2] + halos[:, 2:]
        self.placer.place_nodes(nets, placement, size, self.schedule)


class MixedSizePlacer:
    """Places macros and clusters together. The macros may still overlap slightly.

    Args:
        design: the design as it is searched, which may be clustered.
        orientation: (nodes,), which the placer does not change.
        evenness: see `AdamSchedule`.
    """

    def __init__(self, design: Design, orientation: Array, evenness: float) -> None:
        self.design = design
        self.orientation = orientation
        self.schedule = _MIXED_SIZE_SCHEDULE._replace(evenness=evenness)
        self.movable_nodes = np.append(design.macros, design.floating)
        self.nets = build_oriented_nets(design, orientation).merge_duplicates().sort_by_degree()
        self.placer = AdamPlacer(design, self.movable_nodes)
        placement = Placement(design, design.centre, orientation)
        self.size = compute_padded_sizes(placement, design.macros)

    def place_nodes(self, rng: np.random.Generator, start: Placement | None = None) -> Placement:
        """Return a new global placement, from `start` or else from positions drawn from `rng`."""
        design = self.design
        schedule = self.schedule
        placement = Placement(design, design.centre.copy(), self.orientation.copy())
        normalized_centres = rng.uniform(*_RANDOM_START_RANGE, (len(self.movable_nodes), 2))
        placement.centre[self.movable_nodes] = design.origin + normalized_centres * design.extent
        if start is not None:
            placement.centre[self.movable_nodes] = start.centre[self.movable_nodes]
            schedule = schedule._replace(step_size=(_WARM_START_STEP_SIZE, schedule.step_size[1]))
        self.placer.place_nodes(self.nets, placement, self.size, schedule)
        return placement

    def relieve_congestion(
        self, placement: Placement, compute_increments: Callable[[Placement, Nets], Array | None]
    ) -> None:
        """Continue global placement, with higher weights on the nets that were recently congested.

        Args:
            placement: updated in place.
            compute_increments: returns each net's cost beyond its length, as a fraction of that
                length, (nets,); or None to stop. See `Objective.surcharges`.
        """
        step_sizes = _split_geometric_range(_CONGESTION_SCHEDULE.step_size)
        density_weights = _split_geometric_range(_CONGESTION_SCHEDULE.density_weight)
        total_increments = np.zeros(len(self.nets.weight))
        for step_size, density_weight in zip(step_sizes, density_weights, strict=True):
            increments = compute_increments(placement, self.nets)
            if increments is None:
                return
            total_increments = _WEIGHT_INCREMENT_DECAY * total_increments + increments
            nets = self.nets._replace(weight=self.nets.weight * (1 + total_increments))
            schedule = _CONGESTION_SCHEDULE._replace(
                step_size=step_size, density_weight=density_weight, evenness=self.schedule.evenness
            )
            self.placer.place_nodes(nets, placement, self.size, schedule)

    def compute_wirelength(self, placement: Placement) -> float:
        """Return the weighted HPWL of `placement`, with the placer's orientations."""
        return compute_total_hpwl(self.nets, placement.centre)

    def compute_initial_placement(self, rng: np.random.Generator, start_count: int) -> Array:
        """Return the macro centers of the best of `start_count` random starts drawn from `rng`.

        The result is (macros, 2), as fractions of the canvas.
        """
        design = self.design
        best = min((self.place_nodes(rng) for _ in range(start_count)), key=self.compute_wirelength)
        return (best.centre[design.macros] - design.origin) / design.extent


def _split_geometric_range(bounds: tuple[float, float]) -> list[tuple[float, float]]:
    """Split the range `bounds` into one (first, last) pair per congestion round."""
    return list(pairwise(np.geomspace(*bounds, _CONGESTION_ROUND_COUNT + 1).tolist()))
