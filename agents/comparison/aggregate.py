"""Statistics across designs for few seeds: interquartile mean and performance profiles.

They follow Agarwal et al., "Deep Reinforcement Learning at the Edge of the Statistical Precipice",
NeurIPS 2021.
"""

from collections.abc import Sequence

import numpy as np
import scipy.stats

from chipplace_env.core.geometry import Array

from .summary import Record

CONFIDENCE_LEVEL = 0.95
_RESAMPLE_COUNT = 2000
_RESAMPLE_BATCH_SIZE = 200  # bounds the bootstrap's memory
_TRIM_FRACTION = 0.25  # removed from each end, which leaves the interquartile range
_THRESHOLD_COUNT = 101  # points of a performance profile
_MAX_FIRST_THRESHOLD = 0.99  # keeps the profile's range nonempty when every score is 1


def compute_normalized_scores(runs: Sequence[Record]) -> list[float]:
    """Return a score from 0 to 1 for each of `runs`: its design's lowest cost divided by its cost.

    The lowest cost is the minimum of `best_known` and the costs in `runs`. A failed run scores 0.
    """
    lowest_costs: dict[str, float] = {}
    for run in runs:
        candidates = [run.get("cost"), run["best_known"], lowest_costs.get(run["design"])]
        costs = [cost for cost in candidates if cost is not None]
        lowest_costs[run["design"]] = min(costs, default=np.inf)
    return [
        _normalize_cost(run["cost"], lowest_costs[run["design"]]) if "cost" in run else 0.0
        for run in runs
    ]


def _normalize_cost(cost: float, lowest_cost: float) -> float:
    """Return `lowest_cost / cost`, extended to the negative costs of custom objectives."""
    if cost == lowest_cost:
        return 1.0
    return abs(lowest_cost) / (abs(lowest_cost) + cost - lowest_cost)


def aggregate_scores(runs: Sequence[Record]) -> list[Record]:
    """Return one row per agent, with the IQM and performance profile of the `score`s in `runs`.

    Confidence intervals come from a stratified bootstrap that resamples each design's seeds or,
    with one seed, the designs. An agent with a single run has none.
    """
    scores: dict[str, dict[str, list[float]]] = {}  # by agent, then by design
    for run in runs:
        scores.setdefault(run["agent"], {}).setdefault(run["design"], []).append(run["score"])
    first_threshold = min(_MAX_FIRST_THRESHOLD, *(run["score"] for run in runs))
    thresholds = np.linspace(first_threshold, 1, _THRESHOLD_COUNT)
    return [
        _aggregate_agent_scores(agent, np.array(list(scores_by_design.values())), thresholds)
        for agent, scores_by_design in scores.items()
    ]


def _aggregate_agent_scores(agent: str, scores: Array, thresholds: Array) -> Record:
    """Return the row of `agent` from its (designs, seeds) `scores`, profiled at `thresholds`."""

    def compute_statistics(*samples: Array, axis: int = -1) -> Array:
        """Return the IQM, followed by the fraction of scores at or above each threshold."""
        pooled = np.concatenate(samples, axis)
        fractions = [(pooled >= threshold).mean(axis) for threshold in thresholds]
        return np.stack([scipy.stats.trim_mean(pooled, _TRIM_FRACTION, axis), *fractions])

    has_one_seed = scores.shape[1] == 1
    strata = scores.T if has_one_seed else scores
    iqm, *fractions = compute_statistics(*strata).tolist()
    row: Record = {"agent": agent, "iqm": iqm, "interval": None, "resampled": None}
    row["profile"] = {"score": thresholds.tolist(), "share": fractions, "interval": None}
    if strata.size > 1:
        bootstrap = scipy.stats.bootstrap(
            strata,
            compute_statistics,
            confidence_level=CONFIDENCE_LEVEL,
            n_resamples=_RESAMPLE_COUNT,
            batch=_RESAMPLE_BATCH_SIZE,
            method="percentile",
            rng=0,
        )
        iqm_interval, *profile_intervals = np.transpose(bootstrap.confidence_interval).tolist()
        row["interval"] = iqm_interval
        row["resampled"] = "designs" if has_one_seed else "seeds"
        row["profile"]["interval"] = profile_intervals
    return row


def format_aggregate_rows(rows: Sequence[Record]) -> list[Record]:
    """Return the `rows` of `aggregate_scores` as a table for display, by descending IQM."""
    return [
        {
            "agent": row["agent"],
            "IQM of scores": f"{row['iqm']:.4f}",
            f"{CONFIDENCE_LEVEL:.0%} interval": _format_interval(row),
        }
        for row in sorted(rows, key=lambda row: -row["iqm"])
    ]


def _format_interval(row: Record) -> str | None:
    """Return the confidence interval of the IQM in `row` as text, or None if it has none."""
    if not row["interval"]:
        return None
    lower, upper = row["interval"]
    return f"{lower:.4f} to {upper:.4f}, over {row['resampled']}"
