"""Loading, scoring and placing the public designs, through the library and the command line."""

import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

from common import DATA_DIRECTORY, print_row
from speed import profile_function, profile_process

import chipplace_agents as ca
import chipplace_env as cp

OUTPUT_EXTENSIONS = {"ariane133": "plc", "ct-ariane": "def", "gcd-mem3": "def"}  # otherwise "pl"
DESIGNS_WITH_CELLS = [*OUTPUT_EXTENSIONS, "ibm01", "ibm01-hb", "ibm02-hb", "ibm06-hb", "ibm12-hb"]
MACRO_ONLY_DESIGNS = ["n300", "ami49", "ibm01-macros"]
FIRST_STEP_SCRIPT = (
    "import gymnasium as gym; env = gym.make('chipplace_env:MacroPlace-v0', design={!r}); "
    "env.reset(); env.step(0)"
)
PPO_SCRIPT = "import chipplace_agents as ca; ca.make_ppo('ibm01-macros', grid=224).learn(25_000)"


def run_cli(*arguments):
    """Run `chipplace` with `arguments` in a subprocess, and return its parsed JSON output."""
    command = [sys.executable, "-m", "chipplace_agents.cli", *map(str, arguments), "--json"]
    return json.loads(subprocess.check_output(command))


def benchmark_ariane():
    """Time loading, scoring and cluster placement on Ariane, and compare `greedy` with `random`."""
    plc_path = DATA_DIRECTORY / "circuit_training/ariane133_ng45/legalized.plc"
    design = profile_function("load Ariane", lambda: cp.load_design(plc_path))
    profile_function("evaluate Ariane", lambda: cp.evaluate(design))
    problem = cp.Problem(design, objective="proxy")
    macro_centres = design.centre[design.macros]
    cost = profile_function(
        "place its clusters",
        lambda: problem.cost(problem.clustered_design.complete_placement(macro_centres)),
    )
    print_row("proxy cost with those clusters", f"{cost:.4f}", "")
    mean_random_cost = ca.place(design, "random", evaluations=64).figures["mean_cost"]
    greedy_cost = ca.place(design, "greedy", seconds=0).cost
    print_row(
        "greedy against the mean of random",
        f"{greedy_cost:,.0f}, {mean_random_cost:,.0f}",
        f"{greedy_cost / mean_random_cost - 1:.1%}",
    )


def check_saved_placement(design_name, agent_name, seconds, output_directory):
    """Check that `score` agrees with `place` after `agent_name` runs `seconds` on `design_name`.

    The placement is saved in `output_directory`.
    """
    path = Path(output_directory, f"placed.{OUTPUT_EXTENSIONS.get(design_name, 'pl')}")
    result = run_cli(
        "place", design_name, "--agent", agent_name, "--seconds", seconds, "--out", path
    )
    score = run_cli("score", design_name, path)
    assert score["legal"] and math.isclose(score["wirelength"], result["wirelength"])
    print_row(
        f"{agent_name}, {design_name}",
        f"{score['wirelength']:,.0f}",
        f"{result['evaluations']} episodes",
    )


def main():
    """Run all measurements and checks."""
    benchmark_ariane()
    for name in ("ariane133-flat", "ct-ariane"):
        profile_process(f"files to first step, {name}", "-c", FIRST_STEP_SCRIPT.format(name))
    profile_process("make_ppo on ibm01-macros, grid 224, four rollouts", "-c", PPO_SCRIPT)
    with tempfile.TemporaryDirectory() as directory:
        for name in [*DESIGNS_WITH_CELLS, *MACRO_ONLY_DESIGNS]:
            check_saved_placement(name, "greedy", 0, directory)
            check_saved_placement(name, "reinforce", 1, directory)
            if name in MACRO_ONLY_DESIGNS:
                check_saved_placement(name, "ppo", 1, directory)


if __name__ == "__main__":
    main()
