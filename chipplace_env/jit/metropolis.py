"""The Metropolis criterion: accept a move with probability min(1, exp(-cost_delta / temperature)).

See Metropolis et al., "Equation of State Calculations by Fast Computing Machines", 1953.
"""

import math

import numpy as np
from numpy.typing import NDArray

from .decorators import inline_kernel
from .rng import sample_uniform

# A cost increase of this many temperatures has an acceptance probability of 6e-6.
_MAX_DELTA_IN_TEMPERATURES = 12


@inline_kernel
def should_accept_move(
    cost_delta: float, temperature: float, rng_state: NDArray[np.uint64]
) -> bool:
    """Return whether to accept a move that adds `cost_delta`, in the units of `temperature`.

    A downhill move is accepted, and a move that adds `_MAX_DELTA_IN_TEMPERATURES` temperatures is
    rejected, without advancing `rng_state` or evaluating an exponential.
    """
    return cost_delta <= 0 or (
        cost_delta < _MAX_DELTA_IN_TEMPERATURES * temperature
        and sample_uniform(rng_state) < math.exp(-cost_delta / temperature)
    )


@inline_kernel
def sample_max_cost_delta(temperature: float, rng_state: NDArray[np.uint64]) -> float:
    """Advance `rng_state`, and return the largest cost delta to accept at `temperature`.

    This is the same criterion, solved for the cost delta. It takes a logarithm for every move, so
    it suits only expensive moves, whose evaluation can stop once it must exceed the threshold.
    """
    return -temperature * math.log(1 - sample_uniform(rng_state))
