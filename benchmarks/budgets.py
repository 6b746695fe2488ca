"""Each agent's adherence to a short time budget: python benchmarks/budgets.py [SECONDS ...]

A table cell is the elapsed time as a fraction of the budget. If an agent warns that the budget is
too short, the cell also has the number of seconds that the warning requests.
"""

import re
import sys
import time
import warnings

from common import DATA_DIRECTORY, print_row

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.core.agent_names import BUILTIN_AGENTS

PROBLEMS = [
    ("soc-20", {}),
    ("tho150", {}),
    (DATA_DIRECTORY / "gate_matrix/w4.gatematrix", {}),
    ("n300", {"grid": 512}),
    ("ibm01-macros", {"orientation": "action"}),
    ("ariane133", {"objective": "proxy"}),
    ("ibm12-hb", {}),
    ("soc-900-3", {"objective": "proxy"}),
    ("soc-5000-3", {"grid": 512}),
    ("soc-20000-3", {}),
]
AGENT_NAMES = [name for name in BUILTIN_AGENTS if name != "reinforce-tutorial"]
DEFAULT_BUDGET_SECONDS = [1, 5]


def measure_budget_fraction(problem, agent_name, budget_seconds):
    """Run `agent_name` on `problem` for `budget_seconds`, and return the table cell."""
    with warnings.catch_warnings(record=True) as caught_warnings:
        warnings.simplefilter("always")
        result = ca.place(problem, agent_name, seconds=budget_seconds)
    matches = [re.search(r"needs about (\S+) s", str(w.message)) for w in caught_warnings]
    requests = "".join(f" (requests {match[1]})" for match in matches if match)
    return f"{result.seconds / budget_seconds:.2f}{requests}"


def main():
    """Print a row for each problem and budget."""
    print_row("design", "budget", "loading", *AGENT_NAMES)
    for design, options in PROBLEMS:
        start_time = time.perf_counter()
        problem = cp.Problem(design, **options)
        ca.make_agent("greedy").prepare(problem)
        load_seconds = time.perf_counter() - start_time
        for budget_seconds in map(float, sys.argv[1:] or DEFAULT_BUDGET_SECONDS):
            cells = [measure_budget_fraction(problem, name, budget_seconds) for name in AGENT_NAMES]
            print_row(problem.design.name, f"{budget_seconds:g} s", f"{load_seconds:.1f} s", *cells)


if __name__ == "__main__":
    main()
