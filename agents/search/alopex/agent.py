"""The Alopex agent, for placement and gate ordering. No other optimizer refines its results."""

from chipplace_env.problem.problem import Problem

from ...core.agent import Agent
from ...core.run import Run
from ...core.runtime_estimates import estimate_min_alopex_seconds
from ..chain import get_chain_count, run_chains
from ..slots import supports_row_reordering
from .chains import IncrementalCostChain, NetLengthChain


class Alopex(Agent):
    """Alopex on the macro coordinates, with restarts. An evaluation is one iteration.

    The cost is the objective plus a spreading penalty. For unit-size macros, that is the squared
    distance to the slots assigned by sorting. Otherwise it is a long-range electrostatic density
    energy plus the overlap depth, and legalization removes any remaining overlap.

    Args:
        plain: Whether to correlate every variable with the global cost, as the original rule does.
            By default each is correlated with its local cost: under wirelength, the length of its
            nets along its axis, and otherwise the cost changes that its moves caused.
    """

    on_grid = False
    ignores = ("grid", "order")

    def __init__(self, plain: bool = False) -> None:
        self.plain = plain

    def prepare(self, problem: Problem) -> None:
        """Build the cached macro nets of `problem`."""
        _ = problem.connectivity.nets_with_cluster_paths

    def least_seconds(self, problem: Problem) -> float:
        """Estimate the seconds to set up a chain for `problem` and legalize its result."""
        return estimate_min_alopex_seconds(problem)

    def solve(self, run: Run) -> None:
        """Run one chain per usable core until the budget of `run` ends."""
        if run.problem.capabilities.is_wirelength or supports_row_reordering(run.problem):
            run_chains(run, [NetLengthChain(run, self.plain) for _ in range(run.cores)])
        else:
            chain_count = get_chain_count(run)
            run_chains(run, [IncrementalCostChain(run, self.plain) for _ in range(chain_count)])
