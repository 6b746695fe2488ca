"""Degenerate and extreme designs, in the environment and with every agent."""

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env

import chipplace_env as cp
from chipplace_agents import place
from chipplace_agents.core.agent_names import BUILTIN_AGENTS
from chipplace_env import make_design
from support import reference_implementation

EDGE_CASE_DESIGNS = {
    "one macro": make_design((10, 10), [(3, 2)], [[0, "p"]], ports=[("p", 0, 9)]),
    "one cell": make_design((1, 1), [(1, 1)]),
    "no nets": make_design((10, 10), [(3, 2)] * 3),
    "degenerate nets": make_design((10, 10), [(3, 2)] * 3, [[0], [], [1, 1], [(0, 1, 0), 1]]),
    "zero net weight": make_design((3, 3), [(1, 1)] * 4, [[0, 1]], weights=[0]),
    "full grid": make_design((8, 8), [(4, 4)] * 4, [[0, 1], [1, 2, 3]]),
    "unconnected clusters": make_design(
        (9, 9), [(3, 2)] * 2, [[0, 1]], clusters=[("c", 4), ("dot", 0)]
    ),
    "large origin offset": reference_implementation.make_random_design(
        1, cluster_count=2, origin=(1e9, -1e9)
    ),
    "large scale": reference_implementation.make_random_design(2, cluster_count=2, scale=1e7),
    "small scale": reference_implementation.make_random_design(3, cluster_count=2, scale=1e-5),
}
parametrize_design = pytest.mark.parametrize(
    "design", EDGE_CASE_DESIGNS.values(), ids=EDGE_CASE_DESIGNS
)


@parametrize_design
@pytest.mark.filterwarnings("error")
def test_env_passes_gymnasium_checker(design):
    check_env(gym.make("MacroPlace-v0", design=design).unwrapped, skip_render_check=True)


@parametrize_design
@pytest.mark.parametrize("objective", ["wirelength", "proxy"])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_agents_return_legal_placement_and_exact_wirelength(tmp_path, design, objective):
    problem = cp.Problem(design, objective=objective)
    for agent in [name for name in BUILTIN_AGENTS if name != "reinforce-tutorial"]:
        result = place(problem, agent, evaluations=2000 if "anneal" in agent else 36)
        result.placement.save(tmp_path / "out.pl")
        saved = cp.load_placement(design, tmp_path / "out.pl")
        expected = reference_implementation.compute_wirelength(
            design, saved.centre, saved.orientation
        )
        assert cp.evaluate(design, saved).legal
        assert result.score.wirelength == pytest.approx(expected), agent
