"""OpenSTA and the copies of a user's files do not outlive the process that started them."""

import os
import signal
import subprocess
import sys
import time

import pytest

from support import timing_fixtures
from support.small_chip import SDC, save_def, write_files

pytestmark = timing_fixtures.needs_opensta


def wait_until(condition, timeout_seconds=120):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def restore_sigint():
    """A shell starts its background jobs with SIGINT ignored, which children inherit."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_signal_stops_opensta_and_removes_its_files(tmp_path, signal_name):
    # The pipe reaches end of file when OpenSTA, which holds it open, has exited.
    pipe_path = tmp_path / "pipe"
    os.mkfifo(pipe_path)
    options = save_def(write_files(tmp_path, top_sdc=SDC + "open pipe w\nafter 180000\n"))
    temporary_directory = tmp_path / "temporary"
    temporary_directory.mkdir()
    command = [sys.executable, "-m", "chipplace_agents.cli", "route", options["design"]]
    command += ["--lef", options["lef"], "--sdc", options["sdc"], "--wire-rc", "0,1"]
    command += [word for path in options["liberty"] for word in ("--liberty", path)]
    environment = os.environ | {"TMPDIR": str(temporary_directory)}
    with (
        os.fdopen(os.open(pipe_path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as pipe,
        subprocess.Popen(command, env=environment, preexec_fn=restore_sigint) as process,
    ):
        wait_until(lambda: pipe.read(1) is None or process.poll() is not None)
        assert list(temporary_directory.glob("*/design.v"))
        process.send_signal(getattr(signal, signal_name))
        wait_until(lambda: pipe.read(1) == b"")
    wait_until(lambda: not list(temporary_directory.iterdir()))
