"""The commands that run on many designs: train, compare and dataset."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from .agent_arguments import agents_option, parse_designs_and_agents
from .options import (
    DIRECTORY_PATH,
    device_option,
    evaluations_option,
    json_option,
    network_option,
    problem_options,
    seconds_option,
)
from .output import open_progress_bar, print_fields, print_table


@click.command("train")
@click.argument("designs", nargs=-1)
@click.option(
    "--out",
    "output_directory",
    type=DIRECTORY_PATH,
    required=True,
    help="The directory for the weights, checkpoint and logs.",
)
@click.option(
    "--updates",
    default=2000,
    show_default=True,
    help="The total number of updates, including those before a resume.",
)
@click.option("--seed", default=0, help="The random seed.")
@click.option("--weights", help="The initial weights: a file, or 'pretrained'.")
@click.option("--refine", metavar="AGENT", help="Learn to refine this agent's first placement.")
@click.option("--cores", type=int, help="The number of CPU cores. [default: all]")
@network_option
@device_option
@problem_options
@json_option
def train_policy(
    designs: tuple[str, ...],
    output_directory: Path,
    as_json: bool,
    options: dict[str, Any],
    **settings: Any,
) -> None:
    """Pre-train a policy on DESIGNS or suites, by default train-v0. Run it again to resume."""
    from ..rl.pretraining import pretrain

    settings = {name: value for name, value in settings.items() if value is not None}
    with open_progress_bar("train") as update_bar:
        try:
            weights_path = pretrain(
                designs or ["train-v0"],
                output_directory,
                on_progress=update_bar,
                **settings,
                **options,
            )
        except KeyboardInterrupt:
            raise click.ClickException("interrupted: run the same command to resume") from None
    print_fields({"weights": str(weights_path), "logs": str(output_directory / "logs")}, as_json)


@click.command("compare")
@click.argument("designs", nargs=-1, required=True)
@agents_option
@click.option("--seeds", default=3, show_default=True, help="Runs per design and agent.")
@seconds_option
@evaluations_option
@click.option("--cores", default=1, show_default=True, help="CPU cores per run.")
@click.option("--jobs", type=int, help="Concurrent runs. [default: available cores / --cores]")
@click.option(
    "--patience", type=float, help="Timeout in seconds for a run without progress. [default: 30]"
)
@click.option("--route", is_flag=True, help="Route each result. With --liberty, analyze timing.")
@click.option("--ray", metavar="ADDRESS", help="Distribute the runs over this Ray cluster.")
@click.option(
    "--out",
    "output_directory",
    type=DIRECTORY_PATH,
    required=True,
    help="The directory for the results. Use it again to resume.",
)
@problem_options
@json_option
def compare_agents(
    designs: tuple[str, ...],
    agents: tuple[str, ...],
    output_directory: Path,
    as_json: bool,
    options: dict[str, Any],
    **settings: Any,
) -> None:
    """Benchmark agents on DESIGNS or suites, with equal budgets and cores."""
    from ..comparison.aggregate import format_aggregate_rows
    from ..comparison.runner import compare
    from ..comparison.summary import format_summary_rows

    design_names, agents_by_label = parse_designs_and_agents(designs, agents)
    with open_progress_bar("compare") as update_bar:
        results = compare(
            design_names,
            agents_by_label,
            out=output_directory,
            on_progress=update_bar,
            **settings,
            **options,
        )
    if as_json:
        print_fields(results, as_json)
    else:
        print_table(format_summary_rows(results["summary"]))
        click.echo()
        print_table(format_aggregate_rows(results["aggregate"]))
        click.echo(f"The report is {output_directory / 'report.html'}")
    failed_runs = [run for run in results["runs"] if "error" in run]
    for run in failed_runs:
        click.echo(
            f"{run['agent']} on {run['design']}, seed {run['seed']}: {run['error']}", err=True
        )
    if failed_runs:
        raise click.exceptions.Exit(1)


@click.command("dataset")
@click.argument("designs", nargs=-1, required=True)
@agents_option
@click.option("--name", required=True, help="The dataset's id, such as chipplace/annealed-v0.")
@click.option("--seeds", default=3, show_default=True, help="Episodes per design and agent.")
@seconds_option
@evaluations_option
@click.option("--cores", type=int, help="The number of CPU cores. [default: all]")
@problem_options
@json_option
def export_dataset(
    designs: tuple[str, ...],
    agents: tuple[str, ...],
    as_json: bool,
    options: dict[str, Any],
    **settings: Any,
) -> None:
    """Save agents' placements of DESIGNS as episodes in a Minari dataset."""
    from ..minari_export import make_dataset

    with open_progress_bar("dataset") as update_bar, redirect_stdout(sys.stderr):
        design_names, agents_by_label = parse_designs_and_agents(designs, agents)
        dataset = make_dataset(
            design_names, agents_by_label, on_progress=update_bar, **settings, **options
        )
    fields = {
        "name": dataset.id,
        "episodes": int(dataset.total_episodes),
        "steps": int(dataset.total_steps),
        "folder": str(dataset.storage.data_path),
    }
    print_fields(fields, as_json)
