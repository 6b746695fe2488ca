"""Refinement and beam search after one pretrained episode: python benchmarks/refinement.py

Costs are given as fractions of the gap from `greedy` to `anneal-grid`. Each refinement gets the
time that the episode leaves of two seconds, less a margin. The beam search is that of
examples/beam_search.py, and sampling gets as much time as the search took.
"""

import runpy
import time
from pathlib import Path

import numpy as np
from common import measure_baseline_gap, print_row

import chipplace_agents as ca
import chipplace_env as cp

DESIGNS = ["n10", "n30", "n100", "n300", "ami33", "ami49", "xerox"]
BUDGET_SECONDS = 1.8  # for the first episode and its refinement together
METHOD_LABELS = [
    "one episode",
    "refined once",
    "refined",
    "greedy, once",
    "greedy",
    "samples",
    "beam",
]
BEAM_SEARCH_PATH = Path(__file__).parents[1] / "examples/beam_search.py"
compare_search_with_sampling = runpy.run_path(BEAM_SEARCH_PATH)["race"]


def time_placement(problem, agent, **options):
    """Return the result of `agent` on `problem` with `options`, and the elapsed seconds."""
    start_time = time.perf_counter()
    result = ca.place(problem, agent, **options)
    return result, time.perf_counter() - start_time


def benchmark_design(name):
    """Print the row of the design `name`, and return the gap fraction of each method."""
    problem = cp.Problem(name)
    gap = measure_baseline_gap(problem)
    planner = ca.Pretrained(network="planner")  # The beam search runs this network too.
    initial_result, episode_seconds = time_placement(problem, planner, seconds=0)
    start = initial_result.placement
    remaining_seconds = BUDGET_SECONDS - episode_seconds
    policy_result, refinement_seconds = time_placement(
        problem, "pretrained", seconds=remaining_seconds, start=start
    )
    greedy_episode_result = ca.place(problem, "greedy", seconds=0, start=start)
    greedy_result = ca.place(problem, "greedy", seconds=remaining_seconds, start=start)
    _, sampling_cost, search_cost, search_seconds = compare_search_with_sampling(problem)
    costs = (
        initial_result.cost,
        policy_result.figures["policy_cost"],
        policy_result.cost,
        greedy_episode_result.cost,
        greedy_result.cost,
        sampling_cost,
        search_cost,
    )
    fractions = [gap.compute_fraction_closed(cost) for cost in costs]
    print_row(
        name,
        *(f"{fraction:.2f}" for fraction in fractions),
        f"{episode_seconds + refinement_seconds:.2f}",
        f"{search_seconds:.2f}",
    )
    return fractions


def main():
    """Print a row for each design, then the means."""
    # Load the kernels, so that the timings exclude it.
    warmup_placement = ca.place("soc-8", "pretrained", seconds=0).placement
    ca.place("soc-8", "pretrained", seconds=0.1, start=warmup_placement)

    print_row("design", *METHOD_LABELS, "seconds to refined", "seconds of beam")
    fractions = [benchmark_design(name) for name in DESIGNS]
    print_row("mean", *(f"{mean:.3f}" for mean in np.mean(fractions, axis=0)))


if __name__ == "__main__":
    main()
