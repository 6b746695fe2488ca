"""`compare`: benchmarking of agents under equal budgets, resumable after an interruption."""

import itertools
import json
import platform
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import cloudpickle

from chipplace_env.core.cpu import count_available_cores
from chipplace_env.core.errors import ChipplaceError, StrPath, check_count, check_non_negative
from chipplace_env.costs.registry import resolve_objective
from chipplace_env.designs import suites
from chipplace_env.io.files import check_writable, write_text
from chipplace_env.io.locking import lock_output_directory
from chipplace_env.io.saving import check_output_path
from chipplace_env.problem.problem import Problem, as_problem

from ..core.agent_names import BUILTIN_AGENTS
from ..core.registry import find_agent, label_agents
from ..core.run import check_budget, check_cores
from ..storage import format_migrations
from ..storage.content_hash import compute_content_hash
from .aggregate import aggregate_scores, compute_normalized_scores
from .report import render_report
from .routing_records import hash_flow_inputs
from .run_records import (
    FORMAT_VERSION,
    Job,
    add_routing_metrics,
    build_path_prefix,
    load_run,
    save_run,
)
from .summary import Record, format_csv, summarize_runs
from .watchdog import Task, format_error
from .workers import run_tasks_locally, run_tasks_on_ray

# The packages whose versions are recorded with the results.
_RECORDED_PACKAGES = ("chipplace", "gymnasium", "numba", "numpy", "sb3-contrib", "torch")
_NESTED_FIELDS = ("curve", "by_steps", "versions")  # of a record; they have no CSV column


def compare(
    designs: Sequence[Any],
    agents: Sequence[Any] | Mapping[str, Any],
    *,
    out: StrPath,
    seeds: int = 3,
    seconds: float | None = None,
    evaluations: int | None = None,
    cores: int = 1,
    jobs: int | None = None,
    patience: float | None = None,
    ray: str | None = None,
    route: bool = False,
    on_progress: Callable[[float, str], None] | None = None,
    **problem_options: Any,
) -> Record:
    """Run every agent on every design, and write results.json, results.csv and report.html.

    Args:
        designs: names, paths, suites, Designs or Problems.
        agents: names, `module:name`, Agents or masked policy functions; or a dict of them by label.
        out: the output directory. Runs that are saved there with the same content hash are not
            repeated. Only one comparison can use it at a time.
        seeds: the number of runs per design and agent, with seeds from 0.
        seconds: the time budget of each run; 10 if neither budget is set.
        evaluations: the budget of each run in episodes or moves, instead of `seconds`.
        cores: the number of CPU cores per run.
        jobs: the number of concurrent runs; by default, the available cores divided by `cores`.
        patience: the timeout in seconds for a run that has no time budget and makes no progress.
            By default 30, and more on large designs. Loading an agent may take twice that.
        ray: the address of a Ray cluster to run on. It cannot be combined with `jobs`.
        route: whether to add each result's routed wirelength and overflow, and its slack if the
            design has timing inputs.
        on_progress: called after each run with the fraction of runs completed and a message.
        **problem_options: arguments of Problem.

    Returns:
        The content of results.json. A failed run has an `error` instead of metrics.
    """
    output_directory = Path(out).expanduser()
    seconds, evaluations = check_budget(seconds, evaluations)
    settings: Record = {
        "seconds": seconds,
        "evaluations": evaluations,
        "cores": check_cores(check_count("cores", cores)),
    }
    seed_count = check_count("seeds", seeds)
    worker_count = _resolve_worker_count(jobs, cores, ray)
    if patience is not None and not check_non_negative("patience", patience):
        raise ChipplaceError(f"patience must be greater than 0, got {patience!r}")
    for file_name in ("results.json", "results.csv", "report.html"):
        check_writable(output_directory / file_name)
    problems = _load_problems(designs, problem_options)
    agents_by_label = label_agents(agents)
    # Hashing also rejects invalid timing inputs before any run starts.
    flow_hashes = {
        name: hash_flow_inputs(problem.design)
        for name, problem in problems.items()
        if route or problem.capabilities.uses_timing_inputs
    }
    versions = _get_package_versions()

    with lock_output_directory(output_directory):
        runs_directory = output_directory / "runs"
        all_jobs, records_by_path = _create_jobs(
            problems, agents_by_label, settings, seed_count, runs_directory, versions, flow_hashes
        )
        pending_jobs = [job for job in all_jobs if job.path_prefix not in records_by_path]
        tasks = _create_tasks(pending_jobs, agents_by_label, settings, patience)
        if ray is None:
            outcomes = run_tasks_locally(tasks, worker_count, cores)
        else:
            outcomes = run_tasks_on_ray(tasks, ray, cores)
        with closing(outcomes):
            for task_index, outcome in outcomes:
                job = pending_jobs[task_index]
                records_by_path[job.path_prefix] = save_run(job, outcome)
                if on_progress:
                    run_count = len(records_by_path)
                    on_progress(run_count / len(all_jobs), f"{run_count} of {len(all_jobs)} runs")

        records = []
        for job in all_jobs:
            record = records_by_path[job.path_prefix]
            records.append(add_routing_metrics(job, record) if route else record)
        local_machine = f"{platform.system()} {platform.machine()}, {count_available_cores()} cores"
        machine = local_machine if ray is None else "a Ray cluster"
        conditions = {"seeds": seed_count, "machine": machine}
        results = _build_results(records, settings | conditions, versions)
        _write_results(output_directory, results, problems, settings)
        return results


def _resolve_worker_count(jobs: int | None, cores: int, ray_address: str | None) -> int:
    """Return `jobs`, validated, or by default the number of runs of `cores` that fit the machine.

    Raises:
        ChipplaceError: if `jobs` is invalid, or is set together with `ray_address`.
    """
    if ray_address is not None and jobs is not None:
        raise ChipplaceError(
            f"jobs={jobs!r} cannot be combined with ray, which sets the number of concurrent runs"
        )
    if jobs is None:
        jobs = max(count_available_cores() // cores, 1)
    return check_count("jobs", jobs)


def _load_problems(designs: Sequence[Any], problem_options: Record) -> dict[str, Problem]:
    """Return a Problem with `problem_options` for each of `designs`, with suites expanded.

    The keys are the design names. A repeated name gets a suffix: "name (2)", "name (3)".
    """
    problems: dict[str, Problem] = {}
    for design in suites.expand_suites(designs):
        problem = as_problem(design, **problem_options)
        name = problem.design.name
        occurrence = 1
        while name in problems:
            occurrence += 1
            name = f"{problem.design.name} ({occurrence})"
        problems[name] = problem
    return problems


def _get_package_versions() -> dict[str, str]:
    """Return the versions of the installed `_RECORDED_PACKAGES`, by name."""
    versions = {}
    for name in _RECORDED_PACKAGES:
        with suppress(metadata.PackageNotFoundError):  # Some platforms have no torch.
            versions[name] = metadata.version(name)
    return versions


def _create_jobs(
    problems: dict[str, Problem],
    agents: dict[str, Any],
    settings: Record,
    seed_count: int,
    runs_directory: Path,
    versions: dict[str, str],
    flow_hashes: dict[str, str],
) -> tuple[list[Job], dict[Path, Record]]:
    """Create a Job for every problem, agent and seed, and load the runs that are already saved.

    Args:
        problems: by design name.
        agents: by label.
        settings: the budget and cores of each run.
        seed_count: the number of seeds.
        runs_directory: the directory of the runs' files.
        versions: package versions, for the records.
        flow_hashes: by design name, for the designs whose routing and timing inputs are used.

    Returns:
        All jobs, and the saved records by `Job.path_prefix`.
    """
    # Resolving the agents here makes a misspelled name fail before any run starts.
    agent_hashes = {
        label: compute_content_hash(agent if _is_builtin_agent(agent) else find_agent(agent, label))
        for label, agent in agents.items()
    }
    jobs = []
    records_by_path = {}
    for name, problem in problems.items():
        check_output_path(problem.design, runs_directory / "any.pl")
        problem_hash = compute_content_hash(problem)
        objective = problem.objective
        is_default_objective = objective == resolve_objective(None, problem.design)
        best_known = problem.design.best_known if is_default_objective else None
        version_1_hash = format_migrations.compute_version_1_problem_hash(problem)
        cost_function = getattr(objective, "cost", "")
        is_objective_named = not cost_function or format_migrations.is_identified_by_name(
            cost_function, getattr(cost_function, "__name__", "")
        )
        # Version 0.1.0 always observed the initial placement, and its hash omits that option.
        is_version_1_problem = is_objective_named and problem.observes_initial_placement
        objective_label = problem.capabilities.label
        for label, seed in itertools.product(agents, range(seed_count)):
            run_key = {"design": name, "agent": label, "seed": seed, "objective": objective_label}
            content_hash = compute_content_hash(
                run_key, settings, problem_hash, agent_hashes[label]
            )
            file_hashes = [content_hash]
            # Version 0.1.0 hashed names only, so its runs are reused only where a name suffices.
            if is_version_1_problem and format_migrations.is_identified_by_name(
                agents[label], label
            ):
                file_hashes.append(
                    format_migrations.compute_version_1_run_hash(version_1_hash, run_key, settings)
                )
            header = {**run_key, "best_known": best_known, "versions": versions}
            paths = [build_path_prefix(runs_directory, run_key, digest) for digest in file_hashes]
            job, record = _find_saved_run(
                [Job(problem, header, content_hash, path, flow_hashes.get(name)) for path in paths]
            )
            jobs.append(job)
            if record:
                records_by_path[job.path_prefix] = record
    return jobs, records_by_path


def _find_saved_run(candidates: Sequence[Job]) -> tuple[Job, Record | None]:
    """Return the first of `candidates` that is saved and its record, or else the first and None."""
    for job in candidates:
        record = load_run(job)
        if record:
            return job, record
    return candidates[0], None


def _is_builtin_agent(agent: Any) -> bool:
    """Return whether `agent` is the name of a built-in agent."""
    return isinstance(agent, str) and agent in BUILTIN_AGENTS


def _create_tasks(
    jobs: list[Job], agents: dict[str, Any], settings: Record, timeout_seconds: float | None
) -> list[Task]:
    """Return a Task for each of `jobs`, pickling each problem and each of `agents` once.

    `settings` holds the budget and cores, and `timeout_seconds` is the `patience` of `compare`.
    """
    pickled_agents = {label: _try_pickle(agent) for label, agent in agents.items()}
    pickled_problems = {problem: _try_pickle(problem) for problem in {job.problem for job in jobs}}
    return [
        Task(
            pickled_problems[job.problem],
            pickled_agents[job.header["agent"]],
            {**settings, "seed": job.header["seed"]},
            timeout_seconds,
            can_reuse_process=_is_builtin_agent(agents[job.header["agent"]]),
        )
        for job in jobs
    ]


def _try_pickle(value: Any) -> bytes | str:
    """Return `value` pickled, or an error message if it cannot be pickled."""
    try:
        return cloudpickle.dumps(value)
    except Exception as error:
        return (
            f"the {type(value).__name__} object cannot be sent to a worker process: "
            f"{format_error(error)}"
        )


def _build_results(records: list[Record], settings: Record, versions: dict[str, str]) -> Record:
    """Add a `score` to each of `records`, and return the content of results.json.

    `settings` and the package `versions` are recorded in it.
    """
    for record, score in zip(records, compute_normalized_scores(records), strict=True):
        record["score"] = score
    return {
        "format_version": FORMAT_VERSION,
        "settings": settings,
        "versions": {"python": platform.python_version(), **versions},
        "summary": summarize_runs(records),
        "aggregate": aggregate_scores(records),
        "runs": records,
    }


def _write_results(
    output_directory: Path, results: Record, problems: dict[str, Problem], settings: Record
) -> None:
    """Write `results` to results.json, results.csv and report.html in `output_directory`.

    `problems` are drawn in the report. The budget and cores in `settings` become CSV columns.
    """
    write_text(output_directory / "results.json", json.dumps(results, indent=1, allow_nan=False))
    budget_columns = {
        "budget_seconds": settings["seconds"],
        "budget_evaluations": settings["evaluations"],
        "cores": settings["cores"],
    }
    rows = [
        {
            **{key: value for key, value in run.items() if key not in _NESTED_FIELDS},
            **budget_columns,
            **run["versions"],
        }
        for run in results["runs"]
    ]
    write_text(output_directory / "results.csv", format_csv(rows))
    write_text(output_directory / "report.html", render_report(results, problems, output_directory))
