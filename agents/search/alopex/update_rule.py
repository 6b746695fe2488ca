"""The Alopex update rule, and a general-purpose optimizer that uses it.

Every variable takes a step in every iteration. The direction is random, and biased by the
correlation between the variable's previous step and the resulting change in cost.

See Unnikrishnan and Venugopal, "Alopex: A Correlation-Based Learning Algorithm for Feedforward and
Recurrent Neural Networks", Neural Computation, 1994.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from chipplace_env.core.errors import ChipplaceError, check_count, check_non_negative
from chipplace_env.core.geometry import Array
from chipplace_env.jit.decorators import kernel
from chipplace_env.jit.rng import create_rng_state, sample_uniform

TEMPERATURE = 0.5  # The default, as a multiple of the moving average of |correlation|.
_MOVING_AVERAGE_RATE = 0.1  # That average covers about ten iterations.
_MAX_EXPONENT = 700.0  # exp overflows float64 a little above this.


class AlopexState(NamedTuple):
    """The state of the update rule. Each array is (variables,) float64.

    Attributes:
        x: The current values.
        last_step: The most recent change in `x`.
        previous_cost: The global or local cost before that change.
        mean_abs_correlation: The exponential moving average of |step * cost change|.
    """

    x: Array
    last_step: Array
    previous_cost: Array
    mean_abs_correlation: Array


def make_alopex_state(x: Array) -> AlopexState:
    """Return an initial state that updates the (variables,) float64 array `x` in place."""
    return AlopexState(x, *np.zeros((3, len(x))))


@kernel
def update_variables(
    state: AlopexState,
    costs: Array,
    step_size: float,
    temperature: float,
    low: Array,
    high: Array,
    rng_state: Array,
) -> None:
    """Add `step_size` to each variable with probability 1 / (1 + exp(D / T)), or else subtract it.

    The correlation D is the variable's last step times the last change in its cost.

    Args:
        state: The variables, updated in place.
        costs: (variables,) the cost of each variable at `state.x`.
        step_size: The magnitude of the step.
        temperature: T, as a multiple of the moving average of |D|.
        low: (variables,) lower bounds.
        high: (variables,) upper bounds.
        rng_state: The state of the random number generator.
    """
    for i in range(len(costs)):
        correlation = state.last_step[i] * (costs[i] - state.previous_cost[i])
        decrease_odds = 1.0
        if correlation:  # On a plateau both directions are equally likely, and T is unchanged.
            magnitude = abs(correlation)
            if state.mean_abs_correlation[i]:
                state.mean_abs_correlation[i] += _MOVING_AVERAGE_RATE * (
                    magnitude - state.mean_abs_correlation[i]
                )
            else:
                state.mean_abs_correlation[i] = magnitude
            exponent = correlation / (temperature * state.mean_abs_correlation[i])
            decrease_odds = math.exp(min(exponent, _MAX_EXPONENT))
        step = step_size if sample_uniform(rng_state) * (1 + decrease_odds) < 1 else -step_size
        new_x = min(max(state.x[i] + step, low[i]), high[i])
        state.last_step[i] = new_x - state.x[i]
        state.x[i] = new_x
        state.previous_cost[i] = costs[i]


class Optimum(NamedTuple):
    """The result of `alopex`.

    Attributes:
        x: The best point evaluated.
        value: The function's value at `x`.
        history: (iterations,) float64, the function's value in each iteration.
    """

    x: Array
    value: float
    history: Array


def alopex(
    function: Callable[[Array], float],
    start: ArrayLike,
    *,
    delta: float | tuple[float, float] = 0.01,
    iterations: int = 10_000,
    temperature: float = TEMPERATURE,
    bounds: tuple[ArrayLike, ArrayLike] = (-math.inf, math.inf),
    own_costs: Callable[[Array], ArrayLike] | None = None,
    maximise: bool = False,
    seed: int = 0,
) -> Optimum:
    """Minimize or maximize a function with Alopex, which needs no derivatives.

    Args:
        function: Maps a float64 array with the shape of `start` to a number.
        start: The initial point, of any shape.
        delta: The step size, in the variables' units. A pair gives the initial and the final step
            size, which are interpolated geometrically.
        iterations: The number of evaluations of `function`.
        temperature: The temperature, as a multiple of the moving average of the absolute
            correlation between a variable's step and the change in its cost.
        bounds: The lower and upper bounds, each a number or an array with the shape of `start`.
        own_costs: Maps a point to its local costs: for each variable, the sum of the terms of
            `function` that depend on it. With these instead of the global cost, many variables
            converge nearly as fast as a few.
        maximise: Whether to maximize `function`.
        seed: The seed of the random steps.

    Returns:
        The best point `x`, its `value`, and the (iterations,) float64 `history` of values.

    Raises:
        ChipplaceError: If an argument is out of range, or a cost is not finite.
    """
    shape = np.shape(start)
    sign = -1.0 if maximise else 1.0
    state = make_alopex_state(np.array(start, float).ravel())
    rng_state = create_rng_state(np.random.default_rng(seed))
    initial_step, final_step = (
        check_non_negative("delta", step) for step in np.broadcast_to(delta, 2)
    )
    low, high = (np.broadcast_to(np.asarray(bound, float), shape).flatten() for bound in bounds)
    if not min(initial_step, final_step, check_non_negative("temperature", temperature)):
        raise ChipplaceError(
            f"delta and temperature must be positive, got {delta=}, {temperature=}"
        )
    if (low > high).any():
        raise ChipplaceError(f"bounds must be (low, high) with low <= high, got {bounds!r:.80}")
    np.clip(state.x, low, high, out=state.x)
    history = np.zeros(check_count("iterations", iterations))
    best_x = state.x.reshape(shape)
    best_cost = math.inf
    for iteration, step_size in enumerate(np.geomspace(initial_step, final_step, iterations)):
        x = state.x.reshape(shape).copy()
        value = float(function(x))
        history[iteration] = value
        costs = sign * np.broadcast_to(own_costs(x) if own_costs else value, shape).ravel()
        if not (math.isfinite(value) and np.isfinite(costs).all()):
            raise ChipplaceError(
                f"function or own_costs is not finite at iteration {iteration}: set bounds"
            )
        if sign * value < best_cost:
            best_x = x
            best_cost = sign * value
        update_variables(state, costs, step_size, float(temperature), low, high, rng_state)
    return Optimum(best_x, sign * best_cost, history)
