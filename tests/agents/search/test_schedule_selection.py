"""Selection of the initial placement and the schedule of a long annealing run."""

import pytest

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.search.annealing import schedule_selection
from chipplace_agents.search.annealing.agents import prepare_chains

PROBLEM = cp.Problem(cp.generators.soc(6, 1, clusters=4), objective="proxy")


@pytest.mark.parametrize("cores", [1, 2])
@pytest.mark.parametrize(
    ("degraded_name", "expected_name"),
    [
        ("DENSITY_LOW_TEMPERATURE_SCHEDULE", "DENSITY_HIGH_TEMPERATURE_SCHEDULE"),
        ("DENSITY_HIGH_TEMPERATURE_SCHEDULE", "DENSITY_LOW_TEMPERATURE_SCHEDULE"),
    ],
)
def test_large_budget_selects_schedule_with_lower_trial_cost(
    monkeypatch, cores, degraded_name, expected_name
):
    degraded_schedule = schedule_selection.DENSITY_LOW_TEMPERATURE_SCHEDULE._replace(
        temperature={0: 1e3, 1: 1e3}
    )
    monkeypatch.setattr(schedule_selection, degraded_name, degraded_schedule)
    run = ca.Run(PROBLEM, None, 400_000 * cores, 0, cores)
    chains = prepare_chains(run, on_grid=False)
    expected_schedule = getattr(schedule_selection, expected_name)
    assert {id(chain.schedule) for chain in chains} == {id(expected_schedule)}
    assert 0.24 / cores < run.progress < 0.24 / cores + 0.11


@pytest.mark.parametrize("cores", [1, 2])
def test_first_chain_starts_from_best_successive_halving_result(cores):
    run = ca.Run(PROBLEM, None, 160_000 * cores, 0, cores)
    chains = prepare_chains(run, on_grid=False)
    assert run.evaluations == pytest.approx(0.05 * run.max_evaluations, rel=0.05)
    assert PROBLEM.cost(chains[0].get_initial_placement()) == pytest.approx(run.best_cost)


def test_small_budget_skips_selection():
    run = ca.Run(PROBLEM, None, 20_000, 0, cores=1)
    prepare_chains(run, on_grid=False)
    assert run.evaluations == 0
