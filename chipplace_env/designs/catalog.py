"""The catalog of public benchmark designs. Only `fetch` downloads anything."""

import hashlib
import json
import os
import tarfile
from pathlib import Path
from typing import Any

import platformdirs

from ..core.errors import ChipplaceError, check_choice
from ..io.files import check_writable, write_bytes

_CATALOG = json.loads(Path(__file__).with_name("catalog.json").read_text(encoding="utf-8"))
DESIGNS: dict[str, dict[str, Any]] = _CATALOG["designs"]
PUBLIC_HOST = "https://raw.githubusercontent.com"


def _get_cache_directory() -> Path:
    """Return the directory into which `fetch` downloads."""
    return platformdirs.user_cache_path("chipplace") / "designs"


def list_search_directories() -> list[Path]:
    """Return the directories to search for designs: CHIPPLACE_DATA if set, then the cache."""
    data_directory = os.environ.get("CHIPPLACE_DATA")
    if data_directory:
        return [Path(data_directory).expanduser(), _get_cache_directory()]
    return [_get_cache_directory()]


def locate_design_files(name: str) -> list[Path]:
    """Return the local files of the catalog design `name`, with the main file first.

    Any of them may be an `.xz` copy. Raises ChipplaceError if no search directory has them all.
    """
    for directory in list_search_directories():
        files = [directory / file for file in DESIGNS[name]["files"]]
        files = [file if file.is_file() else Path(f"{file}.xz") for file in files]
        if all(file.is_file() for file in files):
            return files
    raise ChipplaceError(f"the design {name} has not been downloaded: run `chipplace fetch {name}`")


def fetch(name: str, host: str = PUBLIC_HOST) -> Path:
    """Download a catalog design into the cache, verifying each file's SHA-256.

    Args:
        name: the design's name in the catalog.
        host: the base URL of a server with GitHub's raw-content layout, such as a mirror.

    Returns:
        The path of the design's main file.
    """
    import pooch

    check_choice("the design", name, DESIGNS)
    for file in DESIGNS[name]["files"]:
        repository, remote_path, digest = _CATALOG["files"][file]
        url = f"{host}/{repository}/{_CATALOG['commits'][repository]}/{remote_path}"
        target_path = _get_cache_directory() / file
        try:
            if target_path.is_file() and pooch.file_hash(target_path) == digest:
                continue
            check_writable(target_path)
            if archive_digest := _CATALOG["archives"].get(remote_path):
                archive_path = pooch.retrieve(
                    url, f"sha256:{archive_digest}", Path(remote_path).name, target_path.parent
                )
                write_bytes(target_path, _extract_member(archive_path, digest))
            else:
                pooch.retrieve(url, f"sha256:{digest}", target_path.name, target_path.parent)
        except (OSError, ValueError) as error:
            raise ChipplaceError(f"cannot fetch {url}: {error}") from error
    return _get_cache_directory() / DESIGNS[name]["files"][0]


def _extract_member(archive_path: str, digest: str) -> bytes:
    """Return the content of the member of the tar file `archive_path` whose SHA-256 is `digest`."""
    with tarfile.open(archive_path) as archive:
        for member in archive:
            stream = archive.extractfile(member) if member.isfile() else None
            content = stream.read() if stream else b""
            if hashlib.sha256(content).hexdigest() == digest:
                return content
    raise ValueError(f"the archive has no member with the SHA-256 {digest}")
