"""Placement quality against its targets: python benchmarks/quality.py [--cores N] [SECTION ...]

If a run uses fewer cores than the machine has, runs execute in parallel. With several seeds the
median is reported. Nothing is reused from earlier runs. The placements are saved in out/quality.
"""

import argparse
import statistics
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from typing import NamedTuple

from common import DATA_DIRECTORY, print_row

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_env.core.cpu import count_available_cores


class Experiment(NamedTuple):
    """One row of the results table.

    Attributes:
        agent: the agent's name.
        design: a design name, or a key of DESIGN_PATHS.
        seconds: the time budget of each run.
        target: the target cost, which is only printed.
        seed_count: the number of runs.
        problem_options: the keyword arguments of Problem.
        variant: the key of the agent's options in AGENT_VARIANTS.
    """

    agent: str
    design: str
    seconds: float
    target: object = ""
    seed_count: int = 1
    problem_options: dict = {}  # noqa: RUF012 (never mutated)
    variant: str = ""


GRID_144 = {"grid": 144}
PROXY = {"objective": "proxy"}
LOW_WHITESPACE = {"whitespace": 0.15}
FLIPS = {**GRID_144, "orientation": "action"}
BEST_TRACK_COUNTS = {
    "wli": 4,
    "wsn": 8,
    "w1": 4,
    "v4000": 5,
    "v4090": 10,
    "w2": 14,
    "x0": 11,
    "w4": 27,
}
SMALL_QAP_DESIGNS = ["nug12", "nug14", "nug16b", "nug20", "nug27", "nug30", "scr15", "ste36a"]
AGENT_VARIANTS = {
    "": {},
    "plain": {"plain": True},
    "no-flips": {"flips": False},
}
DESIGN_PATHS = {
    name: DATA_DIRECTORY / f"gate_matrix/{name}.gatematrix" for name in BEST_TRACK_COUNTS
}
DESIGN_PATHS["ibm01_rebuilt"] = DATA_DIRECTORY / "circuit_training/ibm01_rebuilt"
AGENT_NAMES = [
    "random",
    "cluster",
    "greedy",
    "reinforce",
    "ppo",
    "pretrained",
    "anneal",
    "alopex",
    "analytic",
]
SECTIONS = {
    "tutorial": [
        Experiment("reinforce", "tutorial", 10, "109.194, policy 113", 5),
        Experiment("ppo", "tutorial", 60, 115, 5),
        Experiment("reinforce-tutorial", "tutorial", 60, "", 5),
    ],
    "search": [
        *(Experiment("anneal", name, 5, "the optimum") for name in SMALL_QAP_DESIGNS),
        *(Experiment("anneal", name, 30, "+0.2%") for name in ("sko64", "sko100a", "tho150")),
        Experiment("anneal", "ibm01-macros", 30, 100_000, 3),
        Experiment("anneal-grid", "ibm01-macros", 30, 115_000, 3, GRID_144),
        *(
            Experiment("anneal", name, 10, track_count)
            for name, track_count in BEST_TRACK_COUNTS.items()
        ),
        Experiment("anneal", "n100", 60, 215_000, 1, LOW_WHITESPACE),
        Experiment("anneal", "n300", 60, 520_000, 1, LOW_WHITESPACE),
        Experiment("alopex", "tutorial", 10, 113),
        Experiment("alopex", "tutorial", 10, variant="plain"),
        Experiment("alopex", "nug30", 30, "+3%"),
        Experiment("alopex", "nug30", 30, variant="plain"),
        *(
            Experiment("alopex", name, 30, track_count)
            for name, track_count in BEST_TRACK_COUNTS.items()
        ),
        Experiment("analytic", "ariane133", 5, 0.66, 3, PROXY),
    ],
    "records": [
        Experiment("anneal", "ibm01_rebuilt", 60, 0.715, 3, PROXY),
        Experiment("anneal", "ibm01_rebuilt", 60, 0.72, 3, PROXY, "no-flips"),
        Experiment("anneal", "ariane133", 60, 0.578, 3, PROXY),
        Experiment("anneal", "ariane133", 60, "", 1, PROXY, "no-flips"),
        *(Experiment("anneal", name, 60, "", 1, PROXY) for name in ("ariane136", "ibm06-hb")),
    ],
    "alopex": [
        *(
            Experiment(agent, name, 20, "`greedy`'s" if agent == "alopex" else "", 3, options)
            for name, options in (("ibm06-hb", {}), ("ibm12-hb", {}), ("ariane133", PROXY))
            for agent in ("alopex", "greedy")
        ),
        Experiment("alopex", "w4", 30, 29, 3),
    ],
    "learners": [
        Experiment("reinforce", "ariane133", 600, 0.65, 1, PROXY),
        Experiment("reinforce", "ibm01-macros", 300, 125_000, 3, GRID_144),
        Experiment("ppo", "ibm01-macros", 200, "145000 in 600 s", 1, GRID_144),
        Experiment("reinforce", "sko100a", 100, "+2% in 300 s"),
        Experiment("reinforce", "nug30", 30, "+0.5%"),
    ],
    "against-greedy": [
        Experiment(agent, name, 120, target if agent == "reinforce" else "")
        for name, target in (("n100", "10% below"), ("n300", "13% below"), ("ami49", ""))
        for agent in ("reinforce", "greedy")
    ],
    "flips": [
        Experiment("reinforce", "ibm01-macros", 300, 85_000, 1, FLIPS),
        Experiment("ppo", "ibm01-macros", 300, 90_000, 1, FLIPS),
        Experiment("greedy", "ibm01-macros", 30, "", 1, FLIPS),
        Experiment("anneal-grid", "ibm01-macros", 30, "", 1, FLIPS),
    ],
    "wiremask": [
        Experiment(agent, "ibm01-macros", 30, "", 1, {**GRID_144, "order": order})
        for agent in ("wiremask-ea", "greedy")
        for order in ("net-area", "connected")
    ],
    "untuned": [
        Experiment(agent, name, 5)
        for name in ("ibm02-hb", "ibm06-hb", "ibm12-hb", "soc-2000-1")
        for agent in AGENT_NAMES
    ],
}


def run_job(job):
    """Run `job`, an (experiment, seed, core count), and save its placement.

    Returns:
        The cost, the policy's cost or None, the evaluation count, the elapsed seconds, and the
        design's best known cost or None.
    """
    experiment, seed, core_count = job
    design = DESIGN_PATHS.get(experiment.design, experiment.design)
    problem = cp.Problem(design, **experiment.problem_options)
    agent = ca.make_agent(experiment.agent, **AGENT_VARIANTS[experiment.variant])
    result = ca.place(problem, agent, seconds=experiment.seconds, seed=seed, cores=core_count)
    option_values = map(str, experiment.problem_options.values())
    name_parts = [experiment.design, *option_values, experiment.agent, experiment.variant]
    file_stem = "-".join([*filter(None, name_parts), f"{experiment.seconds}s", f"seed{seed}"])
    result.placement.save(f"out/quality/{file_stem}.pl")
    policy_cost = result.figures.get("policy_cost")
    return result.cost, policy_cost, result.evaluations, result.seconds, problem.design.best_known


def print_experiment(experiment, outcomes):
    """Print the row of `experiment`, from the `outcomes` that `run_job` returned for its seeds."""
    costs, policy_costs, evaluations, seconds, (best_known, *_) = zip(*outcomes, strict=True)
    median_cost = statistics.median(costs)
    relative_excess = f" ({median_cost / best_known - 1:+.2%})" if best_known else ""
    options = [f"{key}={value}" for key, value in experiment.problem_options.items()]
    print_row(
        f"{experiment.agent} {experiment.variant}".strip(),
        " ".join([experiment.design, *options]),
        f"{experiment.seconds} s",
        experiment.target,
        f"{median_cost:.7g}{relative_excess}",
        " ".join(f"{cost:.6g}" for cost in costs) if len(costs) > 1 else "",
        " ".join(f"{cost:.6g}" for cost in policy_costs if cost is not None),
        f"{statistics.median(evaluations):.3g}",
        f"{max(seconds):.2f} s",
    )


def main():
    """Run the requested sections, with each run in a new process."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=list(SECTIONS))
    parser.add_argument("--cores", type=int, default=count_available_cores())
    arguments = parser.parse_args()
    experiments = [experiment for section in arguments.sections for experiment in SECTIONS[section]]
    jobs = [
        (experiment, seed, arguments.cores)
        for experiment in experiments
        for seed in range(experiment.seed_count)
    ]
    print_row(
        "agent",
        "design",
        "budget",
        "target",
        "cost",
        "each seed",
        "policy",
        "evaluations",
        "elapsed",
    )
    worker_count = max(count_available_cores() // arguments.cores, 1)
    pool = ProcessPoolExecutor(worker_count, max_tasks_per_child=1)
    outcomes = pool.map(run_job, jobs)
    for experiment in experiments:
        print_experiment(experiment, list(islice(outcomes, experiment.seed_count)))


if __name__ == "__main__":
    main()
