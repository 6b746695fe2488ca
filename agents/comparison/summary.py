"""Statistics of a comparison per design and agent, and their formatting as tables and CSV."""

import csv
import io
import math
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

Record = dict[str, Any]  # a JSON object: a run, a table row or a whole results.json
ROUTING_COLUMN_TITLES = {
    "routed_wirelength": "routed length",
    "overflow": "overflow",
    "wns": "wns",
    "tns": "tns",
}
# From this magnitude on, six significant digits would print with an exponent.
_INTEGER_FORMAT_THRESHOLD = 1e6
_FORMULA_PREFIXES = ("=", "+", "-", "@")  # A spreadsheet evaluates text that starts with these.


def summarize_runs(runs: Sequence[Record]) -> list[Record]:
    """Return one row of statistics over seeds for each design and agent in `runs`."""
    groups: dict[tuple[str, str], list[Record]] = {}
    lowest_costs: dict[str, float] = {}
    for run in runs:
        design = run["design"]
        groups.setdefault((design, run["agent"]), []).append(run)
        if "cost" in run:
            lowest_costs[design] = min(float(run["cost"]), lowest_costs.get(design, math.inf))
    rows = []
    for (design, agent), group in groups.items():
        finished_runs = [run for run in group if "cost" in run]
        row = {
            "design": design,
            "agent": agent,
            "objective": group[0]["objective"],
            "runs": len(finished_runs),
            "failed": len(group) - len(finished_runs),
        }
        if finished_runs:
            best_known = group[0]["best_known"]
            row |= _summarize_finished_runs(finished_runs, best_known, lowest_costs[design])
        rows.append(row)
    return rows


def _summarize_finished_runs(
    runs: Sequence[Record], best_known: float | None, lowest_cost: float
) -> Record:
    """Return the statistics of one agent's successful `runs` on one design.

    `spread` is the sample standard deviation. `gap` is relative to `best_known` if there is one,
    or else to `lowest_cost`, the lowest cost of any agent in this comparison.
    """
    costs = [run["cost"] for run in runs]
    mean_cost = statistics.fmean(costs)
    reference_cost = best_known or lowest_cost
    row = {
        "mean": mean_cost,
        "spread": statistics.stdev(costs) if len(costs) > 1 else None,
        "best": min(costs),
        "gap": mean_cost / reference_cost - 1 if reference_cost > 0 else None,
        "gap_to": "best known" if best_known else "best here",
        "seconds": statistics.fmean(run["seconds"] for run in runs),
        **_summarize_final_policies(runs),
    }
    for key in ROUTING_COLUMN_TITLES:
        if all(key in run for run in runs):
            row[key] = statistics.fmean(run[key] for run in runs)
    row["protocol"] = "; ".join(sorted({run["protocol"] for run in runs}))
    return row


def _summarize_final_policies(runs: Sequence[Record]) -> Record:
    """Return the statistics of the final and of the best episodes in a learner's `runs`.

    With standard cells, both costs are those of the clustered netlist. `policy_dead_ends` counts
    the infeasible final episodes. The result is empty for an agent that reports no `policy_cost`.
    """
    learner_runs = [run for run in runs if "policy_cost" in run]
    if not learner_runs:
        return {}
    costs = [run["policy_cost"] for run in learner_runs if run["policy_cost"] is not None]
    return {
        "best_episode": statistics.fmean(run["curve"][-1][1] for run in learner_runs),
        "policy_mean": statistics.fmean(costs) if costs else None,
        "policy_spread": statistics.stdev(costs) if len(costs) > 1 else None,
        "policy_dead_ends": len(learner_runs) - len(costs),
    }


def _format_final_policy(row: Record) -> str | None:
    """Return the final policy's mean cost in `row`, with its gap or infeasible episode count."""
    if "policy_mean" not in row:
        return None
    text = format_value(row["policy_mean"])
    if row["policy_dead_ends"]:
        return f"{text} ({row['policy_dead_ends']} dead-ended)"
    best_cost = row["best_episode"]
    if not best_cost:
        return text
    gap = (row["policy_mean"] - best_cost) / abs(best_cost)
    return f"{text} ({gap:+z.1%})"


def format_summary_rows(summary: Sequence[Record]) -> list[Record]:
    """Return `summary`, the result of `summarize_runs`, as a table for display."""
    routing_titles = {
        key: title
        for key, title in ROUTING_COLUMN_TITLES.items()
        if any(key in row for row in summary)
    }
    return [
        {
            **{key: row.get(key) for key in ("design", "agent", "mean", "spread", "best")},
            "final policy": _format_final_policy(row),
            "gap": None if row.get("gap") is None else f"{row['gap']:+z.1%} to {row['gap_to']}",
            **{title: row.get(key) for key, title in routing_titles.items()},
            "runs": f"{row['runs']} of {row['runs'] + row['failed']}",
            "protocol": row.get("protocol"),
        }
        for row in summary
    ]


def format_value(value: object) -> str:
    """Return `value` as the text of a table cell, with thousands separators and "-" for None."""
    if value is None:
        return "-"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return ", ".join(map(format_value, value))
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= _INTEGER_FORMAT_THRESHOLD else f"{value:,.6g}"
    if isinstance(value, int):
        return f"{value:,}"
    return str(value)


def format_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """Return `rows` as CSV text, with one column for every key that occurs in any row."""
    stream = io.StringIO()
    column_names = list(dict.fromkeys(key for row in rows for key in row))
    writer = csv.DictWriter(stream, column_names)
    writer.writerow({name: _escape_csv_value(name) for name in column_names})
    writer.writerows({key: _escape_csv_value(value) for key, value in row.items()} for row in rows)
    return stream.getvalue()


def _escape_csv_value(value: object) -> object:
    """Join a list `value` into text, and prefix formula-like text with `'` against injection."""
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_PREFIXES):
        return f"'{value}"
    return value
