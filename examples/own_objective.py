"""A cost of your own, which every agent then minimises: keep the macros apart, to spread heat."""

import numpy as np
from scipy.spatial.distance import pdist

from chipplace_agents import place
from chipplace_env import Objective, Problem


class Heat(Objective):
    def __call__(self, placement):
        design = placement.design
        distances = pdist(placement.centre[design.macros] / design.extent)
        return np.exp(-4 * distances).mean()

    def upper_bound(self, design):
        return 1.0


if __name__ == "__main__":
    problem = Problem("soc-8-1", objective=Heat())
    for agent, evaluations in [("random", 1), ("anneal", 10_000), ("reinforce", 10_000)]:
        print(f"{agent} {place(problem, agent, evaluations=evaluations).cost:.4f}")
