"""Pre-training of one policy on many designs: its files, checkpoints and main loop."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import nn

from chipplace_env.core.errors import ChipplaceError, StrPath, check_count
from chipplace_env.designs import suites
from chipplace_env.io.files import check_not_input, check_writable
from chipplace_env.io.locking import lock_output_directory
from chipplace_env.problem.problem import as_problem

from ..core.registry import convert_to_agent
from ..core.run import check_cores
from ..core.signal_handling import handle_stop_signals
from ..networks.builtin_networks import DEFAULT_NETWORK, NetworkLike, resolve_network
from ..networks.gnn_actor_critic import GNNActorCritic
from ..networks.placement_network import PlacementNetwork
from ..networks.torch_settings import use_training_settings
from ..storage.checkpoints import Checkpoint, TrainingConfig, has_planner_checkpoint
from ..storage.initial_network import make_initial_network
from ..storage.weights import save_weights
from .learner import resolve_device, use_single_torch_thread
from .optimization import apply_gradients, make_optimizer
from .pretraining_stages import TrainingStage, freeze_parameters, plan_stages

LAYOUT_ROUND_COUNT = 50  # Of a GNNActorCritic that is given by name or by class.
CHECKPOINT_SECONDS = 10.0  # The minimum interval between periodic checkpoints.


@use_training_settings()
def pretrain(
    designs: Sequence[Any],
    out: StrPath,
    *,
    updates: int = 2000,
    seed: int = 0,
    weights: StrPath | nn.Module | None = None,
    network: NetworkLike | None = None,
    refine: Any = None,
    device: str = "auto",
    cores: int | None = None,
    on_progress: Callable[[float, str], None] | None = None,
    **problem_options: Any,
) -> Path:
    """Train one policy on many designs, and return the path `out`/policy.safetensors.

    `out` also receives a checkpoint and TensorBoard logs. A later call with the same `out` resumes
    from that checkpoint, and produces the same weights as an uninterrupted run. Ctrl-C, SIGTERM and
    SIGHUP save the checkpoint, and then raise KeyboardInterrupt.

    Args:
        designs: The designs, problems or suite names to train on.
        out: The output directory. It is locked against other jobs during the call.
        updates: The total number of gradient steps, including those in the checkpoint.
        seed: The seed of the initial weights and of all sampling.
        weights: A weights file or a network to start from.
        network: "gnn" (the default), "planner", or a custom module: its class, or an instance.
        refine: An agent or its name. If given, the policy learns to refine that agent's first
            placement of each design.
        device: The torch device of the network. "auto" selects a GPU if there is one.
        cores: The maximum number of threads that collect episodes. By default, all available.
        on_progress: Called after each update with the completed fraction and a status message.
        **problem_options: Arguments of Problem, for every design.

    Raises:
        ChipplaceError: If `out` is in use, has a checkpoint with other inputs or more than
            `updates` updates, or has a result but no checkpoint.
    """
    from torch.utils.tensorboard import SummaryWriter

    designs = suites.expand_suites(designs)
    output_directory = Path(out).expanduser()
    updates = check_count("updates", updates)
    seed = check_count("seed", seed, minimum=0)
    cores = check_cores(cores)
    policy_path = output_directory / "policy.safetensors"
    checkpoint_path = output_directory / "checkpoint.safetensors"
    input_paths = [Path(weights).expanduser()] if isinstance(weights, str | PathLike) else []
    for path in (policy_path, checkpoint_path):
        check_writable(path)
        check_not_input(path, input_paths)

    with lock_output_directory(output_directory):
        problems = [as_problem(design, **problem_options) for design in designs]
        start_agent = None if refine is None else convert_to_agent(refine)
        if weights is None and network is None:
            has_planner = has_planner_checkpoint(checkpoint_path)
            network = PlacementNetwork if has_planner else DEFAULT_NETWORK
        trains_layout = weights is None and refine is None
        initial_network = _make_network(weights, network, seed, trains_layout)
        is_seeded = weights is None and not isinstance(network, nn.Module)
        config = TrainingConfig(
            designs, problem_options, problems, refine, seed, initial_network, is_seeded
        )
        checkpoint = Checkpoint(checkpoint_path, config)
        network, optimizer_state, completed_updates = checkpoint.load()
        if policy_path.exists() and not completed_updates:
            raise ChipplaceError(
                f"{policy_path} exists and has no checkpoint to resume from: "
                "use another output directory"
            )
        if completed_updates > updates:
            raise ChipplaceError(
                f"{checkpoint.path} has completed {completed_updates} updates already, "
                f"which is more than updates={updates}"
            )
        network.to(resolve_device(device))
        is_untrained = not completed_updates and weights is None
        freeze_parameters(network, is_untrained, refining=refine is not None)
        optimizer = make_optimizer(network)
        optimizer.load_state_dict({**optimizer.state_dict(), "state": optimizer_state})

        for problem in problems:
            _ = problem.grid  # Raise now, before training, if a design does not fit its grid.

        stages = plan_stages(network, problems, updates, trains_layout, start_agent, cores)
        last_save_time = -math.inf
        stop_event = threading.Event()
        writer = SummaryWriter(str(output_directory / "logs"), purge_step=completed_updates + 1)
        with (
            writer,
            use_single_torch_thread(),
            threadpool_limits(1, "blas"),
            handle_stop_signals(stop_event.set),
        ):
            for update in range(completed_updates + 1, updates + 1):
                for name, value in _run_update(stages, optimizer, update, seed).items():
                    writer.add_scalar(f"train/{name}", value, update)
                is_interrupted = stop_event.is_set() and update < updates
                is_save_due = time.monotonic() - last_save_time > CHECKPOINT_SECONDS
                if is_interrupted or update == updates or is_save_due:
                    checkpoint.save(network, optimizer, update)
                    writer.flush()
                    last_save_time = time.monotonic()
                if is_interrupted:
                    raise KeyboardInterrupt
                if on_progress:
                    on_progress(update / updates, f"update {update}")
            save_weights(network, policy_path, {"updates": updates, "seed": seed})
    return policy_path


def _make_network(
    weights: StrPath | nn.Module | None, network: NetworkLike | None, seed: int, has_rounds: bool
) -> nn.Module:
    """Return the initial network for the arguments `weights`, `network` and `seed` of `pretrain`.

    If `has_rounds`, a GNNActorCritic that is given by name or by class gets recurrent rounds.
    """
    is_gnn_class = network is not None and resolve_network(network) is GNNActorCritic
    options = {"rounds": LAYOUT_ROUND_COUNT} if has_rounds and is_gnn_class else {}
    return make_initial_network(weights, seed, network, **options)


def _run_update(
    stages: list[TrainingStage], optimizer: torch.optim.Adam, update: int, seed: int
) -> dict[str, float]:
    """Take the step `update` of `optimizer`, and return its metrics by name.

    Updates are counted from 1 through all the `stages`. With `seed`, that fixes the sampling.
    """
    stage_update = update
    for stage in stages:
        if stage_update <= stage.update_count:
            break
        stage_update -= stage.update_count
    progress = stage_update / stage.update_count
    metrics = stage.add_gradient(np.random.default_rng([seed, update]), progress)
    apply_gradients(optimizer, stage.schedule.compute_rate(stage_update, progress))
    return metrics
