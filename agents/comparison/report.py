"""Rendering of a comparison's results as one self-contained HTML page."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from matplotlib.figure import Figure

from chipplace_env import plots
from chipplace_env.core.design import Placement
from chipplace_env.io.formats import load_placement
from chipplace_env.problem.problem import Problem

from .aggregate import format_aggregate_rows
from .summary import Record, format_summary_rows, format_value

_STEP_AXIS_SETTINGS = {"xlabel": "environment steps", "xscale": "log"}
_NON_METRIC_COLUMNS = ("design", "agent", "runs", "protocol")


def render_report(results: Record, problems: Mapping[str, Problem], output_directory: Path) -> str:
    """Return the content of report.html.

    Args:
        results: the content of results.json.
        problems: the compared problems, by design name.
        output_directory: the directory that the runs' `placement` paths are relative to.
    """
    sections = [
        _build_design_section(name, problem, results, output_directory)
        for name, problem in problems.items()
    ]
    overall = {
        "rows": format_aggregate_rows(results["aggregate"]),
        "images": _encode_figures(_plot_performance_profiles(results["aggregate"])),
    }
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["format_value"] = format_value
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(results, sections=sections, overall=overall)


def _encode_figures(figures: Mapping[str, Figure]) -> dict[str, str]:
    """Return `figures` as base64 PNG images, under the same keys, which become the alt texts."""
    return {
        alt_text: base64.b64encode(plots.png_bytes(figure)).decode()
        for alt_text, figure in figures.items()
    }


def _plot_performance_profiles(aggregate_rows: Sequence[Record]) -> dict[str, Figure]:
    """Return one figure, by alt text, with the profiles and intervals in `aggregate_rows`."""
    profiles = {row["agent"]: row["profile"] for row in aggregate_rows}
    curves = {
        agent: [list(zip(profile["score"], profile["share"], strict=True))]
        for agent, profile in profiles.items()
    }
    bands = {
        agent: np.column_stack([profile["score"], profile["interval"]]).tolist()
        for agent, profile in profiles.items()
        if profile["interval"]
    }
    labels = {"xlabel": "score", "ylabel": "fraction of runs with at least that score"}
    title = "Performance profiles"
    return {title: plots.curves_figure(curves, title, None, bands, **labels)}


def _build_design_section(
    name: str, problem: Problem, results: Record, output_directory: Path
) -> dict[str, Any]:
    """Return the template variables for `problem`, whose design is called `name` in `results`.

    The placements are read from `output_directory`.
    """
    runs = [run for run in results["runs"] if run["design"] == name]
    summary = [row for row in results["summary"] if row["design"] == name]
    summary.sort(key=lambda row: row.get("mean", float("inf")))
    finished_runs = [run for run in runs if "cost" in run]
    figures = {}
    if finished_runs:
        figures = _plot_cost_curves(problem, finished_runs)
        placements = _load_best_placements(problem, finished_runs, output_directory)
        figures["Best placements"] = plots.placements_figure(placements)
    rows = format_summary_rows(summary)
    return {
        "name": name,
        "objective": problem.capabilities.label,
        "rows": rows,
        "metric_names": [key for key in rows[0] if key not in _NON_METRIC_COLUMNS],
        "images": _encode_figures(figures),
        "failed_runs": [run for run in runs if "error" in run],
    }


def _load_best_placements(
    problem: Problem, runs: Sequence[Record], output_directory: Path
) -> dict[str, Placement]:
    """Load each agent's best placement of `problem` among `runs` from `output_directory`.

    Returns:
        The placements by plot title, in order of ascending cost.
    """
    best_runs: dict[str, Record] = {}
    for run in sorted(runs, key=lambda run: run["cost"]):
        best_runs.setdefault(run["agent"], run)
    placements = {}
    for agent, run in best_runs.items():
        title = f"{agent}: {format_value(run['cost'])}"
        placements[title] = load_placement(problem.design, output_directory / run["placement"])
    return placements


def _plot_cost_curves(problem: Problem, runs: Sequence[Record]) -> dict[str, Figure]:
    """Return figures, by alt text, of cost against time and steps for `runs` of `problem`."""
    # Every figure lists every agent, so that an agent has the same color in all of them.
    agents = [run["agent"] for run in runs]
    best_by_time: dict[str, list[Any]] = {agent: [] for agent in agents}
    best_by_step: dict[str, list[Any]] = {agent: [] for agent in agents}
    mean_by_step: dict[str, list[Any]] = {agent: [] for agent in agents}
    for run in runs:
        final_point = [run["seconds"], run["curve"][-1][1]]  # extends the curve to the run's end
        best_by_time[run["agent"]].append([*run["curve"], final_point])
        step_history = run.get("by_steps")
        if step_history:
            best_by_step[run["agent"]].append([(steps, best) for steps, best, _ in step_history])
            if "weights" in run:  # Only learners save weights.
                means = [(steps, mean) for steps, _, mean in step_history if mean is not None]
                mean_by_step[run["agent"]].append(means)

    best_known = runs[0]["best_known"]
    levels = {"best known": best_known} if best_known else None
    suffix = "" if problem.netlist is problem.design else ", clustered"
    figures = {
        "Cost against time": plots.curves_figure(best_by_time, "Best so far" + suffix, levels)
    }
    step_curves = {"Best so far": best_by_step, "Mean episode while training": mean_by_step}
    for title, curves in step_curves.items():
        if any(curves.values()):
            figures[f"{title}, against steps"] = plots.curves_figure(
                curves, title + suffix, levels, None, **_STEP_AXIS_SETTINGS
            )
    return figures
