"""Atomic writing of a Minari dataset.

HDF5 crashes its process after a failed write, so a subprocess writes the dataset into a staging
directory, which is renamed on success.
"""

import os
import pickle
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, NoReturn
from urllib.parse import quote

from chipplace_env.core.errors import ChipplaceError
from chipplace_env.io.locking import lock_output_directory

from .core.termination import raise_on_termination


class DatasetHeader(NamedTuple):
    """Everything in a dataset except its episodes.

    Attributes:
        storage_options: the arguments of `MinariStorage.new`.
        metadata: the metadata of the dataset.
        episode_metadata: one item per episode.
    """

    storage_options: dict[str, Any]
    metadata: dict[str, Any]
    episode_metadata: list[dict[str, Any]]


@contextmanager
def stage_dataset(name: str) -> Iterator[Path]:
    """Reserve the dataset id `name`, and yield a directory that becomes that dataset on success.

    Raises:
        ChipplaceError: if `name` is malformed, exists, or is reserved by another job.
    """
    from minari.dataset.minari_dataset import parse_dataset_id
    from minari.namespace import create_namespace, list_local_namespaces
    from minari.storage import get_dataset_path

    try:
        namespace = parse_dataset_id(name)[0]
    except (ValueError, TypeError) as error:
        raise ChipplaceError(f"name must have the form group/name-v0, got {name!r}") from error
    dataset_directory = get_dataset_path(name)
    if dataset_directory.exists():
        raise ChipplaceError(f"{dataset_directory} exists: choose another name or version")
    # A rename cannot cross file systems. Minari ignores hidden directories.
    parent_directory = next(filter(Path.exists, dataset_directory.parents))
    lock_directory = parent_directory / f".{quote(name, safe='')}.part"
    staging_directory = lock_directory / "dataset"
    with raise_on_termination(), lock_output_directory(lock_directory):
        try:
            shutil.rmtree(staging_directory, ignore_errors=True)  # from a job that was killed
            staging_directory.mkdir()
            yield staging_directory
            if namespace is not None and namespace not in list_local_namespaces():
                create_namespace(namespace)
            staging_directory.rename(dataset_directory)
        finally:
            shutil.rmtree(lock_directory, ignore_errors=True)


def write_dataset(directory: Path, header: DatasetHeader, episodes: Iterable[Any]) -> None:
    """Write `episodes`, one EpisodeBuffer per item of `header.episode_metadata`, to `directory`."""
    code = f"from {__name__} import write_from_stdin; write_from_stdin()"
    with subprocess.Popen(
        [sys.executable, "-P", "-c", code],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    ) as process:
        assert process.stdin
        try:
            with suppress(BrokenPipeError):  # The exit code reports the failure.
                pickle.dump((directory, header), process.stdin)
                for episode in episodes:
                    pickle.dump(episode, process.stdin)
            error_message = process.communicate()[0].decode(errors="replace").strip()
        finally:
            process.kill()
    if process.returncode:
        cause = error_message or f"the HDF5 writer exited with code {process.returncode}"
        raise ChipplaceError(f"cannot write the dataset {header.metadata['dataset_id']}: {cause}")


def write_from_stdin() -> None:
    """Write the dataset that `write_dataset` pickles to this subprocess's stdin.

    The first error is printed to stdout, and the process then exits with code 1.
    """
    # h5py flushes in destructors, whose exceptions Python would otherwise ignore.
    sys.unraisablehook = lambda failure: _exit_with_error(failure.exc_value)
    sys.excepthook = lambda _, error, __: _exit_with_error(error)
    from minari.dataset.minari_storage import MinariStorage

    directory, header = pickle.load(sys.stdin.buffer)
    storage = MinariStorage.new(directory / "data", **header.storage_options)
    storage.update_metadata(header.metadata)
    storage.update_episodes(pickle.load(sys.stdin.buffer) for _ in header.episode_metadata)
    storage.update_episode_metadata(header.episode_metadata)


def _exit_with_error(error: BaseException | None) -> NoReturn:
    """Print `error`, or the message of its errno, and exit with code 1 without any cleanup."""
    error_number = getattr(error, "errno", None)
    print(os.strerror(error_number) if error_number else error, flush=True)
    os._exit(1)
