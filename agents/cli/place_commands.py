"""The commands that place one design: place and demo."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from ..core.agent_names import BUILTIN_AGENTS
from .options import (
    DIRECTORY_PATH,
    FILE_PATH,
    device_option,
    evaluations_option,
    image_option,
    json_option,
    network_option,
    problem_options,
    seconds_option,
)
from .output import check_image_path, open_run_progress_bar, print_fields, print_table
from .precompilation import precompile_in_subprocess

if TYPE_CHECKING:
    from chipplace_env.core.design import Design, Placement
    from chipplace_env.problem.problem import Problem

    from ..core.agent import Agent
    from ..core.result import Result

# The options of `place` that go to the agent's constructor under the same name.
_AGENT_OPTION_NAMES = ("weights", "network", "device", "on_grid", "plain")
# Each agent's fraction of the demo's --seconds. A budget of 0 runs one episode.
_DEMO_BUDGET_FRACTIONS = {
    "random": 0,
    "cluster": 0,
    "greedy": 0,
    "reinforce": 0.25,
    "ppo": 0.55,
    "reinforce-tutorial": 0.2,
}


class _OutputPaths(NamedTuple):
    """The files that `place` writes. Those that were not requested are None."""

    placement: Path | None
    weights: Path | None
    image: Path | None
    gif: Path | None


@click.command("place")
@click.argument("design")
@click.option(
    "--agent", "agent_name", default="anneal", help=f"{', '.join(BUILTIN_AGENTS)}, or module:name."
)
@seconds_option
@evaluations_option
@click.option("--seed", default=0, help="The random seed.")
@click.option("--cores", type=int, help="The number of CPU cores. [default: all]")
@click.option(
    "--out", "output_path", type=FILE_PATH, help="Save the placement as .pl, .plc, .def or .tcl."
)
@click.option("--force", is_flag=True, help="Allow an output to overwrite an input file.")
@click.option(
    "--from", "start_path", type=FILE_PATH, help="A placement to refine, or at least to improve on."
)
@click.option("--weights", help="For learners: the initial weights, a file or 'pretrained'.")
@click.option(
    "--save-weights",
    "weights_output_path",
    type=FILE_PATH,
    help="For learners: save the trained network.",
)
@network_option
@device_option
@click.option("--on-grid", is_flag=True, help="For anneal: use only the environment's grid.")
@click.option("--no-flips", is_flag=True, help="Keep every macro's orientation.")
@click.option("--no-arrays", is_flag=True, help="For anneal: do not align identical macros.")
@click.option("--plain", is_flag=True, help="For alopex: use the original update rule.")
@problem_options
@image_option
@click.option(
    "--gif", "gif_path", type=FILE_PATH, help="Save a .gif that adds the macros one by one."
)
@json_option
def place_design(
    design: str,
    agent_name: str,
    output_path: Path | None,
    force: bool,
    start_path: Path | None,
    weights_output_path: Path | None,
    image_path: Path | None,
    gif_path: Path | None,
    as_json: bool,
    options: dict[str, Any],
    **settings: Any,
) -> None:
    """Place a design, keeping the best legal result. Ctrl-C stops early and still saves it."""
    from chipplace_env import Problem, route
    from chipplace_env.timing.slacks import check_timing

    from ..core.registry import make_agent
    from ..core.run import check_budget

    check_budget(settings["seconds"], settings["evaluations"])
    outputs = _OutputPaths(output_path, weights_output_path, image_path, gif_path)
    _check_output_options(outputs, force)
    agent_options = _pop_agent_options(settings, agent_name, options.get("orientation"))
    is_annealer = agent_name.startswith("anneal") and agent_name in BUILTIN_AGENTS
    compile_cores = settings["cores"] if is_annealer else 1
    # A custom agent may print, but with --json stdout must contain only one JSON object.
    with (
        redirect_stdout(sys.stderr),
        precompile_in_subprocess(options.get("objective"), compile_cores) as finish_compilation,
    ):
        agent = make_agent(agent_name, **agent_options)
        _check_agent_supports_options(agent, agent_name, options, outputs)
        problem = Problem(design, **options)
        extra_inputs = [Path(path) for path in (start_path, agent_options.get("weights")) if path]
        _check_output_files(outputs, problem.design, extra_inputs, force)
        if problem.design.timing:
            check_timing(problem.design)
        start = _load_start_placement(problem.design, start_path) if start_path else None
        finish_compilation(problem)
        with open_run_progress_bar(agent_name) as show_progress:
            result = agent.run(problem, start=start, on_progress=show_progress, **settings)

    _save_placement_and_weights(outputs, result.placement, agent, force)
    if outputs.image or outputs.gif:
        _save_images(outputs, result.placement, problem, f"{problem.design.name}: {agent_name}")
    header = {
        "design": problem.design.name,
        "agent": agent_name,
        "objective": problem.capabilities.label,
    }
    routing_metrics = route(result.placement).figures() if problem.design.timing else {}
    print_fields({**header, **result.summary(), **routing_metrics}, as_json)


def _check_output_options(outputs: _OutputPaths, force: bool) -> None:
    """Run the checks of `outputs` and `force` that do not need the design."""
    check_image_path(outputs.image, ".png")
    check_image_path(outputs.gif, ".gif")
    if force and not (outputs.placement or outputs.weights):
        raise click.UsageError("--force requires --out or --save-weights")
    paths = [path.resolve() for path in outputs if path]
    if len(set(paths)) < len(paths):
        raise click.UsageError(f"two outputs are the same file, {max(paths, key=paths.count)}")


def _pop_agent_options(
    settings: dict[str, Any], agent_name: str, orientation: str | None
) -> dict[str, Any]:
    """Remove the agent's constructor arguments from `settings`, and return those that are set.

    Args:
        settings: option values by parameter name. The arguments of `Agent.run` remain in it.
        agent_name: the value of --agent.
        orientation: the value of --orientation, which must not contradict --no-flips.
    """
    values = {name: settings.pop(name) for name in _AGENT_OPTION_NAMES}
    agent_options = {name: value for name, value in values.items() if value not in (None, False)}
    for name in ("flips", "arrays"):
        if settings.pop(f"no_{name}"):
            agent_options[name] = False
    if "flips" in agent_options and orientation == "action":
        raise click.UsageError("--no-flips contradicts --orientation action")
    if agent_name in BUILTIN_AGENTS and not agent_name.startswith("anneal"):
        agent_options.pop("flips", None)  # These agents flip only with --orientation action.
    return agent_options


def _check_agent_supports_options(
    agent: "Agent", agent_name: str, options: dict[str, Any], outputs: _OutputPaths
) -> None:
    """Raise an error if `agent` ignores one of `options`, or cannot write `outputs.weights`.

    `agent_name` is for the messages.
    """
    if outputs.weights:
        if not hasattr(agent, "weights"):
            raise click.UsageError(f"--save-weights: agent {agent_name} has no weights to save")
        from ..storage.weights import check_weights_suffix

        check_weights_suffix(outputs.weights)
    unused_names = set(agent.ignores) & options.keys()
    if outputs.gif:
        unused_names.discard("order")  # The animation uses it.
    if unused_names:
        name = min(unused_names)
        hint = "; add --on-grid" if agent_name == "anneal" and name == "grid" else ""
        raise click.UsageError(f"agent {agent_name} does not use --{name}{hint}")


def _check_output_files(
    outputs: _OutputPaths, design: "Design", extra_inputs: list[Path], force: bool
) -> None:
    """Raise ChipplaceError if the placement or weights file in `outputs` cannot be written.

    Unless `force` is set, neither may overwrite a file of `design` or one of `extra_inputs`.
    """
    from chipplace_env.io.files import check_not_input, check_writable
    from chipplace_env.io.saving import check_output_path

    protected_paths = [] if force else [*design.provenance.files, *extra_inputs]
    for path in filter(None, (outputs.placement, outputs.weights)):
        check_not_input(path, protected_paths)
        check_writable(path)
    if outputs.placement:
        check_output_path(design, outputs.placement, force=force)


def _load_start_placement(design: "Design", path: Path) -> "Placement":
    """Load a placement of `design` from `path`, and warn about the data that the file lacks."""
    from chipplace_env import load_placement

    placement = load_placement(design, path)
    for message in placement.missing:
        click.echo(f"Warning: {message}", err=True)
    return placement


def _save_placement_and_weights(
    outputs: _OutputPaths, placement: "Placement", agent: "Agent", force: bool
) -> None:
    """Write `placement` and the network of `agent` to `outputs`, over an input file if `force`."""
    from ..core.signal_handling import handle_stop_signals

    with handle_stop_signals():
        if outputs.placement:
            placement.save(outputs.placement, force=force)
        if outputs.weights:
            from ..storage.weights import save_weights

            save_weights(vars(agent)["network"], outputs.weights)


def _save_images(
    outputs: _OutputPaths, placement: "Placement", problem: "Problem", title: str
) -> None:
    """Draw `placement` of `problem` to `outputs.image`, under `title`, and to `outputs.gif`."""
    from chipplace_env import plots

    if outputs.image:
        show_maps = problem.capabilities.penalizes_density
        plots.save_figure(plots.placement_figure(placement, title, show_maps), outputs.image)
    if outputs.gif:
        plots.save_gif(placement, problem.order, outputs.gif)


@click.command("demo")
@click.option(
    "--out",
    "output_directory",
    type=DIRECTORY_PATH,
    default="out/demo",
    show_default=True,
    help="The directory for the images.",
)
@click.option("--seconds", default=45.0, show_default=True, help="The total budget of all agents.")
@click.option("--seed", default=0, help="The random seed.")
@json_option
def run_demo(output_directory: Path, seconds: float, seed: int, as_json: bool) -> None:
    """Train the learners and run the baselines on the tutorial design, and save plots."""
    from chipplace_env import Problem
    from chipplace_env.io.files import check_writable
    from chipplace_env.io.locking import lock_output_directory

    from ..core.registry import make_agent

    for file_name in ("netlist.png", "training.png", "placements.png"):
        check_writable(output_directory / file_name)
    click.get_current_context().with_resource(lock_output_directory(output_directory))
    problem = Problem("tutorial")
    results = {}
    for agent_name, fraction in _DEMO_BUDGET_FRACTIONS.items():
        with open_run_progress_bar(agent_name) as show_progress:
            results[agent_name] = make_agent(agent_name).run(
                problem, seconds=fraction * seconds, seed=seed, on_progress=show_progress
            )
        if results[agent_name].interrupted:
            break

    best_known = problem.design.best_known or 0.0
    _save_demo_images(output_directory, problem.design, results, best_known)
    if as_json:
        print_fields({name: result.summary() for name, result in results.items()}, as_json)
        return
    rows = [
        {
            "agent": name,
            "best wirelength": result.cost,
            "final policy": result.figures.get("policy_cost"),
            "episodes": result.evaluations,
            "seconds": round(result.seconds, 1),
        }
        for name, result in results.items()
    ]
    print_table(rows)
    click.echo(f"The best known cost is {best_known:.3f}. The images are in {output_directory}.")


def _save_demo_images(
    output_directory: Path, design: "Design", results: dict[str, "Result"], best_known: float
) -> None:
    """Write netlist.png, training.png and placements.png.

    Args:
        output_directory: where to write them.
        design: the design that was placed.
        results: by agent name. An interrupted demo lacks the later agents.
        best_known: the design's best known cost, drawn as a horizontal line.
    """
    from chipplace_env import plots

    training_curves = {
        name: [result.training[:-1]]
        for name, result in results.items()
        if "policy_cost" in result.figures
    }
    reference_costs: dict[str, float] = {
        name: results[name].cost for name in ("cluster", "greedy") if name in results
    }
    reference_costs["best known"] = best_known
    placements_by_title = {
        f"{name}: {result.cost:.1f}": result.placement for name, result in results.items()
    }
    plots.save_figure(plots.netlist_figure(design), output_directory / "netlist.png")
    figure = plots.curves_figure(training_curves, "Mean wirelength while training", reference_costs)
    plots.save_figure(figure, output_directory / "training.png")
    figure = plots.placements_figure(placements_by_title, columns=3)
    plots.save_figure(figure, output_directory / "placements.png")
