"""Conversion between continuous placements and legal placements on a problem's action grid."""

from contextlib import suppress
from os import PathLike
from typing import NamedTuple

import numpy as np

from ..core.design import Placement
from ..core.errors import ChipplaceError, StrPath, check_type
from ..core.geometry import Array
from ..io.formats import load_placement
from ..macro_legalization.legalizer import legalize_corners, remove_overlaps
from .actions import encode_action
from .problem import Problem


class GridPlacement(NamedTuple):
    """A placement of the macros on an action grid.

    Attributes:
        corner: (macros, 2), the (col, row) of each footprint's lower-left cell.
        flip: (macros,), the flip bits relative to the problem's base orientations.
    """

    corner: Array
    flip: Array


def project_to_grid(problem: Problem, placement: Placement | StrPath) -> GridPlacement:
    """Return a legal placement on the grid of `problem` near `placement`, which may be a path.

    Flips are preserved. A macro that is rotated by 90 degrees reverts to its base orientation.
    """
    if isinstance(placement, str | PathLike):
        placement = load_placement(problem.design, placement)
    check_type("the placement", placement, Placement)
    if placement.design is not problem.netlist:
        placement = placement.of(problem.design)
    macros = placement.design.macros
    unplaced_macros = macros[~placement.placed[macros]]
    if len(unplaced_macros):
        raise ChipplaceError(
            f"the placement has {len(unplaced_macros)} macros without a position, "
            f"such as {placement.design.names[unplaced_macros[0]]!r}"
        )
    flips = compute_flips(problem, placement)
    return GridPlacement(_legalize_centres(problem, placement.centre[macros], flips), flips)


def compute_flips(problem: Problem, placement: Placement) -> Array:
    """Return the allowed flips, (macros,), from the orientations of `problem` to `placement`'s."""
    return problem.poses.compute_nearest_flips(placement.orientation[placement.design.macros])


def convert_grid_placement(problem: Problem, grid_placement: GridPlacement) -> Placement:
    """Convert `grid_placement` to a Placement of `problem.netlist`, with its clusters placed.

    Entries beyond the macro count are padding and are ignored. A corner of -1 means unplaced.
    """
    macros = problem.netlist.macros
    corners = grid_placement.corner[: len(macros)]
    flips = grid_placement.flip[: len(macros)]
    centres = np.where(corners < 0, np.nan, problem.grid.compute_centres(corners, flips))
    orientation = problem.clustered_design.orientation[macros] ^ flips if flips.any() else None
    return problem.clustered_design.complete_placement(centres, orientation)


def build_packed_placement(problem: Problem) -> GridPlacement:
    """Return a legal initial placement for `problem`, packed to keep the free area contiguous.

    If packing fails, the analytic initial placement is legalized instead, or fixed random positions
    if `problem` does not observe that placement.
    """
    corners = problem.grid.pack_largest_first()
    if corners is None:
        if problem.observes_initial_placement:
            centres = compute_analytic_centres(problem)
        else:
            centres = sample_centres(problem, np.random.default_rng(0))
        corners = _legalize_centres(problem, centres)
    return GridPlacement(corners, np.zeros(len(corners), np.int8))


def build_nearby_placement(problem: Problem, centres: Array) -> Placement:
    """Return a complete placement of `problem.netlist` with its macros near (macros, 2) `centres`.

    It is legal and on the grid. If legalization fails, the macros stay at `centres` instead.
    """
    with suppress(ChipplaceError):
        centres = problem.grid.compute_centres(_legalize_centres(problem, centres))
    return problem.clustered_design.complete_placement(centres)


def compute_analytic_centres(problem: Problem) -> Array:
    """Return the (macros, 2) centers of the analytic initial placement, in the design's units."""
    design = problem.netlist
    return design.origin + problem.clustered_design.initial_placement * design.extent


def sample_centres(problem: Problem, rng: np.random.Generator) -> Array:
    """Draw (macros, 2) centers from `rng`, uniformly where each macro is inside the canvas."""
    design = problem.design
    sizes = problem.macro_sizes
    return design.origin + sizes / 2 + rng.random(sizes.shape) * (design.extent - sizes)


def actions_for(problem: Problem, placement: Placement | StrPath) -> Array:
    """Encode a placement as the actions of a MacroPlace-v0 episode.

    Args:
        problem: the problem that defines the grid and the macro order.
        placement: a Placement, or the path of a placement file. If it is not legal on the grid, the
            episode ends at a legal placement near it.

    Returns:
        (macros,) int64, in the order of the episode.
    """
    corners, flips = project_to_grid(problem, placement)
    flips = (flips & problem.flips).astype(np.int64)
    grid = problem.grid
    return encode_action(flips, corners[:, 1], corners[:, 0], grid.rows, grid.cols)[problem.order]


def _legalize_centres(problem: Problem, centres: Array, flips: Array | int = 0) -> Array:
    """Return legal corners on the grid of `problem` for macros with `centres` and `flips`.

    If legalization fails, the macros are packed without regard to `centres`.

    Raises:
        ChipplaceError: if the packing fails too.
    """
    grid = problem.grid
    corners = legalize_corners(grid, remove_overlaps(grid, grid.compute_corners(centres, flips)))
    if corners is None:
        corners = grid.pack_largest_first()
    if corners is None:
        raise ChipplaceError(
            f"found no legal initial placement of {problem.design.name} on a "
            f"{grid.rows} x {grid.cols} grid: try a finer grid"
        )
    return corners
