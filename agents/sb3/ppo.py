"""sb3-contrib's MaskablePPO, configured for macro placement.

PPO is from Schulman et al., "Proximal Policy Optimization Algorithms", arXiv, 2017.
"""

import io
import math
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
import torch
from gymnasium.spaces import flatdim
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import HumanOutputFormat, Logger
from stable_baselines3.common.utils import LinearSchedule, configure_logger, obs_as_tensor
from torch import nn

from chipplace_env.core.errors import ChipplaceError, StrPath, check_count
from chipplace_env.core.geometry import Array
from chipplace_env.io.files import write_bytes

from ..core.run import Run
from ..networks.builtin_networks import BuiltinNetwork, NetworkLike, supports_compiled_rollouts
from ..networks.design_graph import GRAPH_KEYS
from ..networks.gnn_actor_critic import GNNActorCritic
from ..networks.graph_cache import GraphCache
from ..networks.policy import get_observation_keys
from ..networks.torch_settings import use_training_settings
from ..rl.advantages import MeanBaseline, compute_entropy_bonus
from ..rl.entropy_control import select_initial_entropy
from ..rl.learner import PASSES, Learner, resolve_device
from ..rl.optimization import (
    ADAM_OPTIONS,
    MAX_GRADIENT_NORM,
    LearningRateSchedule,
    scale_learning_rate,
)
from ..rollouts.episode_spec import EpisodeSpec
from ..storage.format_migrations import remove_obsolete_attributes
from ..storage.initial_network import make_initial_network
from ..storage.weights import describe_network
from .budget_callback import BudgetCallback
from .policy import EXTRACTOR_ARGUMENTS, PlacementPolicy, create_network
from .reward_scaling import VecRewardScaler
from .rollout_buffer import CompactRolloutBuffer
from .vec_env import make_sb3_vec_env

_LEARNING_RATE = 2e-3
# A GNNActorCritic starts from a uniform policy, so it needs larger updates. Its critic is too
# simple to bootstrap from: that would bias the policy towards the immediate wirelength.
_GNN_SETTINGS = {"clip_range": 0.6, "gae_lambda": 1.0}
_MIN_ROLLOUT_STEPS = 32  # per sub-environment, before rounding up to whole episodes
_MAX_ROLLOUT_BYTES = 2**29  # the memory limit of the rollout buffer
_COMPACT_BYTES_PER_ITEM = 24  # estimated per step, for each grid row, grid column and macro
_FLOAT32_BYTES = 4
_MIN_MINIBATCH_COUNT = 2  # per epoch
_MAX_MINIBATCH_LOGITS = 2**28  # samples x actions
# The PPO agent's default `num_envs` is this many logits divided by an episode's steps x grid
# cells, within the bounds below. Long episodes get fewer envs, so that a budget allows updates.
_TARGET_ROLLOUT_LOGITS = 2**28
_MIN_ENV_COUNT = 4
_MAX_ENV_COUNT = 32
_UNLIMITED_TIMESTEPS = 2**62  # BudgetCallback ends the training instead.


class PlacementPPO(MaskablePPO):
    """MaskablePPO with the baseline and the entropy bonus that `Reinforce` uses.

    The baseline of a step is the mean over the rollout's steps with the same macro. The entropy
    bonus is added to the rewards, with a coefficient that is controlled so that the entropy falls
    steadily over each call of `learn`.
    """

    # The target entropy at the start of `learn`, in nats per step. `make_ppo` sets it by design.
    initial_entropy = 2.0
    # Returns the training progress, from 0 to 1. If None, the fraction of timesteps is used.
    progress_function: Callable[[], float] | None = None

    def _setup_model(self) -> None:
        """Create the policy and the buffer, and record the network's class and arguments."""
        remove_obsolete_attributes(self)  # `load` has just set them.
        super()._setup_model()
        if isinstance(self.policy, PlacementPolicy):  # `load_weights` reads this from the .zip.
            self.network_description = describe_network(self.policy.network)
            # Scaled rewards need no learned scale, whose fluctuation would disturb the advantages.
            self.policy.value_scale.requires_grad_(not isinstance(self.env, VecRewardScaler))

    def _excluded_save_params(self) -> list[str]:
        """Return the names of the attributes that `save` omits."""
        return [*super()._excluded_save_params(), "progress_function"]

    def save(
        self,
        path: str | Path | io.BufferedIOBase,
        exclude: Iterable[str] | None = None,
        include: Iterable[str] | None = None,
    ) -> None:
        """Save the model as Stable-Baselines3 does, but atomically.

        Args:
            path: a file or a binary stream. A name without an extension gets ".zip". A failed write
                leaves any earlier file intact.
            exclude: the names of further attributes to omit.
            include: the names of attributes to save although they are omitted by default.
        """
        if not isinstance(path, str | Path):
            return super().save(path, exclude, include)
        archive = io.BytesIO()
        super().save(archive, exclude, include)
        path = Path(path)
        write_bytes(path.with_suffix(path.suffix or ".zip"), archive.getvalue())

    def learn(self, *arguments: Any, **options: Any) -> Self:
        """Call `MaskablePPO.learn(*arguments, **options)`, under any global torch settings."""
        with use_training_settings():
            return super().learn(*arguments, **options)

    def _setup_learn(
        self,
        total_timesteps: int,
        callback: Any = None,
        reset_num_timesteps: bool = True,
        *arguments: Any,
        **options: Any,
    ) -> tuple[int, BaseCallback]:
        """Restart the entropy schedule at the start of `learn`.

        `total_timesteps`, `callback`, `reset_num_timesteps`, `arguments` and `options` are passed
        to the base class.
        """
        self._first_timestep = 0 if reset_num_timesteps else self.num_timesteps
        return super()._setup_learn(
            total_timesteps, callback, reset_num_timesteps, *arguments, **options
        )

    def train(self) -> None:
        """Apply the entropy bonus and the baseline to the rollout, then run the PPO update."""
        if self.progress_function:
            if self.progress_function() >= 1:
                return
            self._current_progress_remaining = 1 - self.progress_function()
        buffer = self.rollout_buffer
        baseline = self._build_baseline()
        value_targets = buffer.returns  # The critic learns the returns without the entropy bonus.
        target_entropy = self.initial_entropy * max(1 - self._get_progress(), 0)
        buffer.rewards += compute_entropy_bonus(
            buffer.log_probs,
            np.ones(buffer.log_probs.shape, bool),
            baseline,
            target_entropy,
            return_std=float(baseline.subtract_from(buffer.advantages).std()),
            step_count=buffer.episode_starts.size / max(buffer.episode_starts.sum(), 1),
        )
        self.logger.record("train/target_entropy", target_entropy)

        with torch.no_grad():
            last_values = self.policy.predict_values(
                obs_as_tensor(cast(Any, self._last_obs), self.device)
            )
        buffer.compute_returns_and_advantage(last_values, cast(Array, self._last_episode_starts))
        buffer.advantages = baseline.subtract_from(buffer.advantages).astype(np.float32)
        buffer.returns = value_targets
        super().train()

    def _get_progress(self) -> float:
        """Return the completed fraction of this call of `learn`. The last rollout may exceed 1."""
        if self.progress_function:
            return self.progress_function()
        planned_timesteps = max(self._total_timesteps - self._first_timestep, 1)
        return (self.num_timesteps - self._first_timestep) / planned_timesteps

    def _build_baseline(self) -> MeanBaseline:
        """Return the baseline that groups the rollout's steps by their design and current macro."""
        observations = cast(dict[str, Array], self.rollout_buffer.observations)
        graph_indices = np.zeros((self.n_steps, self.n_envs), np.int64)
        if "graph" in observations:  # from CompactRolloutBuffer
            graph_indices[:] = observations["graph"][..., 0]
        elif observations.keys() >= set(GRAPH_KEYS):
            graph_cache = GraphCache()
            for step in range(self.n_steps):
                graphs = {key: observations[key][step] for key in GRAPH_KEYS}
                graph_indices[step] = graph_cache.register_graphs(graphs)
        macro_indices = observations["current"][..., 0].astype(np.int64)
        group_keys = graph_indices << 32 | macro_indices  # two 32-bit indices in one int64
        _, group_indices, group_sizes = np.unique(
            group_keys, return_inverse=True, return_counts=True
        )
        # The only step in a group would be its own baseline, so it has only the critic's.
        return MeanBaseline(group_indices, mask=group_sizes[group_indices] > 1)


@use_training_settings()
def make_ppo(
    design: Any = "tutorial",
    *,
    num_envs: int = 32,
    seed: int | None = None,
    device: str = "auto",
    weights: StrPath | nn.Module | None = None,
    network: NetworkLike | None = None,
    ppo_kwargs: dict[str, Any] | None = None,
    **env_options: Any,
) -> PlacementPPO:
    """Return a MaskablePPO with PlacementPolicy, gamma 1, scaled rewards and a compact buffer.

    Args:
        design: as for `gym.make`.
        num_envs: the number of sub-environments.
        seed: the seed of the environment, the initial weights and the training.
        device: a torch device, or "auto" for CUDA if it is available.
        weights: a weights file or a network, to fine-tune.
        network: "gnn" (the default), "planner", or a custom module: its class, or an instance.
        ppo_kwargs: overrides of MaskablePPO's arguments. Its `policy_kwargs` are merged with the
            defaults.
        **env_options: further arguments of `gym.make`. `env_id` may be "MacroRefine-v0".
    """
    overrides = dict(ppo_kwargs or {})
    seed = overrides.pop("seed", seed)
    device = overrides.pop("device", device)
    policy_kwargs = dict(overrides.pop("policy_kwargs", None) or {})
    if "network" not in policy_kwargs:
        options = policy_kwargs.pop("network_kwargs", None) or {}
        policy_kwargs["network"] = make_initial_network(weights, seed, network, **options).cpu()
    elif weights is not None or network is not None:
        raise ChipplaceError(
            "policy_kwargs has a `network`, so make_ppo cannot also take `weights` or `network`"
        )
    if "optimizer_class" not in policy_kwargs:
        policy_kwargs.setdefault("optimizer_kwargs", dict(ADAM_OPTIONS))

    policy_network = create_network(policy_kwargs["network"], policy_kwargs.get("network_kwargs"))
    uses_compiled_sampler = supports_compiled_rollouts(policy_network)
    env_defaults: dict[str, Any] = {"reward": "dense"}
    if not uses_compiled_sampler and not isinstance(policy_network, BuiltinNetwork):
        env_defaults["observe"] = [*get_observation_keys(policy_network), "current"]
    env = VecRewardScaler(make_sb3_vec_env(design, num_envs, seed, **env_defaults | env_options))

    # A custom extractor or module may read any observation key, so it needs the default buffer.
    is_compact = uses_compiled_sampler and not policy_kwargs.keys() & EXTRACTOR_ARGUMENTS
    rollout_steps = overrides.get("n_steps", _compute_rollout_steps(env, is_compact))
    learning_rate = scale_learning_rate(_LEARNING_RATE, policy_network)
    settings: dict[str, Any] = {
        "learning_rate": _convert_schedule(LearningRateSchedule(learning_rate)),
        "n_steps": rollout_steps,
        "batch_size": _compute_minibatch_size(
            num_envs * rollout_steps, env.engine.design_source.action_count
        ),
        "n_epochs": 2,
        "gamma": 1.0,
        # If much of the cost is known only at the end, it must reach the first step undiscounted.
        "gae_lambda": 0.98 if env.engine.reward_parameters.is_cost_exact.all() else 1.0,
        "clip_range": 0.2,
        "max_grad_norm": MAX_GRADIENT_NORM,
        "rollout_buffer_class": CompactRolloutBuffer if is_compact else None,
        "policy_kwargs": policy_kwargs,
        **(_GNN_SETTINGS if isinstance(policy_network, GNNActorCritic) else {}),
        **overrides,
    }
    model = PlacementPPO(PlacementPolicy, env, seed=seed, device=resolve_device(device), **settings)
    if problems := env.engine.design_source.problems:  # A sampler has none.
        model.initial_entropy = float(np.mean(list(map(select_initial_entropy, problems))))
    return model


def _convert_schedule(schedule: LearningRateSchedule) -> LinearSchedule:
    """Return `schedule`, which has no warm-up, as the class that Stable-Baselines3 saves."""
    start, end = (schedule.compute_rate(update=1, progress=progress) for progress in (0, 1))
    return LinearSchedule(start, end, end_fraction=1.0)


def _compute_rollout_steps(env: VecRewardScaler, is_compact: bool) -> int:
    """Return `n_steps` for `env`: whole episodes, for complete returns, if they fit in memory.

    `is_compact` is whether the buffer is a CompactRolloutBuffer.
    """
    engine = env.engine
    action_count = engine.design_source.action_count
    if is_compact:
        item_count = engine.row_count + engine.column_count + engine.design_source.max_macro_count
        step_bytes = action_count // 8 + _COMPACT_BYTES_PER_ITEM * item_count  # 1 bit per action
    else:
        step_bytes = _FLOAT32_BYTES * (action_count + flatdim(env.observation_space))
    max_steps = max(_MAX_ROLLOUT_BYTES // (env.num_envs * step_bytes), 2)
    episode_steps = engine.design_source.max_macro_count * engine.pass_count
    return min(episode_steps * math.ceil(_MIN_ROLLOUT_STEPS / episode_steps), max_steps)


def _compute_minibatch_size(sample_count: int, action_count: int) -> int:
    """Return the `batch_size` for a rollout of `sample_count` steps with `action_count` actions.

    It is the largest divisor of `sample_count` above 2 that satisfies `_MIN_MINIBATCH_COUNT` and
    `_MAX_MINIBATCH_LOGITS`, or `sample_count` itself if there is none.
    """
    min_count = math.ceil(sample_count * action_count / _MAX_MINIBATCH_LOGITS)
    for minibatch_count in range(max(_MIN_MINIBATCH_COUNT, min_count), sample_count // 2):
        if sample_count % minibatch_count == 0:
            return sample_count // minibatch_count
    return sample_count


class PPO(Learner):
    """An Agent that trains the model of `make_ppo`. An evaluation is one episode.

    Args:
        weights: a weights file, "pretrained" or a network, to fine-tune.
        device: a torch device, or "auto" for CUDA if it is available.
        network: "gnn" (the default), "planner", or a custom module: its class, or an instance.
        passes: the number of passes over the macros in an episode that refines a `start`.
        num_envs: the number of sub-environments. By default 4 to 32: more for shorter episodes.
        ppo_kwargs: overrides of MaskablePPO's arguments, except `policy_kwargs`.
    """

    def __init__(
        self,
        weights: StrPath | nn.Module | None = None,
        device: str = "auto",
        network: NetworkLike | None = None,
        passes: int = PASSES,
        *,
        num_envs: int | None = None,
        ppo_kwargs: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(weights, device, network, passes)
        self.num_envs = None if num_envs is None else check_count("num_envs", num_envs)
        self.ppo_kwargs = ppo_kwargs
        if "policy_kwargs" in (ppo_kwargs or {}):
            raise ChipplaceError(
                "ppo_kwargs cannot contain policy_kwargs, because the PPO agent keeps only the "
                "network: pass them to make_ppo"
            )

    def train(self, run: Run, episode_spec: EpisodeSpec, network: nn.Module) -> None:
        """Train `network` in place on episodes of `episode_spec` until `run` has no budget left."""
        grid = run.problem.grid
        episode_logits = len(episode_spec.macro_sequence) * grid.rows * grid.cols
        default_env_count = int(
            np.clip(_TARGET_ROLLOUT_LOGITS // episode_logits, _MIN_ENV_COUNT, _MAX_ENV_COUNT)
        )
        observation_keys = (
            network.observes
            if supports_compiled_rollouts(network)
            else get_observation_keys(network)
        )
        model = make_ppo(
            run.problem,
            num_envs=self.num_envs or default_env_count,
            seed=run.seed % 2**32,  # NumPy's global generator takes a 32-bit seed.
            device=self.device,
            weights=network,
            ppo_kwargs=self.ppo_kwargs,
            observe=[*observation_keys, "current"],
            env_id=episode_spec.env_id,
            **episode_spec.env_options,
        )
        policy = cast(PlacementPolicy, model.policy)
        policy.refining = episode_spec.refining
        policy.thread_count = run.cores
        model.progress_function = lambda: run.progress
        model.set_logger(_make_logger(model))
        try:
            model.learn(_UNLIMITED_TIMESTEPS, BudgetCallback(run, episode_spec))
            model.dump_logs()  # The budget ends within a rollout, before its episodes are logged.
        finally:
            model.logger.close()
            network.load_state_dict(policy.network.state_dict())


def _make_logger(model: PlacementPPO) -> Logger:
    """Return the default logger for `model`, without creating an empty temporary directory."""
    if model.tensorboard_log is not None:
        return configure_logger(model.verbose, model.tensorboard_log, "MaskablePPO")
    return Logger(None, [HumanOutputFormat(sys.stdout)] if model.verbose else [])
