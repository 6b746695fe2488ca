"""Kernels that reset and step episodes.

numba does not check bounds, so `advance_episodes` validates all actions before it uses them.
`arrays` is the stacked designs, `state` is the batch of episodes, and `env_index` selects one.
"""

from typing import Any

from ...core.geometry import Array
from ...jit.decorators import copy_array, inline_kernel, kernel
from ...problem.actions import decode_action
from ...problem.occupancy import is_footprint_free
from .design_arrays import DesignArrays, RefinementArrays
from .initial_state import apply_initial_placement
from .macro_updates import add_macro_pins, occupy_cells, release_cells, remove_macro_pins
from .observation_kernels import (
    ObservationBuffers,
    get_current_macro,
    get_locked_flip,
    write_action_mask,
    write_observation,
)
from .state import FAILED, ORDER_OVERRIDE, RUNNING, SUCCEEDED, UNSTARTED, RefinementState, State

# The values of the `on_illegal` option, and their indices, which the kernels take.
ILLEGAL_ACTION_MODES = ("snap", "terminate", "raise")
SNAP, TERMINATE, RAISE = range(3)

# Placement episodes pass None instead. numba then prunes the refinement branches at compile time.
Refinement = tuple[RefinementArrays, RefinementState]

_INFINITE_DISTANCE = 1 << 60  # Greater than any squared distance between cells.


@inline_kernel
def _reset_episode(
    arrays: DesignArrays, state: State, env_index: int, refinement: Refinement | None
) -> None:
    """Reset row `env_index` of `state` from its design in `arrays`.

    With `refinement`, also apply the initial placement and remove the first macro.
    """
    slot = state.slot[env_index]
    state.status[env_index] = RUNNING
    state.step_index[env_index] = 0
    state.illegal_action_count[env_index] = 0
    state.wirelength[env_index] = arrays.fixed_wirelength[slot]
    state.wirelength_delta[env_index] = 0.0
    state.corner[env_index].reshape(state.corner[env_index].size)[:] = -1
    state.flip[env_index][:] = 0
    copy_array(arrays.free_run_lengths[slot], state.free_run_lengths[env_index])
    copy_array(arrays.fixed_net_boxes[slot], state.net_boxes[env_index])
    if not state.reset_overrides[env_index] & ORDER_OVERRIDE:
        copy_array(arrays.order[slot], state.order[env_index])
        copy_array(arrays.nodes[slot], state.nodes[env_index])
    if refinement is not None:
        refinement_arrays, refinement_state = refinement
        apply_initial_placement(arrays, refinement_arrays, state, refinement_state, env_index)
        _remove_current_macro(arrays, state, env_index, refinement)
    state.reset_overrides[env_index] = 0


@inline_kernel
def _remove_current_macro(
    arrays: DesignArrays, state: State, env_index: int, refinement: Refinement
) -> None:
    """Remove the current macro, and record the removed wirelength in `refinement`.

    `arrays`, `state` and `env_index` identify the episode.
    """
    refinement_arrays, refinement_state = refinement
    macro = get_current_macro(arrays, state, env_index)
    release_cells(arrays, state, env_index, macro)
    refinement_state.removed_wirelength[env_index] = remove_macro_pins(
        arrays, refinement_arrays, state, env_index, macro
    )


@inline_kernel
def _is_legal_action(arrays: DesignArrays, state: State, env_index: int, action: int) -> bool:
    """Return whether `action`, which must be in range, is legal for the current macro.

    `arrays`, `state` and `env_index` identify the episode.
    """
    slot = state.slot[env_index]
    macro = get_current_macro(arrays, state, env_index)
    footprint = arrays.footprint[slot, macro]
    _, row_count, column_count = state.free_run_lengths.shape
    flip, row, col = decode_action(action, row_count, column_count)
    is_flip_allowed = not flip & ~arrays.allowed_flips[slot, macro]
    region = arrays.region_index[slot, macro]
    if region >= 0 and not arrays.region_masks[slot, region, row * column_count + col]:
        return False
    return is_flip_allowed and is_footprint_free(
        state.free_run_lengths[env_index], row, col, footprint[0], footprint[1]
    )


@inline_kernel
def _is_invalid_action(
    arrays: DesignArrays, state: State, env_index: int, action: int, on_illegal: int
) -> bool:
    """Return whether `action` is out of range, or is illegal while `on_illegal` is RAISE.

    `arrays`, `state` and `env_index` identify the episode.
    """
    if not 0 <= action < len(state.scratch_mask):
        return True
    return on_illegal == RAISE and not _is_legal_action(arrays, state, env_index, action)


@kernel
def _find_nearest_legal_cell(mask: Array, target_row: int, target_col: int) -> tuple[int, int]:
    """Return the row and column of the legal cell nearest to (`target_row`, `target_col`).

    `mask` is (rows, columns). The distance is Euclidean, in cells. Ties go to the lowest action.
    """
    best_cell = (-1, -1)
    min_squared_distance = _INFINITE_DISTANCE
    for row in range(len(mask)):
        if (row - target_row) ** 2 < min_squared_distance:
            for col in range(mask.shape[1]):
                squared_distance = (row - target_row) ** 2 + (col - target_col) ** 2
                if squared_distance < min_squared_distance and mask[row, col]:
                    best_cell = (row, col)
                    min_squared_distance = squared_distance
    return best_cell


@inline_kernel
def _step_episode(
    arrays: DesignArrays,
    state: State,
    env_index: int,
    action: int,
    on_illegal: int,
    refinement: Refinement | None,
) -> None:
    """Place the current macro of a running episode according to `action`.

    `arrays`, `state` and `env_index` identify the episode. An illegal action fails the episode if
    `on_illegal` is TERMINATE, and otherwise snaps to the nearest legal cell. With `refinement`,
    the next macro is then removed.
    """
    slot = state.slot[env_index]
    macro = get_current_macro(arrays, state, env_index)
    _, row_count, column_count = state.free_run_lengths.shape
    flip, row, col = decode_action(action, row_count, column_count)
    state.wirelength_delta[env_index] = 0.0
    if not _is_legal_action(arrays, state, env_index, action):
        state.illegal_action_count[env_index] += 1
        if on_illegal == TERMINATE:
            state.status[env_index] = FAILED
            return
        write_action_mask(arrays, state, env_index, state.scratch_mask)
        flip &= arrays.allowed_flips[slot, macro]
        cell_mask = state.scratch_mask[: row_count * column_count].reshape(row_count, column_count)
        row, col = _find_nearest_legal_cell(cell_mask, row, col)
    state.corner[env_index, macro, 0] = col
    state.corner[env_index, macro, 1] = row
    state.flip[env_index, macro] = flip | get_locked_flip(arrays, state, env_index, macro)
    occupy_cells(arrays, state, env_index, macro)
    wirelength_delta = add_macro_pins(arrays, state, env_index, macro)
    episode_length = arrays.macro_count[slot]
    state.step_index[env_index] += 1
    if refinement is not None:
        refinement_arrays, refinement_state = refinement
        wirelength_delta -= refinement_state.removed_wirelength[env_index]
        episode_length *= refinement_arrays.pass_count[slot]
        if state.step_index[env_index] < episode_length:
            _remove_current_macro(arrays, state, env_index, refinement)
    state.wirelength_delta[env_index] = wirelength_delta
    state.wirelength[env_index] += wirelength_delta
    if state.step_index[env_index] == episode_length:
        state.status[env_index] = SUCCEEDED


@kernel
def advance_episodes(
    arrays: DesignArrays,
    state: State,
    actions: Array,
    on_illegal: int,
    only_unstarted: bool,
    outputs: Any,
    refinement: Refinement | None,
) -> int:
    """Step each running episode, reset each other episode, and write all observations.

    Args:
        arrays: the stacked designs.
        state: the episodes, updated in place.
        actions: (envs,) int64.
        on_illegal: SNAP, TERMINATE or RAISE.
        only_unstarted: if True, step no episode and reset only the UNSTARTED ones.
        outputs: a tuple of the fields of ObservationBuffers.
        refinement: the arrays and state of refinement episodes, or None for placement episodes.

    Returns:
        The number of terminated episodes. If an action is invalid, nothing is modified, and the
        result is -1 minus the index of its episode.
    """
    buffers = ObservationBuffers(*outputs)
    for env_index in range(0 if only_unstarted else len(actions)):
        if state.status[env_index] == RUNNING and _is_invalid_action(
            arrays, state, env_index, actions[env_index], on_illegal
        ):
            return -1 - env_index
    terminated_count = 0
    for env_index in range(len(actions)):
        status = state.status[env_index]
        if status == UNSTARTED or (status != RUNNING and not only_unstarted):
            _reset_episode(arrays, state, env_index, refinement)
        elif not only_unstarted:
            _step_episode(arrays, state, env_index, actions[env_index], on_illegal, refinement)
        write_observation(arrays, state, env_index, buffers)
        terminated_count += state.status[env_index] != RUNNING
    return terminated_count
