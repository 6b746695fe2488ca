"""The Problem: a design with an objective, action grid, macro order and orientation mode."""

import inspect
import math
import zlib
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..core import limits
from ..core.design import Design, Placement
from ..core.errors import ChipplaceError, StrPath, check_choice, check_non_negative
from ..core.geometry import RELATIVE_TOLERANCE, Array
from ..core.sites import has_cell_rows
from ..costs.capabilities import Capabilities
from ..costs.incremental import Incremental
from ..costs.registry import ObjectiveLike, resolve_objective
from ..designs.loading import load_design
from ..macro_legalization.orientation_selection import choose_orientations
from ..macro_legalization.placement_grid import MacroOrientations
from ..placers.clustered_design import ClusteredDesign
from .graph import MacroConnectivity
from .grid import ActionGrid, GridLike, build_action_grid, parse_grid_shape
from .order import OrderLike, compute_order, parse_order


class Rules(NamedTuple):
    """The options of a Problem as they were requested, before any automatic choice.

    Attributes:
        grid: (rows, cols), or None for an automatic grid.
        order: the name of a rule, a list of macro indices, or None for the default.
        orientation: "N", "file" or "action".
        initial_placement: "analytic" or "none".
    """

    grid: GridLike
    order: OrderLike | None
    orientation: str
    initial_placement: str = "analytic"


class Problem:
    """The input of an environment or an agent: a design, an objective and the placement rules.

    Everything derived from these is computed on first use and cached, so environments and agents
    that share a Problem share that work.

    Args:
        design: a name, a path or a Design.
        grid: the number of cells along each side, or (rows, cols). By default it is automatic.
        objective: "wirelength", "proxy", "timing", "tracks", `module:name`, an Objective, or a
            function of a design and a placement. By default it is `design.default_objective`.
        upper_bound: if `objective` is a function, the maximum cost of a legal placement.
        order: "connected", "degree", "area", "net-area", or a list of macro names or indices.
        orientation: "N", "file" for the input orientations, or "action" to let the agent flip.
        initial_placement: "analytic", or "none" to replace everything in the observation that
            derives from an analytic placement by a constant. Costs are the same with either.
        **load_options: passed to `load_design`.
    """

    # The API reference lists every member that has a docstring, so internal ones have a comment.

    def __init__(
        self,
        design: Design | StrPath = "tutorial",
        *,
        grid: GridLike = None,
        objective: ObjectiveLike = None,
        upper_bound: float | None = None,
        order: OrderLike | None = None,
        orientation: str | None = None,
        initial_placement: str = "analytic",
        **load_options: Any,
    ) -> None:
        check_option_names(load_options)
        if orientation is not None:
            check_choice("orientation", orientation, ("N", "file", "action"))
        check_choice("initial_placement", initial_placement, ("analytic", "none"))
        self.design = design = load_design(design, **load_options)
        if orientation is None:
            orientation = "file" if design.floorplan.macro_rules else "N"
        if not has_cell_rows(design) or not len(design.floating):
            self._check_has_macros()
        limits.check_limit(limits.MACRO_COUNT, len(design.macros), design.name)
        self.objective = resolve_objective(objective, design, upper_bound)
        explicit_order = None if order is None else parse_order(design, order)
        if explicit_order is not None:
            order = explicit_order.tolist()
        grid_shape = None if grid is None else parse_grid_shape(grid)
        self.rules = Rules(grid_shape, order, orientation, initial_placement)

    def _check_has_macros(self) -> None:
        """Raise ChipplaceError if the design has no movable macro."""
        if not len(self.design.macros):
            raise ChipplaceError(f"{self.design.name} has no movable macro to place")

    def varied(self, **rules: Any) -> "Problem":
        """Return a copy with the `grid` or `order` in `rules`, sharing unaffected cached data."""
        if invalid_names := rules.keys() - {"grid", "order"}:
            raise ChipplaceError(f"varied takes only grid and order, got {min(invalid_names)!r}")
        problem = Problem(self.design, objective=self.objective, **self.rules._asdict() | rules)
        problem.poses = self.poses
        problem.clustered_design = self.clustered_design
        problem.connectivity = self.connectivity
        if "grid" not in rules and "grid" in vars(self):
            problem.grid = self.grid
        return problem

    @cached_property
    def capabilities(self) -> Capabilities:
        # The objective's properties and fast paths.
        return self.objective.capabilities

    @property
    def can_move_clusters(self) -> bool:
        # Whether an agent's cluster positions are kept, and the cost alone separates the clusters.
        # Without a density penalty, overlapping them would minimize the cost, so the cluster placer
        # places them instead.
        return self.capabilities.penalizes_density

    @property
    def spreads_cells_evenly(self) -> bool:
        # Whether placers spread cells over the whole canvas, instead of packing them.
        return self.capabilities.penalizes_density

    @property
    def relieves_congestion(self) -> bool:
        # Whether an analytic placement is followed by passes with the objective's net weights.
        return self.capabilities.penalizes_density

    @property
    def is_start_sensitive(self) -> bool:
        # Whether a local search depends on its initial placement, and so gains from selecting one.
        # A density penalty keeps large macros from crossing the canvas.
        return self.capabilities.penalizes_density

    @property
    def observes_initial_placement(self) -> bool:
        # Whether the observation may depend on the analytic placements of `clustered_design`.
        return self.rules.initial_placement == "analytic"

    @cached_property
    def poses(self) -> MacroOrientations:
        """The macros' base orientations, before flips. Raises ChipplaceError if they cannot fit."""
        self._check_has_macros()
        requested_orientation = self.design.orientation[self.design.macros]
        if self.rules.orientation != "file":
            requested_orientation = np.zeros_like(requested_orientation)
        return choose_orientations(self.design, requested_orientation)

    @property
    def macro_sizes(self) -> Array:
        """(macros, 2) float64: widths and heights in the base orientations, in design units."""
        return self.poses.sizes

    @cached_property
    def clustered_design(self) -> ClusteredDesign:
        # The design's clustering, and the placers of its clusters.
        density_uniformity = float(self.spreads_cells_evenly)
        merge_nets = self.capabilities.can_merge_nets
        return ClusteredDesign(self.design, self.poses.orientation, density_uniformity, merge_nets)

    @property
    def netlist(self) -> Design:
        """The Design that episodes and searches use: `design`, clustered if it has many cells."""
        return self.clustered_design.clustered_design

    @cached_property
    def connectivity(self) -> MacroConnectivity:
        # The nets and graphs between the macros.
        return MacroConnectivity(self.clustered_design)

    @cached_property
    def grid(self) -> ActionGrid:
        """The action grid: its `rows`, `cols`, and `pitch`, (2,) float64 in the design's units."""
        return build_action_grid(self.poses, self.rules.grid)

    @cached_property
    def order(self) -> Array:
        """(macros,) int64: the placement order of an episode, as indices into `design.macros`."""
        # Paths through clusters did not improve the orders, so only the direct nets are used.
        return compute_order(self.design, self.connectivity.direct_graph, self.requested_order)

    @property
    def requested_order(self) -> OrderLike:
        # The `order` option, with its default filled in.
        return "connected" if self.rules.order is None else self.rules.order

    @property
    def order_name(self) -> str:
        """The name of the order's rule; for an explicit list, "listed-" and a checksum of it."""
        order = self.requested_order
        if isinstance(order, str):
            return order
        return f"listed-{zlib.crc32(repr(order).encode()):08x}"

    @property
    def mirrors(self) -> int:
        """The flip count along each axis: 2 if `orientation="action"`, and otherwise 1."""
        return 2 if self.rules.orientation == "action" else 1

    @cached_property
    def flips(self) -> Array:
        """(macros,) integers: the mask of the flip bits that an action may set for each macro."""
        return self.poses.flip_masks * (self.mirrors > 1)

    @property
    def wire_scale(self) -> Array:
        """(macros,) float64: the factor that converts each macro's wire map to design units."""
        return self.connectivity.max_added_wirelength

    @cached_property
    def upper_bound(self) -> float:
        """An upper bound on the cost of a legal placement, in the objective's units."""
        bound = check_non_negative("upper_bound", self.objective.upper_bound(self.netlist))
        if not bound:
            raise ChipplaceError(f"upper_bound must be positive, got {bound}")
        return bound

    def cost(self, placement: Placement) -> float:
        """Return the objective's cost of `placement`, a legal placement of `netlist`.

        Raises:
            ChipplaceError: if the cost is not finite, or exceeds `upper_bound`.
        """
        return self.check_cost_bound(self.objective(placement))

    def create_incremental(self, start: Placement) -> Incremental:
        # Return the objective's evaluator of the moves of a search that begins at `start`.
        return self.capabilities.incremental_class(self.objective, start)

    def check_cost_bound(self, cost: float) -> float:
        # Return `cost` as a float, after checking that it is finite and within `upper_bound`.
        if not -math.inf < cost <= self.upper_bound * (1 + RELATIVE_TOLERANCE):
            raise ChipplaceError(
                f"the objective returned {cost}, but a cost must be finite and at most "
                f"upper_bound={self.upper_bound}"
            )
        return float(cost)

    def __getstate__(self) -> dict[str, Any]:
        # The bound methods in `capabilities` would be unpickled by name, as the inherited ones.
        return {name: value for name, value in vars(self).items() if name != "capabilities"}

    def __deepcopy__(self, memo: object) -> "Problem":
        return self

    def __repr__(self) -> str:
        return f"<Problem: {self.capabilities.label} of {self.design.name}>"


def check_option_names(options: dict[str, Any]) -> None:
    """Raise ChipplaceError if a key of `options` is no parameter of Problem or `load_design`."""
    valid_names = {
        *inspect.signature(Problem).parameters,
        *inspect.signature(load_design).parameters,
    } - {"load_options"}
    unknown_names = options.keys() - valid_names
    if unknown_names:
        raise ChipplaceError(f"unknown option {min(unknown_names)!r}")


def as_problem(design: "Problem | Design | StrPath", **options: Any) -> Problem:
    """Return `design` if it is a Problem, and otherwise `Problem(design, **options)`.

    Raises:
        ChipplaceError: if `options` are passed together with a Problem.
    """
    if not isinstance(design, Problem):
        return Problem(design, **options)
    if options:
        raise ChipplaceError(
            f"the option {min(options)} cannot be used with an existing Problem: "
            "pass it to the Problem's constructor"
        )
    return design
