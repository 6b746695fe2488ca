"""A temporary directory and a child process that do not outlive this process, however it ends."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

# The watchdog leads the child's process group. Its standard input closes when the workspace is
# left, and also when this process is killed, which no signal handler could cover.
_WATCHDOG_SCRIPT = """
import os, shutil, signal, sys
sys.stdin.read()
shutil.rmtree(sys.argv[1], ignore_errors=True)
os.killpg(0, signal.SIGKILL)
"""


class Workspace(NamedTuple):
    """A temporary `directory`, and the `process_group` of the programs that run in it."""

    directory: Path
    process_group: int

    def run_program(self, command: Sequence[str], timeout_seconds: float) -> tuple[int, str]:
        """Run `command` in `directory`. Return its exit status, and its output and errors.

        Raises:
            subprocess.TimeoutExpired: if it was killed after `timeout_seconds`.
        """
        # A pipe would stay open for as long as any process that the program starts.
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
            status = subprocess.call(
                command,
                cwd=self.directory,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                timeout=timeout_seconds,
                process_group=self.process_group,  # Ctrl-C reaches only the parent process.
            )
            output.seek(0)
            return status, output.read()


@contextmanager
def open_workspace() -> Iterator[Workspace]:
    """Yield a workspace. On exit its files are removed, and its processes are killed."""
    with (
        tempfile.TemporaryDirectory(prefix="chipplace-") as directory,
        subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _WATCHDOG_SCRIPT, directory],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        ) as watchdog,
    ):
        yield Workspace(Path(directory), watchdog.pid)
