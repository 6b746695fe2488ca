"""Content hashes are equal exactly when the content is."""

import os
import subprocess
import sys

import pytest

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.storage.content_hash import compute_content_hash

SOURCE = """
import dataclasses, functools, threading, numba, numpy as np, torch
import chipplace_agents as ca
from chipplace_agents.storage.content_hash import compute_content_hash
SCALE, UNUSED = 1001, 2001
@numba.njit
def kernel(x): return x * 1002
@functools.cache
def helper(x, power=1003): return kernel(x) ** power * SCALE
@dataclasses.dataclass
class Settings:
    rate: float = 1004
class UserAgent(ca.Agent):
    depth = 1005  # 2002
    def __init__(self):
        self.settings, self.lock, self.cycle = Settings(), threading.Lock(), self
        self.table, self.tags = np.full(3, 1006), {"a", "b", "c", "1007"}
        self.layer = torch.nn.Linear(1, 1)
        torch.nn.init.constant_(self.layer.weight, 1008), torch.nn.init.zeros_(self.layer.bias)
        self.call = functools.partial(helper, 1009)
    @property
    def width(self): return 1010
    def solve(self, run): return [helper(x) + 1011 for x in self.table]
digest = compute_content_hash(UserAgent())
"""


def compute_source_digest(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return namespace["digest"]


def test_hash_covers_referenced_code_and_state_only():
    original_digest = compute_source_digest(SOURCE)
    for literal in range(1001, 1012):
        assert compute_source_digest(SOURCE.replace(str(literal), "7")) != original_digest, literal
    assert (
        compute_source_digest("\n\n" + SOURCE.replace("2001", "7").replace("2002", "7"))
        == original_digest
    )


def test_hash_is_independent_of_python_hash_seed():
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", SOURCE + "print(digest)"],
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize(
    "change",
    [
        {"halo": 1},
        {"grid": 70},
        {"order": "area"},
        {"objective": cp.Proxy(1, 1, 1)},
        {"net_weights": {"n0": 2}},
    ],
)
def test_problem_hash_covers_data_and_rules_but_not_caches(change):
    problem = cp.Problem("soc-8", objective="proxy")
    initial_digest = compute_content_hash(problem)
    ca.place(problem, "greedy", seconds=0)
    assert compute_content_hash(problem) == initial_digest
    assert (
        compute_content_hash(cp.Problem("soc-8", **{"objective": "proxy", **change}))
        != initial_digest
    )
