"""Support for modules wrapped by `torch.compile` or data parallelism, which changes their class."""

import copy
from collections.abc import Mapping

from torch import Tensor, nn

from ..migrations import get_stored_tensor_name
from .builtin_networks import supports_compiled_rollouts

_COMPILED_ATTRIBUTE = "_orig_mod"  # The attribute that holds the module in a compiled wrapper.


def unwrap_module(module: nn.Module) -> nn.Module:
    """Return the module inside any wrappers around `module`."""
    if isinstance(module, nn.DataParallel | nn.parallel.DistributedDataParallel):
        return unwrap_module(module.module)
    inner_module = dict(module.named_children()).get(_COMPILED_ATTRIBUTE)
    return module if inner_module is None else unwrap_module(inner_module)


def copy_network(network: nn.Module) -> nn.Module:
    """Return a float32 copy of `network`, unwrapped if the numba kernels can replace `forward`."""
    inner_module = unwrap_module(network)
    return copy.deepcopy(
        inner_module if supports_compiled_rollouts(inner_module) else network
    ).float()


def strip_compiled_names(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Return `tensors` under the names that they have if no submodule is compiled."""
    return {_strip_name(name): tensor for name, tensor in tensors.items()}


def match_tensor_names(tensors: Mapping[str, Tensor], module: nn.Module) -> dict[str, Tensor]:
    """Return `tensors` under the names in `module.state_dict()`, whichever parts are compiled."""
    current_names = list(module.state_dict())
    names = {_strip_name(get_stored_tensor_name(module, name)): name for name in current_names}
    names |= {_strip_name(name): name for name in current_names}
    return {names.get(_strip_name(name), name): tensor for name, tensor in tensors.items()}


def _strip_name(name: str) -> str:
    """Return the dotted tensor name `name` without the components that `torch.compile` adds."""
    return ".".join(part for part in name.split(".") if part != _COMPILED_ATTRIBUTE)
