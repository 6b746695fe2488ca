"""The data directory, table output and baselines that the benchmarks share."""

import os
from pathlib import Path
from typing import NamedTuple

import chipplace_agents as ca

DATA_DIRECTORY = Path(
    os.environ.setdefault("CHIPPLACE_DATA", str(Path(__file__).parents[2] / "shared/designs"))
)
ANNEALING_BASELINE_SECONDS = 5


def print_row(*cells):
    """Print `cells` as one row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


class BaselineGap(NamedTuple):
    """The costs of one `greedy` episode and of 5 s of `anneal-grid`, on the same grid."""

    greedy_cost: float
    annealing_cost: float

    def compute_fraction_closed(self, cost):
        """Return the fraction of the gap that `cost` closes: 0 at `greedy`, 1 at `anneal-grid`."""
        return (self.greedy_cost - cost) / (self.greedy_cost - self.annealing_cost)


def measure_baseline_gap(problem):
    """Run both baseline agents on `problem`, and return their BaselineGap."""
    greedy_result = ca.place(problem, "greedy", seconds=0)
    annealing_result = ca.place(problem, "anneal-grid", seconds=ANNEALING_BASELINE_SECONDS)
    return BaselineGap(greedy_result.cost, annealing_result.cost)
