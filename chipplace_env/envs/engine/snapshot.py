"""Snapshots: copies of the state of episodes, without their designs' arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.errors import ChipplaceError, check_type
from ...core.geometry import Array
from ...problem.problem import Problem
from .design_arrays import replace_slot, stack_padded
from .placement_engine import PlacementEngine
from .state import State

_DIGEST_PREFIX_BYTES = 6  # The part of a digest that error messages show.


@dataclass(slots=True, eq=False, repr=False)
class Snapshot:
    """The result of `get_state`, for `set_state`. Index it to select episodes: `state[[0, 0, 3]]`.

    Attributes:
        config_digest: the hash of the designs and rules of the environment that created it.
        arrays: the state arrays, each with one row per episode.
        sampled_problems: the problem of each episode if the designs come from a sampler.
    """

    config_digest: bytes
    arrays: list[Array]
    sampled_problems: Sequence[Problem] = ()

    def __len__(self) -> int:
        return len(self.arrays[0])

    def __getitem__(self, episodes: Any) -> "Snapshot":
        indices = np.atleast_1d(np.arange(len(self))[episodes])
        problems = self.sampled_problems
        selected_problems = [problems[index] for index in indices] if problems else ()
        selected_arrays = [array[indices] for array in self.arrays]
        return Snapshot(self.config_digest, selected_arrays, selected_problems)

    @property
    def nbytes(self) -> int:
        """The total size of the state arrays, in bytes."""
        return sum(array.nbytes for array in self.arrays)

    def __repr__(self) -> str:
        return f"<Snapshot of {len(self)} episodes, {self.nbytes:,} bytes>"


def create_snapshot(engine: PlacementEngine) -> Snapshot:
    """Return a copy of the state of all episodes of `engine`."""
    state_arrays = [array.copy() for array in engine.get_episode_arrays()]
    problems = engine.problems.copy() if engine.design_source.sampler else ()
    return Snapshot(engine.config_digest, state_arrays, problems)


def restore_snapshot(engine: PlacementEngine, snapshot: Snapshot) -> None:
    """Copy `snapshot` into `engine`. `len(snapshot)` is `engine.env_count`, or 1 to broadcast."""
    _check_config_digest(engine, snapshot)
    if len(snapshot.arrays[0]) not in (1, engine.env_count):
        raise ChipplaceError(
            f"state has {len(snapshot)} episodes, but it must have 1 or num_envs={engine.env_count}"
        )
    saved_arrays = snapshot.arrays
    if snapshot.sampled_problems:
        saved_arrays = _load_sampled_problems(engine, snapshot)
    for array, saved_array in zip(engine.get_episode_arrays(), saved_arrays, strict=True):
        array[...] = saved_array
    if engine.has_multiple_designs:
        engine.update_netlist_observations(slice(None))


def replace_episode(engine: PlacementEngine, index: int, snapshot: Snapshot) -> Snapshot:
    """Return a snapshot of `engine` in which episode `index` is the one episode of `snapshot`."""
    _check_config_digest(engine, snapshot)
    if len(snapshot) != 1:
        raise ChipplaceError(f"state has {len(snapshot)} episodes, but it must have 1")
    current = create_snapshot(engine)
    state_arrays = [
        replace_slot(array, index, replacement[0])
        for array, replacement in zip(current.arrays, snapshot.arrays, strict=True)
    ]
    problems = [
        *current.sampled_problems[:index],
        *snapshot.sampled_problems,
        *current.sampled_problems[index + 1 :],
    ]
    return Snapshot(current.config_digest, state_arrays, problems)


def _check_config_digest(engine: PlacementEngine, snapshot: Snapshot) -> None:
    """Raise ChipplaceError unless `snapshot` is a Snapshot with the configuration of `engine`."""
    check_type("state", snapshot, Snapshot)
    if snapshot.config_digest != engine.config_digest:
        actual = snapshot.config_digest[:_DIGEST_PREFIX_BYTES].hex()
        expected = engine.config_digest[:_DIGEST_PREFIX_BYTES].hex()
        raise ChipplaceError(
            "state is from an environment with other designs or rules: "
            f"its config_digest {actual} does not match this environment's {expected}"
        )


def _load_sampled_problems(engine: PlacementEngine, snapshot: Snapshot) -> list[Array]:
    """Load the sampled problems of `snapshot` into `engine`, one per slot.

    Returns:
        The snapshot's arrays, adapted to the slots and the padded net count of `engine`.
    """
    for env_index in range(engine.env_count):
        problem = snapshot.sampled_problems[env_index % len(snapshot)]
        if problem is not engine.problems[env_index]:
            engine.load_problem(env_index, problem)
    saved_arrays = snapshot.arrays.copy()
    saved_arrays[State._fields.index("slot")] = np.arange(engine.env_count)
    boxes_index = State._fields.index("net_boxes")
    boxes_shape = engine.state.net_boxes.shape[1:]
    truncated_boxes = saved_arrays[boxes_index][:, : boxes_shape[0]]
    saved_arrays[boxes_index] = stack_padded(list(truncated_boxes), boxes_shape)
    return saved_arrays
