"""The engine of MacroRefine-v0, whose episodes start from a complete placement."""

from typing import Any

import numpy as np

from ...core.csr import find_csr_offsets
from ...core.design import Placement
from ...core.errors import StrPath, check_count
from ...core.geometry import Array
from ...problem.actions import encode_action
from ...problem.grid_projection import (
    GridPlacement,
    build_packed_placement,
    convert_grid_placement,
    project_to_grid,
)
from ...problem.problem import Problem
from .design_arrays import RefinementArrays, build_design_arrays, replace_slot, stack_padded
from .kernels import Refinement
from .placement_engine import PlacementEngine
from .state import PLACEMENT_OVERRIDE, RefinementState

_RNG_STATE_BOUND = 2**63  # The exclusive upper bound of a seed for the kernels' generator.


class RefinementEngine(PlacementEngine):
    """A batch of episodes in which each step removes one macro and places it again.

    Args:
        env_count: the number of episodes.
        design: see DesignSource.
        placement: the initial placement, or the path of one. None selects a random one per episode.
        passes: the number of times that an episode moves each macro.
        reward: "dense" or "terminal".
        **options: the other keyword arguments of PlacementEngine.
    """

    reset_options = (*PlacementEngine.reset_options, "placement")
    is_stochastic = True
    refinement: Refinement

    def __init__(
        self,
        env_count: int,
        design: Any = "tutorial",
        *,
        placement: Placement | StrPath | None = None,
        passes: int = 1,
        reward: str = "dense",
        **options: Any,
    ) -> None:
        self.initial_placement = placement
        self.pass_count = check_count("passes", passes)
        self._cached_initial_key: object = None
        self._cached_initial_cost = 0.0
        super().__init__(env_count, design, reward=reward, **options)

    def _allocate_arrays(self) -> None:
        """Allocate the arrays of the base class, and those of `refinement`."""
        super()._allocate_arrays()
        # No episode uses a sampler's placeholder problem, which the placement would not match.
        placement = None if self.design_source.sampler else self.initial_placement
        arrays_by_slot = [
            self._build_refinement_arrays(problem, placement) for problem in self.problems
        ]
        refinement_arrays = RefinementArrays(*map(stack_padded, zip(*arrays_by_slot, strict=True)))
        rng = np.random.default_rng()
        refinement_state = RefinementState(
            rng_state=rng.integers(_RNG_STATE_BOUND, size=(self.env_count, 1), dtype=np.uint64),
            initial_corner=self.state.corner.copy(),
            initial_flip=self.state.flip.copy(),
            initial_wirelength=np.zeros(self.env_count),
            removed_wirelength=np.zeros(self.env_count),
        )
        self.refinement = refinement_arrays, refinement_state

    def _build_refinement_arrays(
        self, problem: Problem, placement: Placement | StrPath | None
    ) -> RefinementArrays:
        """Build the arrays of `problem` for the initial `placement`, or for a shuffled packing."""
        arrays = build_design_arrays(problem)
        pin_groups_by_net = np.argsort(arrays.pin_group_net, kind="stable")
        member_macros = np.searchsorted(arrays.pin_group_start, pin_groups_by_net, "right") - 1
        net_count = len(arrays.fixed_net_boxes)
        member_nets = arrays.pin_group_net[pin_groups_by_net]
        corner, flip = (
            build_packed_placement(problem)
            if placement is None
            else project_to_grid(problem, placement)
        )

        swap_keys = np.column_stack([arrays.footprint, arrays.region_index])
        swap_group_ids = np.unique(swap_keys, axis=0, return_inverse=True)[1].ravel()
        macros_by_group = np.argsort(swap_group_ids, kind="stable")
        sorted_ids = swap_group_ids[macros_by_group]
        macro_area = arrays.footprint.prod(axis=1).sum()
        return RefinementArrays(
            pass_count=np.array(self.pass_count),
            net_start=find_csr_offsets(member_nets, net_count),
            net_members=np.column_stack([member_macros, pin_groups_by_net]).astype(np.uint32),
            initial_corner=corner.astype(np.int32),
            initial_flip=flip,
            is_shuffled=np.array(placement is None),
            swap_groups=np.column_stack([macros_by_group, np.searchsorted(sorted_ids, sorted_ids)]),
            has_free_cells=np.array(np.count_nonzero(arrays.free_run_lengths) > macro_area),
        )

    def load_problem(self, env_index: int, problem: Problem) -> None:
        """Store the sampled `problem`, with its refinement arrays, in the slot of `env_index`."""
        super().load_problem(env_index, problem)
        stacks, refinement_state = self.refinement
        pairs = zip(
            stacks, self._build_refinement_arrays(problem, self.initial_placement), strict=True
        )
        updated_stacks = (replace_slot(stack, env_index, array) for stack, array in pairs)
        self.refinement = RefinementArrays(*updated_stacks), refinement_state

    def seed_episode(self, env_index: int, rng: np.random.Generator) -> None:
        """Seed the initial placements of environment `env_index` with one draw from `rng`."""
        _, refinement_state = self.refinement
        refinement_state.rng_state[env_index] = rng.integers(_RNG_STATE_BOUND)

    def _write_reset_override(
        self, env_indices: Array, problem: Problem, option: str, value: Any
    ) -> None:
        """Write the reset `option` with `value` for `env_indices`, which all have `problem`."""
        if option != "placement":
            return super()._write_reset_override(env_indices, problem, option, value)
        corner, flip = project_to_grid(problem, value)
        macro_count = len(flip)
        _, refinement_state = self.refinement
        refinement_state.initial_corner[env_indices, :macro_count] = corner
        refinement_state.initial_flip[env_indices, :macro_count] = flip
        self.state.reset_overrides[env_indices] |= PLACEMENT_OVERRIDE

    def compute_initial_costs(self, env_indices: Array) -> tuple[Array, Array]:
        """Return the wirelengths and the costs of the initial placements of `env_indices`."""
        _, refinement_state = self.refinement
        wirelengths = refinement_state.initial_wirelength[env_indices]
        costs = wirelengths.copy()
        for index in np.flatnonzero(
            ~self.reward_parameters.is_cost_exact[self.state.slot[env_indices]]
        ):
            costs[index] = self._evaluate_initial_placement(env_indices[index])
        return wirelengths, costs

    def _evaluate_initial_placement(self, env_index: int) -> float:
        """Return the objective of the initial placement of `env_index`.

        The last result is cached: episodes often share an initial placement, whose clusters then
        need to be placed only once.
        """
        problem = self._get_slot_problem(env_index)
        _, refinement_state = self.refinement
        corner = refinement_state.initial_corner[env_index]
        flip = refinement_state.initial_flip[env_index]
        key = problem, corner.tobytes(), flip.tobytes()
        if key != self._cached_initial_key:
            self._cached_initial_cost = problem.cost(
                convert_grid_placement(problem, GridPlacement(corner, flip))
            )
            self._cached_initial_key = key
        return self._cached_initial_cost

    def get_noop_actions(self) -> Array:
        """Return the (envs,) int64 actions that keep each current macro's position and flip."""
        state = self.state
        env_indices = np.arange(self.env_count)
        macros = state.order[env_indices, state.step_index % self.arrays.macro_count[state.slot]]
        col, row = state.corner[env_indices, macros].astype(np.int64).T
        flip = state.flip[env_indices, macros] & self.arrays.allowed_flips[state.slot, macros]
        return encode_action(flip.astype(np.int64), row, col, self.row_count, self.column_count)

    def get_episode_arrays(self) -> tuple[Array, ...]:
        """Return the per-episode arrays of the base class, followed by the refinement state."""
        _, refinement_state = self.refinement
        return *super().get_episode_arrays(), *refinement_state
