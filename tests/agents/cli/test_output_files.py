"""No writer replaces a protected file, or loses the earlier file when a write fails."""

import errno
import os
import stat

import pytest

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_env import plots
from chipplace_env.io.files import check_writable, write_bytes


def place_tutorial():
    return ca.place("tutorial", "cluster", seconds=0).placement


WRITERS = {
    "out.pl": lambda path: place_tutorial().save(path),
    "out.pl.gz": lambda path: place_tutorial().save(path, force=True),
    "out.png": lambda path: plots.save_figure(plots.placement_figure(place_tutorial()), path),
    "out.gif": lambda path: plots.save_gif(place_tutorial(), cp.Problem("tutorial").order, path),
    "out.safetensors": lambda path: ca.save_weights(ca.PlacementNetwork(width=8), path),
    "out.zip": lambda path: ca.make_ppo(num_envs=1).save(path.with_suffix("")),
}


@pytest.mark.parametrize("file_name", WRITERS)
def test_write_protected_file_is_not_replaced(tmp_path, file_name):
    path = tmp_path / file_name
    path.write_text("original")
    path.chmod(0o444)
    with pytest.raises(cp.ChipplaceError, match=f"{file_name}: it is write-protected"):
        WRITERS[file_name](path)
    assert path.read_text() == "original"
    path.chmod(0o600)
    WRITERS[file_name](path)
    assert path.read_bytes() != b"original"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize("file_name", WRITERS)
def test_failed_write_preserves_existing_file(tmp_path, monkeypatch, file_name):
    def raise_disk_full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = tmp_path / file_name
    path.write_text("original")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(cp.ChipplaceError, match="No space left"):
        WRITERS[file_name](path)
    assert path.read_text() == "original"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("command", "file_name"),
    [
        (["place", "--out"], "out.pl"),
        (["place", "--picture"], "out.png"),
        (["place", "--gif"], "out.gif"),
        (["place", "--agent", "reinforce", "--save-weights"], "out.safetensors"),
        (["train", "--out"], "policy.safetensors"),
        (["train", "--out"], "checkpoint.safetensors"),
    ],
)
def test_protected_output_is_rejected_before_run(cli, tmp_path, monkeypatch, command, file_name):
    path = tmp_path / file_name
    path.write_text("original")
    path.chmod(0o444)
    monkeypatch.setattr(ca.Agent, "run", lambda *_, **__: 1 / 0)
    output_path = tmp_path if command[0] == "train" else path
    assert "write-protected" in cli(*command, output_path, "tutorial", expect_error=True)


def test_special_file_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "link").symlink_to("fifo")
    with pytest.raises(cp.ChipplaceError, match="not a regular file"):
        write_bytes(tmp_path / "link", b"content")
    assert (tmp_path / "fifo").is_fifo()


@pytest.mark.parametrize("target", ["missing/file", "link"])
def test_unwritable_link_target_is_rejected(tmp_path, target):
    (tmp_path / "link").symlink_to(target)
    with pytest.raises(cp.ChipplaceError, match="cannot write"):
        check_writable(tmp_path / "link")


def test_pretrain_rejects_locked_output_directory(tmp_path):
    def start_second_job(*_):
        with pytest.raises(cp.ChipplaceError, match="in use by another job"):
            ca.pretrain(["tutorial"], tmp_path / "shared", updates=2, device="cpu")

    options = {"updates": 2, "device": "cpu"}
    actual = ca.pretrain(["tutorial"], tmp_path / "shared", on_progress=start_second_job, **options)
    expected = ca.pretrain(["tutorial"], tmp_path / "exclusive", **options)
    assert actual.read_bytes() == expected.read_bytes()
