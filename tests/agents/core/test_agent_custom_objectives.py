"""Agents minimize user-defined objectives."""

import inspect
import itertools
from typing import NamedTuple

import gymnasium as gym
import numpy as np
import pytest

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_env import ChipplaceError, Problem
from chipplace_env.core.floorplan import Region
from chipplace_env.costs.mutable_placement import MutablePlacement, apply_move
from support import reference_implementation

TARGET_CORNER = np.array([0.9, 0.1])  # As fractions of the canvas.
AGENT_BUDGETS = {
    "anneal": 6000,
    "anneal-grid": 6000,
    "alopex": 1500,
    "greedy": 20,
    "analytic": 20,
    "reinforce": 12_000,
    "ppo": 25_000,
}


def compute_corner_distance(design, placement):
    """Return a cost that ignores the nets, so that minimizing wirelength does not minimize it."""
    relative_centres = (placement.centre[design.macros] - design.origin) / design.extent
    return float(np.abs(relative_centres - TARGET_CORNER).sum())


class CornerProxy(cp.Proxy):
    def __call__(self, placement):
        return compute_corner_distance(placement.design, placement)

    def upper_bound(self, design):
        return 2.0 * len(design.macros)


def make_opposite_port_design(macro_size):
    """Return four macros, each connected to a port in the corner opposite `TARGET_CORNER`."""
    nets = [[macro, "p"] for macro in range(4)]
    return cp.make_design((12, 12), [(macro_size, macro_size)] * 4, nets, ports=[("p", 0, 12)])


@pytest.mark.parametrize("agent", AGENT_BUDGETS)
@pytest.mark.parametrize(
    ("macro_size", "options"),
    [
        (2, {"objective": CornerProxy()}),
        (1, {"objective": compute_corner_distance, "upper_bound": 8}),
    ],
    ids=["Proxy subclass", "function with unit macros"],
)
def test_agent_minimizes_custom_objective(agent, macro_size, options):
    design = make_opposite_port_design(macro_size)
    result = ca.place(Problem(design, grid=12, **options), agent, evaluations=AGENT_BUDGETS[agent])
    assert result.cost == pytest.approx(compute_corner_distance(design, result.placement))
    # The cost is above 5 next to the port, and below 1 in the target corner.
    assert result.cost < 1.2


class NegatedWirelength(cp.Wirelength):
    def __call__(self, placement):
        return -super().__call__(placement)


def find_max_wirelength(design):
    """Return the largest wirelength of any permutation of the macros of `design`."""
    return max(
        reference_implementation.compute_wirelength(
            design, design.centre[list(order)], design.orientation
        )
        for order in itertools.permutations(design.macros)
    )


@pytest.mark.parametrize("agent", ["anneal", "alopex"])
def test_search_agent_maximizes_wirelength_on_full_grid(agent):
    design = cp.generators.planted(6, seed=1)
    result = ca.place(Problem(design, objective=NegatedWirelength()), agent, evaluations=20_000)
    assert result.cost == -find_max_wirelength(design)


@pytest.mark.parametrize("agent", ["anneal", "anneal-grid"])
@pytest.mark.parametrize("design_seed", range(4))
def test_annealing_finds_full_grid_optimum_with_every_seed(agent, design_seed):
    design = cp.generators.planted(6, seed=design_seed)
    problem = Problem(design, objective=NegatedWirelength())
    costs = {ca.place(problem, agent, evaluations=5000, seed=seed).cost for seed in range(3)}
    assert costs == {-find_max_wirelength(design)}


@pytest.mark.parametrize("objective", [cp.Wirelength(), NegatedWirelength()], ids=repr)
def test_annealing_keeps_unit_macros_in_their_region(objective):
    design = cp.make_design((3, 3), [(1, 1)] * 9, [[macro, macro + 1] for macro in range(8)])
    members = [0, 4, 8]
    names = tuple(design.names[macro] for macro in members)
    region = Region("bottom_row", "region", np.array([[0.0, 0, 3, 1]]), names)
    problem = Problem(design.with_floorplan(regions=(region,)), objective=objective)
    placement = ca.place(problem, "anneal", evaluations=3000).placement
    assert placement.centre[members, 1].tolist() == [0.5] * 3


def test_dense_rewards_sum_to_overridden_cost():
    class DoublingMixin:
        def __call__(self, placement):
            return 2 * super().__call__(placement)

    class DoubledWirelength(DoublingMixin, cp.Wirelength):
        pass

    def compute_doubled_wirelength(design, placement):
        return 2 * reference_implementation.compute_wirelength(
            design, placement.centre, placement.orientation
        )

    for objective, compute_expected_cost in [
        (CornerProxy(), compute_corner_distance),
        (DoubledWirelength(), compute_doubled_wirelength),
    ]:
        env = gym.make("MacroPlace-v0", objective=objective, reward="dense")
        rewards, info = reference_implementation.run_random_episode(env)
        placement = env.unwrapped.placement()
        expected_cost = compute_expected_cost(placement.design, placement)
        assert -sum(rewards) == pytest.approx(expected_cost) == info["cost"]


class Height(cp.Objective):
    def __call__(self, placement):
        return placement.centre[placement.design.macros, 1].sum()

    def terms(self, placement):
        return {"lowest": placement.centre[placement.design.macros, 1].min()}

    def upper_bound(self, design):
        return 1e3


class PythonIncrementalHeight(cp.Incremental):
    def __init__(self, objective, start):
        super().__init__(objective, start)
        self.heights = start.centre[:, 1].copy()

    def rise(self, nodes):
        self.moved_nodes = list(nodes)
        return (self.placement.centre[self.moved_nodes, 1] - self.heights[self.moved_nodes]).sum()

    def accept(self):
        super().accept()
        self.heights[self.moved_nodes] = self.placement.centre[self.moved_nodes, 1]


class HeightMoveCost(NamedTuple):
    layout: MutablePlacement

    def propose(self, move):
        previous_cost = self.layout.centre[:, 1].sum()
        apply_move(self.layout, move)
        return self.layout.centre[:, 1].sum() - previous_cost

    def accept(self):
        pass

    def reject(self, inverse_move):
        apply_move(self.layout, inverse_move)


class CompiledIncrementalHeight(cp.Incremental):
    def __init__(self, objective, start):
        super().__init__(objective, start)
        self.moves = HeightMoveCost(self.mutable_placement)


@pytest.mark.parametrize("incremental_class", [PythonIncrementalHeight, CompiledIncrementalHeight])
def test_incremental_cost_avoids_full_evaluations(incremental_class):
    calls = []

    class CountingHeight(Height):
        incremental = incremental_class

        def __call__(self, placement):
            calls.append(1)
            return super().__call__(placement)

    problem = Problem(make_opposite_port_design(3), objective=CountingHeight())
    result = ca.place(problem, "anneal", evaluations=20_000)
    assert result.cost == pytest.approx(4 * 1.5, rel=0.05)
    assert len(calls) < 200
    assert result.summary()["lowest"] == result.placement.centre[:4, 1].min()


def test_place_rejects_cost_above_upper_bound_or_nan():
    for cost in (5.0, np.nan):
        problem = Problem(objective=lambda design, placement, cost=cost: cost, upper_bound=4)
        with pytest.raises(ChipplaceError, match=f"the objective returned {cost}"):
            ca.place(problem, "cluster", seconds=0)


def test_cli_loads_objective_from_user_module(cli, tmp_path, monkeypatch):
    source = "import chipplace_env as cp\n" + inspect.getsource(Height)
    (tmp_path / "my_cost.py").write_text(source)
    monkeypatch.chdir(tmp_path)
    options = ["soc-6", "--objective", "my_cost:Height"]
    summary = cli("place", *options, "--evaluations", 2000, "--out", "out.pl")
    assert summary["objective"] == "height"
    assert cli("score", *options, "out.pl")["height"] == pytest.approx(summary["cost"])
