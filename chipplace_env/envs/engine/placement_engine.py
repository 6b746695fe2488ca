"""The batch of episodes behind the single and the vector MacroPlace-v0 environments."""

import hashlib
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from ...core import limits
from ...core.design import Placement
from ...core.errors import ChipplaceError, check_choice, check_count
from ...core.geometry import ORIENTATIONS, Array
from ...jit.decorators import compile_entry_point
from ...problem.actions import decode_action
from ...problem.grid import GridLike
from ...problem.grid_projection import GridPlacement, convert_grid_placement
from ...problem.problem import Problem
from ...problem.typical_cost import estimate_typical_cost
from .buffer_pool import create_allocator, create_copier
from .design_arrays import DesignArrays, build_design_arrays, replace_slot, stack_padded
from .design_source import DesignSource
from .features import NODE_FEATURES, compute_node_features
from .kernels import ILLEGAL_ACTION_MODES, Refinement, advance_episodes
from .netlist_observation import build_netlist_observation
from .observation_kernels import ObservationBuffers, write_action_masks
from .observation_spec import DEFAULT_OBSERVATION_KEYS, build_observation_spec
from .state import EPISODE_FIELD_COUNT, ORDER_OVERRIDE, UNSTARTED, State

Observation = dict[str, Array]

# The estimated size of one episode's state, for the memory limit.
_STATE_BYTES_PER_CELL = 2
_STATE_BYTES_PER_NET = 32
_STATE_BYTES_PER_MACRO = 72

_UNPICKLABLE_ATTRIBUTES = "_advance_kernel", "_allocate_grid", "_allocate_mask", "_array_factories"


class RewardParameters(NamedTuple):
    """The per-design inputs of the reward, which the kernels do not need. Each is (slots,).

    Attributes:
        upper_bound: the objective's upper bound.
        reward_scale: the factor from the objective's units to those of the rewards.
        reward_per_length: the dense reward per unit of added wirelength, including that factor.
        is_cost_exact: whether the wirelength that the kernels accumulate equals the cost.
    """

    upper_bound: Array
    reward_scale: Array
    reward_per_length: Array
    is_cost_exact: Array


def check_reset_options(options: Mapping[str, Any], valid_names: tuple[str, ...]) -> None:
    """Raise ChipplaceError if a key of `options` is not in `valid_names`."""
    for name in options.keys() - {"minari_autoseed"}:  # Minari's collector forwards this option.
        check_choice("an option of reset", name, valid_names)


def _parse_reward_scale(value: object) -> float | None:
    """Return the argument `reward_scale` as a float, or None if `value` is "auto"."""
    if isinstance(value, str) and value == "auto":
        return None
    if isinstance(value, Real) and not isinstance(value, bool):
        with suppress(OverflowError):  # An integer can exceed the range of floats.
            if 0 < float(value) < math.inf:
                return float(value)
    raise ChipplaceError(
        f"reward_scale must be 'auto' or a finite number greater than 0, got {value!r:.80}"
    )


class PlacementEngine:
    """A batch of episodes in which each step places one macro.

    Args:
        env_count: the number of episodes.
        design: see DesignSource.
        grid: see DesignSource.
        max_macros: see DesignSource.
        reward: "terminal" or "dense".
        reward_scale: a positive factor on all rewards, or "auto" for the reciprocal of each
            problem's `estimate_typical_cost`.
        on_illegal: "snap", "terminate" or "raise".
        observe: the observation keys.
        **problem_options: keyword arguments of Problem.

    Attributes:
        problems: the problem in each slot. A sampler has one slot per episode.
        arrays: the kernels' input, stacked by slot.
        reward_parameters: the reward's input, stacked by slot.
        state: the episodes.
        actions: (envs,) int64 input of the next `advance_episodes`.
    """

    reset_options: tuple[str, ...] = ("design", "order")
    pass_count = 1
    refinement: Refinement | None = None

    def __init__(
        self,
        env_count: int,
        design: Any = "tutorial",
        *,
        grid: GridLike = None,
        max_macros: int | None = None,
        reward: str = "terminal",
        reward_scale: float | str = 1.0,
        on_illegal: str = "snap",
        observe: Sequence[str] = DEFAULT_OBSERVATION_KEYS,
        **problem_options: Any,
    ) -> None:
        check_choice("reward", reward, ("terminal", "dense"))
        check_choice("on_illegal", on_illegal, ILLEGAL_ACTION_MODES)
        self.env_count = check_count("num_envs", env_count)
        self.has_dense_reward = reward == "dense"
        self._fixed_reward_scale = _parse_reward_scale(reward_scale)
        self.on_illegal = ILLEGAL_ACTION_MODES.index(on_illegal)
        self.design_source = DesignSource(design, grid, max_macros, **problem_options)
        self.row_count, self.column_count = self.design_source.grid_shape
        self.observation_spec = build_observation_spec(self.design_source, observe)
        self.observation_keys = list(self.observation_spec)

        # A sampler's designs are drawn at reset. Until then, its slots hold a placeholder.
        self.problems = self.design_source.problems or [
            Problem("planted-1", initial_placement="none")
        ]
        self._check_memory_limit(env_count)
        if self.design_source.sampler:
            self.problems *= env_count
        self.observation_space: spaces.Space[Any] = spaces.Dict(
            {key: spaces.Box(*spec) for key, spec in self.observation_spec.items()}
        )
        self._reordered_problems: dict[int, Problem] = {}
        self._allocate_arrays()
        self._bind_step_functions()

    def _check_memory_limit(self, env_count: int) -> None:
        """Raise ChipplaceError if the arrays of `env_count` episodes would exceed the limit."""
        net_count = max(
            len(build_design_arrays(problem).fixed_net_boxes) for problem in self.problems
        )
        observation_bytes = sum(
            math.prod(spec.shape) * np.dtype(spec.dtype).itemsize
            for spec in self.observation_spec.values()
        )
        episode_bytes = (
            observation_bytes
            + _STATE_BYTES_PER_CELL * self.row_count * self.column_count
            + self.design_source.action_count
            + _STATE_BYTES_PER_NET * net_count
            + _STATE_BYTES_PER_MACRO * self.design_source.max_macro_count
        )
        description = f"{env_count} envs of {self.row_count} x {self.column_count} cells"
        limits.check_limit(limits.BATCH_BYTES, env_count * episode_bytes, description)

    def _allocate_arrays(self) -> None:
        """Stack the arrays of all slots, and allocate the state and the observation buffers."""
        # The padded shapes, by DesignArrays field name or observation key.
        min_shapes: dict[str, tuple[int, ...]] = {
            "free_run_lengths": (self.row_count, self.column_count),
            "nodes": (0, len(NODE_FEATURES)),
        }
        min_shapes |= {key: spec.shape for key, spec in self.observation_spec.items()}
        arrays_by_slot = [self._build_design_arrays(problem) for problem in self.problems]
        self.arrays = DesignArrays(*_stack_fields(arrays_by_slot, min_shapes))
        parameters_by_slot = [self._build_reward_parameters(problem) for problem in self.problems]
        self.reward_parameters = RewardParameters(*_stack_fields(parameters_by_slot, {}))
        self.state = self._create_state(min_shapes["nodes"])
        self.actions = np.zeros(self.env_count, np.int64)

        observations = [
            build_netlist_observation(problem, self.observation_keys) for problem in self.problems
        ]
        self._netlist_by_slot = {
            key: stack_padded([observation[key] for observation in observations], min_shapes[key])
            for key in observations[0]
        }
        self._netlist_by_env = {
            key: stack[self.state.slot] for key, stack in self._netlist_by_slot.items()
        }
        self._buffers = ObservationBuffers(
            action_mask=np.zeros((self.env_count, self.design_source.action_count), np.int8),
            current=np.zeros((self.env_count, 1), np.int32),
            wire_x=np.zeros(
                (self.env_count, self.design_source.flips_per_axis, self.column_count), np.float32
            ),
            wire_y=np.zeros(
                (self.env_count, self.design_source.flips_per_axis, self.row_count), np.float32
            ),
            grid=np.zeros((self.env_count, 2, 0, 0), np.float32),
        )

    def _create_state(self, nodes_shape: tuple[int, ...]) -> State:
        """Return the state of unstarted episodes, each with node features of `nodes_shape`."""
        macro_count = self.design_source.max_macro_count
        return State(
            slot=np.zeros(self.env_count, np.uint32),
            status=np.full(self.env_count, UNSTARTED, np.int8),
            reset_overrides=np.zeros(self.env_count, np.int8),
            step_index=np.zeros(self.env_count, np.int64),
            illegal_action_count=np.zeros(self.env_count, np.int64),
            wirelength=np.zeros(self.env_count),
            wirelength_delta=np.zeros(self.env_count),
            order=np.zeros((self.env_count, macro_count), np.uint32),
            corner=np.full((self.env_count, macro_count, 2), -1, np.int32),
            flip=np.zeros((self.env_count, macro_count), np.int8),
            free_run_lengths=np.zeros(
                (self.env_count, self.row_count, self.column_count), np.int16
            ),
            net_boxes=np.zeros((self.env_count, *self.arrays.fixed_net_boxes.shape[1:])),
            nodes=np.zeros((self.env_count, *nodes_shape), np.float32),
            column_run_lengths=np.zeros(self.column_count, np.int16),
            scratch_mask=np.zeros(self.design_source.action_count, np.int8),
            hinge_deltas=np.zeros((max(self.row_count, self.column_count) + 1, 2)),
        )

    def _build_design_arrays(self, problem: Problem) -> DesignArrays:
        """Return the arrays of `problem`, with its node features if they are observed."""
        if "nodes" not in self.observation_keys:
            return build_design_arrays(problem)
        return build_design_arrays(problem)._replace(nodes=compute_node_features(problem))

    def _build_reward_parameters(self, problem: Problem) -> RewardParameters:
        """Return the reward parameters of `problem`, as 0-dimensional arrays."""
        objective = problem.objective
        reward_per_length = -objective.per_length(problem.netlist) if self.has_dense_reward else 0.0
        is_exact = (
            problem.capabilities.is_wirelength
            and not len(problem.netlist.followers)
            and problem.grid.has_constant_offsets
        )
        scale = self._fixed_reward_scale or 1 / estimate_typical_cost(problem)
        parameters = problem.upper_bound, scale, scale * reward_per_length, is_exact
        return RewardParameters(*map(np.array, parameters))

    def _bind_step_functions(self) -> None:
        """Create the functions that `advance_episodes` calls. They cannot be pickled."""
        self._advance_kernel: Callable[..., int] = compile_entry_point(
            advance_episodes,
            self.arrays,
            self.state,
            self.actions,
            self.on_illegal,
            True,
            tuple(self._buffers),
            self.refinement,
        )
        # The kernel writes the mask and `grid` directly into new arrays. The rest is copied.
        grid_shape = (
            self.env_count,
            1 + self.design_source.flips_per_axis**2,
            self.row_count,
            self.column_count,
        )
        has_grid = "grid" in self.observation_keys
        self._allocate_grid = create_allocator(grid_shape, np.float32) if has_grid else None
        self._allocate_mask = create_allocator(self._buffers.action_mask.shape, np.int8)
        sources = {**self._buffers._asdict(), **self._netlist_by_env, "nodes": self.state.nodes}
        for key in {"wire_x", "wire_y"}.intersection(self.observation_keys):
            sources[key] = sources[key].reshape(self.env_count, *self.observation_spec[key].shape)
        factories = {key: create_copier(source) for key, source in sources.items()}
        factories["action_mask"] = self._allocate_mask
        self._array_factories = [(key, factories[key]) for key in self.observation_keys]

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self).items() if name not in _UNPICKLABLE_ATTRIBUTES
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._bind_step_functions()

    @property
    def has_multiple_designs(self) -> bool:
        """Whether each reset selects a design, from a list or from a sampler."""
        return len(self.design_source.problems) != 1

    @property
    def is_stochastic(self) -> bool:
        """Whether a reset uses random numbers."""
        return self.has_multiple_designs

    def seed_episode(self, env_index: int, rng: np.random.Generator) -> None:
        """Seed the kernels' generator for `env_index` from `rng`. Placement episodes have none."""

    def select_design(self, env_index: int, rng: np.random.Generator, design: Any = None) -> None:
        """Select the design for the next reset of `env_index`.

        `design` is an index or a name in the design list. If it is None, draw one with `rng`.
        """
        problems = self.design_source.problems
        if design is not None and self.design_source.sampler:
            raise ChipplaceError(
                f"the reset option 'design' needs a list of designs, and this environment has a "
                f"sampler: got design={design!r}"
            )
        if isinstance(design, str):
            names = [problem.design.name for problem in problems]
            check_choice("the reset option 'design'", design, names)
            design = names.index(design)
        if design is not None and check_count("design", design, minimum=0) >= len(problems):
            raise ChipplaceError(
                f"design index {design} is out of range for a list of {len(problems)} designs"
            )
        # The old state must not be used with the new design's arrays.
        self.state.status[env_index] = UNSTARTED
        self.state.reset_overrides[env_index] = 0
        if problems:
            self.state.slot[env_index] = rng.integers(len(problems)) if design is None else design
        else:
            self.load_problem(env_index, self.design_source.sample_problem(rng))
        self.update_netlist_observations(env_index)

    def update_netlist_observations(self, env_indices: int | slice) -> None:
        """Copy the constant observations of `env_indices` from their current slots."""
        for key, batch in self._netlist_by_env.items():
            batch[env_indices] = self._netlist_by_slot[key][self.state.slot[env_indices]]

    def apply_reset_option(self, env_indices: Array, option: str, value: Any) -> None:
        """Apply `option` with `value` to the next reset of `env_indices`, after design selection.

        If that raises, the pending reset options of all episodes are discarded.
        """
        slots = self.state.slot[env_indices]
        try:
            for slot in np.unique(slots):
                problem = self.problems[slot]
                self._write_reset_override(env_indices[slots == slot], problem, option, value)
        except BaseException:
            self.state.reset_overrides[:] = 0
            raise

    def _write_reset_override(
        self, env_indices: Array, problem: Problem, option: str, value: Any
    ) -> None:
        """Write the order `value` for `env_indices`, which all have `problem`.

        `option` is always "order" here. Subclasses handle other options.
        """
        reordered_problem = problem.varied(order=value)
        state = self.state
        state.order[env_indices, : len(reordered_problem.order)] = reordered_problem.order
        if state.nodes.size:
            features = compute_node_features(reordered_problem)
            state.nodes[env_indices] = stack_padded([features], state.nodes.shape[1:])
        state.reset_overrides[env_indices] |= ORDER_OVERRIDE
        self._reordered_problems |= dict.fromkeys(env_indices.tolist(), reordered_problem)

    def load_problem(self, env_index: int, problem: Problem) -> None:
        """Store the sampled `problem` in the slot of `env_index`, enlarging arrays as needed."""

        def replace_fields(stacks: Sequence[Array], arrays: Sequence[Array]) -> list[Array]:
            """Return `stacks` with `arrays` in the slot of `env_index`."""
            pairs = zip(stacks, arrays, strict=True)
            return [replace_slot(stack, env_index, array) for stack, array in pairs]

        self.problems[env_index] = problem
        self.state.slot[env_index] = env_index
        self.arrays = DesignArrays(*replace_fields(self.arrays, self._build_design_arrays(problem)))
        parameters = self._build_reward_parameters(problem)
        self.reward_parameters = RewardParameters(
            *replace_fields(self.reward_parameters, parameters)
        )
        for key, array in build_netlist_observation(problem, self.observation_keys).items():
            replace_slot(self._netlist_by_slot[key], env_index, array)
        net_boxes = stack_padded(list(self.state.net_boxes), self.arrays.fixed_net_boxes.shape[1:])
        self.state = self.state._replace(net_boxes=net_boxes)

    def advance_episodes(self, only_unstarted: bool = False) -> tuple[Observation, Array, int]:
        """Step the running episodes with `actions`, and reset the rest.

        Args:
            only_unstarted: if True, step no episode and reset only the UNSTARTED ones.

        Returns:
            The batched observation and the (envs, actions) int8 mask, both in new arrays, and the
            number of terminated episodes.
        """
        mask = self._allocate_mask()
        _, current, wire_x, wire_y, grid = self._buffers
        if self._allocate_grid:
            grid = self._allocate_grid()
        terminated_count = self._advance_kernel(
            self.arrays,
            self.state,
            self.actions,
            self.on_illegal,
            only_unstarted,
            (mask, current, wire_x, wire_y, grid),
            self.refinement,
        )
        if terminated_count < 0:
            self._raise_invalid_action(-1 - terminated_count)
        observation = {key: create_array() for key, create_array in self._array_factories}
        if self._allocate_grid:
            observation["grid"] = grid
        if "action_mask" in observation:
            observation["action_mask"][:] = mask
        return observation, mask, terminated_count

    def get_observation(self) -> Observation:
        """Return the batched observation of the current state."""
        if (self.state.status == UNSTARTED).any():
            raise ResetNeeded("an episode has not started: call reset() before observe()")
        return self.advance_episodes(only_unstarted=True)[0]

    def _raise_invalid_action(self, env_index: int) -> None:
        """Raise ChipplaceError for the out-of-range or illegal action of `env_index`."""
        action = self.actions[env_index]
        if not 0 <= action < self.design_source.action_count:
            raise ChipplaceError(
                f"action {action} is outside the range 0 to {self.design_source.action_count - 1}"
            )
        design = self._get_slot_problem(env_index).netlist
        macro = self.state.order[env_index, self.state.step_index[env_index] % len(design.macros)]
        name = design.names[design.macros[macro]]
        flip, row, col = decode_action(action, self.row_count, self.column_count)
        orientation = f" in orientation {ORIENTATIONS[flip]}" if flip else ""
        raise ChipplaceError(
            f"illegal action {action}: {name!r} does not fit at row {row}, col {col}{orientation}"
        )

    def compute_step_rewards(self) -> Array:
        """Return the (envs,) float64 rewards of the last step, excluding terminal rewards."""
        if not self.has_dense_reward:
            return np.zeros(self.env_count)
        # Adding 0.0 converts -0.0 to 0.0.
        return (
            0.0
            + self.reward_parameters.reward_per_length[self.state.slot]
            * self.state.wirelength_delta
        )

    def compute_initial_costs(self, env_indices: Array) -> tuple[Array, Array]:
        """Return the wirelengths and the costs that the rewards of `env_indices` start from."""
        return self.arrays.fixed_wirelength[self.state.slot[env_indices]], np.zeros(
            len(env_indices)
        )

    def compute_action_masks(self) -> Array:
        """Return the (envs, actions) bool masks of the legal actions."""
        masks = np.empty((self.env_count, self.design_source.action_count), np.int8)
        write_action_masks(self.arrays, self.state, masks)
        return masks.view(bool)

    def _get_slot_problem(self, env_index: int) -> Problem:
        """Return the problem in the slot of `env_index`, with its default order."""
        if self.state.status[env_index] == UNSTARTED and self.design_source.sampler:
            raise ResetNeeded("the design sampler has not been called yet: call reset() first")
        return self.problems[self.state.slot[env_index]]

    def get_problem(self, env_index: int) -> Problem:
        """Return the problem of `env_index`, with the order that its episode uses."""
        slot_problem = self._get_slot_problem(env_index)
        order = self.state.order[env_index, : len(slot_problem.order)]
        for candidate in (slot_problem, self._reordered_problems.get(env_index, slot_problem)):
            is_match = candidate.design is slot_problem.design and np.array_equal(
                order, candidate.order
            )
            if is_match or self.state.status[env_index] == UNSTARTED:
                return candidate
        self._reordered_problems[env_index] = slot_problem.varied(order=order)
        return self._reordered_problems[env_index]

    def get_clustered_placement(self, env_index: int) -> Placement:
        """Return the current placement of the clustered design of `env_index`.

        Its clusters are placed only if all of its macros are.
        """
        grid_placement = GridPlacement(self.state.corner[env_index], self.state.flip[env_index])
        return convert_grid_placement(self._get_slot_problem(env_index), grid_placement)

    def get_placement(self, env_index: int) -> Placement:
        """Return the current placement of the original, unclustered design of `env_index`."""
        problem = self._get_slot_problem(env_index)
        return problem.clustered_design.flatten_placement(self.get_clustered_placement(env_index))

    def get_episode_arrays(self) -> tuple[Array, ...]:
        """Return the state arrays that have one row per episode, without copying them."""
        return self.state[:EPISODE_FIELD_COUNT]

    @cached_property
    def config_digest(self) -> bytes:
        """A hash of the designs and rules. A snapshot must match it: kernels check no bounds."""
        config = (
            type(self).__name__,
            self.pass_count,
            self.design_source.grid_shape,
            self.state.nodes.shape[1:],
            self.design_source.max_macro_count,
            self.design_source.flips_per_axis,
        )
        digest = hashlib.sha256(repr(config).encode())
        if not self.design_source.sampler:
            for array in self.arrays:
                digest.update(array.tobytes())
        elif self.design_source.problem_options.get("initial_placement") == "none":
            # A sampler's snapshot contains its problems, which would replace this option.
            digest.update(b"initial_placement=none")
        return digest.digest()


def _stack_fields(records: Sequence[Any], min_shapes: Mapping[str, Sequence[int]]) -> list[Array]:
    """Stack each field of the NamedTuples `records`, padded to its shape in `min_shapes` if any."""
    fields = zip(records[0]._fields, zip(*records, strict=True), strict=True)
    return [stack_padded(arrays, min_shapes.get(name, ())) for name, arrays in fields]
