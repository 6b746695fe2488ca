"""A design as a network's input: the part of the observation that is constant in an episode."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor

from chipplace_env.envs.engine.features import (
    NODE_FEATURES,
    STATIC_FEATURE_COUNT,
    compute_node_features,
)
from chipplace_env.envs.engine.netlist_observation import PinObservation, build_netlist_observation
from chipplace_env.problem.problem import Problem

GRAPH_KEYS = ("nodes", "node_mask", "edge_index", "edge_weight")
# These keys are in the observation only on request.
OPTIONAL_GRAPH_KEYS = ("pin_index", "pin_offset", "pin_weight", "room", "fine_sketch")
# The node features that change during an episode: `placed`, `x` and `y`.
PLACEMENT_STATE_FEATURES = slice(STATIC_FEATURE_COUNT, len(NODE_FEATURES))
POSITION_FEATURES = slice(PLACEMENT_STATE_FEATURES.start + 1, PLACEMENT_STATE_FEATURES.stop)

_CELL_PRESENCE_GAIN = 10  # `cell_presence` saturates when standard cells cover 1/10 of the canvas.


class DesignGraph(NamedTuple):
    """One design, without padding. The field names are the observation's keys.

    Positions and lengths are fractions of the canvas.

    Attributes:
        nodes: (macros, static features) float32.
        edge_index: (2, edges) int64, the source and the target macro.
        edge_weight: (edges,) float32.
        pin_index: (2, pins) int64, the net and the macro, which is -1 for a fixed pin.
        pin_offset: (pins, 2) float32, from the macro's center, or from the origin if fixed.
        pin_weight: (pins, 2) float32, the net's weight on each axis.
        room: (2, tiles, tiles) float32, the density maps of blockages and of standard cells.
        fine_sketch: (macros, 2) float32, the macro centers in the best initial placement.
    """

    nodes: Tensor
    edge_index: Tensor
    edge_weight: Tensor
    pin_index: Tensor | None = None
    pin_offset: Tensor | None = None
    pin_weight: Tensor | None = None
    room: Tensor | None = None
    fine_sketch: Tensor | None = None

    def get_features(self, *names: str) -> Tensor:
        """Return the (macros, len(`names`)) columns of `nodes` with these feature names."""
        return self.nodes[:, [NODE_FEATURES.index(name) for name in names]]

    @property
    def initial_position(self) -> Tensor:
        """The (macros, 2) centers in the best initial placement that was observed."""
        if self.fine_sketch is None:
            return self.get_features("sketch_x", "sketch_y")
        return self.fine_sketch

    @property
    def macro_side(self) -> Tensor:
        """The mean of sqrt(macro area). Distances in this unit are comparable across designs."""
        return self.get_features("width", "height").prod(dim=1).sqrt().mean()

    @property
    def cell_presence(self) -> Tensor:
        """A scalar from 0 to 1 that grows with the standard-cell area. It is 0 without `room`."""
        if self.room is None:
            return self.nodes.new_zeros(())
        return (_CELL_PRESENCE_GAIN * self.room[1].mean()).clamp(max=1)

    def convert_to_observation(self) -> dict[str, Tensor]:
        """Return this graph's keys of an observation, as a batch of one. `nodes` has no state."""
        fields = {**self._asdict(), "node_mask": self.nodes.new_ones(len(self.nodes))}
        return {key: field[None] for key, field in fields.items() if field is not None}

    def to(self, device: torch.device | str) -> "DesignGraph":
        """Return this graph with its tensors on `device`."""
        fields: list[Any] = [None if field is None else field.to(device) for field in self]
        return DesignGraph(*fields)


def extract_graph(observation: Mapping[str, Any]) -> DesignGraph:
    """Return the graph in one unbatched `observation` of arrays or tensors.

    The pins are included only if all three of their keys are present.
    """
    keys = observation.keys() & {*GRAPH_KEYS, *OPTIONAL_GRAPH_KEYS}
    tensors = {key: torch.as_tensor(observation[key]) for key in keys}
    macro_mask = tensors["node_mask"] > 0
    edge_mask = tensors["edge_weight"] > 0
    optional_fields = {}
    if keys >= set(PinObservation._fields):
        pin_mask = tensors["pin_weight"][:, 0] > 0
        optional_fields = {key: tensors[key][pin_mask] for key in ("pin_offset", "pin_weight")}
        optional_fields["pin_index"] = tensors["pin_index"][:, pin_mask].long()
    if "room" in keys:
        optional_fields["room"] = tensors["room"].clone()
    if "fine_sketch" in keys:
        optional_fields["fine_sketch"] = tensors["fine_sketch"][macro_mask]
    return DesignGraph(
        nodes=tensors["nodes"][macro_mask, :STATIC_FEATURE_COUNT],
        edge_index=tensors["edge_index"][:, edge_mask].long(),
        edge_weight=tensors["edge_weight"][edge_mask],
        **optional_fields,
    )


def build_graph(
    problem: Problem, optional_keys: tuple[str, ...] = OPTIONAL_GRAPH_KEYS
) -> DesignGraph:
    """Return the graph of `problem`, with the optional fields that `optional_keys` names."""
    static_observation = build_netlist_observation(problem, GRAPH_KEYS + optional_keys)
    return extract_graph({**static_observation, "nodes": compute_node_features(problem)})


def compute_tensor_digest(tensors: Iterable[Tensor | None]) -> bytes:
    """Return the SHA-256 of the content of `tensors`, as a cache key. None counts as empty."""
    arrays = [tensor.numpy(force=True) for tensor in tensors if tensor is not None]
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).digest()


def get_placement_state(observation: Mapping[str, Any]) -> Any:
    """Return `placed`, x and y, as (batch, macros, 3), from a batched `observation`.

    It is part of `nodes`, or is the key `board` in a minibatch of CompactRolloutBuffer.
    """
    if "board" in observation:
        return observation["board"]
    return observation["nodes"][..., PLACEMENT_STATE_FEATURES]


def find_lifted_macros(observation: Mapping[str, Any]) -> Any:
    """Return the (batch, macros) mask of the macros that refinement has lifted in `observation`.

    The current macro is not placed in either environment. In MacroPlace-v0 such a macro has x = 0,
    and in MacroRefine-v0 it keeps its previous position.
    """
    state = get_placement_state(observation)
    placed, x = state[..., 0], state[..., 1]
    return (placed == 0) & (x > 0)


def infer_refining(observation: Mapping[str, Any]) -> bool:
    """Return whether the batched `observation`, of arrays or tensors, is from MacroRefine-v0.

    Code that knows the mode passes `EpisodeSpec.refining` instead. This function serves the public
    entry points that get only an observation: `PlacementNetwork.forward`, PlacementPolicy, Actor.

    No key holds the mode: the two environments have one observation space, so that a stored model
    works in both.
    """
    return bool(find_lifted_macros(observation).any())
