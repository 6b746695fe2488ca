"""The gradient of LayoutNetwork, by backpropagation of a differentiable cost through its rounds.

Training runs fewer rounds on smaller designs than inference does, which is much faster. The network
generalizes to more of both.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from chipplace_env.core.memoization import cache_on_instance
from chipplace_env.problem.problem import Problem

from ..networks.design_graph import build_graph
from ..networks.layout_network import MAX_MACRO_COUNT, LayoutGeometry, LayoutNetwork, LayoutState
from ..networks.policy import get_device

_PREFERRED_MAX_MACRO_COUNT = 70
_ROUND_COUNT_RANGE = (24, 49)  # Integers, excluding the upper bound.
_MAX_START_MACROS = 240  # The limit on starts x macros in an update.
_MAX_START_NOISE = 1.5  # The standard deviation of a start's perturbation, in macro sides.
_MACROS_ONLY_PROBABILITY = 0.5  # That a design is shown without its standard cells and ports.
_NORM_EPSILON = 1e-12


def select_layout_problems(problems: Sequence[Problem]) -> list[Problem]:
    """Return the small ones of `problems`, or else the smallest, if LayoutNetwork accepts that."""
    max_count = max(_PREFERRED_MAX_MACRO_COUNT, min(len(each.netlist.macros) for each in problems))
    max_count = min(max_count, MAX_MACRO_COUNT)
    return [problem for problem in problems if len(problem.netlist.macros) <= max_count]


def add_layout_gradient(
    network: LayoutNetwork, problem: Problem, rng: np.random.Generator
) -> float:
    """Add the gradient of the mean loss on `problem` to `network`, and return that loss.

    The starts and the number of rounds are drawn from `rng`.
    """
    device = get_device(network)
    if rng.random() < _MACROS_ONLY_PROBABILITY:
        problem = _remove_cells_and_ports(problem)
    geometry = LayoutGeometry(build_graph(problem).to(device))
    start_count = max(_MAX_START_MACROS // geometry.macro_count, 1)
    noise_stds = rng.uniform(0, _MAX_START_NOISE, (start_count, 1))
    noise = rng.normal(0, noise_stds, (geometry.macro_count, start_count, 2))
    position = geometry.initial_position
    state = network.make_state(geometry.perturb_position(position, position.new_tensor(noise)))
    clipper = _RoundGradientClipper()
    for progress in torch.linspace(0, 1, int(rng.integers(*_ROUND_COUNT_RANGE)), device=device):
        state = clipper.register_state(network.run_round(geometry, state, progress))
    loss = geometry.compute_loss(state.position).mean()
    loss.backward()
    for parameter in network.parameters():
        if parameter.grad is not None:
            parameter.grad.nan_to_num_(0.0, 0.0, 0.0)  # One overflow must not end a long run.
    return loss.item()


@cache_on_instance
def _remove_cells_and_ports(problem: Problem) -> Problem:
    """Return `problem` with only its macros, like the macro-only benchmarks. It is cached."""
    grid_shape = problem.grid.rows, problem.grid.cols
    return Problem(problem.design, grid=grid_shape, std_cells="ignore", ports="ignore")


class _RoundGradientClipper:
    """Limits each start's gradient norm in every round to its norm in the last round.

    The rounds are chaotic, so without this the gradient grows exponentially towards the first.
    """

    def __init__(self) -> None:
        self.max_norm: Tensor | None = None

    def register_state(self, state: LayoutState) -> LayoutState:
        """Return a copy of `state` whose gradient will be clipped."""
        packed_state = torch.cat(state, dim=2)
        packed_state.register_hook(self._clip_gradient)
        fields = packed_state.split([field.shape[2] for field in state], dim=2)
        return LayoutState(*(field.contiguous() for field in fields))

    def _clip_gradient(self, gradient: Tensor) -> Tensor:
        """Scale a packed state's `gradient` by the norm of its first two columns, the position."""
        norm = gradient[..., :2].norm(dim=(0, 2), keepdim=True) + _NORM_EPSILON
        if self.max_norm is None:
            self.max_norm = norm
        return gradient * (self.max_norm / norm).clamp(max=1)
