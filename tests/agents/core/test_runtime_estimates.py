"""The overrun allowances of a time budget are consistent with each other."""

import pytest

import chipplace_env as cp
from chipplace_agents.core.runtime_estimates import (
    compute_enforced_deadline,
    compute_latest_start,
    compute_planned_deadline,
)


@pytest.mark.parametrize(
    ("iteration_seconds", "expected_start"), [(0.0, 10.0), (1.0, 9.3), (5.0, 5.4), (20.0, -9.6)]
)
def test_last_iteration_ends_by_planned_deadline(iteration_seconds, expected_start):
    start = compute_latest_start(10.0, iteration_seconds)
    assert start == pytest.approx(expected_start)
    assert start + iteration_seconds <= compute_planned_deadline(10.0) + 1e-9


@pytest.mark.parametrize("budget_seconds", [0.0, 1.0, 1e6])
def test_enforced_deadline_is_later_than_planned_deadline(budget_seconds):
    enforced_deadline = compute_enforced_deadline(cp.Problem("tutorial"), budget_seconds)
    assert enforced_deadline > compute_planned_deadline(budget_seconds) + 1
