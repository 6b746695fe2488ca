"""WireMask-EA, an evolutionary algorithm over target positions with a greedy decoder.

A genome holds a target grid cell for each macro. To decode it, the macros are placed one at a time
on the legal cell that adds the least wirelength, with ties broken by the distance to the target. A
(1+1) evolutionary algorithm starts from the best of several random genomes, swaps the targets of
two macros, and keeps the offspring if its cost is lower.

See Shi, Xue, Song and Qian, "Macro Placement by Wire-Mask-Guided Black-Box Optimization", NeurIPS,
2023.
"""

import numpy as np

from chipplace_env.core.errors import check_count
from chipplace_env.core.geometry import Array
from chipplace_env.problem.grid_projection import project_to_grid

from ..core.agent import Agent
from ..core.run import Run
from ..rollouts.action_distribution import (
    GREEDY_WIRELENGTH_WEIGHT,
    WIRELENGTH_WEIGHT_INDEX,
    allocate_logit_parameters,
)
from ..rollouts.collector import RolloutCollector
from ..rollouts.episode_spec import EpisodeSpec
from ..rollouts.logit_sampler import WIRE_KEYS, submit_table_rollouts


class WireMaskEA(Agent):
    """The WireMask-EA agent. An evaluation is one decoded genome.

    Args:
        random_genomes: The number of random genomes to begin with. An initial placement replaces
            them.
    """

    own_order = "net-area"

    def __init__(self, random_genomes: int = 100) -> None:
        self.random_genomes = check_count("random_genomes", random_genomes)

    def solve(self, run: Run) -> None:
        """Evolve the genome until the budget of `run` ends."""
        problem = run.problem
        macro_count = len(problem.order)
        collector = RolloutCollector(EpisodeSpec(problem), 1, WIRE_KEYS)
        grid_size = (problem.grid.cols, problem.grid.rows)
        parent = (
            project_to_grid(problem, run.start).corner if run.start else np.zeros((macro_count, 2))
        )
        parent_cost = np.inf
        while run.progress < 1 or (run.best is None and run.evaluations < self.random_genomes):
            is_initializing = not run.start and run.evaluations < self.random_genomes
            if run.start and not run.evaluations:
                genome = parent
            elif parent_cost == np.inf or is_initializing:
                # There is no parent to mutate until a genome is feasible.
                genome = run.random.integers(grid_size, size=(macro_count, 2))
            else:
                genome = parent.copy()
                macro_pair = run.random.permutation(macro_count)[:2]
                genome[macro_pair] = genome[macro_pair[::-1]]
            cost = _evaluate_genome(run, collector, genome)
            if cost < parent_cost:
                parent = genome
                parent_cost = cost


def _evaluate_genome(run: Run, collector: RolloutCollector, genome: Array) -> float:
    """Decode `genome` with `collector`, report the placement to `run`, and return its cost.

    `genome` is (macros, 2) target columns and rows. The cost of an infeasible episode is infinite.
    """
    logit_parameters, *axis_views = allocate_logit_parameters(run.problem, len(genome))
    for axis_logits, target_positions in zip(axis_views, genome.T, strict=True):
        distances = np.abs(np.arange(axis_logits.shape[-1]) - target_positions[:, None])
        axis_logits[:] = -distances / len(logit_parameters[0])
    logit_parameters[:, WIRELENGTH_WEIGHT_INDEX] = GREEDY_WIRELENGTH_WEIGHT
    rollouts = submit_table_rollouts(run, collector, logit_parameters[None], deterministic=True)
    return float(rollouts.cost[0])
