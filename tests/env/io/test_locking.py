"""The exclusive lock on an output directory."""

import subprocess
import sys

import pytest

from chipplace_env import ChipplaceError
from chipplace_env.io.locking import lock_output_directory

LOCK_HOLDER_SCRIPT = """
import pathlib, sys
from chipplace_env.io.locking import lock_output_directory
with lock_output_directory(pathlib.Path(sys.argv[1])):
    print("locked", flush=True)
    sys.stdin.read()
"""


def assert_directory_is_locked(directory):
    with pytest.raises(ChipplaceError, match="in use by another job") as raised:
        lock_output_directory(directory).__enter__()
    assert str(directory) in str(raised.value)


def test_lock_excludes_other_process_and_is_released_by_sigkill(tmp_path):
    directory = tmp_path / "new" / "output"
    command = [sys.executable, "-c", LOCK_HOLDER_SCRIPT, directory]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline().strip() == b"locked"
        assert_directory_is_locked(directory)
        holder.kill()
    with lock_output_directory(directory):
        assert_directory_is_locked(directory)
    assert not list(directory.iterdir())


def test_lock_follows_symbolic_links_and_is_released_by_exception(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "output")
    with pytest.raises(PermissionError), lock_output_directory(tmp_path / "output"):
        assert_directory_is_locked(tmp_path / "link")
        raise PermissionError
    with lock_output_directory(tmp_path / "link"):
        assert_directory_is_locked(tmp_path / "output")


def test_lock_rejects_regular_file(tmp_path):
    (tmp_path / "output").write_text("content")
    with pytest.raises(ChipplaceError, match=r"cannot write .*output"):
        lock_output_directory(tmp_path / "output").__enter__()
    assert (tmp_path / "output").read_text() == "content"
