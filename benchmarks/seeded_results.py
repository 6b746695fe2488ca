"""Digests of every agent's seeded results, to show that a refactoring changes none of them.

    python benchmarks/seeded_results.py before.json              # on the earlier commit
    python benchmarks/seeded_results.py after.json before.json   # lists what differs

Every budget is a number of evaluations. Floating-point results depend on the CPU and on the
libraries' versions, so compare only files from one machine. The script uses public names only.
"""

import hashlib
import json
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
import torch
from sb3_contrib import MaskablePPO

import chipplace_agents as ca
import chipplace_env as cp

EVALUATIONS = {
    "random": 50,
    "cluster": 5,
    "greedy": 12,
    "wiremask-ea": 20,
    "reinforce": 100,
    "reinforce-tutorial": 10,
    "ppo": 70,
    "pretrained": 30,
    "anneal": 20_000,
    "anneal-grid": 20_000,
    "alopex": 300,
    "analytic": 4,
}
REFINING_AGENTS = ("greedy", "reinforce", "ppo", "pretrained", "anneal", "alopex", "analytic")


class WireMaskPolicy(ca.Policy):
    """A user's network, which the learners train without the compiled kernels."""

    observes = ("grid",)

    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.tensor(10.0))

    def forward(self, observation):
        """Return the logits and the values of a batch of `observation`s."""
        wire_mask = observation["grid"][:, 1].flatten(1)
        return -self.weight * wire_mask, -self.weight * wire_mask.mean(dim=1)


def compute_centre_std(design, placement):
    """Return a cost of `placement` of `design` that has no incremental form."""
    return placement.centre[design.macros].std()


def hash_arrays(*arrays):
    """Return a short digest of the bytes of `arrays`."""
    content = b"".join(np.asarray(array).tobytes() for array in arrays)
    return hashlib.sha256(content).hexdigest()[:16]


def hash_parameters(network):
    """Return a digest of the tensors of `network` that does not depend on their names."""
    return hash_arrays(*network.state_dict().values())


def run_agent(problem, agent, evaluations, **options):
    """Return the cost and digest of `agent` on `problem`. `options` go to `place`."""
    result = ca.place(problem, agent, evaluations=evaluations, seed=1, cores=2, **options)
    placement = result.placement
    return [result.cost, result.evaluations, hash_arrays(placement.centre, placement.orientation)]


def run_episodes(env_id, problem):
    """Return a digest of the observations and rewards of random steps of `env_id` on `problem`."""
    env = gym.make(env_id, design=problem, reward="dense")
    rng = np.random.default_rng(0)
    observation, _ = env.reset(seed=0)
    arrays = []
    for _ in range(60):
        action = rng.choice(np.flatnonzero(observation["action_mask"]))
        observation, reward, terminated, _, _ = env.step(action)
        arrays += [reward, *(np.copy(observation[key]) for key in sorted(observation))]
        if terminated:
            observation, _ = env.reset()
    return hash_arrays(*arrays)


def run_pretraining(output_directory, **options):
    """Return a digest of weights that `pretrain` saves in `output_directory` with `options`."""
    path = ca.pretrain(["tutorial", "soc-8"], output_directory, updates=3, cores=1, **options)
    return hash_parameters(ca.load_weights(path))


def run_maskable_ppo():
    """Return a digest of a PlacementPolicy after one rollout of sb3-contrib's own training."""
    env = gym.make("MacroPlace-v0", design="soc-12", reward="dense")
    model = MaskablePPO(ca.PlacementPolicy, env, n_steps=128, n_epochs=2, gamma=1, seed=0)
    return hash_parameters(model.learn(128).policy)


def run_flow(design, output_directory):
    """Return the routing metrics of `design`, and a digest of its DEF in `output_directory`."""
    placement = ca.place(design, "anneal", evaluations=5000, seed=0, cores=2).placement
    path = output_directory / "placed.def"
    placement.save(path)
    metrics = cp.route(placement).figures()
    return [hash_arrays(path.read_bytes()), repr(sorted(metrics.items()))]


def list_cases(work_directory):
    """Yield the name and the function of each case. Files go to `work_directory`."""
    toy_chip = cp.load_design(**cp.generators.write_toy_chip(work_directory / "toy"))
    problems = {
        "tutorial": cp.Problem("tutorial"),
        "soc-12 proxy": cp.Problem("soc-12", objective="proxy"),
        "chip-20-1 flips": cp.Problem("chip-20-1", orientation="action"),
        "ami33": cp.Problem("ami33"),
        "toy chip": cp.Problem(toy_chip),
    }
    for name, problem in problems.items():
        for agent, evaluations in EVALUATIONS.items():
            yield f"{agent} on {name}", partial(run_agent, problem, agent, evaluations)
        for env_id in ("MacroPlace-v0", "MacroRefine-v0"):
            yield f"{env_id} on {name}", partial(run_episodes, env_id, problem)

    start = ca.place("soc-12", "random", evaluations=1, seed=0).placement
    for agent in REFINING_AGENTS:
        case = partial(run_agent, start.design, agent, EVALUATIONS[agent], start=start)
        yield f"{agent} from a start", case

    gate_matrix = work_directory / "gates.gatematrix"
    rows = (np.random.default_rng(0).random((12, 10)) < 0.3).astype(int)
    np.savetxt(gate_matrix, rows, "%d", header="12 10", comments="")
    other_problems = {
        "gate matrix": cp.Problem(gate_matrix),
        "custom cost": cp.Problem("soc-8", objective=compute_centre_std, upper_bound=1e4),
        "timing": cp.Problem(toy_chip, objective="timing"),
        "ibm01": cp.Problem("ibm01"),
    }
    for name, problem in other_problems.items():
        for agent, evaluations in {"greedy": 3, "anneal": 3000, "alopex": 100}.items():
            yield f"{agent} on {name}", partial(run_agent, problem, agent, evaluations)

    for learner in (ca.Reinforce, ca.PPO):
        case = partial(run_agent, "soc-8", learner(network=WireMaskPolicy), 100)
        yield f"{learner.__name__} with a user's network", case
    yield (
        "reinforce with prior tuning",
        partial(run_agent, "chip-20-1", ca.Reinforce(network="planner"), 3000),
    )
    yield (
        "anneal with schedule trials",
        partial(run_agent, problems["soc-12 proxy"], "anneal", 10**6),
    )
    yield "pretrain", partial(run_pretraining, work_directory / "placing")
    yield "pretrain refine", partial(run_pretraining, work_directory / "refining", refine="greedy")
    yield "MaskablePPO", run_maskable_ppo
    yield "route and time", partial(run_flow, toy_chip, work_directory)


def main(output_path, baseline_path=None):
    """Write the results to `output_path`, and exit with 1 if `baseline_path` has others."""
    os.environ.setdefault("CHIPPLACE_DATA", str(Path(__file__).parents[2] / "shared/designs"))
    results = {}
    with tempfile.TemporaryDirectory() as work_directory:
        for name, run_case in list_cases(Path(work_directory)):
            try:
                results[name] = run_case()
            except cp.ChipplaceError as error:
                print(f"{name}: {error}")
                results[name] = "rejected"
    Path(output_path).write_text(json.dumps(results, indent=1))
    if baseline_path is None:
        return
    baseline = json.loads(Path(baseline_path).read_text())
    changed_names = [name for name in baseline if results.get(name) != baseline[name]]
    for name in changed_names:
        print(f"{name}: {baseline[name]} became {results.get(name)}")
    print(f"{len(baseline) - len(changed_names)} of {len(baseline)} results are identical")
    sys.exit(bool(changed_names))


if __name__ == "__main__":
    main(*sys.argv[1:])
