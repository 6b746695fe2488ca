"""The worker process of a comparison, which runs agents and enforces their budget and grid.

The parent, in workers.py, sends pickled Tasks, and the worker replies with pickled tuples:

- `("set_timeout", seconds, message)`: kill the worker and record `message` as the error, unless
  another reply arrives within `seconds`.
- `("result", outcome)`: the run finished.
- `("error", message)`: the run failed, and the parent kills the worker.
"""

import json
import math
import os
import pickle
import queue
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, NamedTuple

import numpy as np
from numba.core import event

from chipplace_env.core.errors import ChipplaceError
from chipplace_env.problem.problem import Problem

from ..core.agent import Agent
from ..core.registry import convert_to_agent
from ..core.run import COMPILE_EVENT, Run
from ..core.runtime_estimates import (
    BUDGET_TOLERANCE,
    compute_enforced_deadline,
    compute_size_factor,
)
from .summary import Record

SendReply = Callable[..., None]  # sends its arguments to the parent as one tuple

_EXTRA_EVALUATIONS = 8  # allowed beyond the budget's tolerance, plus one per core
# A search may report each placement twice, and once more at the end of each chain.
_REPORTS_PER_EVALUATION = 2
_EXTRA_REPORTS = 16
_CPU_TOLERANCE = 1.25  # a factor on cores x wall time, which gives the allowed CPU time
_EXTRA_CPU_SECONDS = 0.5  # allowed beyond that

_DEFAULT_TIMEOUT_SECONDS = 30.0  # without progress, on a small design
_LOADING_TIMEOUT_FACTOR = 2  # on the timeout, for unpickling the agent and `prepare`
_HEARTBEATS_PER_TIMEOUT = 10  # limits the rate of replies that renew the timeout
_COMPILE_TIMEOUT_SECONDS = 600.0  # in total per run
# For chipplace's work before and after the agent's, such as clustering and cell placement.
_LIBRARY_TIMEOUT_SECONDS = 86_400.0
_LIBRARY_TIMEOUT_MESSAGE = f"timed out after {_LIBRARY_TIMEOUT_SECONDS:g} s outside the agent"

_MAX_HISTORY_POINTS = 200  # of a record's `by_steps`
_MAX_ERROR_LENGTH = 2000  # characters


class Task(NamedTuple):
    """The input of one run, as it is sent to a worker.

    Attributes:
        pickled_problem: the pickled Problem, or an error message if pickling failed.
        pickled_agent: the same for the agent.
        settings: the `seconds`, `evaluations`, `cores` and `seed` of `Agent.run`.
        timeout_seconds: how long the run may make no progress, or None for the default.
        can_reuse_process: whether the worker may run another task afterwards. Built-in agents
            leave no state that could affect the next run.
    """

    pickled_problem: bytes | str
    pickled_agent: bytes | str
    settings: Record
    timeout_seconds: float | None
    can_reuse_process: bool


def _unpickle_or_raise(content: bytes | str) -> Any:
    """Return the object pickled in `content`, or raise `content` if it is an error message."""
    if isinstance(content, str):
        raise ChipplaceError(content)
    return pickle.loads(content)


class Watchdog(event.Listener):  # type: ignore[misc]
    """A timeout that the parent enforces. It is paused while numba holds its compiler lock.

    Args:
        send_reply: sends a reply to the parent.
    """

    def __init__(self, send_reply: SendReply) -> None:
        self.send_reply = send_reply
        self.lock_depth = 0
        self.compile_seconds = 0.0
        self.set_timeout(_LIBRARY_TIMEOUT_SECONDS, _LIBRARY_TIMEOUT_MESSAGE)

    def set_timeout(self, timeout_seconds: float, timeout_message: str) -> None:
        """Make the parent kill this worker after `timeout_seconds` and record `timeout_message`."""
        self.deadline = time.monotonic() + timeout_seconds
        self.timeout_message = timeout_message
        self.send_reply("set_timeout", timeout_seconds, timeout_message)

    def on_start(self, _: object) -> None:
        """Switch to the compilation timeout when numba acquires its reentrant compiler lock."""
        self.lock_depth += 1
        if self.lock_depth == 1:
            self.pause_time = time.monotonic()
            self.send_reply(
                "set_timeout",
                _COMPILE_TIMEOUT_SECONDS - self.compile_seconds,
                f"timed out: numba compiled for over {_COMPILE_TIMEOUT_SECONDS:g} s",
            )

    def on_end(self, _: object) -> None:
        """Resume the paused timeout when numba releases the lock, and fail if it has expired."""
        self.lock_depth -= 1
        if not self.lock_depth:
            self.compile_seconds += time.monotonic() - self.pause_time
            self.set_timeout(self.deadline - self.pause_time, self.timeout_message)
            if self.deadline < time.monotonic():
                self.send_reply("error", self.timeout_message)


class BudgetEnforcer(Agent):
    """A wrapper that fails an agent's run if it exceeds its time, evaluations or cores.

    Args:
        task: the agent to unpickle, and its budget.
        watchdog: enforces the timeouts.
        problem: the task's problem, whose size scales the timeouts.
    """

    def __init__(self, task: Task, watchdog: Watchdog, problem: Problem) -> None:
        self.task = task
        self.watchdog = watchdog
        self.report_count = 0
        self.last_heartbeat_evaluations = 0
        self.last_heartbeat_time = -math.inf
        self.problem = problem
        default_timeout = _DEFAULT_TIMEOUT_SECONDS * compute_size_factor(problem)
        self.timeout_seconds = task.timeout_seconds or default_timeout
        loading_timeout = _LOADING_TIMEOUT_FACTOR * self.timeout_seconds
        self.watchdog.set_timeout(
            loading_timeout, f"timed out: loading and `prepare` took over {loading_timeout:.3g} s"
        )
        self.agent = convert_to_agent(_unpickle_or_raise(task.pickled_agent))
        self.on_grid = bool(self.agent.on_grid)
        self.ignores = self.agent.ignores
        self.own_order = self.agent.own_order

    def prepare(self, problem: Problem) -> None:
        """Prepare the wrapped agent for `problem`."""
        self.agent.prepare(problem)

    def solve(self, run: Run) -> None:
        """Solve `run` with the wrapped agent, under a timeout and counting its reports."""
        self._set_solve_timeout()
        original_report = run.report
        start_time = time.monotonic()
        start_cpu_time = time.process_time()

        def count_report(*arguments: Any, **options: Any) -> float:
            self.report_count += 1
            self.check_evaluation_budget(run)
            return original_report(*arguments, **options)

        run.report = count_report  # type: ignore[method-assign]
        self.agent.solve(run)
        self.check_evaluation_budget(run)
        if time.monotonic() > self.watchdog.deadline:
            raise ChipplaceError(self.watchdog.timeout_message)
        self._check_core_usage(time.monotonic() - start_time, time.process_time() - start_cpu_time)
        self.watchdog.set_timeout(_LIBRARY_TIMEOUT_SECONDS, _LIBRARY_TIMEOUT_MESSAGE)

    def _set_solve_timeout(self) -> None:
        """Set the timeout from the time budget or, without one, from `timeout_seconds`."""
        budget_seconds = self.task.settings["seconds"]
        if budget_seconds:
            self.watchdog.set_timeout(
                compute_enforced_deadline(self.problem, budget_seconds),
                f"the agent exceeded its budget of {budget_seconds:g} s and was stopped",
            )
        else:  # A budget of 0 seconds means one episode, however long that takes.
            self.watchdog.set_timeout(
                self.timeout_seconds, f"timed out: no result in {self.timeout_seconds:.3g} s"
            )

    def _check_core_usage(self, wall_seconds: float, cpu_seconds: float) -> None:
        """Raise ChipplaceError if `cpu_seconds` in `wall_seconds` exceeds the task's cores."""
        cores = self.task.settings["cores"]
        if cpu_seconds > _CPU_TOLERANCE * cores * wall_seconds + _EXTRA_CPU_SECONDS:
            raise ChipplaceError(
                f"the agent used {cpu_seconds / wall_seconds:.1f} cores, with a budget of {cores}"
            )

    def check_evaluation_budget(self, run: Run) -> None:
        """Fail `run` if it exceeds its evaluations, or else renew the timeout if it progressed."""
        budget = self.task.settings["evaluations"]
        now = time.monotonic()
        if not budget or run.cell_progress is not None:
            return
        cores = self.task.settings["cores"]
        max_evaluations = BUDGET_TOLERANCE * budget + _EXTRA_EVALUATIONS + cores
        max_reports = _REPORTS_PER_EVALUATION * max_evaluations + _EXTRA_REPORTS
        is_heartbeat_due = (
            now > self.last_heartbeat_time + self.timeout_seconds / _HEARTBEATS_PER_TIMEOUT
        )
        if run.evaluations > max_evaluations or self.report_count > max_reports:
            self.watchdog.send_reply(
                "error", f"the agent exceeded its budget of {budget} evaluations"
            )
        elif run.evaluations > self.last_heartbeat_evaluations and is_heartbeat_due:
            self.last_heartbeat_time = now
            self.last_heartbeat_evaluations = run.evaluations
            self.watchdog.set_timeout(
                self.timeout_seconds, f"timed out: no evaluation in {self.timeout_seconds:.3g} s"
            )


def _execute_task(task: Task, send_reply: SendReply) -> Record:
    """Run `task`, sending its timeouts to the parent through `send_reply`.

    Returns:
        The run's metrics as JSON values, with `positions`, a pair of the placement's `centre` and
        `orientation`, and `weights`, the content of a weights file or None.
    """
    watchdog = Watchdog(send_reply)
    with event.install_listener(COMPILE_EVENT, watchdog):
        problem = _unpickle_or_raise(task.pickled_problem)
        enforcer = BudgetEnforcer(task, watchdog, problem)
        result = enforcer.run(
            problem, on_progress=enforcer.check_evaluation_budget, **task.settings
        )
    if result.interrupted:
        raise ChipplaceError("interrupted")
    if enforcer.on_grid and not result.on_grid:
        raise ChipplaceError("the agent has on_grid=True, but left the grid or flipped a macro")
    cost_history = [[float(seconds), float(cost)] for seconds, cost in result.curve]
    metrics = {**result.summary(), "curve": cost_history or [[result.seconds, result.cost]]}
    metrics["by_steps"] = _downsample_step_history(result.by_steps)
    metrics.pop("error", None)
    json_metrics = json.loads(json.dumps(metrics, allow_nan=False))
    positions = result.placement.centre, result.placement.orientation
    return {**json_metrics, "positions": positions, "weights": enforcer.agent.trained_weights()}


def _downsample_step_history(history: list[tuple[int, float, float]]) -> list[list[float | None]]:
    """Return logarithmically spaced rows of `history`, including the first and the last.

    A row is (steps, best cost, mean cost). An infinite mean cost becomes None, for JSON.
    """
    if not history:
        return []
    indices = np.geomspace(1, len(history), _MAX_HISTORY_POINTS).round().astype(int) - 1
    rows = [history[index] for index in np.unique(indices)]
    return [[int(steps), best, mean if mean < math.inf else None] for steps, best, mean in rows]


def serve_tasks(task_stream: IO[bytes], reply_stream: IO[bytes]) -> None:
    """Run the Tasks from `task_stream` in turn, and write the replies to `reply_stream`.

    The process exits, even during a task, when the parent closes `task_stream` or dies.
    """
    reply_lock = threading.Lock()
    task_queue = queue.SimpleQueue[Task]()

    def send_reply(*reply: Any) -> None:
        with reply_lock:
            pickle.dump(reply, reply_stream)
            reply_stream.flush()

    def receive_tasks() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                task_queue.put(pickle.load(task_stream))
        if hasattr(os, "killpg"):
            os.killpg(os.getpid(), signal.SIGKILL)  # This includes the agent's subprocesses.
        os._exit(1)

    threading.Thread(target=receive_tasks, daemon=True).start()
    while True:
        try:
            send_reply("result", _execute_task(task_queue.get(), send_reply))
        except BaseException as error:
            send_reply("error", format_error(error))


def format_error(error: BaseException) -> str:
    """Return the message of `error`, truncated, after its type unless it is a ChipplaceError."""
    prefix = "" if isinstance(error, ChipplaceError) else f"{type(error).__name__}: "
    message = f"{prefix}{error}"[:_MAX_ERROR_LENGTH]
    return message.encode(errors="replace").decode()  # Lone surrogates are not valid UTF-8.
