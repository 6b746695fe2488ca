"""The mutable state of a batch of episodes."""

from typing import NamedTuple

from ...core.geometry import Array

RUNNING, SUCCEEDED, FAILED, UNSTARTED = range(4)  # The values of `State.status`.

# The bits of `State.reset_overrides`.
ORDER_OVERRIDE = 1
PLACEMENT_OVERRIDE = 2


class State(NamedTuple):
    """The state of all episodes. The last three fields are scratch arrays that they share.

    Attributes:
        slot: (envs,) uint32 index of the episode's design in the stacked DesignArrays.
        status: (envs,) int8 RUNNING, SUCCEEDED, FAILED or UNSTARTED.
        reset_overrides: (envs,) int8 flags for the state that reset options have already written,
            which the next reset must preserve.
        step_index: (envs,) int64 number of completed steps.
        illegal_action_count: (envs,) int64.
        wirelength: (envs,) float64 weighted wirelength of the fixed and the placed pins.
        wirelength_delta: (envs,) float64 change in `wirelength` in the last step.
        order: (envs, macros) uint32 placement order.
        corner: (envs, macros, 2) int32 column and row of each footprint, or -1 if unplaced.
        flip: (envs, macros) int8 orientation bits.
        free_run_lengths: (envs, rows, columns) int16 occupancy. See problem/occupancy.py.
        net_boxes: (envs, nets, 2, 2) float64. Per axis: the minimum and maximum of each net's fixed
            and placed pins, in cells, or (inf, -inf) for a net with none.
        nodes: (envs, macros, features) float32 node features. Empty unless they are observed.
        column_run_lengths: (columns,) int16 scratch for computing masks.
        scratch_mask: (actions,) int8.
        hinge_deltas: (longer side + 1, 2) float64 scratch for the wire map: the change in slope and
            intercept at each cell. It is all zero between calls.
    """

    slot: Array
    status: Array
    reset_overrides: Array
    step_index: Array
    illegal_action_count: Array
    wirelength: Array
    wirelength_delta: Array
    order: Array
    corner: Array
    flip: Array
    free_run_lengths: Array
    net_boxes: Array
    nodes: Array
    column_run_lengths: Array
    scratch_mask: Array
    hinge_deltas: Array


# The number of leading fields of State that have one row per episode.
EPISODE_FIELD_COUNT = State._fields.index("column_run_lengths")


class RefinementState(NamedTuple):
    """The additional state of refinement episodes.

    Attributes:
        rng_state: (envs, 1) uint64 state of the kernels' random generator.
        initial_corner: (envs, macros, 2) int32 `State.corner` at reset.
        initial_flip: (envs, macros) int8 `State.flip` at reset.
        initial_wirelength: (envs,) float64 `State.wirelength` at reset.
        removed_wirelength: (envs,) float64 wirelength saved by removing the current macro.
    """

    rng_state: Array
    initial_corner: Array
    initial_flip: Array
    initial_wirelength: Array
    removed_wirelength: Array
