"""The hot kernels' throughput: compiled for this CPU, for AVX2, and with reference counting.

Each column is a worker process with a separate kernel cache. Their measurements are interleaved, so
that changes in the machine's load affect all of them alike, and each rate is the best of seven.
"""

import os
import subprocess
import sys
import tempfile
import timeit
from functools import partial

from common import DATA_DIRECTORY, print_row

# The environment variables of each build.
BUILDS = {
    "native": {},
    "AVX2": {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""},
    "reference counting": {},
}
ROUND_COUNT = 7
PROXY = {"objective": "proxy"}
# agent, design, Problem options, evaluation budget
AGENT_WORKLOADS = [
    ("greedy", "ibm01-macros", {"grid": 144}, 100),
    ("random", "ibm01-macros", {"grid": 144}, 32),
    ("reinforce", "ibm01-macros", {"grid": 144}, 100),
    ("greedy", "ariane133", PROXY, 16),
    ("analytic", "ariane133", PROXY, 2),
    ("anneal", "ibm01-macros", {}, 500_000),
    ("anneal", "soc-2000-1", {}, 200_000),
    ("anneal", "ariane133", PROXY, 40_000),
    ("anneal", "sko100a", {}, 15_000_000),
    ("anneal", DATA_DIRECTORY / "gate_matrix/w4.gatematrix", {}, 500_000),
    ("alopex", "ibm01-macros", {}, 5000),
    ("alopex", "nug30", {}, 40_000),
]
ENV_WORKLOAD_COUNT = 5  # those that `generate_workloads` yields before AGENT_WORKLOADS


def enable_reference_counting():
    """Compile every kernel that is defined later with numba's runtime (NRT) enabled."""
    from chipplace_env.jit.callee_compiler import KernelDispatcher

    original_init = KernelDispatcher.__init__

    def init_with_nrt(self, function, options):
        original_init(self, function, options | {"_nrt": True})

    KernelDispatcher.__init__ = init_with_nrt


def generate_workloads():
    """Yield a label and a function that measures the rate per second, for each workload."""
    # Imported here so that `enable_reference_counting` runs before the kernels are defined.
    import gymnasium as gym
    from stepping import measure_steps_per_second

    import chipplace_agents as ca
    import chipplace_env as cp

    def measure_evaluation_rate(problem, agent_name, evaluations):
        result = ca.place(problem, agent_name, evaluations=evaluations, cores=1)
        return result.evaluations / result.seconds

    yield "steps, tutorial", partial(measure_steps_per_second, gym.make("MacroPlace-v0"), 2000)
    vector_env = gym.make_vec("MacroPlace-v0", 256)
    yield "steps, tutorial, 256 envs", partial(measure_steps_per_second, vector_env, 200)
    for grid in (144, 224):
        env = gym.make("MacroPlace-v0", design="ibm01-macros", grid=grid)
        yield f"steps, ibm01-macros, grid {grid}", partial(measure_steps_per_second, env, 1000)
    score_ariane = partial(cp.evaluate, cp.load_design("ariane133"))
    yield "scores, ariane133", lambda: 1 / min(timeit.repeat(score_ariane, number=1, repeat=50))
    for agent_name, design, options, evaluations in AGENT_WORKLOADS:
        problem = cp.Problem(design, **options)
        label = f"`{agent_name}`, {problem.design.name}, {problem.objective.name}"
        yield label, partial(measure_evaluation_rate, problem, agent_name, evaluations)


def run_worker(build_name):
    """Print one measurement of the build `build_name` for each line read from stdin."""
    if build_name == "reference counting":
        enable_reference_counting()
    for label, measure_rate in generate_workloads():
        for _ in range(ROUND_COUNT):
            input()
            print(label, measure_rate(), sep="\t", flush=True)


def compare_builds(cache_directory):
    """Print each build's rates, with a worker per build whose cache is under `cache_directory`."""
    workers = [
        subprocess.Popen(
            [sys.executable, __file__, build_name],
            env={**os.environ, **variables, "NUMBA_CACHE_DIR": f"{cache_directory}/{build_name}"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            bufsize=1,
        )
        for build_name, variables in BUILDS.items()
    ]
    print_row("Per second, on one core", *BUILDS)
    for _ in range(ENV_WORKLOAD_COUNT + len(AGENT_WORKLOADS)):
        best_rates = dict.fromkeys(workers, 0.0)
        for worker in workers * ROUND_COUNT:
            print(file=worker.stdin)
            label, rate = worker.stdout.readline().split("\t")
            best_rates[worker] = max(best_rates[worker], float(rate))
        native_rate, *variant_rates = best_rates.values()
        ratios = [f"{variant_rate / native_rate:.2f} x" for variant_rate in variant_rates]
        print_row(label, f"{native_rate:,.0f}", *ratios)


if __name__ == "__main__":
    if sys.argv[1:]:
        run_worker(sys.argv[1])
    else:
        with tempfile.TemporaryDirectory() as temporary_directory:
            compare_builds(temporary_directory)
