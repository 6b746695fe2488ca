"""Both forms of the Metropolis criterion accept with the Boltzmann probability."""

import math

import numpy as np
import pytest

from chipplace_env.jit.metropolis import sample_max_cost_delta, should_accept_move
from chipplace_env.jit.rng import create_rng_state

SAMPLE_COUNT = 20_000


def is_below_threshold(cost_delta, temperature, rng_state):
    return cost_delta <= sample_max_cost_delta(temperature, rng_state)


@pytest.mark.parametrize("criterion", [should_accept_move, is_below_threshold])
@pytest.mark.parametrize(
    ("cost_delta", "temperature", "probability"),
    [
        (-1.0, 2.0, 1.0),
        (0.0, 0.0, 1.0),
        (1e-9, 0.0, 0.0),
        (1.0, 2.0, math.exp(-0.5)),
        (2.0, 0.5, math.exp(-4)),
        (100.0, 1.0, 0.0),
    ],
)
def test_acceptance_rate_is_boltzmann_probability(criterion, cost_delta, temperature, probability):
    rng_state = create_rng_state(np.random.default_rng(0))
    rate = np.mean([criterion(cost_delta, temperature, rng_state) for _ in range(SAMPLE_COUNT)])
    standard_error = math.sqrt(probability * (1 - probability) / SAMPLE_COUNT)
    assert abs(rate - probability) <= 4 * standard_error
