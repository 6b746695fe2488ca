"""Rejection of inputs that exceed the size limits."""

import gzip
import os
import subprocess
import sys

import pytest

MEMORY_LIMIT_BYTES = 2**30
OVERSIZED_INPUTS_SCRIPT = """
import gymnasium as gym, chipplace_env as cp
for load_input in [
    lambda: cp.load_design("bomb.pb.txt.gz"),
    lambda: cp.load_design("sparse.def", lef="empty.lef"),
    lambda: cp.load_design("wide.dat"),
    lambda: cp.load_design("wide.gatematrix"),
    lambda: cp.load_design("soc-1000000000"),
    lambda: gym.make("MacroPlace-v0", grid=10**6),
    lambda: gym.make("MacroPlace-v0", max_macros=10**9),
    lambda: gym.make_vec("MacroPlace-v0", 10**10),
    lambda: gym.make_vec("MacroPlace-v0", 10**10, design=print, grid=8, max_macros=4),
    lambda: gym.make_vec("MacroPlace-v0", 1000, grid=2048),
]:
    try:
        load_input()
    except cp.ChipplaceError as error:
        print(error)
"""


def test_oversized_inputs_are_rejected_within_memory_limit(tmp_path):
    resource = pytest.importorskip("resource")
    (tmp_path / "bomb.pb.txt.gz").write_bytes(gzip.compress(b" " * 2**26, 1) * 40)
    (tmp_path / "wide.dat").write_text("1000000\n")
    (tmp_path / "wide.gatematrix").write_text("1 1000000000\n")
    with (tmp_path / "sparse.def").open("wb") as sparse_file:
        sparse_file.truncate(2**32)
    (tmp_path / "empty.lef").touch()

    def set_memory_limit():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES))

    output = subprocess.check_output(
        [sys.executable, "-c", OVERSIZED_INPUTS_SCRIPT],
        preexec_fn=set_memory_limit,
        cwd=tmp_path,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        text=True,
    )
    assert output.count("over the limit of") == 10
