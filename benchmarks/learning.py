"""Each learner beside its frozen control: python benchmarks/learning.py [EXPERIMENT ...]

A figure is the final policy's deterministic episode, as a fraction of the gap from `greedy` to
`anneal-grid`, and is the median over the seeds. The frozen control is the same learner with a
learning rate of 0. Finished runs are kept in --out, so an interrupted benchmark resumes. Each
experiment also saves its learning curves there.
"""

import argparse
import functools
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import gymnasium as gym
import numpy as np
import torch
from common import BaselineGap, measure_baseline_gap, print_row
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback

import chipplace_agents as ca
import chipplace_env as cp

UNLIMITED_TIMESTEPS = 2**62
CONTROL_SECONDS = 5  # A frozen policy does not change, so a short run measures it as well.
RANDOM_EPISODE_COUNT = 200
COARSE_GRID = 16

DESIGNS = ("n30", "n100", "n300", "ami33", "ami49")
SMALL_DESIGNS = ("n30", "n100", "ami33", "ami49")
ABLATION_DESIGNS = ("n30", "ami49", "n100", "nug30")


class TrainingRun(NamedTuple):
    """The final policy's cost, and the (steps, mean sampled cost) rows of the learning curve."""

    policy_cost: float
    curve: list


def train_agent(agent_name, problem, seconds, seed, cores, is_frozen, **options):
    """Return the TrainingRun of the agent `agent_name`, constructed with `options`."""
    if is_frozen:
        frozen_options = {"learning_rate": 0}
        options |= {"ppo_kwargs": frozen_options} if agent_name == "ppo" else frozen_options
    result = ca.make_agent(agent_name, **options).run(
        problem, seconds=seconds, seed=seed, cores=cores
    )
    # The first and the last rows are deterministic episodes.
    curve = [(steps, mean_cost) for steps, _, mean_cost in result.by_steps[1:-1]]
    return TrainingRun(result.figures["policy_cost"], curve)


class DeadlineCallback(BaseCallback):
    """Stops training after `seconds`, and records the mean cost of each rollout's episodes."""

    def __init__(self, seconds):
        super().__init__()
        self.deadline = time.monotonic() + seconds
        self.costs = []
        self.curve = []

    def _on_step(self):
        (info,) = self.locals["infos"]
        if info["is_success"]:
            self.costs.append(info["cost"])
        return time.monotonic() < self.deadline

    def _on_rollout_end(self):
        self.curve.append((self.num_timesteps, np.mean(self.costs) if self.costs else np.inf))
        self.costs = []

    def _on_training_end(self):
        if not self.curve:  # The deadline came within the first rollout.
            self._on_rollout_end()


def train_maskable_ppo(policy, env_options, problem, seconds, seed, cores, is_frozen, **options):
    """Return the TrainingRun of unmodified MaskablePPO with `policy`, gamma 1 and `options`."""
    torch.set_num_threads(cores)
    env = gym.make("MacroPlace-v0", design=problem, **env_options)
    if is_frozen:
        options["learning_rate"] = 0
    model = MaskablePPO(policy, env, gamma=1, seed=seed, **options)

    def evaluate_model():
        env = gym.make("MacroPlace-v0", design=problem)
        (observation, info), terminated = env.reset(), False
        while not terminated:
            mask = info["action_mask"]
            action, _ = model.predict(observation, action_masks=mask, deterministic=True)
            observation, _, terminated, _, info = env.step(action)
        return info["cost"] if info["is_success"] else np.inf

    evaluate_model()  # This loads the kernels before the clock starts.
    callback = DeadlineCallback(seconds)
    model.learn(UNLIMITED_TIMESTEPS, callback)
    return TrainingRun(evaluate_model(), callback.curve)


class Experiment(NamedTuple):
    """A way to `train` for `seconds` on each of `designs`, with its `problem_options`."""

    train: Callable
    seconds: float
    designs: tuple
    problem_options: dict = {}  # noqa: RUF012


def bind_agent(agent_name, **options):
    """Return the training function of an Experiment for `agent_name` with `options`."""
    return functools.partial(train_agent, agent_name, **options)


def bind_placement_policy(reward):
    """Return the training function of an Experiment for PlacementPolicy under `reward`."""
    return functools.partial(train_maskable_ppo, ca.PlacementPolicy, {"reward": reward})


train_stock_policy = functools.partial(
    train_maskable_ppo,
    "MultiInputPolicy",
    {"reward_scale": "auto"},
    policy_kwargs={"features_extractor_class": ca.GNNExtractor},
)
ABLATIONS = {
    "default": {},
    "no-baseline": {"baseline": False},
    "no-reward-to-go": {"reward_to_go": False},
    "no-entropy-bonus": {"initial_entropy": 0},
    "no-warmup": {"warmup_updates": 1},
    "no-rate-decay": {"final_rate_fraction": 1},
    "no-replay": {"settle_from": 1},
}
EXPERIMENTS = {
    "reinforce": Experiment(bind_agent("reinforce"), 120, DESIGNS),
    "ppo": Experiment(bind_agent("ppo"), 120, DESIGNS),
    "no-initial-placement": Experiment(
        bind_agent("reinforce"), 120, ("n100", "ami49"), {"initial_placement": "none"}
    ),
    "plain-dense": Experiment(bind_placement_policy("dense"), 120, SMALL_DESIGNS),
    "plain-terminal": Experiment(bind_placement_policy("terminal"), 300, SMALL_DESIGNS),
    "stock": Experiment(train_stock_policy, 300, ("tutorial",)),
    "stock-coarse": Experiment(train_stock_policy, 300, ("ami33",), {"grid": COARSE_GRID}),
    "from-scratch": Experiment(bind_agent("reinforce"), 120, ("ibm01-macros",)),
    "fine-tuned": Experiment(
        bind_agent("reinforce", weights="pretrained", network="gnn"),
        30,
        ("n300", "ami49", "ibm01-macros"),
    ),
    **{
        f"ablation-{name}": Experiment(bind_agent("reinforce", **options), 30, ABLATION_DESIGNS)
        for name, options in ABLATIONS.items()
    },
}


def load_or_compute(path, compute):
    """Return the JSON value in `path`. If there is no such file, save `compute()` there first."""
    if not path.exists():
        path.write_text(json.dumps(compute()))
    return json.loads(path.read_text())


def measure_baselines(problem):
    """Return the two ends of the gap on `problem`, and the mean cost of `random`."""
    result = ca.place(problem, "random", evaluations=RANDOM_EPISODE_COUNT)
    return *measure_baseline_gap(problem), np.mean([cost for _, cost in result.training])


def benchmark_design(name, design, arguments):
    """Print the row of the experiment `name` on `design`, and save its learning curves."""
    train, seconds, _, problem_options = EXPERIMENTS[name]
    problem = cp.Problem(design, **problem_options)
    baseline_path = arguments.out / f"baselines-{design}-{problem.grid.cols}.json"
    *gap_costs, random_cost = load_or_compute(baseline_path, lambda: measure_baselines(problem))
    gap = BaselineGap(*gap_costs)

    def load_or_train(label, seconds, seed, is_frozen):
        path = arguments.out / f"{name}-{design}-{arguments.cores}-cores-{label}.json"
        return TrainingRun(
            *load_or_compute(
                path, lambda: train(problem, seconds, seed, arguments.cores, is_frozen)
            )
        )

    runs = [load_or_train(f"seed-{seed}", seconds, seed, False) for seed in range(arguments.seeds)]
    control = load_or_train("frozen", CONTROL_SECONDS, 0, True)
    costs = [run.policy_cost for run in runs]
    control_mean = np.mean([cost for _, cost in control.curve if cost < np.inf])
    print_row(
        name,
        design,
        f"{np.median(costs):,.6g}",
        f"{gap.compute_fraction_closed(np.median(costs)):.2f}",
        ", ".join(f"{gap.compute_fraction_closed(cost):.2f}" for cost in costs),
        f"{gap.compute_fraction_closed(control.policy_cost):.2f}",
        f"{control_mean / random_cost - 1:+.1%}",
        f"{np.median([run.curve[-1][0] for run in runs]):,.0f}",
    )
    levels = {"frozen": control_mean, "greedy": gap.greedy_cost, "anneal-grid": gap.annealing_cost}
    figure = cp.plots.curves_figure(
        {name: [run.curve for run in runs]},
        f"Mean sampled wirelength on {design}",
        levels,
        xlabel="environment steps",
    )
    cp.plots.save_figure(figure, arguments.out / f"{name}-{design}.png")


def main():
    """Print a row for each design of the selected experiments."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="*", help=f"of {', '.join(EXPERIMENTS)}")
    parser.add_argument("--designs", nargs="+", help="in place of each experiment's own")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--out", type=Path, default=Path("out/learning"))
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    columns = "cost", "gap", "by seed", "frozen", "frozen mean over random's", "steps"
    print_row("experiment", "design", *columns)
    for name in arguments.experiments or EXPERIMENTS:
        for design in arguments.designs or EXPERIMENTS[name].designs:
            benchmark_design(name, design, arguments)


if __name__ == "__main__":
    main()
