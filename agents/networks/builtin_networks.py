"""The built-in networks: their names, and the fast paths that learners use in place of `forward`.

Both networks output logit parameters (see `rollouts.action_distribution`), from which numba kernels
sample without building a logit for each action. Both also encode a design once for many states.
"""

from typing import Any, Protocol, TypeGuard

from torch import Tensor, nn

from chipplace_env.core.entry_points import import_by_name
from chipplace_env.core.errors import ChipplaceError
from chipplace_env.core.geometry import Array

from .compiled_policy import CompiledPolicy
from .encoding_cache import DesignEvaluator
from .gnn_actor_critic import GNNActorCritic
from .gnn_inference import GNNEvaluator, GNNStepPolicy
from .placement_network import PlacementNetwork, PlannerEvaluator
from .prior.mean_field_placer import MeanFieldPlacer
from .state_encoder import PlacementStateEncoder

NETWORKS: dict[str, type[nn.Module]] = {"gnn": GNNActorCritic, "planner": PlacementNetwork}
DEFAULT_NETWORK = GNNActorCritic

BuiltinNetwork = GNNActorCritic | PlacementNetwork
# A name in NETWORKS, a "module:name" string, a module class, or a module.
NetworkLike = str | type[nn.Module] | nn.Module


class StepPolicy(Protocol):
    """A LogitParameterFunction for one batch. It records its inputs, to compute gradients later."""

    def __call__(
        self, step: int, macro: int, env_slice: slice, observation: dict[str, Array]
    ) -> Array:
        """Return the logit parameters of `macro` at `step`, for `observation` of `env_slice`."""

    def compute_surrogate(self, macro_sequence: Tensor, log_prob_gradient: Tensor) -> Tensor:
        """Return a (steps, episodes) tensor with the same gradient as the log-probabilities.

        It is the dot product of `log_prob_gradient` (steps, episodes, parameters) with the logit
        parameters, which are recomputed in torch for the macros in `macro_sequence` (steps,).
        """


def resolve_network(network: NetworkLike) -> type[nn.Module] | nn.Module:
    """Return the class that `network` names, or `network` itself if it is not a string.

    Raises:
        ChipplaceError: If the result is neither a torch module nor a class of one.
    """
    if isinstance(network, str):
        if network not in NETWORKS and ":" not in network:
            raise ChipplaceError(
                f"unknown network {network!r}: use {', '.join(NETWORKS)} or module:name"
            )
        network = NETWORKS.get(network) or import_by_name(network, "network")
    network_class = network if isinstance(network, type) else type(network)
    if not issubclass(network_class, nn.Module):
        raise ChipplaceError(f"network must be a torch module, not {network_class.__name__}")
    return network


def supports_compiled_rollouts(policy: object) -> TypeGuard[BuiltinNetwork]:
    """Return whether the fast paths compute the same logits as `policy.forward`.

    They do for a GNNActorCritic whose class does not override `forward`. A PlacementNetwork must
    override none of its `compiled_methods`, and its `board` must be None or exactly the
    PlacementStateEncoder that a kernel implements.
    """
    if isinstance(policy, GNNActorCritic):
        return type(policy).forward is GNNActorCritic.forward
    if not isinstance(policy, PlacementNetwork):
        return False
    classes = type(policy).__mro__
    overriding_classes = classes[: classes.index(PlacementNetwork)]  # Subclasses and mixins.
    overridden_names = {name for cls in overriding_classes for name in vars(cls)}
    has_builtin_encoder = policy.board is None or type(policy.board) is PlacementStateEncoder
    return has_builtin_encoder and overridden_names.isdisjoint(PlacementNetwork.compiled_methods)


def get_mean_field_placer(policy: object) -> MeanFieldPlacer | None:
    """Return the placer of the prior, if `policy` is a PlacementNetwork on the fast paths."""
    is_supported = bool(supports_compiled_rollouts(policy))
    if is_supported and isinstance(policy, PlacementNetwork):
        return policy.mean_field_placer
    return None


def make_evaluator(network: BuiltinNetwork) -> DesignEvaluator:
    """Return the DesignEvaluator of `network`."""
    if isinstance(network, GNNActorCritic):
        return GNNEvaluator(network)
    return PlannerEvaluator(network)


def make_step_policy(
    network: BuiltinNetwork, encoding: Any, step_count: int, episode_count: int
) -> StepPolicy:
    """Return the StepPolicy of `network` for `episode_count` episodes of `step_count` steps.

    `encoding` is from the `encode_design` method of its DesignEvaluator.
    """
    if isinstance(network, GNNActorCritic):
        return GNNStepPolicy(encoding, step_count, episode_count)
    return CompiledPolicy(network, encoding, step_count, episode_count)
