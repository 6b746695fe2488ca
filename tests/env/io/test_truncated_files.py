"""A file truncated at any line or at a random byte is rejected, or its missing data is reported."""

import gzip
import lzma
import re
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.storage.content_hash import compute_content_hash
from chipplace_env import ChipplaceError
from support import format_fixtures

COMPRESSORS = {"": bytes, ".gz": gzip.compress, ".xz": lzma.compress}


def list_truncations(content, random_count=150):
    """Return the prefixes of `content` that end at each line and at `random_count` random bytes."""
    line_ends = [offset + 1 for offset, byte in enumerate(content[:-1]) if byte == ord("\n")]
    random_ends = np.random.default_rng(0).permutation(len(content))[:random_count].tolist()
    return [content[:end] for end in sorted({0, len(content) - 1, *line_ends, *random_ends})]


def check_truncations(path, read_file):
    """Assert that each truncation of `path` that changes the result is rejected or reported.

    `read_file` returns the parsed result and its diagnostics. Returns the set of outcomes.
    """
    original_content = path.read_bytes()
    expected, baseline_messages = read_file()
    outcomes = set()
    for content in list_truncations(original_content):
        path.write_bytes(content)
        with warnings.catch_warnings(record=True) as caught_warnings:
            warnings.simplefilter("always")
            try:
                actual, diagnostics = read_file()
            except ChipplaceError as error:
                assert path.name in str(error), content
                outcomes.add("rejected")
                continue
        messages = {*diagnostics, *(str(warning.message) for warning in caught_warnings)}
        new_messages = messages - set(baseline_messages)
        if actual != expected:
            assert any(path.name in message for message in new_messages), content
            outcomes.add("reported")
    path.write_bytes(original_content)
    return outcomes


@pytest.mark.parametrize(
    ("sample", "file_name"),
    [(sample, name) for sample, files in format_fixtures.SAMPLES.items() for name in files],
)
def test_truncated_design_file_is_rejected_or_reported(tmp_path, sample, file_name):
    options = format_fixtures.write_files(tmp_path, format_fixtures.SAMPLES[sample])

    def read_design():
        design = cp.load_design(**options)
        return compute_content_hash(design), design.provenance.missing

    assert check_truncations(tmp_path / file_name, read_design)


@pytest.mark.parametrize("compression_suffix", COMPRESSORS)
@pytest.mark.parametrize(
    ("sample", "extension"),
    [("bookshelf", ".pl"), ("blocks", ".pl"), ("circuit_training", ".plc"), ("lefdef", ".def")],
)
def test_truncated_placement_is_rejected_or_reported(
    tmp_path, sample, extension, compression_suffix
):
    design = cp.load_design(
        **format_fixtures.write_files(tmp_path, format_fixtures.SAMPLES[sample])
    )
    path = tmp_path / f"a{extension}"
    ca.place(design, "anneal", evaluations=500).placement.save(path)
    path = path.rename(f"{path}{compression_suffix}")
    path.write_bytes(COMPRESSORS[compression_suffix](path.read_bytes()))

    def read_placement():
        placement = cp.load_placement(design, path)
        digest = compute_content_hash(placement.centre, placement.orientation)
        return digest, cp.evaluate(design, placement).missing

    assert "rejected" in check_truncations(path, read_placement)


def test_truncated_pl_without_orientations_is_rejected_or_reported(tmp_path):
    design = cp.load_design(**format_fixtures.write_files(tmp_path, format_fixtures.BLOCKS))
    path = tmp_path / "a.pl"
    path.write_text("logic 31 31\nram 10 10\nrom 25 25.5\n")

    def read_centres():
        return cp.load_placement(design, path).centre.tolist(), ()

    assert check_truncations(path, read_centres) == {"rejected", "reported"}


def test_truncated_qaplib_solution_is_rejected(tmp_path):
    options = format_fixtures.write_files(
        tmp_path, {**format_fixtures.QAPLIB, "q.sln": "3 10\n2 1 3\n"}
    )

    def read_solution():
        design = cp.load_design(**options)
        centres = cp.load_placement(design, tmp_path / "q.sln").centre.tolist()
        return (design.best_known, centres), ()

    assert check_truncations(tmp_path / "q.sln", read_solution) == {"rejected"}


@pytest.mark.parametrize(
    "file_name", ["weights.safetensors", "ppo.zip", "train/checkpoint.safetensors"]
)
def test_truncated_weights_are_rejected(tmp_path, file_name):
    path = Path(shutil.copy(Path(__file__).parents[2] / "stored_data/v0_1" / file_name, tmp_path))

    def read_weights():
        return compute_content_hash(ca.load_weights(path).state_dict()), ()

    assert check_truncations(path, read_weights) == {"rejected"}


def test_score_rejects_truncated_or_mismatched_ariane_plc(public_benchmark, tmp_path, cli):
    design = cp.load_design(public_benchmark("ariane133"))
    directory = public_benchmark("circuit_training/ariane133_ng45")
    lines = (directory / "legalized.plc").read_text().splitlines(keepends=True)
    ariane136_text = public_benchmark("circuit_training/ariane136_ng45/legalized.plc").read_text()
    for text, expected_message in (
        ("", "lacks 133 of the 133 movable macros"),
        ("".join(lines[:-300]), "and 300 of its 782 cells and clusters"),
        (ariane136_text, "belong to another design"),
    ):
        (tmp_path / "a.plc").write_text(text)
        message = cli("score", "ariane133", tmp_path / "a.plc", expect_error=True)
        assert re.search(f"a.plc.*{expected_message}", message)
    assert not cp.load_placement(design, directory / "legalized.plc").missing
