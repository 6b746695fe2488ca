"""A design as episodes and searches see it, and conversions to and from the flat design."""

from functools import cached_property

import numpy as np

from ..core.design import Design, Placement
from ..core.geometry import Array
from ..core.hpwl import compute_wirelength
from ..core.io_pin_placement import place_io_pins
from .cell_flow import CellPlacementFlow, check_macros_placed, snap_to_manufacturing_grid
from .cluster_placers import ClusterPlacer, MixedSizePlacer
from .clustering import cluster_cells

# The number of random starts is a budget of nodes divided by the movable node count, up to a limit.
_INITIAL_NODE_BUDGET = 2000
_MAX_INITIAL_STARTS = 4
_EXTRA_NODE_BUDGET = 8000
_MAX_EXTRA_STARTS = 7


class ClusteredDesign:
    """A flat design, and its version with macros and a bounded number of cells or clusters.

    Args:
        design: the flat design.
        orientation: (macros,), the initial macro orientations.
        evenness: how widely the cells spread: see `AdamSchedule`.
        merge_nets: see `cluster_cells`.

    Attributes:
        clustered_design: `design` itself, unless that has so many cells that they are clustered.
        orientation: (nodes,), the initial orientation of each node of `clustered_design`.
    """

    def __init__(
        self, design: Design, orientation: Array, evenness: float, merge_nets: bool
    ) -> None:
        self.design = design
        self.evenness = evenness
        self.clustering = cluster_cells(design, orientation, merge_nets)
        self.clustered_design = self.clustering.design
        self.orientation = self.clustered_design.orientation.copy()
        self.orientation[self.clustered_design.macros] = orientation

    @cached_property
    def cluster_placer(self) -> ClusterPlacer | None:
        """The placer of the movable cells or clusters, or None if there are none."""
        if not len(self.clustered_design.floating):
            return None
        return ClusterPlacer(self.clustered_design, self.orientation, self.evenness)

    @cached_property
    def mixed_size_placer(self) -> MixedSizePlacer:
        """The placer that moves macros and clusters together."""
        return MixedSizePlacer(self.clustered_design, self.orientation, self.evenness)

    @cached_property
    def initial_placement(self) -> Array:
        """(macros, 2): the centers from an analytic placement, as fractions of the canvas.

        The macros may overlap.
        """
        placer = self.mixed_size_placer
        start_count = int(
            np.clip(_INITIAL_NODE_BUDGET // len(placer.movable_nodes), 1, _MAX_INITIAL_STARTS)
        )
        return placer.compute_initial_placement(np.random.default_rng(0), start_count)

    @cached_property
    def best_initial_placement(self) -> Array:
        """(macros, 2): the best of `initial_placement` and further random starts.

        Each is scored by its wirelength after the clusters are placed again. Without clusters this
        is `initial_placement`.
        """
        if not self.cluster_placer:
            return self.initial_placement
        rng = np.random.default_rng(1)
        placer = self.mixed_size_placer
        start_count = min(_EXTRA_NODE_BUDGET // len(placer.movable_nodes), _MAX_EXTRA_STARTS)
        candidates = [placer.compute_initial_placement(rng, 1) for _ in range(start_count)]
        return min(
            [self.initial_placement, *candidates],
            key=lambda centres: compute_wirelength(self.complete_normalized_placement(centres)),
        )

    def complete_normalized_placement(self, normalized_centres: Array) -> Placement:
        """Call `complete_placement` on `normalized_centres`, (macros, 2) canvas fractions."""
        return self.complete_placement(
            self.clustered_design.origin + normalized_centres * self.clustered_design.extent
        )

    def complete_placement(self, centres: Array, orientation: Array | None = None) -> Placement:
        """Return a placement of `clustered_design` with its clusters and IO pins placed.

        Args:
            centres: (macros, 2), in the design's units. If any is not finite, the clusters and the
                unplaced IO pins get no position.
            orientation: (macros,), or None for the initial orientations.
        """
        design = self.clustered_design
        placement = Placement(design, design.centre.copy(), self.orientation.copy())
        placement.centre[design.macros] = centres
        if orientation is not None:
            placement.orientation[design.macros] = orientation
            placement = placement.of(design)  # The constructor validates the orientations.
        placement.centre[design.followers] = np.nan
        if len(design.followers) and np.isfinite(centres).all():
            if self.cluster_placer:
                self.cluster_placer.place_clusters(placement)
            place_io_pins(placement)
        return placement

    def uncluster_placement(self, placement: Placement) -> Placement:
        """Return a flat placement, each cell at a random point of its cluster in `placement`."""
        design = self.design
        cells = design.floating
        node_index = self.clustering.node_index
        flat = Placement(design, placement.centre[node_index], placement.orientation[node_index])
        if self.clustered_design is not design:
            flat.orientation[cells] = design.orientation[cells]
            relative_offset = np.random.default_rng(0).uniform(-0.5, 0.5, (len(cells), 2))
            flat.centre[cells] += relative_offset * self.clustered_design.size[node_index[cells]]
            flat.centre[cells] = np.clip(flat.centre[cells], design.canvas[:2], design.canvas[2:])
        return flat

    def flatten_placement(self, placement: Placement) -> Placement:
        """Convert the clustered `placement` to a flat one, with cells spread but not legalized."""
        flat = self.uncluster_placement(placement)
        if self.clustered_design is not self.design and placement.placed.all():
            flat = CellPlacementFlow(spread_evenly=self.evenness > 0).spread_cells(flat)
        return snap_to_manufacturing_grid(flat)

    def cluster_placement(self, placement: Placement) -> Placement:
        """Convert the flat `placement` to a clustered one, each cluster at the mean of its cells.

        If `placement` does not position all the cells itself, the cluster placer positions them.

        Raises:
            ChipplaceError: if a macro has no position.
        """
        placement = placement.of(self.design)
        check_macros_placed("the starting placement", placement)
        macros = self.design.macros
        result = self.complete_placement(placement.centre[macros], placement.orientation[macros])
        if placement.own_cells and placement.placed.all():
            node_index = self.clustering.node_index
            clusters = self.clustered_design.floating
            sums = np.column_stack(
                [np.bincount(node_index, coordinate) for coordinate in placement.centre.T]
            )
            result.centre[clusters] = (sums / np.bincount(node_index)[:, None])[clusters]
            place_io_pins(result)
        return result
