"""Time and peak memory of every feature, on generated inputs for which nothing was tuned.

    python benchmarks/speed.py [small] [large] [huge] [chip] [large-chip] [cold] [cells]

Each section runs in a separate process. Memory is the peak that the operation allocates or, for a
command, the peak of its process. A time is the best of up to five, with the kernels loaded.
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import gymnasium as gym
import inputs
import numpy as np
from common import print_row
from stepping import measure_steps_per_second, record_actions

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.core.agent_names import BUILTIN_AGENTS
from chipplace_env import plots

# macro count, cluster count, grid size, pin count of the largest net
SOC_SIZES = {
    "small": (40, 40, 64, 40),
    "large": (500, 500, 192, 1000),
    "huge": (5000, 1000, 512, 10_000),
}
TOY_CHIP_COUNTS = {"chip": 8, "large-chip": 80}

MIN_TIMING_COUNT = 2
MAX_TIMING_COUNT = 5
TIMING_BUDGET_SECONDS = 0.5  # After this, only MIN_TIMING_COUNT timings are required.
MAX_STEP_COUNT = 2000
COPY_REPEAT_COUNT = 1000
VECTOR_ENV_COUNT = 16
MACROS_PER_BUDGET_SECOND = 1000  # An agent gets one second, plus one for this many macros.

# Runs its arguments as a child process, and prints the child's seconds and peak kilobytes.
LAUNCHER_SCRIPT = """
import resource, subprocess, sys, time
start_time = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start_time, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
FIRST_STEP_SCRIPT = (
    "import gymnasium as gym; env = gym.make('chipplace_env:MacroPlace-v0'); "
    "env.reset(); env.step(0)"
)


def profile_function(label, function):
    """Print the best time and peak allocation of `function` as row `label`; return its result."""
    timings = []
    deadline = time.perf_counter() + TIMING_BUDGET_SECONDS
    while len(timings) < MIN_TIMING_COUNT or (
        len(timings) < MAX_TIMING_COUNT and time.perf_counter() < deadline
    ):
        start_time = time.perf_counter()
        function()
        timings.append(time.perf_counter() - start_time)
    tracemalloc.start()
    result = function()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    print_row(label, f"{1000 * min(timings):,.2f} ms", f"{peak_bytes / 1e6:,.1f} MB")
    return result


def time_single_call(label, function):
    """Print the time of one call of `function` as row `label`, and return its result.

    Use it for a function that takes seconds, or that caches its work.
    """
    start_time = time.perf_counter()
    result = function()
    print_row(label, f"{time.perf_counter() - start_time:.2f} s", "")
    return result


def profile_process(label, *arguments, **environment):
    """Print the time and peak memory of `python` with `arguments` and `environment` as `label`."""
    # A child's peak memory starts at its parent's, so a small intermediate process measures it.
    command = [sys.executable, "-c", LAUNCHER_SCRIPT, sys.executable, *map(str, arguments)]
    seconds, kilobytes = subprocess.check_output(command, env=os.environ | environment).split()
    print_row(label, f"{float(seconds):.2f} s", f"{int(kilobytes) / 1e3:,.0f} MB")


def profile_command(*arguments, label="", **environment):
    """Profile `chipplace` with `arguments` and `environment`; `label` follows the command name."""
    row_label = f"chipplace {arguments[0]} {label}"
    profile_process(row_label, "-m", "chipplace_agents.cli", *arguments, **environment)


def benchmark_formats(design, placement, directory):
    """Profile reading, writing and scoring `design` and its `placement`, in `directory`."""
    formats = inputs.write_all_formats(placement, directory)
    for format_name, (options, extensions) in formats.items():
        loaded_design = profile_function(f"read {format_name}", partial(cp.load_design, **options))
        for extension in extensions:
            path = directory / f"out{extension}"
            save_placement = partial(loaded_design.placement().save, path, force=True)
            profile_function(f"write {extension}", save_placement)
            if extension != ".tcl":
                load_placement = partial(cp.load_placement, loaded_design, path)
                profile_function(f"read {extension}", load_placement)
    profile_function("evaluate", lambda: cp.evaluate(design, placement))


def benchmark_single_env(design, grid):
    """Profile making, resetting and stepping an env of `design` on `grid`; return its Problem."""
    env = profile_function("gym.make", lambda: gym.make("MacroPlace-v0", design=design, grid=grid))
    observation, info = profile_function("reset", env.reset)
    arrays = [*observation.values(), info["action_mask"]]
    step_count = min(2 * len(design.macros), MAX_STEP_COUNT)
    step_seconds = 1 / measure_steps_per_second(env, step_count)
    start_time = time.perf_counter()
    for _ in range(COPY_REPEAT_COUNT):
        _copies = [array.copy() for array in arrays]
    copy_seconds = (time.perf_counter() - start_time) / COPY_REPEAT_COUNT
    ratio = f"{step_seconds / copy_seconds:.2f} x copying its observation"
    print_row("step", f"{1e6 * step_seconds:,.1f} us", ratio)
    return env.unwrapped.problem


def benchmark_vector_envs(problem):
    """Time a step of `problem` in the Gymnasium and SB3 vector environments."""
    vector_env = gym.make_vec("MacroPlace-v0", VECTOR_ENV_COUNT, design=problem)
    step_rate = measure_steps_per_second(vector_env, 100)
    print_row(f"step, vector of {VECTOR_ENV_COUNT}", f"{1e6 / step_rate:,.1f} us", "each")

    actions = record_actions(vector_env, 30)
    sb3_env = ca.make_sb3_vec_env(problem, VECTOR_ENV_COUNT)
    for _ in range(2):  # The first iteration loads the kernels, and only the second is timed.
        sb3_env.reset()
        start_time = time.perf_counter()
        for action in actions:
            sb3_env.step(action)
            sb3_env.env_method("action_masks")
    step_seconds = (time.perf_counter() - start_time) / (VECTOR_ENV_COUNT * len(actions))
    print_row(f"step and masks, SB3 of {VECTOR_ENV_COUNT}", f"{1e6 * step_seconds:,.1f} us", "each")


def benchmark_refinement_env(problem):
    """Profile a reset, a step and a snapshot of MacroRefine-v0 on `problem`."""
    env = gym.make("MacroRefine-v0", design=problem)
    profile_function("reset, refining", env.reset)
    step_rate = measure_steps_per_second(env, len(problem.order))
    print_row("step, refining", f"{1e6 / step_rate:,.1f} us", "")
    base_env = env.unwrapped
    profile_function("snapshot and restore", lambda: base_env.set_state(base_env.get_state()))


def benchmark_rendering(problem):
    """Profile each render mode, one step before the end of an episode of `problem`."""
    for render_mode in ("rgb_array", "ansi"):
        env = gym.make("MacroPlace-v0", design=problem, render_mode=render_mode)
        env.reset()
        for _ in problem.order[1:]:
            env.step(env.unwrapped.action_masks().argmax())
        profile_function(f"render {render_mode}", env.render)


def benchmark_clusters(design, grid):
    """Profile making an env of `design` on `grid`, and an episode's final cluster placement."""
    make_env = partial(gym.make, "MacroPlace-v0", design=design, grid=grid)
    profile_function("gym.make, clusters", make_env)
    centres = ca.place(cp.Problem(design, grid=grid), "cluster", seconds=0).placement.centre

    def compute_final_cost(problem):
        return problem.cost(problem.clustered_design.complete_placement(centres[design.macros]))

    for objective in ("wirelength", "proxy"):
        problem = cp.Problem(design, objective=objective)
        label = f"end of episode, clusters, {objective}"
        profile_function(label, partial(compute_final_cost, problem))


def benchmark_agents(problem, seconds):
    """Print each agent's evaluation rate and cost on `problem`, with a budget of `seconds`."""
    for agent_name in [name for name in BUILTIN_AGENTS if name != "reinforce-tutorial"]:
        result = ca.place(problem, agent_name, seconds=seconds)
        evaluation_rate = result.evaluations / result.seconds
        summary = f"{evaluation_rate:,.1f} evaluations/s, cost {result.cost:.4g}"
        print_row(f"{agent_name}, {seconds:g} s", f"{result.seconds:.2f} s", summary)


def benchmark_commands(directory):
    """Profile each CLI command on the Bookshelf files in `directory`."""
    path = directory / "design.nodes"
    profile_command("info", path)
    profile_command("score", path)
    greedy_options = ["--agent", "greedy", "--seconds", 0, "--out", directory / "greedy.pl"]
    profile_command("place", path, *greedy_options)
    profile_command("place", path, "--seconds", 1, "--gif", directory / "a.gif", label="1 s, --gif")
    profile_command("train", path, "--updates", 1, "--out", directory / "train", label="one update")
    compare_options = ["--agents", "greedy", "--seeds", 1, "--seconds", 0]
    compare_options += ["--out", directory / "compare"]
    profile_command("compare", path, *compare_options, label="one episode")


def benchmark_soc(section, directory):
    """Profile every macro placement feature at the size `section`, with files in `directory`."""
    macro_count, cluster_count, grid, clock_pin_count = SOC_SIZES[section]
    macro_design = inputs.generate_soc_with_clock(macro_count, 0, clock_pin_count)
    clustered_design = inputs.generate_soc_with_clock(macro_count, cluster_count, clock_pin_count)
    problem = benchmark_single_env(macro_design, grid)
    benchmark_vector_envs(problem)
    benchmark_refinement_env(problem)
    benchmark_rendering(problem)
    benchmark_clusters(clustered_design, grid)

    placement = ca.place(problem, "greedy", seconds=0).placement
    benchmark_formats(macro_design, placement, directory)
    profile_function(
        "picture", lambda: plots.png_bytes(plots.placement_figure(placement, maps=True))
    )
    benchmark_agents(problem, seconds=1 + macro_count / MACROS_PER_BUDGET_SECOND)
    benchmark_commands(directory)


def benchmark_toy_chips(section, directory):
    """Time the flow from Verilog to timing at the size `section`, with files in `directory`."""
    # Load the kernels, so that the timings exclude it.
    warmup_problem = cp.Problem(**cp.generators.write_toy_chip(directory), objective="timing")
    cp.route(ca.place(warmup_problem, seconds=0.1).placement)

    options = inputs.write_toy_chip_pipeline(TOY_CHIP_COUNTS[section], directory)
    design = time_single_call("read Verilog", lambda: cp.load_design(**options))
    time_single_call("gym.make, cells", lambda: gym.make("MacroPlace-v0", design=design))
    for objective in ("timing", "wirelength"):
        place_design = partial(ca.place, cp.Problem(design, objective=objective), seconds=2)
        placement = time_single_call(f"place, 2 s, {objective}", place_design).placement
    time_single_call("place_cells", lambda: cp.place_cells(placement))
    time_single_call("evaluate", lambda: cp.evaluate(design, placement))
    time_single_call("route and time", lambda: cp.route(placement))
    time_single_call("write .def", lambda: placement.save(directory / "chips.def"))
    design_arguments = [directory / "chips.def", "--lef", options["lef"]]
    profile_command("score", *design_arguments)
    profile_command("route", *design_arguments, "--picture", directory / "a.png")


def benchmark_cold_starts(directory):
    """Profile process start-up, with an empty and then a filled kernel cache in `directory`."""
    profile_command("--help")
    profile_process("import and first step", "-c", FIRST_STEP_SCRIPT)
    profile_command("fetch")
    for arguments in (
        ["demo", "--seconds", 0.5, "--out", directory],
        ["place", "soc-20", "--seconds", 0.1],
    ):
        cache_directory = str(directory / arguments[0])
        profile_command(*arguments, label="(nothing compiled)", NUMBA_CACHE_DIR=cache_directory)
        profile_command(*arguments, NUMBA_CACHE_DIR=cache_directory)


def benchmark_large_bookshelf(directory):
    """Profile reading a Bookshelf design of two million cells, written to `directory`."""
    nodes_path = inputs.write_flat_bookshelf(2_000_000, directory, np.random.default_rng(0))
    script = f"import chipplace_env; chipplace_env.load_design({str(nodes_path)!r})"
    profile_process("read Bookshelf, 2 million cells", "-c", script)


SECTIONS = {
    **{section: partial(benchmark_soc, section) for section in SOC_SIZES},
    **{section: partial(benchmark_toy_chips, section) for section in TOY_CHIP_COUNTS},
    "cold": benchmark_cold_starts,
    "cells": benchmark_large_bookshelf,
}


def main():
    """Run a single section in this process, or each of several in a subprocess."""
    sections = sys.argv[1:] or list(SECTIONS)
    if len(sections) == 1:
        print_row(f"**{sections[0]}**", "", "")
        with tempfile.TemporaryDirectory() as directory:
            SECTIONS[sections[0]](Path(directory))
    else:
        for section in sections:
            subprocess.run([sys.executable, __file__, section], check=True)


if __name__ == "__main__":
    main()
