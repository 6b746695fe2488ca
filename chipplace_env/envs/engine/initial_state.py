"""Kernels that set up the initial placement of a refinement episode."""

import numpy as np

from ...core.geometry import Array
from ...jit.decorators import copy_array, inline_kernel, kernel
from ...jit.rng import sample_integer
from .design_arrays import DesignArrays, RefinementArrays
from .macro_updates import add_macro_pins, occupy_cells, release_cells, write_cell_mask
from .state import PLACEMENT_OVERRIDE, RefinementState, State


@kernel
def apply_initial_placement(
    arrays: DesignArrays,
    refinement_arrays: RefinementArrays,
    state: State,
    refinement_state: RefinementState,
    env_index: int,
) -> None:
    """Place all macros of an episode that has just been cleared.

    Args:
        arrays: the stacked designs.
        refinement_arrays: supplies the default initial placement, and whether to randomize it.
        state: the episodes. Row `env_index` is updated.
        refinement_state: supplies the placement instead if PLACEMENT_OVERRIDE is set. In either
            case it receives the resulting placement and its wirelength.
        env_index: the episode.
    """
    slot = state.slot[env_index]
    has_override = state.reset_overrides[env_index] & PLACEMENT_OVERRIDE
    for macro in range(arrays.macro_count[slot]):
        if has_override:
            corner = refinement_state.initial_corner[env_index, macro]
            flip = refinement_state.initial_flip[env_index, macro]
        else:
            corner = refinement_arrays.initial_corner[slot, macro]
            flip = refinement_arrays.initial_flip[slot, macro]
        copy_array(corner, state.corner[env_index, macro])
        state.flip[env_index, macro] = flip
        occupy_cells(arrays, state, env_index, macro)

    is_shuffled = refinement_arrays.is_shuffled[slot] and not has_override
    rng_state = refinement_state.rng_state[env_index]
    if is_shuffled:
        swap_groups = refinement_arrays.swap_groups[slot, : arrays.macro_count[slot]]
        _shuffle_within_groups(swap_groups, state.corner[env_index], rng_state)
    for macro in range(arrays.macro_count[slot]):
        if is_shuffled and refinement_arrays.has_free_cells[slot]:
            _move_to_random_cell(arrays, state, env_index, macro, rng_state)
        state.wirelength[env_index] += add_macro_pins(arrays, state, env_index, macro)

    copy_array(state.corner[env_index], refinement_state.initial_corner[env_index])
    copy_array(state.flip[env_index], refinement_state.initial_flip[env_index])
    refinement_state.initial_wirelength[env_index] = state.wirelength[env_index]


@inline_kernel
def _shuffle_within_groups(swap_groups: Array, corners: Array, rng_state: Array) -> None:
    """Permute the (macros, 2) `corners` among macros with the same footprint and region.

    This is a Fisher-Yates shuffle of each of the `swap_groups`, which advances `rng_state`.
    """
    for index in range(len(swap_groups)):
        macro = swap_groups[index, 0]
        group_start = swap_groups[index, 1]
        partner = swap_groups[group_start + sample_integer(rng_state, index - group_start + 1), 0]
        for axis in range(2):
            coordinate = corners[macro, axis]
            corners[macro, axis] = corners[partner, axis]
            corners[partner, axis] = coordinate


@inline_kernel
def _move_to_random_cell(
    arrays: DesignArrays, state: State, env_index: int, macro: int, rng_state: Array
) -> None:
    """Move `macro` to the first legal cell at or after one that is drawn with `rng_state`.

    The cyclic scan terminates, because the macro's current cell is legal. `arrays`, `state` and
    `env_index` identify the episode.
    """
    free_runs = state.free_run_lengths[env_index]
    footprint = arrays.footprint[state.slot[env_index], macro]
    release_cells(arrays, state, env_index, macro)
    write_cell_mask(arrays, state, env_index, macro, state.scratch_mask[: free_runs.size])
    row_count, column_count = free_runs.shape
    row = sample_integer(rng_state, row_count - footprint[1] + 1)
    col = sample_integer(rng_state, column_count - footprint[0] + 1)
    cell = row * column_count + col
    while not state.scratch_mask[np.uint64(cell)]:
        cell = cell + 1 if cell + 1 < free_runs.size else 0
    corner = state.corner[env_index, macro]
    corner[0] = cell % column_count
    corner[1] = cell // column_count
    occupy_cells(arrays, state, env_index, macro)
