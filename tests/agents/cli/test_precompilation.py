"""The first run precompiles the kernels of the objective that it uses."""

import pytest

import chipplace_env as cp
from chipplace_agents.cli.precompilation import select_kernel_objective


@pytest.mark.parametrize(
    ("objective", "expected"),
    [(None, "wirelength"), ("proxy", "proxy"), ("PROXY", "proxy"), (cp.Proxy(1, 1, 1), "proxy")],
)
def test_kernel_objective_matches_objective_option(objective, expected):
    assert select_kernel_objective(objective) == expected
