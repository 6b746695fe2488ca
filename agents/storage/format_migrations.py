"""Migrations of the weights, checkpoints, SB3 archives and comparisons of earlier releases.

Renamed classes, attributes and tensors are in the package's `migrations` module.
"""

from __future__ import annotations

import hashlib
import pkgutil
import re
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import TYPE_CHECKING, Any

from chipplace_env.problem.problem import Problem

if TYPE_CHECKING:  # A comparison of search agents does not import torch.
    from torch import Tensor, nn, optim

_PACKAGE = "chipplace_agents"
# A checkpoint's configuration digests: the keys of format version 2, and the current keys.
_VERSION_2_DIGEST_KEYS = {
    "other designs or options": "designs",
    "another `refine`": "refine",
    "another seed": "seed",
    "another network": "network",
    "other starting weights": "weights",
}
# Only a PlacementPolicy of 0.1.0 has this tensor. Since then the critic is part of the network.
_VERSION_1_CRITIC_TENSOR = "critic.0.weight"
_BUILTIN_NETWORK_PATTERN = rf"gnn|planner|<class '{_PACKAGE}\..*'>"
_VALUE_SCALE_TENSOR = "value_scale.exponent"  # of a PlacementPolicy after 0.2.0
# The outputs of a version 1 network's head that are not Fourier coefficients.
_VERSION_1_BASE_OUTPUT_COUNT = 5


# Weights, checkpoints and SB3 archives


def migrate_weights_header(header: dict[str, Any]) -> dict[str, Any]:
    """Return a weights file's `header` with the network arguments and notes of today's format."""
    if header["version"] == 1 and header["network"] is not None:
        header = {**header, "network": {**header["network"], "static": True}}
    notes = dict(header["notes"])
    if header["version"] == 2 and isinstance(digests := notes.get("job"), dict):
        keys = _VERSION_2_DIGEST_KEYS
        notes["config_digests"] = {keys.get(key, key): value for key, value in digests.items()}
    return {**header, "notes": notes}


def add_version_1_critic(
    header: Mapping[str, Any], tensors: dict[str, Tensor]
) -> dict[str, Tensor]:
    """Return `tensors` with an untrained critic, if `header` is of version 1.

    Weights files of that version have no critic.
    """
    if header["version"] != 1 or _VERSION_1_CRITIC_TENSOR in tensors:
        return tensors
    make_critic = pkgutil.resolve_name(f"{_PACKAGE}.networks.state_encoder:make_mlp_critic")
    critic = make_critic(len(tensors["encoder.norm.weight"]))
    return {**tensors, **critic.state_dict(prefix="critic.")}


def is_version_1_policy(policy_tensors: Mapping[str, Tensor]) -> bool:
    """Return whether `policy_tensors` is the state dict of a PlacementPolicy of 0.1.0."""
    return _VERSION_1_CRITIC_TENSOR in policy_tensors


def migrate_version_1_policy(policy_tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Return the `policy_tensors` of a PlacementPolicy of 0.1.0, all below `network.`.

    That policy owned the critic, and held the network's encoder a second time as its extractor.
    """
    return {
        "network." + name.removeprefix("network."): tensor
        for name, tensor in policy_tensors.items()
        if name.startswith(("network.", "critic."))
    }


def remove_obsolete_attributes(model: object) -> None:
    """Delete the entropy schedule of 0.2.0 from the loaded PlacementPPO `model`.

    Every call of `learn` restarted that schedule, so nothing is lost.
    """
    for name in ("thermostat", "least_entropy"):
        vars(model).pop(name, None)


def migrate_policy_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return PlacementPolicy's keyword `arguments` without `steady`, which 0.2.0 archives hold."""
    return {name: value for name, value in arguments.items() if name != "steady"}


def has_learned_value_scale(policy_tensors: Mapping[str, Tensor]) -> bool:
    """Return whether `policy_tensors`, of a PlacementPolicy, are from a release after 0.2.0."""
    return _VALUE_SCALE_TENSOR in policy_tensors


def migrate_policy_tensors(
    policy_tensors: Mapping[str, Tensor], convert_scale: Callable[[Tensor], Tensor]
) -> dict[str, Tensor]:
    """Return the `policy_tensors` of a PlacementPolicy of 0.1.0 or 0.2.0 in today's layout.

    The value scale was 1 in 0.1.0, and a running average in 0.2.0. `convert_scale` maps it to the
    parameter that replaces it.
    """
    import torch

    if is_version_1_policy(policy_tensors):
        policy_tensors = migrate_version_1_policy(policy_tensors)
    tensors = dict(policy_tensors)
    tensors.pop("value_scale.batches", None)
    tensors[_VALUE_SCALE_TENSOR] = convert_scale(tensors.pop("value_scale.scale", torch.ones(())))
    return tensors


def migrate_optimizer_state(
    policy: Any, _optimizer: optim.Optimizer, state: dict[str, Any]
) -> dict[str, Any]:
    """Return the optimizer `state` of the PlacementPolicy `policy` in today's parameter order.

    Until 0.2.0 the value scale was not a parameter. With `steady`, 0.2.0 also kept the critic and
    the heads' biases in a second group. The state of a later release is returned as it is.
    """
    parameters = list(policy.parameters())
    groups = state["param_groups"]
    if len(groups[0]["params"]) == len(parameters):
        return state
    last_parameters = []
    if len(groups) == 2:
        network = policy.network
        refinement_bias = network.refinement_head.head.bias
        last_parameters = [network.head.bias, *network.critic.parameters(), refinement_bias]
    indices = {parameter: index for index, parameter in enumerate(parameters)}
    del indices[policy.value_scale.exponent]
    last_indices = [indices.pop(parameter) for parameter in last_parameters]
    new_indices = [*indices.values(), *last_indices]
    options = {name: value for name, value in groups[0].items() if name != "pace"}
    return {
        "state": {new_indices[index]: moments for index, moments in state["state"].items()},
        "param_groups": [{**options, "params": list(range(len(parameters)))}],
    }


def has_gnn_actor_critic(policy_tensors: Mapping[str, Tensor]) -> bool:
    """Return whether the network in `policy_tensors` has the layout of a GNNActorCritic."""
    return policy_tensors.keys() >= {"network.actor.weight", "network.encoder.frequencies"}


def _has_prior(policy_tensors: Mapping[str, Tensor]) -> bool:
    """Return whether the network in `policy_tensors` has a mean-field placer."""
    prior_prefixes = ("network.planner.", "network.mean_field_placer.")
    return any(name.startswith(prior_prefixes) for name in policy_tensors)


def has_static_network(policy_tensors: Mapping[str, Tensor]) -> bool:
    """Return whether `policy_tensors` hold a PlacementNetwork with `static=True`.

    That is the only network of 0.1.0, so its archives do not give the argument. Nor does one that
    was loaded from 0.1.0 and saved again.
    """
    has_encoder = "network.encoder.frequencies" in policy_tensors
    return has_encoder and not (_has_prior(policy_tensors) or has_gnn_actor_critic(policy_tensors))


def infer_planner_arguments(
    policy_tensors: Mapping[str, Tensor], config: Mapping[str, Any] | None
) -> dict[str, Any] | None:
    """Return the arguments of the PlacementNetwork that must replace a policy's network, or None.

    An archive with the default network does not name it, and the default has changed: it was the
    static PlacementNetwork in 0.1.0, and the whole one in 0.2.0.

    Args:
        policy_tensors: the state dict to load.
        config: that of the policy's PlacementNetwork, or None if it has today's default network.
    """
    if not has_static_network(policy_tensors):
        return {} if config is None and _has_prior(policy_tensors) else None
    if config and config["static"]:
        return None
    output_count, width = policy_tensors["network.head.weight"].shape
    layer_tensors = [name for name in policy_tensors if name.startswith("network.encoder.layers.")]
    return {
        "width": width,
        "layers": len(layer_tensors) // 2,  # a weight and a bias each
        "waves": (output_count - _VERSION_1_BASE_OUTPUT_COUNT) // 2,  # one for each axis
        "wire_map": config["wire_map"] if config else True,
        "static": True,
    }


def infer_archive_header(
    archive_data: Mapping[str, Any], policy_tensors: Mapping[str, Tensor]
) -> dict[str, Any]:
    """Return the format version of an SB3 archive, and the class and arguments of its network.

    Only PlacementPPO records these, since 0.2.0. A network that was given to MaskablePPO as an
    object is pickled in `archive_data`, and stays unread. `policy_tensors` is the state dict.
    """
    policy_arguments = archive_data["policy_kwargs"]
    network = policy_arguments.get("network") or {}
    arguments = policy_arguments.get("network_kwargs") or {}
    header: dict[str, Any] = {"version": 1 if is_version_1_policy(policy_tensors) else 2}
    if isinstance(network, dict):
        header["network"] = network | arguments
    else:  # Stable-Baselines3 stores the `repr` of a class or an instance beside its pickle.
        header["network"] = arguments if re.fullmatch(_BUILTIN_NETWORK_PATTERN, network) else None
    if has_gnn_actor_critic(policy_tensors):
        header |= {"module": f"{_PACKAGE}.networks.gnn_actor_critic", "name": "GNNActorCritic"}
    header = archive_data.get("network_description") or header
    is_placement_network = "name" not in header and header["network"] is not None
    if is_placement_network and has_static_network(policy_tensors):
        return {**header, "network": {**header["network"], "static": True}}
    return header


def has_features_extractor_head(policy_tensors: Mapping[str, Tensor]) -> bool:
    """Return whether `policy_tensors`, of any release, has the head over a features extractor."""
    return any(name.startswith(("steer.", "extractor_head.")) for name in policy_tensors)


def has_compiled_wrapper_class(header: Mapping[str, Any]) -> bool:
    """Return whether `header` names the wrapper of `torch.compile` as its class, as 0.2.0 did."""
    return bool(header["module"].startswith("torch._dynamo."))


def find_version_1_checkpoint_changes(
    notes: Mapping[str, Any],
    arguments: Mapping[str, Any],
    saved_network: nn.Module,
    initial_network: nn.Module,
) -> list[str]:
    """Return what differs from a checkpoint of 0.1.0: its "recipe", its "weights", or nothing.

    Args:
        notes: the checkpoint's. Their recipe is the arguments as text; they have no digests.
        arguments: today's `designs`, `seed` and problem `options`.
        saved_network: the checkpoint's network.
        initial_network: the network that these arguments would have started from in 0.1.0.
    """
    recipe = {
        "designs": list(map(str, arguments["designs"])),
        "seed": arguments["seed"],
        "options": repr(arguments["options"]),
    }
    if notes.get("recipe") != recipe:
        return ["recipe"]
    # Training never changes the buffers, which hold the random frequencies that it began with.
    buffer_pairs = zip(saved_network.buffers(), initial_network.buffers(), strict=False)
    if all(saved.shape == fresh.shape and saved.allclose(fresh) for saved, fresh in buffer_pairs):
        return []
    return ["weights"]


# Comparisons of 0.1.0


def compute_version_1_run_hash(
    problem_hash: str, run_key: dict[str, Any], settings: dict[str, Any]
) -> str:
    """Return the hash in a run's file names in version 0.1.0, which identified agents by label.

    Args:
        problem_hash: from `compute_version_1_problem_hash`.
        run_key: its `design`, `agent`, `seed` and `objective`, in that order.
        settings: its `seconds`, `evaluations` and `cores`, in that order.
    """
    text = repr([run_key, settings, problem_hash, "0.1.0"])
    return hashlib.sha256(text.encode()).hexdigest()


def is_identified_by_name(value: Any, name: str) -> bool:
    """Return whether `value`, an agent or function, is called `name` and has no state but code."""
    if isinstance(value, str):
        return value == name
    if isinstance(value, FunctionType | type):
        has_closure = bool(getattr(value, "__closure__", None))
        return value.__name__ == name and name != "<lambda>" and not has_closure
    # An instance without `__dict__` may keep state in slots.
    return type(value).__name__ == name and not getattr(value, "__dict__", True)


def compute_version_1_problem_hash(problem: Problem) -> str:
    """Return the hash of the design and rules of `problem`, as version 0.1.0 computed it."""
    design = problem.design
    hasher = hashlib.sha256()
    for name in ("kind", "fixed", "size", "centre", "orientation", "net_start", "net_weight"):
        hasher.update(getattr(design, name).tobytes())
    for array in (design.pin_node, design.pin_offset, design.blockages):
        hasher.update(array.tobytes())
    objective_repr = re.sub(r" at 0x\w+", "", repr(problem.objective))  # without memory addresses
    rules = (
        design.canvas,
        design.halo,
        design.std_cells,
        design.routing,
        objective_repr,
        (problem.rules.grid, problem.requested_order),
    )
    hasher.update(repr(rules).encode() + problem.clustered_design.orientation.tobytes())
    return hasher.hexdigest()
