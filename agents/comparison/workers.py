"""Execution of tasks in worker processes, locally or on Ray. A crash or hang fails only its task.

watchdog.py has the worker's side and describes the protocol.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from typing import Any

from chipplace_env.core.errors import ChipplaceError

from ..core.termination import raise_on_termination
from .summary import Record
from .watchdog import Task, format_error

Outcomes = Generator[tuple[int, Record], None, None]  # (task index, outcome), in completion order

# An agent's output must not corrupt the protocol, so the script first duplicates the pipes, and
# redirects stdin to the null device and stdout to stderr.
_WORKER_SCRIPT = """
import os, pickle, sys
task_stream = os.fdopen(os.dup(0), "rb")
reply_stream = os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.path[:] = pickle.load(task_stream)
from chipplace_agents.comparison.watchdog import serve_tasks
serve_tasks(task_stream, reply_stream)
"""
_THREAD_COUNT_VARIABLES = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "NUMBA_NUM_THREADS",
)
_STARTUP_TIMEOUT_SECONDS = 600.0  # until the worker's first reply to a task
_POLL_INTERVAL_SECONDS = 0.2  # between checks of the deadline and of the worker's exit status


class Worker:
    """The parent's handle of a worker process, which the constructor starts.

    Args:
        cores: the size of the worker's OpenMP, BLAS and numba thread pools.
    """

    def __init__(self, cores: int) -> None:
        # A killed worker cannot remove its temporary files, such as copies of the netlist.
        self.temporary_directory = tempfile.TemporaryDirectory(
            prefix="chipplace-", ignore_cleanup_errors=True
        )
        thread_counts = dict.fromkeys(_THREAD_COUNT_VARIABLES, str(cores))
        self.process = subprocess.Popen(
            [sys.executable, "-u", "-P", "-c", _WORKER_SCRIPT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | thread_counts | {"TMPDIR": self.temporary_directory.name},
            start_new_session=True,  # so that its subprocesses can be killed with it
        )
        self.replies: queue.SimpleQueue[tuple[Any, ...]] = queue.SimpleQueue()
        self.is_killed = False
        threading.Thread(target=self._receive_replies, daemon=True).start()
        self._send_message(sys.path)

    def _receive_replies(self) -> None:
        """Queue the worker's replies, followed by `("closed",)` when its pipe closes."""
        assert self.process.stdout
        with self.process.stdout as reply_stream, suppress(Exception):
            while True:
                self.replies.put(pickle.load(reply_stream))
        self.replies.put(("closed",))

    def _send_message(self, message: object) -> None:
        """Pickle `message` to the worker's stdin."""
        assert self.process.stdin
        with suppress(OSError, ValueError):  # `_wait_for_outcome` detects a dead worker.
            pickle.dump(message, self.process.stdin)
            self.process.stdin.flush()

    def run_task(self, task: Task) -> Record:
        """Run `task`, and return its metrics or a dict with an `error`.

        The worker is then killed, unless the run succeeded and `task.can_reuse_process` is set.
        """
        self._send_message(task)
        outcome = self._wait_for_outcome()
        if "error" in outcome or not task.can_reuse_process:
            self.kill()
        return outcome

    def _wait_for_outcome(self) -> Record:
        """Handle replies until the task ends, its timeout expires or the worker dies."""
        deadline = time.monotonic() + _STARTUP_TIMEOUT_SECONDS
        timeout_message = f"the worker process did not start in {_STARTUP_TIMEOUT_SECONDS:g} s"
        while True:
            try:
                reply_type, *payload = self.replies.get(timeout=_POLL_INTERVAL_SECONDS)
            except queue.Empty:
                if time.monotonic() > deadline:
                    return {"error": timeout_message}
                if self.process.poll() is None:
                    continue
                reply_type = "closed"  # A child of the dead worker may be holding the pipe open.
            if reply_type == "set_timeout":
                timeout_seconds, timeout_message = payload
                deadline = time.monotonic() + timeout_seconds
            elif reply_type == "closed":
                self.kill()
                exit_code = self.process.returncode
                return {"error": f"the worker process died with exit code {exit_code}"}
            elif reply_type == "result":
                return payload[0]
            else:
                return {"error": payload[0]}

    def kill(self) -> None:
        """Kill the worker's process group and remove its temporary directory. It is idempotent."""
        assert self.process.stdin
        if not self.is_killed and hasattr(os, "killpg"):
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.is_killed = True
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()
        self.temporary_directory.cleanup()


def run_tasks_locally(tasks: Sequence[Task], worker_count: int, cores: int) -> Outcomes:
    """Yield the outcomes of `tasks` from up to `worker_count` concurrent workers of `cores` each.

    Closing the generator kills every worker.
    """
    idle_workers: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    all_workers: list[Worker] = []
    shutdown_event = threading.Event()

    def dispatch_task(task: Task) -> Record:
        try:
            worker = idle_workers.get_nowait()
        except queue.Empty:
            worker = Worker(cores)
            all_workers.append(worker)
        if shutdown_event.is_set():  # The cleanup below may have missed a new worker.
            worker.kill()
        outcome = worker.run_task(task)
        if not worker.is_killed:
            idle_workers.put(worker)
        return outcome

    with raise_on_termination(), ThreadPoolExecutor(worker_count) as executor:
        try:
            task_indices = {
                executor.submit(dispatch_task, task): index for index, task in enumerate(tasks)
            }
            for future in as_completed(task_indices):
                yield task_indices[future], future.result()
        finally:
            shutdown_event.set()
            executor.shutdown(wait=False, cancel_futures=True)
            for worker in all_workers:
                worker.kill()


def _run_task_in_new_worker(task: Task, cores: int) -> Record:
    """Return the outcome of `task` from a worker of `cores` that runs no other task."""
    worker = Worker(cores)
    try:
        return worker.run_task(task)
    finally:
        worker.kill()


def run_tasks_on_ray(tasks: Sequence[Task], address: str, cores: int) -> Outcomes:
    """Yield the outcomes of `tasks` from the Ray cluster at `address`, reserving `cores` for each.

    If Ray is already initialized, that connection is used and left open. Closing the generator
    cancels the unfinished tasks.
    """
    try:
        import ray
    except ImportError:
        raise ChipplaceError("Ray is not installed: install chipplace with its ray extra") from None
    owns_connection = not ray.is_initialized()
    if owns_connection:
        try:
            ray.init(address, log_to_driver=False)
        except (ConnectionError, ValueError) as error:
            raise ChipplaceError(f"cannot connect to Ray at {address}: {error}") from error
    task_indices: dict[Any, int] = {}  # of the unfinished tasks, by ObjectRef
    try:
        if max(node["Resources"].get("CPU", 0) for node in ray.nodes()) < cores:
            raise ChipplaceError(f"no node of the Ray cluster has {cores} cores")
        remote_function = ray.remote(num_cpus=cores, max_retries=1)(_run_task_in_new_worker)
        task_indices = {
            remote_function.remote(task, cores): index for index, task in enumerate(tasks)
        }
        while task_indices:
            (finished_task,), _ = ray.wait(list(task_indices))
            try:
                outcome = ray.get(finished_task)
            except ray.exceptions.RayError as error:
                outcome = {"error": format_error(error)}
            yield task_indices.pop(finished_task), outcome
    finally:
        for unfinished_task in task_indices:
            ray.cancel(unfinished_task)
        if owns_connection:
            ray.shutdown()
