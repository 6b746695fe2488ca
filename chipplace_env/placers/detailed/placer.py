"""Detailed placement: reducing the HPWL of legal cells by low-temperature simulated annealing."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

import numpy as np

from ...core.csr import compute_csr_offsets, group_by_row
from ...core.design import Placement
from ...core.geometry import Array, expand_boxes
from ...core.hpwl import Nets, build_oriented_nets
from ...core.sites import BLOCKED_SITE, SiteGrid, get_site_grid
from ...jit.rng import create_rng_state
from ..net_weighting import NetWeighting
from ..site_occupancy import SiteOccupancy, occupy_sites
from .annealing import anneal_band, synchronize_workspace
from .state import (
    MAX_MOVED_CELLS,
    Connectivity,
    DetailedPlacementState,
    MoveConstraints,
    ThreadWorkspace,
)

# Nets with more movable pins are ignored: they span the chip wherever one cell moves.
_MAX_NET_DEGREE = 256
_MOVES_PER_ROUND = 8  # per cell
_BIN_HEIGHT = 8  # rows; band boundaries are multiples of it, so that no two threads share a bin
_CELLS_PER_THREAD = 2000
_BAND_JITTER = 0.04  # the maximum random shift of the band boundaries, as a fraction of a band
_BAND_SAMPLE_SIZE = 2000  # the cells from which the band boundaries are estimated
# Temperatures are multiples of the cost of lengthening a net of median weight by one row height.
_INITIAL_TEMPERATURE = 0.6
_FINAL_TEMPERATURE = 0.1
_QUENCH_SLOPE = 8  # Over the last 1/8 of the run, the temperature also falls linearly to 0.
_KEEPOUT_TOLERANCE = 1e-3  # fraction of a site or row by which a cell may overlap a keepout box


class DetailedPlacer:
    """Anneals legal cells. Each thread takes a band of rows, and the bands shift between rounds.

    Args:
        placement: has the cells on legal sites. It is not modified.
        target_density: the fraction of a bin's free sites beyond which no move may fill it. It is
            raised to the overall utilization if that is higher.
        cores: the maximum number of threads.
    """

    def __init__(self, placement: Placement, target_density: float, cores: int) -> None:
        sites = get_site_grid(placement.design)
        self.sites = sites
        self.rng = np.random.default_rng(0)
        position = sites.compute_site_coordinates(placement).round()
        # Indexing the cells by position keeps neighbors close in memory.
        order = np.lexsort((position[:, 0], position[:, 1] // _BIN_HEIGHT))
        self.cell_order = order
        occupancy = SiteOccupancy(
            sites.build_occupancy(placement),
            position[order].astype(np.int32),
            sites.cell_footprints[order].astype(np.int32),
            sites.cell_class[order],
        )
        occupy_sites(occupancy, np.arange(len(order)))
        mirrored = (placement.orientation[sites.cell_nodes] & 1 & sites.can_mirror)[order]
        connectivity, pin_position, self.net_indices = _build_connectivity(sites, placement, order)
        origin = sites.design.origin
        rows = sites.rows
        rows = rows._replace(x=rows.x - origin[0], y=rows.y - origin[1], top=rows.top - origin[1])
        constraints = _build_constraints(sites, occupancy, order, target_density)
        self.state = DetailedPlacementState(rows, occupancy, mirrored, connectivity, constraints)
        thread_count = min(cores, len(order) // _CELLS_PER_THREAD + 1)
        self.workspaces = [self._allocate_workspace(pin_position) for _ in range(thread_count)]

    def _allocate_workspace(self, pin_position: Array) -> ThreadWorkspace:
        """Return a workspace with a copy of `pin_position`, (pins, 2), and a new random stream."""
        connectivity = self.state.connectivity
        max_affected_nets = MAX_MOVED_CELLS * int(np.diff(connectivity.pin_start).max()) + 1
        return ThreadWorkspace(
            pin_position.copy(),
            np.zeros_like(connectivity.weight),
            affected_nets=np.zeros(max_affected_nets, np.uint32),
            new_length=np.zeros(max_affected_nets, np.float32),
            is_affected=np.zeros(len(connectivity.weight), bool),
            move=np.zeros((MAX_MOVED_CELLS, 4), np.int32),
            rng_state=create_rng_state(self.rng),
        )

    def anneal_cells(
        self, update_progress: Callable[[int], float], net_weighting: NetWeighting | None = None
    ) -> None:
        """Run rounds of annealing until the progress reaches 1, and then one at zero temperature.

        Args:
            update_progress: takes the moves per cell so far, and returns the progress from 0 to 1.
            net_weighting: updates the net weights before each round but the last.
        """
        weight = self.state.connectivity.weight
        median_weight = float(np.median(weight)) if len(weight) else 0.0
        temperature_unit = self.state.rows.height * median_weight
        progress = 0.0
        round_count = 0
        with ThreadPoolExecutor(len(self.workspaces)) as pool:
            while progress < 1:
                if net_weighting:
                    workspace = self.workspaces[0]
                    weight[weight == 0] = 1  # so that dividing a weighted length recovers the HPWL
                    synchronize_workspace(self.state, workspace)
                    weight[:] = net_weighting.weights(
                        self.net_indices, workspace.net_length / weight
                    )
                decay = (_FINAL_TEMPERATURE / _INITIAL_TEMPERATURE) ** progress
                quench = min(_QUENCH_SLOPE * (1 - progress), 1)
                self._run_round(pool, temperature_unit * _INITIAL_TEMPERATURE * decay * quench)
                round_count += 1
                progress = update_progress(_MOVES_PER_ROUND * round_count)
            self._run_round(pool, 0.0)

    def _sample_band_boundaries(self) -> list[int]:
        """Return (threads + 1) row indices that divide the cells about equally, with jitter."""
        band_count = len(self.workspaces)
        cell_row = self.state.occupancy.position[:, 1]
        jitter = self.rng.uniform(-_BAND_JITTER, _BAND_JITTER)
        quantiles = (np.arange(1, band_count) + jitter) / band_count
        sampled_rows = cell_row[:: len(cell_row) // _BAND_SAMPLE_SIZE + 1]
        bin_rows = (np.quantile(sampled_rows, quantiles) / _BIN_HEIGHT).round().astype(int)
        return [0, *(_BIN_HEIGHT * bin_rows).tolist(), len(self.state.rows.y)]

    def _run_round(self, pool: ThreadPoolExecutor, temperature: float) -> None:
        """Anneal one band of rows on each thread of `pool`, at `temperature`."""
        state = self.state
        boundaries = self._sample_band_boundaries()
        cell_row = state.occupancy.position[:, 1]
        cell_height = state.occupancy.size[:, 1]
        band_cells = [
            np.flatnonzero((cell_row >= first_row) & (cell_row + cell_height <= end_row))
            for first_row, end_row in pairwise(boundaries)
        ]

        def run_band(workspace: ThreadWorkspace, cells: Array, first: int, end: int) -> None:
            """Anneal `cells` within the rows `first:end`, using `workspace`."""
            anneal_band(state, workspace, cells, first, end, _MOVES_PER_ROUND, temperature)

        list(pool.map(partial(synchronize_workspace, state), self.workspaces))
        list(pool.map(run_band, self.workspaces, band_cells, boundaries, boundaries[1:]))

    def write_positions(self, placement: Placement) -> None:
        """Write the cells' current positions and orientations to `placement`."""
        inverse_order = np.argsort(self.cell_order)
        position = self.state.occupancy.position[inverse_order]
        self.sites.move_cells_to_sites(placement, position, self.state.mirrored[inverse_order])


def _build_connectivity(
    sites: SiteGrid, placement: Placement, order: Array
) -> tuple[Connectivity, Array, Array]:
    """Build the nets of the cells `sites.cell_nodes[order]`, with fixed pins from `placement`.

    Returns:
        The connectivity; the pin positions, (pins, 2) float32 from the canvas origin, of which only
        the fixed pins' are set; and the design's index of each net.
    """
    design = sites.design
    cells = sites.cell_nodes[order]
    orientation = placement.orientation.copy()
    orientation[cells] = 0
    node_cell = np.full(len(orientation), -1)
    node_cell[cells] = np.arange(len(cells))
    nets = build_oriented_nets(design, orientation)
    net_count = len(nets.weight)
    pin_net = nets.compute_pin_nets()
    pin_cell = node_cell[nets.node]  # -1 for a fixed pin
    movable_degree = np.bincount(pin_net[pin_cell >= 0], minlength=net_count)
    degree = np.diff(nets.start)

    # Select the nets that a move can change, and sort them by their highest cell index.
    is_selected = (movable_degree > 0) & (movable_degree <= _MAX_NET_DEGREE)
    is_selected &= (degree > 1) & (nets.weight > 0)
    net_indices = np.flatnonzero(is_selected)
    last_cell = np.maximum.reduceat(np.append(pin_cell, -1), nets.start[:-1])
    net_indices = net_indices[np.argsort(last_cell[net_indices], kind="stable")]
    net_rank = np.full(net_count, -1)
    net_rank[net_indices] = np.arange(len(net_indices))

    # A net with fixed pins ends in the two corners of their bounding box.
    has_fixed_pins = (degree > movable_degree)[net_indices]
    net_start = compute_csr_offsets(movable_degree[net_indices] + 2 * has_fixed_pins)
    fixed_boxes = _compute_fixed_pin_boxes(placement, nets, pin_net, pin_cell < 0)
    fixed_boxes = fixed_boxes[net_indices[has_fixed_pins]]
    net_end = net_start[1:][has_fixed_pins]
    pin_position = np.zeros((net_start[-1], 2), np.float32)
    pin_position[net_end - 2] = fixed_boxes[:, 0]
    pin_position[net_end - 1] = fixed_boxes[:, 1]

    # List the movable pins cell by cell, each with its index in `pin_position`.
    pins = np.flatnonzero((pin_cell >= 0) & (net_rank[pin_net] >= 0))
    index_in_net = np.arange(len(pins)) - np.searchsorted(pin_net[pins], pin_net[pins])
    pin_index = net_start[net_rank[pin_net[pins]]] + index_in_net
    pin_start, cell_major_order = group_by_row(pin_cell[pins], len(cells))
    pins = pins[cell_major_order]
    has_offset_pins = np.bincount(pin_cell[pins], np.abs(nets.offset[pins, 0]), len(cells)) > 0
    connectivity = Connectivity(
        net_start=net_start.astype(np.uint32),
        weight=nets.weight[net_indices].astype(np.float32),
        pin_start=pin_start.astype(np.uint32),
        pin=pin_index[cell_major_order].astype(np.uint32),
        net=net_rank[pin_net[pins]].astype(np.uint32),
        offset=nets.offset[pins].astype(np.float32),
        half_size=(design.size[cells] / 2).astype(np.float32),
        is_mirrorable=sites.can_mirror[order] & has_offset_pins,
    )
    return connectivity, pin_position, net_indices


def _compute_fixed_pin_boxes(
    placement: Placement, nets: Nets, pin_net: Array, is_fixed: Array
) -> Array:
    """Return (nets, 2, 2): the lower and upper corner around the fixed pins of each of `nets`.

    The corners are those in `placement`, relative to the canvas origin. `pin_net` and `is_fixed`
    are (pins,).
    """
    boxes = np.tile([[np.inf] * 2, [-np.inf] * 2], (len(nets.weight), 1, 1))
    position = (placement.centre[nets.node] + nets.offset - placement.design.origin)[is_fixed]
    np.minimum.at(boxes[:, 0], pin_net[is_fixed], position)
    np.maximum.at(boxes[:, 1], pin_net[is_fixed], position)
    return boxes


def _build_constraints(
    sites: SiteGrid, occupancy: SiteOccupancy, order: Array, target_density: float
) -> MoveConstraints:
    """Return the constraints on the cells `sites.cell_nodes[order]` in `occupancy`.

    `target_density` is as in `DetailedPlacer`.
    """
    design, rows = sites.design, sites.rows
    cell_region = design.rules.region_index[sites.cell_nodes[order]]
    if not design.floorplan.regions:
        cell_region = cell_region[:0]
    tolerance = _KEEPOUT_TOLERANCE * np.tile([rows.site_width, rows.height], 2)
    region_keepouts = [
        expand_boxes(design.rules.compute_keepout_boxes(region, enforce_guides=False), -tolerance)
        for region in range(len(design.floorplan.regions) + 1)
    ]
    keepout_start = compute_csr_offsets([len(boxes) for boxes in region_keepouts])
    keepout_boxes = np.vstack(region_keepouts) - np.tile(design.origin, 2)

    bin_width = max(round(_BIN_HEIGHT * rows.height / rows.site_width), 1)
    bin_size = bin_width, _BIN_HEIGHT
    bin_capacity = np.zeros((0, 0), np.int64)
    if target_density < 1 or len(design.floorplan.screens):
        bin_capacity = _compute_bin_capacity(sites, occupancy, bin_size, target_density)
    return MoveConstraints(cell_region, keepout_start, keepout_boxes, bin_capacity, bin_size)


def _compute_bin_capacity(
    sites: SiteGrid, occupancy: SiteOccupancy, bin_size: tuple[int, int], target_density: float
) -> Array:
    """Return how many more of `sites` the cells in `occupancy` may take in each bin of `bin_size`.

    The limit is `target_density`, or that of a partial blockage. A bin over its limit gets 0, so
    that its usage never exceeds the initial one.
    """
    owner, position, size, _ = occupancy
    cell_area = size.prod(axis=1)
    target_density = max(target_density, cell_area.sum() / np.count_nonzero(owner != BLOCKED_SITE))
    max_usage = np.where(owner == BLOCKED_SITE, np.float32(0), np.float32(target_density))
    partial_blockages = sites.design.floorplan.screens
    for empty_fraction in np.unique(partial_blockages[:, 4]).tolist():
        coverage = np.zeros(owner.shape, np.int8)
        sites.block_boxes(coverage, partial_blockages[partial_blockages[:, 4] == empty_fraction])
        np.minimum(max_usage, 1 - empty_fraction, out=max_usage, where=coverage == BLOCKED_SITE)
    for axis, step in enumerate(bin_size[::-1]):  # Sum the sites of each bin.
        max_usage = np.add.reduceat(max_usage, np.arange(0, max_usage.shape[axis], step), axis)
    capacity = max_usage.round().astype(np.int64)
    bin_row = position[:, 1] // bin_size[1]
    bin_column = (position[:, 0] + size[:, 0] // 2) // bin_size[0]
    np.subtract.at(capacity, (bin_row, bin_column), cell_area)
    return np.maximum(capacity, 0)
