"""Alopex's convergence on the sphere function, by delta, temperature and number of variables.

Each table cell is the median over five seeds of the iterations needed to reduce the variables' root
mean square from 1 to below 0.1; "-" is more than 20,000.
"""

import numpy as np
from common import print_row

from chipplace_agents import alopex

SEED_COUNT = 5
MAX_ITERATIONS = 20_000
TARGET_MEAN_SQUARE = 0.01
VARIABLE_COUNTS = (2, 10, 100, 1000)
DELTAS_AND_TEMPERATURES = [(0.002, 0.5), (0.01, 0.5), (0.05, 0.5), (0.01, 0.1), (0.01, 2.0)]


def measure_iterations(variable_count, **settings):
    """Return the table cell for `variable_count` variables, passing `settings` to `alopex`."""
    iteration_counts = []
    for seed in range(SEED_COUNT):
        start = np.ones(variable_count)
        result = alopex(lambda x: x @ x, start, iterations=MAX_ITERATIONS, seed=seed, **settings)
        has_converged = result.history < TARGET_MEAN_SQUARE * variable_count
        iteration_counts.append(has_converged.argmax() if has_converged.any() else np.inf)
    return f"{np.median(iteration_counts):,.0f}".replace("inf", "-")


def main():
    """Print a row for each setting with one global cost, then one with per-variable costs."""
    print_row("cost", "delta", "temperature", *(f"{count} variables" for count in VARIABLE_COUNTS))
    for delta, temperature in DELTAS_AND_TEMPERATURES:
        cells = [
            measure_iterations(count, delta=delta, temperature=temperature)
            for count in VARIABLE_COUNTS
        ]
        print_row("one total", delta, temperature, *cells)
    cells = [
        measure_iterations(count, delta=0.01, own_costs=np.square) for count in VARIABLE_COUNTS
    ]
    print_row("own costs", 0.01, 0.5, *cells)


if __name__ == "__main__":
    main()
