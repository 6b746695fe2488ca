"""The distribution over legal actions that the learners and the constructive baselines share.

It is defined by a vector of *logit parameters*: one logit per grid column, one per grid row, a
wirelength weight and an abutment weight.

    logit(row, column) = column_logits[column] + row_logits[row]
                         - wirelength_weight * added_wirelength + abutment_weight * abutment_count

A *line* is a column or a row. If the action selects the flip, each line has two logits, as it has
two values in the wire map: all the unmirrored ones of an axis, then all the mirrored ones.
`abutment_count` is the number of axes (0, 1 or 2) on which the macro would touch an obstacle,
another macro or the boundary. A positive weight packs macros tightly, which avoids infeasible
episodes.

The logits are linear in the parameters, so the gradient of a log-probability is the action's
feature vector minus the expected feature vector. That needs only the column and row marginals, so
`sample_actions` never builds the (rows, columns) logits as `networks.dense_distribution` does.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from chipplace_env.core.geometry import Array
from chipplace_env.jit.decorators import inline_kernel, kernel
from chipplace_env.problem.actions import decode_action, encode_action
from chipplace_env.problem.problem import Problem

from .cell_sampler import NEGLIGIBLE_LOGIT_GAP, count_abutments, sample_cell

# Indices of the wirelength weight and of the abutment weight in a vector of logit parameters.
WIRELENGTH_WEIGHT_INDEX = -2
ABUTMENT_WEIGHT_INDEX = -1
MAX_ABUTMENT_WEIGHT = 30  # The limit on its absolute value, in logits.
# Sentinels that replace a uniform random number in `sample_actions`.
DETERMINISTIC_ACTION = -1.0  # Select the most probable action.
FORCED_ACTION = -2.0  # Evaluate the action that is already in `out.action`.
# A wirelength weight so large that line logits of order 1 only break ties in the wire map.
GREEDY_WIRELENGTH_WEIGHT = 1e6

_MASK_BLOCK_SIZE = 512  # Actions that uniform sampling counts, and may skip, at a time.
# The fractional part of `uniform * scale` serves as a further uniform number, for one axis's flip.
_FLIP_X_SCALE = 2**20
_FLIP_Y_SCALE = 2**36


class ActionGridShape(NamedTuple):
    """The dimensions of the action space, which has `mirror_count**2 * rows * cols` actions.

    Attributes:
        rows: The number of grid rows.
        cols: The number of grid columns.
        mirror_count: The mirror states per axis: 2 if the action selects the flip, else 1.
    """

    rows: int
    cols: int
    mirror_count: int = 1

    @property
    def parameter_count(self) -> int:
        """The length of a vector of logit parameters."""
        return self.mirror_count * (self.cols + self.rows) + 2


class ActionSample(NamedTuple):
    """A batch of sampled actions.

    Attributes:
        action: (batch,) int64.
        log_prob: (batch,) float32.
        log_prob_gradient: (batch, parameters) float32, with respect to the logit parameters.
    """

    action: Array
    log_prob: Array
    log_prob_gradient: Array


def get_wire_vectors(observation: Mapping[str, Any]) -> tuple[Any, Any]:
    """Return the x and y components of the wire map in `observation`, up to a constant.

    Their shapes are (..., mirror_count, columns) and (..., mirror_count, rows). They come from
    `wire_x` and `wire_y` if both are observed, else from `grid`. Arrays and tensors both work.
    """
    if "wire_x" in observation and "wire_y" in observation:
        shape = *observation["current"].shape[:-1], -1
        wire_x, wire_y = observation["wire_x"], observation["wire_y"]
        return wire_x.reshape(*shape, wire_x.shape[-1]), wire_y.reshape(*shape, wire_y.shape[-1])
    return observation["grid"][..., 1:3, 0, :], observation["grid"][..., 1::2, :, 0]


def get_observation_grid_shape(observation: Mapping[str, Any]) -> ActionGridShape:
    """Return the shape of the action grid that `observation`, single or batched, describes."""
    wire_x, wire_y = get_wire_vectors(observation)
    return ActionGridShape(wire_y.shape[-1], wire_x.shape[-1], wire_x.shape[-2])


def get_space_grid_shape(observation_space: Any) -> ActionGridShape:
    """Return the shape of the action grid that the Dict space `observation_space` describes."""
    return get_observation_grid_shape({key: box.low for key, box in observation_space.items()})


def get_problem_grid_shape(problem: Problem) -> ActionGridShape:
    """Return the shape of the action grid of `problem`."""
    return ActionGridShape(problem.grid.rows, problem.grid.cols, problem.mirrors)


def allocate_logit_parameters(problem: Problem, *batch_shape: int) -> tuple[Array, Array, Array]:
    """Allocate zeroed logit parameters for the action grid of `problem`.

    Returns:
        A (*`batch_shape`, parameters) float32 array; a view (mirror_count, *`batch_shape`, columns)
        of its column logits; and a view (mirror_count, *`batch_shape`, rows) of its row logits.
    """
    parameters = np.zeros(
        (*batch_shape, get_problem_grid_shape(problem).parameter_count), np.float32
    )
    axis_logits = np.split(
        parameters[..., :WIRELENGTH_WEIGHT_INDEX], [problem.mirrors * problem.grid.cols], axis=-1
    )
    column_logits, row_logits = (
        np.moveaxis(logits.reshape(*batch_shape, problem.mirrors, -1), -2, 0)
        for logits in axis_logits
    )
    return parameters, column_logits, row_logits


def allocate_action_sample(*batch_shape: int, parameter_count: int) -> ActionSample:
    """Allocate an ActionSample of `batch_shape` actions, for `parameter_count` logit parameters."""
    return ActionSample(
        action=np.zeros(batch_shape, np.int64),
        log_prob=np.zeros(batch_shape, np.float32),
        log_prob_gradient=np.empty((*batch_shape, parameter_count), np.float32),
    )


def sample_actions(
    logit_parameters: Array,
    mask: Array,
    wire_x: Array,
    wire_y: Array,
    uniform: Array,
    out: ActionSample,
) -> ActionSample:
    """Sample one action for each row of a batch, with its log-probability and gradient.

    A row with no legal action gets zeros in all three.

    Args:
        logit_parameters: (batch, parameters) float32.
        mask: (batch, actions) int8, 1 where an action is legal.
        wire_x: (batch, columns) or (batch, mirror_count, columns), the wire map's x component.
        wire_y: (batch, rows) or (batch, mirror_count, rows), its y component.
        uniform: (batch,) float64. Each is a random number in [0, 1), `DETERMINISTIC_ACTION` or
            `FORCED_ACTION`.
        out: The arrays to write to.

    Returns:
        `out`.
    """
    wire_x, wire_y = (wire.reshape(len(wire), -1, wire.shape[-1]) for wire in (wire_x, wire_y))
    scratch = np.empty((4, logit_parameters.shape[1]))
    _sample_batch(logit_parameters, mask, wire_x, wire_y, uniform, *out, scratch)
    return out


@kernel
def sample_uniform_actions(mask: Array, uniform: Array, action: Array) -> None:
    """Sample one legal action uniformly for each row of a batch.

    Args:
        mask: (batch, actions) int8, 1 where an action is legal.
        uniform: (batch,) random numbers in [0, 1).
        action: Output, (batch,) int64. It is 0 where no action is legal.
    """
    for i in range(len(mask)):
        skip_count = int(uniform[i] * _count_legal_actions(mask[i]))  # Legal actions to pass over.
        action[i] = 0
        for block_start in range(0, mask.shape[1], _MASK_BLOCK_SIZE):
            block = mask[i, block_start : block_start + _MASK_BLOCK_SIZE]
            legal_count = _count_legal_actions(block)
            if skip_count < legal_count:
                for offset in range(len(block)):
                    skip_count -= block[offset]
                    action[i] += skip_count >= 0  # Branch-free: it stops at the selected action.
                action[i] += block_start
                break
            skip_count -= legal_count


@inline_kernel
def _count_legal_actions(mask: Array) -> int:
    """Return the sum of the one-dimensional int8 array `mask`."""
    count = np.int32(0)
    for index in range(len(mask)):
        count = np.int32(count + mask[index])
    return int(count)


@inline_kernel
def _find_first_legal_cell(mask: Array) -> int:
    """Return the first legal cell in the unflipped quarter of `mask` (actions,), or 0 if none."""
    for cell in range(len(mask) // 4):
        if mask[cell]:
            return cell
    return 0


@inline_kernel
def _marginalize_mirror_states(
    axis_parameters: Array,
    wire: Array,
    wirelength_weight: float,
    allowed_mirror_count: int,
    line_logits: Array,
    mirror_probs: Array,
    deterministic: bool,
) -> None:
    """Reduce the logits of each line of one axis to a single logit, by log-sum-exp.

    Args:
        axis_parameters: The logit parameters, starting at this axis's first line.
        wire: (mirror_count, lines), this axis's component of the wire map.
        wirelength_weight: The weight of `wire`.
        allowed_mirror_count: 2 if the macro may be mirrored on this axis, else 1.
        line_logits: Output, the combined logit of each line.
        mirror_probs: Output, the probability of the mirrored state, given each line.
        deterministic: Whether to keep only the more probable state, with probability 1.
    """
    line_count = wire.shape[1]
    for line in range(line_count):
        line_logits[line] = axis_parameters[line] - wirelength_weight * wire[0, line]
        mirror_probs[line] = 0.0
    for line in range(line_count if allowed_mirror_count > 1 else 0):
        mirrored_logit = axis_parameters[line_count + line] - wirelength_weight * wire[1, line]
        log_odds = mirrored_logit - line_logits[line]
        is_certain = deterministic or abs(log_odds) > NEGLIGIBLE_LOGIT_GAP
        minor_odds = 0.0 if is_certain else math.exp(-abs(log_odds))
        line_logits[line] += max(log_odds, 0.0) + (math.log1p(minor_odds) if minor_odds else 0.0)
        mirror_probs[line] = (1.0 if log_odds > 0 else minor_odds) / (1 + minor_odds)


@inline_kernel
def _write_negative_marginals(
    marginals: Array, mirror_probs: Array, wire: Array, gradient: Array
) -> float:
    """Write minus the probability of each (mirror state, line) of one axis to `gradient`.

    `marginals` and `mirror_probs` hold each line's probability and its conditional probability of
    being mirrored. Return the expected value of `wire` (mirror_count, lines).
    """
    line_count = wire.shape[1]
    expected_wirelength = 0.0
    for mirror in range(len(wire)):
        for line in range(line_count):
            prob = marginals[line] * (mirror_probs[line] if mirror else 1 - mirror_probs[line])
            gradient[mirror * line_count + line] = -prob
            expected_wirelength += prob * wire[mirror, line]
    return expected_wirelength


@kernel
def _sample_batch(
    logit_parameters: Array,
    mask: Array,
    wire_x: Array,
    wire_y: Array,
    uniform: Array,
    action: Array,
    log_prob: Array,
    log_prob_gradient: Array,
    scratch: Array,
) -> None:
    """Write `action`, `log_prob` and `log_prob_gradient`, the fields of an ActionSample.

    `logit_parameters`, `mask` and `uniform` are as in `sample_actions`. `wire_x` and `wire_y` are
    (batch, mirror_count, lines), and `scratch` is (4, parameters) float64.
    """
    _, mirror_count, column_count = wire_x.shape
    row_count = wire_y.shape[2]
    y_start = mirror_count * column_count  # The index of the first row logit in the parameters.
    line_logits = scratch[0]
    marginals = scratch[1]
    mirror_probs = scratch[2]
    column_factors = scratch[3]
    for i in range(len(mask)):
        legal = mask[i].reshape(mirror_count**2, row_count, column_count)[0]
        parameters = logit_parameters[i]
        gradient = log_prob_gradient[i]
        wirelength_weight = np.float64(parameters[WIRELENGTH_WEIGHT_INDEX])
        abutment_weight = np.float64(parameters[ABUTMENT_WEIGHT_INDEX])
        deterministic = uniform[i] == DETERMINISTIC_ACTION

        # A flip is allowed either in every legal cell or in none, so one cell is enough to test.
        mirror_count_x = mirror_count_y = 1
        if mirror_count > 1:
            legal_cell = _find_first_legal_cell(mask[i])
            if mask[i, row_count * column_count + legal_cell] != 0:
                mirror_count_x = 2
            if mask[i, 2 * row_count * column_count + legal_cell] != 0:
                mirror_count_y = 2
        _marginalize_mirror_states(
            parameters,
            wire_x[i],
            wirelength_weight,
            mirror_count_x,
            line_logits,
            mirror_probs,
            deterministic,
        )
        _marginalize_mirror_states(
            parameters[y_start:],
            wire_y[i],
            wirelength_weight,
            mirror_count_y,
            line_logits[column_count:],
            mirror_probs[column_count:],
            deterministic,
        )

        row, column, log_partition, expected_abutment_count = sample_cell(
            legal,
            line_logits,
            abutment_weight,
            uniform[i],
            deterministic,
            marginals,
            column_factors,
        )
        if row < 0:
            action[i] = 0
            log_prob[i] = 0.0
            gradient[:] = 0.0
            continue
        flip = int((uniform[i] * _FLIP_X_SCALE) % 1 < mirror_probs[column])
        flip += 2 * int((uniform[i] * _FLIP_Y_SCALE) % 1 < mirror_probs[column_count + row])
        if uniform[i] == FORCED_ACTION:
            flip, row, column = decode_action(action[i], row_count, column_count)
        action[i] = encode_action(flip, row, column, row_count, column_count)

        column_index = (flip & 1) * column_count + column
        row_index = y_start + (flip >> 1) * row_count + row
        abutment_count = count_abutments(legal, row, column)
        wirelength = np.float64(wire_x[i, flip & 1, column])
        wirelength += wire_y[i, flip >> 1, row]
        log_prob[i] = (
            np.float64(parameters[column_index])
            + parameters[row_index]
            - wirelength_weight * wirelength
            + abutment_weight * abutment_count
            - log_partition
        )

        expected_wirelength = _write_negative_marginals(
            marginals, mirror_probs, wire_x[i], gradient
        )
        expected_wirelength += _write_negative_marginals(
            marginals[column_count:], mirror_probs[column_count:], wire_y[i], gradient[y_start:]
        )
        gradient[column_index] += 1
        gradient[row_index] += 1
        gradient[WIRELENGTH_WEIGHT_INDEX] = expected_wirelength - wirelength
        gradient[ABUTMENT_WEIGHT_INDEX] = abutment_count - expected_abutment_count
