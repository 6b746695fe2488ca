"""Parallel kernel compilation on the first run, since numba compiles on only one core.

A subprocess anneals a tiny design, which writes the annealing kernels to the cache. Meanwhile the
command loads its design, computes an initial placement and scores it, which compiles the other
kernels.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from chipplace_env.problem.problem import Problem

_PROCESS_COUNT = 2  # the command and its subprocess, each of which needs a core


@contextmanager
def precompile_in_subprocess(
    objective: object, cores: int | None
) -> Iterator[Callable[["Problem"], None]]:
    """Compile the kernels of the `anneal` agent in a subprocess, unless they are cached.

    Args:
        objective: the `objective` option. The proxy cost selects its own kernels, and any other
            value those of wirelength.
        cores: how many the command may use, or None for all. With one, no subprocess starts.

    Yields:
        A function that takes the Problem, compiles the other kernels and waits for the subprocess.
    """
    from chipplace_env.core.cpu import count_available_cores
    from chipplace_env.jit.cache import needs_precompilation

    usable_cores = min(cores or _PROCESS_COUNT, count_available_cores())
    if usable_cores < _PROCESS_COUNT or not needs_precompilation(
        "chipplace_agents", "anneal_moves"
    ):
        yield lambda problem: None
        return
    objective_name = select_kernel_objective(objective)
    code = f"from {__name__} import run_subprocess; run_subprocess({objective_name!r})"
    # Its output is discarded: if it fails, the command compiles every kernel itself.
    with subprocess.Popen(
        [sys.executable, "-P", "-c", code],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:

        def finish_compilation(problem: "Problem") -> None:
            if len(problem.design.macros) and not problem.design.unit_grid:
                _compile_initial_placement_kernels(problem)
                process.wait()
            process.kill()

        try:
            yield finish_compilation
        finally:
            process.kill()


def select_kernel_objective(objective: object) -> str:
    """Return "proxy" if `objective` is a Proxy or its name in any case, and else "wirelength"."""
    name = str(getattr(objective, "name", objective)).lower()
    return "proxy" if name == "proxy" else "wirelength"


def _compile_initial_placement_kernels(problem: "Problem") -> None:
    """Compute and score an initial placement of `problem`, and discard it."""
    from chipplace_env import evaluate

    from ..core.run import Run
    from ..search.analytic_starts import report_analytic_placement
    from ..search.macro_boxes import build_free_placement_grid

    run = Run(problem, seconds=None, evaluations=1, seed=0, cores=1)
    report_analytic_placement(run, build_free_placement_grid(problem))
    if run.best:
        evaluate(problem.netlist, run.best)


def run_subprocess(objective: str) -> None:
    """Compile the kernels for `objective`, but exit as soon as the parent process closes stdin."""

    def exit_at_end_of_stdin() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    threading.Thread(target=exit_at_end_of_stdin, daemon=True).start()
    compile_annealing_kernels(objective)


def compile_annealing_kernels(objective: str) -> None:
    """Run one annealing move on a design of two macros, with the objective named `objective`."""
    from chipplace_env import Problem, make_design

    from ..core.run import Run
    from ..search.annealing.box_chain import BoxChain
    from ..search.macro_boxes import build_free_placement_grid

    design = make_design(canvas=(9, 9), macros=[(3, 2)] * 2, nets=[[0, 1]])
    design = design.with_netlist(centre=[(2, 2), (6, 6)])
    problem = Problem(design, objective=objective)
    run = Run(problem, seconds=None, evaluations=1, seed=0, cores=1)
    chain = BoxChain(run, build_free_placement_grid(problem), True, design.placement)
    chain.start_cycle()
    chain.run_moves(1, 0.0, 0.0)
