"""Selection of macro orientations, and of soft constraints, under which a design is feasible."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..core.design import Design
from ..core.errors import ChipplaceError
from ..core.geometry import ORIENTATION_CODES, SWAP_XY, Array
from ..core.sites import has_cell_rows
from .feasibility import (
    describe_area_infeasibility,
    describe_shape_infeasibility,
    find_unplaceable_macros,
)
from .fine_grid import build_fine_grid, is_packable
from .placement_grid import MacroOrientations, PlacementGrid

GridBuilder = Callable[[MacroOrientations], PlacementGrid]

# XOR masks to try on an orientation: none, the flips, the rotations, then rotations with a flip.
_ORIENTATION_CHANGES = (0, 1, 2, 3, 5, 6, 4, 7)
_MAX_RANDOM_TRIALS = 24
_RANDOM_TRIAL_MACRO_BUDGET = 2000  # Limits the number of random trials times the macro count.
_MAX_ROTATION_PROBABILITY = 0.8  # Reached by the last random trial; the first has 0.
_UNFLIPPED_TRIAL_COUNT = 3  # Random flips are applied only after this many trials.
_COARSE_GRID_SIDE = 128  # A soft constraint is retained only if the macros pack on such a grid.

# The provenance notes that record a dropped soft constraint.
_SLIVER_NOTE = "slivers are allowed"
_SOFT_BLOCKAGE_NOTE = "macros may lie on soft blockages"


def choose_orientations(design: Design, requested_orientation: Array) -> MacroOrientations:
    """Return `requested_orientation`, (macros,), changed where it is forbidden or does not fit.

    Raises:
        ChipplaceError: if `design` is infeasible in every orientation that is tried.
    """
    if not design.floorplan.macro_rules:
        cause = describe_area_infeasibility(design) if has_cell_rows(design) else ""
        if cause:
            raise ChipplaceError(f"{design.name} cannot fit: {cause}")
        return MacroOrientations(design, requested_orientation)

    cause = describe_area_infeasibility(design)
    if not cause:
        fallback = None  # The first candidate that does not pack, but is not provably infeasible.
        for grid in _generate_candidate_grids(design, requested_orientation, build_fine_grid):
            if is_packable(grid):
                return grid.macro_orientations
            shape_cause = describe_shape_infeasibility(grid)
            cause = cause or shape_cause
            if not fallback and not shape_cause:
                fallback = grid.macro_orientations
        if fallback:
            return fallback
    raise ChipplaceError(f"{design.name} cannot fit: {cause}")


def _generate_candidate_grids(
    design: Design, requested_orientation: Array, build_grid: GridBuilder
) -> Iterator[PlacementGrid]:
    """Yield `build_grid` of candidate orientations for the macros of `design`, best first.

    The first candidate is `requested_orientation`, (macros,), with N where that is forbidden. In
    the others, the rotatable macros are all landscape, all portrait, or rotated at random.
    """
    rules = design.rules
    macros = design.macros
    allowed_orientation = requested_orientation * rules.is_orientation_allowed(
        macros, requested_orientation
    )
    first_grid = _reorient_unplaceable_macros(
        MacroOrientations(design, allowed_orientation), build_grid
    )
    yield first_grid

    base_orientation = first_grid.macro_orientations.orientation
    width, height = first_grid.sizes.T
    rotated_orientation = np.where(
        base_orientation < SWAP_XY, ORIENTATION_CODES["W"], ORIENTATION_CODES["N"]
    ).astype(np.int8)
    can_rotate = rules.is_orientation_allowed(macros, rotated_orientation) & (width != height)
    has_region = rules.region_index[macros] > 0

    rng = np.random.default_rng(0)
    rotation_masks = [width < height, width > height] if can_rotate.any() else []
    if (can_rotate | has_region).any():
        trial_count = min(_MAX_RANDOM_TRIALS, _RANDOM_TRIAL_MACRO_BUDGET // len(macros))
        for probability in np.linspace(0, _MAX_ROTATION_PROBABILITY, trial_count):
            rotation_masks.append(rng.random(len(macros)) < probability)

    for trial_index, rotation_mask in enumerate(rotation_masks):
        orientation = np.where(can_rotate & rotation_mask, rotated_orientation, base_orientation)
        flips = rng.integers(4, size=len(macros), dtype=np.int8) * has_region
        if trial_index >= _UNFLIPPED_TRIAL_COUNT:
            orientation ^= flips & rules.compute_flip_masks(macros, orientation)
        # A macro with a locked flip needs less of its region than one that may take any flip.
        candidate = MacroOrientations(design, orientation, is_flip_locked=has_region)
        yield _reorient_unplaceable_macros(candidate, build_grid)


def _reorient_unplaceable_macros(
    macro_orientations: MacroOrientations, build_grid: GridBuilder
) -> PlacementGrid:
    """Return `build_grid(macro_orientations)`, after reorienting macros that have no position."""
    design = macro_orientations.design
    grid = build_grid(macro_orientations)
    is_unplaceable = find_unplaceable_macros(grid)
    if not is_unplaceable.any():
        return grid

    orientation = macro_orientations.orientation
    is_flip_locked = macro_orientations.is_flip_locked | is_unplaceable
    for change in _ORIENTATION_CHANGES:
        alternative = macro_orientations.orientation ^ np.int8(change)
        is_changed = is_unplaceable & design.rules.is_orientation_allowed(
            design.macros, alternative
        )
        trial_orientation = np.where(is_changed, alternative, orientation)
        trial_grid = build_grid(MacroOrientations(design, trial_orientation, is_flip_locked))
        is_resolved = is_unplaceable & ~find_unplaceable_macros(trial_grid)
        orientation = np.where(is_resolved, trial_orientation, orientation)
        is_unplaceable = is_unplaceable & ~is_resolved
    needs_lock = find_unplaceable_macros(build_grid(MacroOrientations(design, orientation)))
    return build_grid(
        MacroOrientations(design, orientation, macro_orientations.is_flip_locked | needs_lock)
    )


def drop_infeasible_soft_constraints(design: Design) -> Design:
    """Return `design` without the soft constraints that prevent its macros from being packed.

    The sliver rule, each guide and the soft blockages are retained greedily, in that order. Each
    dropped constraint is recorded in `provenance.notes`.
    """
    floorplan = design.floorplan
    # Keyed by the note that records dropping the constraint. The value is a guide's Region.
    soft_constraints: dict[str, Any] = {}
    if floorplan.sliver:
        soft_constraints[_SLIVER_NOTE] = None
    for region in floorplan.regions:
        if region.kind == "guide":
            soft_constraints[f"the guide {region.name!r} is ignored"] = region
    if len(floorplan.avoided):
        soft_constraints[_SOFT_BLOCKAGE_NOTE] = None

    def retain_constraints(keys: list[str]) -> Design:
        """Return the design with only the soft constraints that have these `keys`."""
        retained_ids = {id(soft_constraints[key]) for key in keys}
        regions = tuple(
            region
            for region in floorplan.regions
            if region.kind != "guide" or id(region) in retained_ids
        )
        return design.with_floorplan(
            sliver=floorplan.sliver if _SLIVER_NOTE in keys else 0.0,
            regions=regions,
            avoided=floorplan.avoided if _SOFT_BLOCKAGE_NOTE in keys else floorplan.avoided[:0],
        )

    if not soft_constraints or not len(design.macros) or _is_packable_on_coarse_grid(design):
        return design
    retained_keys: list[str] = []
    for key in soft_constraints:
        if _is_packable_on_coarse_grid(retain_constraints([*retained_keys, key])):
            retained_keys.append(key)
    notes = [f"{key}, for lack of room" for key in soft_constraints if key not in retained_keys]
    relaxed_design = retain_constraints(retained_keys)
    return relaxed_design.with_provenance(notes=(*design.provenance.notes, *notes))


def _is_packable_on_coarse_grid(design: Design) -> bool:
    """Return whether `design` has enough area, and packs on a coarse grid in some orientation."""

    def build_coarse_grid(macro_orientations: MacroOrientations) -> PlacementGrid:
        pitch = (design.extent - design.floorplan.sliver) / _COARSE_GRID_SIDE
        return PlacementGrid(macro_orientations, pitch)

    grids = _generate_candidate_grids(design, design.orientation[design.macros], build_coarse_grid)
    return not describe_area_infeasibility(design) and any(map(is_packable, grids))
