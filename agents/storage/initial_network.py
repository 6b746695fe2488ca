"""The network that training starts from."""

from typing import Any

import torch
from torch import nn

from chipplace_env.core.entry_points import instantiate_with_options
from chipplace_env.core.errors import ChipplaceError, StrPath

from ..networks.builtin_networks import DEFAULT_NETWORK, NetworkLike, resolve_network
from ..networks.torch_settings import use_training_settings
from ..networks.wrapped_modules import copy_network
from .weights import load_weights

_TORCH_SEED_COUNT = 2**64


@use_training_settings()
def make_initial_network(
    weights: StrPath | nn.Module | None,
    seed: int | None,
    network: NetworkLike | None = None,
    **network_options: Any,
) -> nn.Module:
    """Return a network to train, which is never the caller's own object.

    Args:
        weights: a weights file to load, a trained network to copy, or None.
        seed: of the initial parameters. With None, they come from torch's global generator.
        network: a module class to construct, its name, or a module to copy. The default is the
            class that `weights` names, or else GNNActorCritic.
        **network_options: constructor arguments, if there are no `weights`.
    """
    if network is not None:
        network = resolve_network(network)
    if network_options and (weights is not None or isinstance(network, nn.Module)):
        raise ChipplaceError(
            "the network is given as weights or as an instance, so it takes no network_kwargs, "
            f"got {min(network_options)}"
        )
    if isinstance(weights, nn.Module):
        if network is not None:
            raise ChipplaceError(
                f"weights is a network already, a {type(weights).__name__}: omit `network`"
            )
        return copy_network(weights)
    with torch.random.fork_rng(devices=[], enabled=seed is not None):
        if seed is not None:
            torch.default_generator.manual_seed(seed % _TORCH_SEED_COUNT)
        if weights is not None:
            return load_weights(weights, network)
        if isinstance(network, nn.Module):
            return copy_network(network)
        return instantiate_with_options(
            network or DEFAULT_NETWORK, "the network", **network_options
        )
