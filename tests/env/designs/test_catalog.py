"""Downloading and loading the catalog's public designs."""

import functools
import hashlib
import http.server
import lzma
import tarfile
import threading

import pytest

import chipplace_env as cp
from chipplace_env.designs import catalog
from support import format_fixtures


def test_fetch_verifies_checksums_and_caches_files(cli, tmp_path, monkeypatch):
    text = format_fixtures.QAPLIB["q.dat"]
    remote_directory = tmp_path / "host/owner/repo/abc"
    format_fixtures.write_files(remote_directory, format_fixtures.QAPLIB)
    archive_path = remote_directory / "q.tar.gz"
    with tarfile.open(archive_path, "w:gz") as archive:
        archive.add(remote_directory / "q.dat", "nested/directory/other.dat")

    file_digest = hashlib.sha256(text.encode()).hexdigest()
    archive_digest = hashlib.sha256(archive_path.read_bytes()).hexdigest()
    files = {
        "qap/q.dat": ["owner/repo", "q.dat", file_digest],
        "archived/q.dat": ["owner/repo", archive_path.name, file_digest],
    }
    monkeypatch.setitem(catalog.DESIGNS, "three", {"files": ["qap/q.dat"]})
    monkeypatch.setitem(catalog.DESIGNS, "archived", {"files": ["archived/q.dat"]})
    monkeypatch.setitem(catalog._CATALOG, "files", files)
    monkeypatch.setitem(catalog._CATALOG, "archives", {archive_path.name: archive_digest})
    monkeypatch.setitem(catalog._CATALOG, "commits", {"owner/repo": "abc"})
    monkeypatch.setattr(catalog, "_get_cache_directory", lambda: tmp_path / "cache")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")

    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "host")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        fetch_command = ["fetch", "three", "--host", f"http://127.0.0.1:{server.server_port}"]
        (remote_directory / "q.dat").write_text(text + "tampered")
        assert "SHA256" in cli(*fetch_command, expect_error=True)
        assert "run `chipplace fetch three`" in cli("info", "three", expect_error=True)
        (remote_directory / "q.dat").write_text(text)
        cli(*fetch_command, "archived")
        server.shutdown()

    (tmp_path / "cache/archived/q.dat").chmod(0o444)
    cli(*fetch_command, "archived")  # The server is stopped, so this must use the cache.
    cached_files = {path.name for path in (tmp_path / "cache").rglob("*") if path.is_file()}
    assert cached_files == {"q.dat", "q.tar.gz"}
    assert cli("info", "three")["macros"] == cli("info", "archived")["macros"] == 3


def test_catalog_checksums_match_published_files(public_benchmark):
    for file, (*_, expected_digest) in catalog._CATALOG["files"].items():
        path = public_benchmark(file)
        content = path.read_bytes()
        if path.suffix == ".xz":
            content = lzma.decompress(content)
        assert hashlib.sha256(content).hexdigest() == expected_digest


def test_catalog_loads_compressed_copies(public_benchmark):
    assert len(cp.load_design(public_benchmark("ariane136")).macros) == 136
    assert len(cp.load_design(public_benchmark("ibm01-replace")).macros) == 246


def test_catalog_design_requires_external_library(public_benchmark):
    with pytest.raises(cp.ChipplaceError, match="needs the NanGate45 library"):
        cp.load_design(public_benchmark("tiny-rocket"))
