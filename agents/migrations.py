"""The names in stored data. `storage.format_migrations` converts the rest of earlier formats.

Stored data depends on Python names in three ways. Pickles in SB3 archives hold import paths and
attribute names. State dicts hold the names of submodules. Content hashes cover the names of
classes and attributes. `STORED_CLASSES` records these names as they were first stored, so to rename
a class or an attribute, add it there. `tests/stored_data` holds complete files of every release.

This module is the lowest layer, and is imported with the package. At import time it therefore uses
the standard library only.
"""

from __future__ import annotations

import importlib.abc
import importlib.machinery
import pkgutil
from collections.abc import Mapping
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from torch import Tensor, nn


class StoredClass(NamedTuple):
    """The names under which stored data knows a class.

    Attributes:
        name: the class name in pickles and content hashes.
        modules: the modules, below chipplace_agents, from which pickles import it.
        attributes: for each renamed attribute, its stored name and its current name.
        added_attributes: the default of each attribute that was added after the class was first
            stored. Content hashes omit such an attribute while it has that value.
    """

    name: str
    modules: tuple[str, ...] = ()
    attributes: Mapping[str, str] = {}
    added_attributes: Mapping[str, Any] = {}


class ObsoleteObject:
    """What a pickled object becomes if its class is gone and nothing needs its state."""


_PACKAGE = "chipplace_agents"
# The members of Objective that 0.2.0 reset in a subclass that redefined the cost
_VERSION_2_FAST_PATHS = (
    "is_wirelength",
    "led_by_wires",
    "merges_nets",
    "incremental",
    "reordering",
    "cost_and_terms",
    "guide",
    "surcharges",
)

# By the current import path of each class
STORED_CLASSES = {
    "chipplace_agents.networks.graph_encoder:GraphEncoder": StoredClass(
        "GraphEncoder",
        ("gnn", "policies.gnn"),
        {"lift": "input_projection", "identify": "fourier_projection"},
    ),
    "chipplace_agents.networks.policy:Policy": StoredClass(
        "Policy", ("policies.policy",), {"made_with": "constructor_arguments"}
    ),
    "chipplace_agents.networks.placement_network:PlacementNetwork": StoredClass(
        "PlacementNetwork",
        ("network", "policies.network"),
        {
            "ripples": "fourier_coefficient_slice",
            "planner": "mean_field_placer",
            "refiner": "refinement_head",
        },
    ),
    "chipplace_agents.networks.prior.mean_field_placer:MeanFieldPlacer": StoredClass(
        "Planner",
        ("policies.planner",),
        {
            "effort": "iteration_multiplier",
            "rounds": "iteration_count",
            "settings": "log_hyperparameters",
            "sizes": "split_sizes",
        },
    ),
    "chipplace_agents.networks.refinement_head:RefinementHead": StoredClass(
        "Refiner", ("policies.refiner",), {"reactivity": "correction_gain"}
    ),
    "chipplace_agents.networks.state_encoder:PlacementStateEncoder": StoredClass(
        "BoardLayers",
        ("policies.board",),
        {
            "route": "attention_projection",
            "feel": "message_projection",
            "answer": "output_projection",
        },
    ),
    "chipplace_agents.networks.state_encoder:Critic": StoredClass(
        "Critic",
        ("policies.board",),
        {"own": "embedding_projection", "seen": "state_projection", "out": "value_head"},
    ),
    "chipplace_agents.migrations:ObsoleteObject": StoredClass("Thermostat", ("rl.exploration",)),
    "chipplace_agents.rl.learner:Learner": StoredClass(
        "Learner", attributes={"untrained": "untrained_network"}
    ),
    "chipplace_agents.rl.pretrained:Pretrained": StoredClass(
        "Pretrained", added_attributes={"combines_networks": True}
    ),
    "chipplace_agents.rl.reinforce:Reinforce": StoredClass(
        "Reinforce",
        added_attributes={
            "baseline": True,
            "reward_to_go": True,
            "initial_entropy": None,
            "warmup_updates": 10,
            "final_rate_fraction": 0.1,
        },
    ),
    "chipplace_agents.rl.tutorial_reinforce:TutorialReinforce": StoredClass("TutorialRecipe"),
    "chipplace_agents.sb3.features_extractor:GNNExtractor": StoredClass(
        "GNNExtractor", ("extractor", "policies.extractor"), {"pooled": "pooled_shape"}
    ),
    "chipplace_agents.sb3.policy:PlacementPolicy": StoredClass(
        "PlacementPolicy",
        ("policy", "policies.sb3_policy"),
        {"steer": "extractor_head"},
    ),
    "chipplace_agents.sb3.ppo:PlacementPPO": StoredClass("PlacementPPO", ("rl.ppo",)),
    "chipplace_agents.sb3.rollout_buffer:CompactRolloutBuffer": StoredClass(
        "CompactRolloutBuffer", ("compact", "rl.rollout_buffer")
    ),
}


def _find_stored_class(cls: type) -> StoredClass | None:
    """Return the row of `STORED_CLASSES` for exactly `cls`, if there is one."""
    return STORED_CLASSES.get(f"{cls.__module__}:{cls.__qualname__}")


def get_stored_class_name(cls: type) -> str:
    """Return the name of `cls` in content hashes."""
    stored_class = _find_stored_class(cls)
    return cls.__qualname__ if stored_class is None else stored_class.name


def _get_current_names(cls: type) -> dict[str, str]:
    """Return the current name of each renamed attribute of `cls`, by its stored name."""
    stored_classes = filter(None, map(_find_stored_class, cls.__mro__))
    return {old: new for row in stored_classes for old, new in row.attributes.items()}


def _get_stored_names(cls: type) -> dict[str, str]:
    """Return the stored name of each renamed attribute of `cls`, by its current name."""
    return {new: old for old, new in _get_current_names(cls).items()}


def get_stored_attribute_name(cls: type, name: str) -> str:
    """Return the name in content hashes of the attribute `name` of `cls`."""
    return _get_stored_names(cls).get(name, name)


def _rename_state(state: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """Return an object's `state` in the same order, with its keys translated by `names`.

    A torch module keeps its submodules, parameters and buffers in nested dicts, which are
    translated too. A key stays if its translation is present: a subclass then uses both names.
    """

    def rename_keys(values: Mapping[str, Any]) -> dict[str, Any]:
        """Return `values` with translated keys."""
        free_names = {old: new for old, new in names.items() if new not in values}
        return {free_names.get(key, key): value for key, value in values.items()}

    renamed_state = rename_keys(state)
    for key in renamed_state.keys() & {"_modules", "_parameters", "_buffers"}:
        renamed_state[key] = rename_keys(renamed_state[key])
    return renamed_state


def migrate_state(cls: type, state: Mapping[str, Any]) -> dict[str, Any]:
    """Return the unpickled `state` of an instance of `cls` under the current attribute names."""
    return _rename_state(state, _get_current_names(cls))


def get_stored_state(cls: type, state: Any) -> Any:
    """Return the pickle `state` of an instance of `cls` under the names in content hashes."""
    if not isinstance(state, dict):
        return state
    for row in filter(None, map(_find_stored_class, cls.__mro__)):
        for name, default in row.added_attributes.items():
            state = {key: item for key, item in state.items() if key != name or item != default}
    names = _get_stored_names(cls)
    return _rename_state(state, names) if names else state


def get_stored_class_namespace(cls: type) -> dict[str, Any]:
    """Return the namespace of the user's class `cls` as content hashes cover it.

    Version 0.2.0 wrote the default name and the default fast paths into every Objective subclass,
    just before the entries of ABCMeta.
    """
    from chipplace_env.costs.objective import Objective

    def was_reset(subclass: type, name: str) -> bool:
        """Return whether 0.2.0 wrote the default of the member `name` into `subclass`."""
        for base in subclass.__mro__:
            is_parent = base is not subclass and issubclass(base, Objective)
            if name in vars(base) or (is_parent and was_reset(base, name)):
                return False
            if "__call__" in vars(base) or "terms" in vars(base):
                return True
        return False

    namespace = dict(vars(cls))
    if not issubclass(cls, Objective):
        return namespace
    defaults = {} if "name" in namespace else {"name": cls.__name__.lower()}
    defaults |= {
        name: vars(Objective)[name] for name in _VERSION_2_FAST_PATHS if was_reset(cls, name)
    }
    items = list(namespace.items())
    index = list(namespace).index("__abstractmethods__")
    return dict(items[:index]) | defaults | dict(items[index:])


def migrate_tensor_names(module: nn.Module, tensors: dict[str, Tensor], prefix: str = "") -> None:
    """Rename, in place, the entries of `tensors` that belong to renamed attributes of `module`.

    Args:
        module: the module that will load the tensors. Its submodules' attributes are left alone.
        tensors: a state dict.
        prefix: the path of `module` in that state dict, with its final dot.
    """
    for old_name, new_name in _get_current_names(type(module)).items():
        if hasattr(module, old_name):  # A subclass has an attribute of its own with that name.
            continue
        old_path = prefix + old_name
        for key in [key for key in tensors if f"{key}.".startswith(f"{old_path}.")]:
            tensors[prefix + new_name + key.removeprefix(old_path)] = tensors.pop(key)


def get_stored_tensor_name(module: nn.Module, tensor_name: str) -> str:
    """Return the name in content hashes of the entry `tensor_name` of `module.state_dict()`."""
    owner: Any = module
    stored_parts = []
    for part in tensor_name.split("."):
        stored_parts.append(get_stored_attribute_name(type(owner), part))
        owner = getattr(owner, part, None)
    return ".".join(stored_parts)


class PickledModuleImporter(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Resolves the import paths that SB3 archives of earlier releases contain.

    Users open an archive with Stable-Baselines3's own `load`, which has no other hook. This is the
    last entry of `sys.meta_path`, so it never hides a module that exists.
    """

    def find_spec(self, fullname: str, *_: Any, **__: Any) -> importlib.machinery.ModuleSpec | None:
        """Return a spec if pickles name the module `fullname`, or a module below it."""
        if not fullname.startswith(f"{_PACKAGE}."):
            return None
        prefix = fullname.removeprefix(f"{_PACKAGE}.") + "."
        modules = (module for row in STORED_CLASSES.values() for module in row.modules)
        if any(f"{module}.".startswith(prefix) for module in modules):
            return importlib.machinery.ModuleSpec(fullname, self, is_package=True)
        return None

    def exec_module(self, module: ModuleType) -> None:
        """Give `module` the classes that pickles import from it."""
        for path, row in STORED_CLASSES.items():
            if module.__name__.removeprefix(f"{_PACKAGE}.") in row.modules:
                setattr(module, row.name, pkgutil.resolve_name(path))
