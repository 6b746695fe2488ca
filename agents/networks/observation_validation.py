"""Detection of environment wrappers that corrupt the graph in the observation."""

from collections.abc import Collection
from typing import Any

from gymnasium import spaces
from torch import Tensor

from chipplace_env.core.errors import ChipplaceError

from .design_graph import GRAPH_KEYS

_INTEGER_KEYS = ("current", "edge_index", "node_mask")


def check_observation_space(observation_space: spaces.Space[Any]) -> None:
    """Raise ChipplaceError unless `observation_space` is an unstacked Dict with the graph keys."""
    if not isinstance(observation_space, spaces.Dict):
        raise ChipplaceError(
            f"the GNN needs a Dict observation space, got {type(observation_space).__name__}: "
            "do not flatten it"
        )
    missing_keys = {"current", *GRAPH_KEYS} - observation_space.spaces.keys()
    if missing_keys:
        raise ChipplaceError(f"the GNN needs {', '.join(sorted(missing_keys))} in the observation")
    current_shape = observation_space["current"].shape
    nodes_shape = observation_space["nodes"].shape
    if current_shape != (1,) or len(nodes_shape or ()) != 2:
        raise ChipplaceError(
            "the GNN needs `current` of shape (1,) and `nodes` of shape (macros, features), "
            f"got {current_shape} and {nodes_shape}: do not stack frames"
        )


def check_not_rescaled(
    observation: dict[str, Tensor], nonnegative_keys: Collection[str] = ()
) -> None:
    """Raise ChipplaceError if the first row of the batch `observation` has been normalized.

    Indices and the node mask must be non-negative integers. `edge_weight` and those of
    `nonnegative_keys` that are present must be non-negative.
    """
    integer_rows = {key: observation[key][0].float() for key in _INTEGER_KEYS}
    rescaled_keys = [key for key, row in integer_rows.items() if row.min() < 0 or row.frac().any()]
    rescaled_keys += [
        key
        for key in ("edge_weight", *nonnegative_keys)
        if key in observation and observation[key][0].min() < 0
    ]
    if rescaled_keys:
        raise ChipplaceError(
            f"observation[{rescaled_keys[0]!r}] has been rescaled, which invalidates it. "
            "The observation needs no normalization: use VecNormalize(env, norm_obs=False)"
        )
