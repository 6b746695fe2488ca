"""A comparison's `runs` directory: a JSON record and a placement per run, keyed by content hash."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from chipplace_env.core.design import Placement
from chipplace_env.core.errors import ChipplaceError
from chipplace_env.core.legality import check_legality
from chipplace_env.costs.score import evaluate
from chipplace_env.flow.checking import route
from chipplace_env.io.files import read_text, write_bytes, write_text
from chipplace_env.io.formats import load_placement
from chipplace_env.problem.problem import Problem

from .routing_records import remove_routing_metrics
from .summary import Record
from .watchdog import format_error

FORMAT_VERSION = 1
# An objective term with one of these names gets the prefix `term_`, so that both values are kept.
_RUN_FIELDS = {"design", "agent", "seed", "score", "order", "seconds", "evaluations", "steps"}
# An agent's metrics with these names are dropped.
_RESERVED_FIELDS = ("format_version", "identity", "flow_identity", "error")
# Characters of the design name and of the agent label, and digits of the hash, in a file name.
_MAX_NAME_LENGTH = 40
_HASH_PREFIX_LENGTH = 10


class Job(NamedTuple):
    """One run of a comparison: an agent on a problem with a seed.

    Attributes:
        problem: the problem to place.
        header: the first fields of its record. These are the run key (`design`, `agent`, `seed`
            and `objective`), then `best_known` and `versions`.
        content_hash: the hash of everything that the result depends on.
        path_prefix: the path of its files, without the extension.
        flow_hash: the hash of the routing and timing inputs, or None if they are not used.
    """

    problem: Problem
    header: Record
    content_hash: str
    path_prefix: Path
    flow_hash: str | None


def build_path_prefix(runs_directory: Path, run_key: Record, digest: str) -> Path:
    """Return a run's path in `runs_directory`, without extension, from `run_key` and `digest`."""
    design = run_key["design"][:_MAX_NAME_LENGTH]
    agent = run_key["agent"][:_MAX_NAME_LENGTH]
    name = f"{design}-{agent}-{run_key['seed']}-{digest[:_HASH_PREFIX_LENGTH]}"
    return runs_directory / re.sub(r"[^A-Za-z0-9-]+", "_", name)


def _score_saved_placement(job: Job) -> Record:
    """Return the metrics and `cost` of the placement in the .pl file of `job`.

    Raises:
        ChipplaceError: if the file is unreadable or incomplete, or the placement is illegal.
    """
    design = job.problem.design
    objective = job.problem.objective
    placement = load_placement(design, job.path_prefix.with_suffix(".pl"))
    score = evaluate(design, placement, objective=objective)
    # `score` also lists the violations of the design's fixed macros, which no agent caused.
    violations = check_legality(placement).violation_message or "; ".join(placement.missing)
    if violations:
        raise ChipplaceError(f"the saved placement is not legal: {violations}")
    terms = {
        f"term_{name}" if name in _RUN_FIELDS else name: value
        for name, value in score.terms.items()
    }
    metrics = replace(score, terms=terms).figures()
    del metrics["protocol"]
    return {**metrics, "cost": float(objective(placement))}


def _write_record(job: Job, record: Record) -> Record:
    """Write `record`, the format version and the hashes of `job` as JSON, and return `record`."""
    content = {
        "format_version": FORMAT_VERSION,
        "identity": job.content_hash,
        "flow_identity": job.flow_hash,
        **record,
    }
    write_text(job.path_prefix.with_suffix(".json"), json.dumps(content, allow_nan=False))
    return record


def save_run(job: Job, outcome: Record) -> Record:
    """Save a worker's `outcome` for `job`, and return the run's record.

    A failed run is not saved, so a resumed comparison retries it. Its record has an `error`.
    """
    if "error" in outcome:
        return {**job.header, **outcome}
    placement_path = job.path_prefix.with_suffix(".pl")
    try:
        Placement(job.problem.design, *outcome.pop("positions")).save(placement_path)
        weights = outcome.pop("weights")
        if weights:
            write_bytes(job.path_prefix.with_suffix(".safetensors"), weights)
            outcome["weights"] = f"runs/{job.path_prefix.name}.safetensors"
        metrics = {**outcome, **_score_saved_placement(job)}
        metrics["placement"] = f"runs/{placement_path.name}"
        for name in (*job.header, *_RESERVED_FIELDS):
            metrics.pop(name, None)
        return _write_record(job, {**job.header, **metrics})
    except Exception as error:  # A custom objective may raise any exception.
        return {**job.header, "error": format_error(error)}


def add_routing_metrics(job: Job, record: Record) -> Record:
    """Route the saved placement of `job`, and save and return `record` with the metrics.

    The record of a failed or already routed run is returned unchanged. If routing fails, the
    returned record keeps its costs and gains an `error`; other runs are not affected.
    """
    if "cost" not in record or "routed_wirelength" in record:
        return record
    placement = load_placement(job.problem.design, job.path_prefix.with_suffix(".pl"))
    try:
        metrics = route(placement).figures()
    except ChipplaceError as error:
        return record | {"error": f"routing and timing failed: {format_error(error)}"}
    return _write_record(job, record | metrics)


def load_run(job: Job) -> Record | None:
    """Return the saved record of `job`, with its metrics recomputed from the saved placement.

    Routing metrics are dropped unless `job.flow_hash` equals the saved one.

    Returns:
        None if the run must be repeated, because its files are missing, corrupt or stale.

    Raises:
        ChipplaceError: if the record has a newer format version.
    """
    try:
        record = dict(json.loads(read_text(job.path_prefix.with_suffix(".json"))))
        format_version = record.pop("format_version")
        is_newer_format = format_version > FORMAT_VERSION
        saved_content_hash = record.pop("identity", None)
        if not is_newer_format:
            record.update(_score_saved_placement(job))
    except (ValueError, KeyError, TypeError):
        return None
    if is_newer_format:
        raise ChipplaceError(
            f"{job.path_prefix}.json was written by a newer chipplace: its format_version is "
            f"{format_version}, and this version reads up to {FORMAT_VERSION}"
        )
    saved_flow_hash = record.pop("flow_identity", None)
    if saved_flow_hash is None or saved_flow_hash != job.flow_hash:
        if saved_flow_hash is not None and job.problem.capabilities.uses_timing_inputs:
            return None  # The placement itself depends on the timing inputs.
        record = remove_routing_metrics(record)
    if saved_content_hash is None:  # Version 0.1.0 saved no content hash, so add it.
        return _write_record(job, record)
    return record if saved_content_hash == job.content_hash else None
