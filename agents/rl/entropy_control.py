"""Feedback control of the entropy coefficient, for REINFORCE, pre-training and PPO.

A fixed coefficient would have to be tuned to each design's units and length. A target entropy, in
nats per step, means the same on all of them.
"""

import math

from chipplace_env.problem.problem import Problem

# The coefficient at the target entropy, in standard deviations of one step's part of the return.
_BASE_COEFFICIENT = 0.4
_CONTROLLER_GAIN = 2.0  # The increase of the coefficient's logarithm per nat below the target.
_MAX_ENTROPY_DEFICIT = 2.0  # In nats. A larger one does not raise the coefficient further.

# The default initial entropy is that of a uniform choice among this many cells, plus this fraction
# of the cells in a mean footprint.
_EXPLORED_CELL_COUNT = 8
_EXPLORED_FOOTPRINT_FRACTION = 0.25
_MAX_UNIFORM_ENTROPY_FRACTION = 0.55  # On a small grid, it is at most this x log(grid cells).


def select_initial_entropy(problem: Problem) -> float:
    """Return the default target entropy at the start of training on `problem`, in nats per step."""
    grid = problem.grid
    footprint_cells = grid.footprints.prod(axis=1).mean()
    return min(
        math.log(_EXPLORED_CELL_COUNT + _EXPLORED_FOOTPRINT_FRACTION * footprint_cells),
        _MAX_UNIFORM_ENTROPY_FRACTION * math.log(grid.rows * grid.cols),
    )


def compute_entropy_coefficient(
    entropy: float, target_entropy: float, return_std: float, step_count: float
) -> float:
    """Return the reward per nat that moves `entropy` towards `target_entropy`.

    Args:
        entropy: The batch's mean entropy per step, in nats.
        target_entropy: In nats per step.
        return_std: The standard deviation of the batch's returns, after the baseline.
        step_count: The number of steps in an episode.
    """
    deficit = min(target_entropy - entropy, _MAX_ENTROPY_DEFICIT)
    step_std = return_std / math.sqrt(step_count)
    return _BASE_COEFFICIENT * step_std * math.exp(_CONTROLLER_GAIN * deficit)
