"""Zero-shot transfer of the pre-trained policies: python benchmarks/transfer.py [--ablate]

The cost of one deterministic episode is given as a fraction of the gap from `greedy` to
`anneal-grid`. With --ablate, the GNN without message passing is first pre-trained as the shipped
one was. It is kept in out/ablation, and an interrupted training resumes.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from common import DATA_DIRECTORY, measure_baseline_gap, print_row

import chipplace_agents as ca
import chipplace_env as cp

VALIDATION_DESIGNS = ["n30", "n100", "ami33", "ibm02-hb"]  # used to select the shipped policy
TEST_DESIGNS = ["n10", "n300", "ami49", "xerox", "ibm01-macros", "ibm02-macros", "ibm06-macros"]
TEST_DESIGNS += ["ibm01-hb", "ibm06-hb", "ibm12-hb"]
UPDATE_COUNT = 4000

# The generated designs on which infeasible episodes are counted.
DENSE_MACRO_COUNTS = (9, 11, 16, 24)
DENSE_SEEDS = range(40_000, 40_130)
MIN_DENSE_UTILIZATION = 0.57


def load_problem(name):
    """Return the Problem `name`, deriving ibm02-macros and ibm06-macros as ibm01-macros is."""
    if name not in ("ibm02-macros", "ibm06-macros"):
        return cp.Problem(name)
    directory = DATA_DIRECTORY / "iccad04_replace" / name.removesuffix("-macros")
    return cp.Problem(cp.load_design(directory, std_cells="ignore", ports="ignore", pins="first"))


class NoMessagesNetwork(ca.GNNActorCritic):
    """The GNN with no layers, no rounds, and no messages from the placed neighbors."""

    def __init__(self):
        super().__init__(layers=0)

    def prepare_inputs(self, observation, shape, refining):
        inputs = super().prepare_inputs(observation, shape, refining)
        return inputs._replace(neighbor_weight=torch.zeros_like(inputs.neighbor_weight))


def pretrain_ablation():
    """Pre-train NoMessagesNetwork unless its weights exist, and return their path."""
    weights_path = Path("out/ablation/policy.safetensors")
    if not weights_path.exists():
        options = {"updates": UPDATE_COUNT, "cores": 1, "device": "cpu"}
        ca.pretrain(["train-v1"], weights_path.parent, network=NoMessagesNetwork, **options)
    return weights_path


def make_untrained_rounds_network():
    """Return the pre-trained GNN, with the rounds as they are before training: moving nothing."""
    network = ca.load_weights("pretrained", "gnn")
    for parameter in network.layout_network.head.parameters():
        torch.nn.init.zeros_(parameter)
    return network


def generate_dense_problems():
    """Return the generated problems whose macro utilization exceeds MIN_DENSE_UTILIZATION."""
    names = [f"chip-{count}-{seed}" for count in DENSE_MACRO_COUNTS for seed in DENSE_SEEDS]
    return [
        problem
        for problem in map(cp.Problem, names)
        if problem.macro_sizes.prod(axis=1).sum()
        > MIN_DENSE_UTILIZATION * problem.design.extent.prod()
    ]


def is_feasible(agent, problem):
    """Return whether the first deterministic episode of `agent` on `problem` places every macro."""
    try:
        return agent.run(problem, seconds=0).figures["policy_cost"] < np.inf
    except cp.ChipplaceError:  # Every retry was infeasible too.
        return False


def benchmark_design(name, agents):
    """Print the row of the design `name`, and return the gap fraction of each of `agents`."""
    problem = load_problem(name)
    gap = measure_baseline_gap(problem)
    results = [agent.run(problem, seconds=0) for agent in agents.values()]
    first_episode_costs = [result.figures["policy_cost"] for result in results]
    # After an infeasible episode the agent retries, and `result.cost` is that of the retry.
    fractions = [gap.compute_fraction_closed(result.cost) for result in results]
    fraction_cells = [
        f"{fraction:.2f} after an infeasible episode" if cost == np.inf else f"{fraction:.2f}"
        for fraction, cost in zip(fractions, first_episode_costs, strict=True)
    ]
    print_row(
        name,
        *(f"{cost:,.0f}" for cost in gap),
        f"{results[0].seconds:.2f}",
        *fraction_cells,
    )
    return fractions


def main():
    """Print the transfer table, then the number of infeasible first episodes on dense designs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ablate", action="store_true")
    agents = {
        "pre-trained gnn": ca.Pretrained(network="gnn"),
        "untrained gnn": ca.Pretrained(ca.GNNActorCritic()),
        "untrained rounds": ca.Pretrained(make_untrained_rounds_network()),
        "pretrained": ca.Pretrained(),
        "planner": ca.Pretrained(network="planner"),
        "mean-field": ca.make_agent("mean-field"),
    }
    if parser.parse_args().ablate:
        agents["no messages"] = ca.Pretrained(pretrain_ablation())
    for agent in agents.values():  # Load the kernels, so that the timings exclude it.
        agent.run("soc-8", seconds=0)

    print_row("design", "greedy", "anneal-grid", "seconds", *agents)
    for split, names in (("validation", VALIDATION_DESIGNS), ("test", TEST_DESIGNS)):
        fractions = [benchmark_design(name, agents) for name in names]
        mean_cells = [f"{mean:.2f}" for mean in np.mean(fractions, axis=0)]
        print_row(f"mean, {split}", *[""] * 3, *mean_cells)

    dense_problems = generate_dense_problems()
    for label in ("pre-trained gnn", "pretrained", "planner"):
        infeasible_count = sum(not is_feasible(agents[label], each) for each in dense_problems)
        print(
            f"{label}: {infeasible_count} first episodes of {len(dense_problems)} dense designs "
            "were infeasible"
        )


if __name__ == "__main__":
    main()
