"""The order of magnitude of a problem's costs, by which rewards are normalized."""

import math

import numpy as np

from ..core.geometry import Array
from ..core.memoization import cache_on_instance
from .grid_projection import build_nearby_placement, compute_analytic_centres, sample_centres
from .problem import Problem

_RANDOM_PLACEMENT_COUNT = 4
# The lower bound on the analytic cost over the random cost. Without it, an analytic cost near 0
# would make the normalized cost of a random placement arbitrarily large.
_MIN_COST_RATIO = 1 / 16


@cache_on_instance
def estimate_typical_cost(problem: Problem) -> float:
    """Return a positive cost between those of a random and of a good placement of `problem`.

    It is the geometric mean of two absolute costs: the mean over a few random placements with a
    fixed seed, and that of the analytic placement. All are legalized first. If the random cost is 0
    or not finite, it is `problem.upper_bound` instead. The result is cached, and does not depend on
    the option `initial_placement`.
    """

    def compute_absolute_cost(centres: Array) -> float:
        return abs(float(problem.objective(build_nearby_placement(problem, centres))))

    rng = np.random.default_rng(0)
    samples = [sample_centres(problem, rng) for _ in range(_RANDOM_PLACEMENT_COUNT)]
    random_cost = sum(map(compute_absolute_cost, samples)) / len(samples)
    if not 0 < random_cost < math.inf:
        return problem.upper_bound
    cost_ratio = compute_absolute_cost(compute_analytic_centres(problem)) / random_cost
    # An objective that is not driven by wirelength may rate the analytic placement as worse.
    return random_cost * math.sqrt(max(cost_ratio, _MIN_COST_RATIO) if cost_ratio < 1 else 1)
