"""An adapter from any Policy to a policy for sb3-contrib's MaskablePPO."""

import math
from functools import partial
from typing import Any, NamedTuple, cast

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from chipplace_env.core.errors import ChipplaceError
from chipplace_env.core.geometry import Array

from ..networks.builtin_networks import (
    DEFAULT_NETWORK,
    BuiltinNetwork,
    NetworkLike,
    make_evaluator,
    supports_compiled_rollouts,
)
from ..networks.dense_distribution import compute_masked_logits
from ..networks.design_graph import OPTIONAL_GRAPH_KEYS, infer_refining
from ..networks.encoding_cache import DesignEncodingCache
from ..networks.observation_validation import check_not_rescaled, check_observation_space
from ..networks.placement_network import PlacementNetwork
from ..networks.policy import compute_logits_and_values
from ..networks.torch_settings import use_default_tensor_types
from ..networks.wrapped_modules import match_tensor_names
from ..rl.optimization import ADAM_OPTIONS
from ..rollouts.action_distribution import (
    get_space_grid_shape,
    get_wire_vectors,
)
from ..storage import format_migrations
from ..storage.initial_network import make_initial_network
from .compiled_distribution import CompiledDistribution, convert_masks
from .features_extractor import GNNExtractor
from .rollout_buffer import GRAPH_CACHE_KEY
from .value_scale import ValueScale

EXTRACTOR_ARGUMENTS = {"features_extractor_class", "features_extractor_kwargs"}
# These configure the base class's networks, which PlacementPolicy does not build.
_UNSUPPORTED_ARGUMENTS = {"net_arch", "activation_fn", "ortho_init", "share_features_extractor"}
_MAX_CACHED_DESIGNS = 64  # whose encodings are kept between the steps of a rollout
_EXTRACTOR_HEAD_GAIN = 0.01  # the initial weights' standard deviation times sqrt(fan-in)


class _PolicyOutput(NamedTuple):
    """The result of sampling or evaluating a batch of actions."""

    actions: Tensor  # (batch,)
    values: Tensor  # (batch, 1), in the units of the returns
    log_prob: Tensor  # (batch,)
    entropy: Tensor | None  # (batch,), or None when sampling


class _PlaceholderExtractor(BaseFeaturesExtractor):
    """A placeholder for the extractor of `observation_space` that the base policy requires."""

    def __init__(self, observation_space: spaces.Space[Any]) -> None:
        super().__init__(observation_space, features_dim=1)


class PlacementPolicy(MaskableActorCriticPolicy):
    """A MaskablePPO policy that trains with the default buffer and settings, in any design units.

    Args:
        observation_space: the environment's observation space.
        action_space: the environment's action space.
        lr_schedule: the learning rate, as a function of the remaining progress.
        network: "gnn" (the default), "planner", a module class (see Policy), or a module to train
            a copy of. A dict holds the arguments of a PlacementNetwork.
        network_kwargs: constructor arguments, if `network` is a name or a class.
        **kwargs: arguments of sb3-contrib's policy. The features of any `features_extractor_class`
            pass through a linear head, whose output is added to a built-in network's logit
            parameters and value at each step. That head depends on the grid size.
    """

    # Whether the episodes refine a placement. If None, that is inferred from each observation.
    refining: bool | None = None
    # The number of threads that evaluate the actions of a minibatch from CompactRolloutBuffer.
    thread_count = 1

    @use_default_tensor_types()
    def __init__(
        self,
        observation_space: spaces.Dict,
        action_space: spaces.Space[Any],
        lr_schedule: Schedule,
        network: NetworkLike | dict[str, Any] | None = None,
        network_kwargs: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        kwargs = format_migrations.migrate_policy_arguments(kwargs)
        unsupported_names = kwargs.keys() & _UNSUPPORTED_ARGUMENTS
        if unsupported_names:
            raise ChipplaceError(
                f"PlacementPolicy does not support {min(unsupported_names)}: "
                "pass a custom `network` instead"
            )
        module = create_network(network, network_kwargs)
        self.uses_compiled_sampler = supports_compiled_rollouts(module)
        self.has_features_extractor = bool(kwargs.keys() & EXTRACTOR_ARGUMENTS)
        if self.has_features_extractor and not self.uses_compiled_sampler:
            raise ChipplaceError(
                f"the network {type(module).__name__} reads the observation itself: "
                "remove features_extractor_class and features_extractor_kwargs"
            )
        if isinstance(module, BuiltinNetwork):
            _check_observation_space(observation_space)
        # A module cannot be an attribute until the base class, which calls `_build`, is set up.
        self._constructor_arguments: dict[str, Any] = {**kwargs, "network": module}
        kwargs.setdefault(
            "features_extractor_class",
            GNNExtractor if self.has_features_extractor else _PlaceholderExtractor,
        )
        super().__init__(observation_space, action_space, lr_schedule, **kwargs)
        self.set_training_mode(True)

    def _build(self, lr_schedule: Schedule) -> None:
        """Register the submodules, and create the optimizer at the first rate of `lr_schedule`."""
        self.network: Any = self._constructor_arguments["network"]
        self.value_scale = ValueScale()
        if self.has_features_extractor:
            parameter_count = get_space_grid_shape(
                cast(spaces.Dict, self.observation_space)
            ).parameter_count
            output_count = parameter_count + 1  # The last output is the value.
            self.extractor_head = nn.Linear(self.features_dim, output_count)
            weight_std = _EXTRACTOR_HEAD_GAIN / math.sqrt(self.features_dim)
            nn.init.normal_(self.extractor_head.weight, std=weight_std)
            nn.init.zeros_(self.extractor_head.bias)
        optimizer_options = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        if self.optimizer_class is torch.optim.Adam:
            optimizer_options = ADAM_OPTIONS | optimizer_options
        self.optimizer = self.optimizer_class(self.parameters(), **optimizer_options)

    @use_default_tensor_types()
    def load_state_dict(self, state_dict: Any, *arguments: Any, **options: Any) -> Any:
        """Load `state_dict`, which may be from an earlier release.

        `arguments` and `options` are those of `torch.nn.Module.load_state_dict`.
        """
        if type(self.network) in (DEFAULT_NETWORK, PlacementNetwork):
            config = getattr(self.network, "config", None)
            planner_arguments = format_migrations.infer_planner_arguments(state_dict, config)
            if planner_arguments is not None:
                self._replace_network(PlacementNetwork(**planner_arguments))
        if not format_migrations.has_learned_value_scale(state_dict):
            state_dict = format_migrations.migrate_policy_tensors(
                state_dict, ValueScale.convert_scale
            )
            # Stable-Baselines3 loads the optimizer's state next.
            self.optimizer.register_load_state_dict_pre_hook(
                partial(format_migrations.migrate_optimizer_state, self)
            )
        return super().load_state_dict(match_tensor_names(state_dict, self), *arguments, **options)

    def _replace_network(self, network: nn.Module) -> None:
        """Rebuild the policy and its optimizer around `network`."""
        device = self.device
        self._constructor_arguments["network"] = network
        self._build(lambda _: self.optimizer.defaults["lr"])
        self.to(device)
        self.set_training_mode(self.training)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        """Return the arguments that `save` stores, from which `load` recreates this policy."""
        return {
            "observation_space": self.observation_space,
            "action_space": self.action_space,
            "lr_schedule": self._dummy_schedule,
            **self._constructor_arguments,
        }

    def set_training_mode(self, mode: bool) -> None:
        """Select training `mode` or evaluation, and clear the cache of design encodings.

        Every rollout and prediction starts with this call, so none uses stale encodings.
        """
        super().set_training_mode(mode)
        self._encoding_cache: DesignEncodingCache | None = None
        self._observation_shapes: dict[str, Any] = {}
        if self.uses_compiled_sampler:
            self._evaluator = make_evaluator(self.network)

    def obs_to_tensor(self, observation: Any) -> tuple[Any, bool]:
        """Return `observation` as a dict of batched tensors, and whether it was already batched.

        A policy trained on `wire_x` and `wire_y` also accepts the default observation, and derives
        them from its `grid`.
        """
        subspaces = cast(spaces.Dict, self.observation_space).spaces
        observation = dict(observation)
        if "wire_x" in subspaces and "grid" in observation:
            for key, vector in zip(
                ("wire_x", "wire_y"), get_wire_vectors(observation), strict=True
            ):
                observation[key] = vector.reshape(*vector.shape[:-2], *subspaces[key].shape or ())
        optional_keys = OPTIONAL_GRAPH_KEYS if self.uses_compiled_sampler else ()
        keys = [key for key in subspaces if key in observation or key not in optional_keys]
        tensors, is_batched = super().obs_to_tensor({key: observation[key] for key in keys})
        if "action_mask" in observation and isinstance(tensors, dict):
            mask = torch.as_tensor(observation["action_mask"], device=self.device)
            tensors.setdefault("action_mask", mask.reshape(-1, mask.shape[-1]))
        return tensors, is_batched

    def _compute_logit_parameters(self, observation: dict[str, Any]) -> tuple[Tensor, Tensor]:
        """Return (batch, parameters) logit parameters and unscaled values for `observation`."""
        refining = infer_refining(observation) if self.refining is None else self.refining
        if GRAPH_CACHE_KEY in observation:  # a minibatch from CompactRolloutBuffer
            encoding_cache = DesignEncodingCache(self._evaluator, observation[GRAPH_CACHE_KEY])
            return encoding_cache.compute_logit_parameters(observation, refining)
        shapes = {key: tensor.shape[1:] for key, tensor in observation.items()}
        if (
            not self._encoding_cache
            or shapes != self._observation_shapes
            or len(self._encoding_cache.graph_cache.graphs) > _MAX_CACHED_DESIGNS
        ):
            check_not_rescaled(observation, ("nodes", "grid", "wire_x", "wire_y"))
            self._encoding_cache = DesignEncodingCache(self._evaluator)
            self._observation_shapes = shapes
        logit_parameters, values = self._encoding_cache.compute_logit_parameters(
            observation, refining
        )
        if self.has_features_extractor:
            offsets = self.extractor_head(cast(Tensor, self.extract_features(observation)))
            return logit_parameters + offsets[:, :-1], values + offsets[:, -1]
        return logit_parameters, values

    def _compute_dense_distribution(
        self, observation: Any, action_masks: Any
    ) -> tuple[MaskableDistribution, Tensor]:
        """Return the distribution, with one logit per action, and the unscaled values.

        `observation` is a batch, and `action_masks` is (batch, actions) or None.
        """
        batch_size = len(next(iter(observation.values())))
        mask_array = convert_masks(action_masks, batch_size, self._action_count)
        mask = torch.from_numpy(mask_array).to(self.device).bool()
        if self.uses_compiled_sampler:
            logit_parameters, values = self._compute_logit_parameters(observation)
            logits = compute_masked_logits(logit_parameters, mask, *get_wire_vectors(observation))
        else:
            if isinstance(self.network, BuiltinNetwork):
                check_not_rescaled(observation)
            logits, values = compute_logits_and_values(
                self.network, {**observation, "action_mask": mask}
            )
        distribution = self.action_dist.proba_distribution(action_logits=logits)
        distribution.apply_masking(mask)
        return distribution, values

    @use_default_tensor_types()
    def _sample_or_evaluate(
        self,
        observation: Any,
        action_masks: Any,
        deterministic: bool = False,
        actions: Tensor | None = None,
    ) -> _PolicyOutput:
        """Sample actions, or evaluate `actions`. Only evaluation computes the entropy.

        Args:
            observation: a dict of batched tensors.
            action_masks: (batch, actions), or None if every action is legal.
            deterministic: whether to take the most probable actions instead of sampling.
            actions: (batch,) actions to evaluate, or None.
        """
        entropy = None
        if self.uses_compiled_sampler:
            logit_parameters, values = self._compute_logit_parameters(observation)
            compiled_distribution = CompiledDistribution(
                logit_parameters, observation, action_masks, self._action_count, self.thread_count
            )
            if actions is None:
                actions, log_prob = compiled_distribution.sample_actions(deterministic)
            else:
                log_prob, entropy = compiled_distribution.evaluate_actions(actions)
        else:
            distribution, values = self._compute_dense_distribution(observation, action_masks)
            if actions is None:
                actions = distribution.get_actions(deterministic)
            else:
                entropy = distribution.entropy()
            log_prob = distribution.log_prob(actions)
        return _PolicyOutput(actions, self.value_scale(values)[:, None], log_prob, entropy)

    @property
    def _action_count(self) -> int:
        """The size of the action space."""
        return int(cast(spaces.Discrete, self.action_space).n)

    def forward(
        self, obs: Any, deterministic: bool = False, action_masks: Array | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return (batch,) actions, (batch, 1) values and (batch,) log-probabilities for `obs`.

        Actions are sampled from those that `action_masks` allows. If `deterministic`, they are the
        most probable ones.
        """
        output = self._sample_or_evaluate(obs, action_masks, deterministic)
        return output.actions, output.values, output.log_prob

    def _predict(
        self, observation: Any, deterministic: bool = False, action_masks: Array | None = None
    ) -> Tensor:
        """Return (batch,) actions for `observation`: the most probable ones if `deterministic`.

        `action_masks` defaults to the observed `action_mask`.
        """
        if action_masks is None:  # Stable-Baselines3's evaluation and callbacks pass no masks.
            if "action_mask" not in observation:
                raise ChipplaceError(
                    "predict needs action_masks, or an observation with the key action_mask"
                )
            action_masks = observation["action_mask"]
        return self._sample_or_evaluate(observation, action_masks, deterministic).actions

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        """Return (batch, 1) values, and the (batch,) log-probabilities of `actions` and entropies.

        `obs` is a batch of observations, and `action_masks` is (batch, actions) or None.
        """
        output = self._sample_or_evaluate(obs, action_masks, actions=actions)
        return output.values, output.log_prob, output.entropy

    @use_default_tensor_types()
    def predict_values(self, obs: Any) -> Tensor:
        """Return the (batch, 1) values of the observations `obs`, in the units of the returns."""
        if self.uses_compiled_sampler:
            _, values = self._compute_logit_parameters(obs)
        else:
            _, values = self._compute_dense_distribution(obs, obs.get("action_mask"))
        return self.value_scale(values)[:, None]

    @use_default_tensor_types()
    def get_distribution(self, obs: Any, action_masks: Array | None = None) -> MaskableDistribution:
        """Return the distribution over the actions that `action_masks` allows, for `obs`."""
        distribution, _ = self._compute_dense_distribution(obs, action_masks)
        return distribution


def create_network(
    network: NetworkLike | dict[str, Any] | None, network_kwargs: dict[str, Any] | None = None
) -> nn.Module:
    """Return a new module from PlacementPolicy's arguments `network` and `network_kwargs`."""
    options = network_kwargs or {}
    if isinstance(network, dict):
        return make_initial_network(None, None, PlacementNetwork, **network | options)
    return make_initial_network(None, None, network, **options)


def _check_observation_space(observation_space: spaces.Dict) -> None:
    """Raise ChipplaceError unless a built-in network can read `observation_space`."""
    check_observation_space(observation_space)
    keys = observation_space.spaces.keys()
    if "grid" not in keys and not {"wire_x", "wire_y"} <= keys:
        raise ChipplaceError(
            "PlacementPolicy needs `observe` to include grid, or wire_x and wire_y, "
            f"got {list(keys)}"
        )
