"""Pre-training's checkpoint: a weights file with Adam's state and digests of the configuration."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from chipplace_env.core.errors import ChipplaceError
from chipplace_env.problem.problem import Problem

from .. import migrations
from ..networks.placement_network import PlacementNetwork
from . import format_migrations
from .content_hash import compute_content_hash
from .initial_network import make_initial_network
from .weights import load_checkpoint, read_header, save_weights

# Adam's tensors by name, for each parameter by its index in `network.parameters()`
OptimizerState = dict[int, dict[str, Tensor]]

# How an error message describes a change of each argument
_ARGUMENT_DESCRIPTIONS = {
    "designs": "other designs or options",
    "refine": "another `refine`",
    "seed": "another seed",
    "network": "another network",
    "weights": "other starting weights",
    "recipe": "other designs, options or seed",  # which format version 1 does not tell apart
}


def has_planner_checkpoint(path: Path) -> bool:
    """Return whether the checkpoint at `path` exists, and holds exactly a PlacementNetwork.

    That was the default network until 0.2.0, so the command that resumes it does not name it.
    """
    return path.exists() and "name" not in read_header(path)


class TrainingConfig(NamedTuple):
    """The arguments of `pretrain` that a resumed run must share with its checkpoint.

    Attributes:
        designs: as given, with suites expanded.
        problem_options: as given.
        problems: those designs with those options.
        refine: the agent whose placements are refined, or None.
        seed: of training.
        initial_network: the network before the first update.
        is_seeded: whether `seed` alone determined the parameters of `initial_network`.
    """

    designs: Sequence[Any]
    problem_options: dict[str, Any]
    problems: Sequence[Problem]
    refine: Any
    seed: int
    initial_network: nn.Module
    is_seeded: bool

    def compute_digests(self) -> dict[str, str]:
        """Return a content hash for each argument, by the argument's name."""
        network = self.initial_network
        # Loading weights of format version 1 initializes a critic at random.
        tensors = {
            migrations.get_stored_tensor_name(network, name): tensor
            for name, tensor in network.state_dict().items()
            if "critic." not in name
        }
        return {
            "designs": compute_content_hash(
                [compute_content_hash(problem) for problem in self.problems]
            ),
            "refine": "" if self.refine is None else compute_content_hash(self.refine),
            "seed": str(self.seed),
            "network": compute_content_hash(type(network)),
            "weights": "" if self.is_seeded else compute_content_hash(tensors),
        }


class Checkpoint:
    """The checkpoint file at `path`, of a training run with the configuration `config`."""

    def __init__(self, path: Path, config: TrainingConfig) -> None:
        self.path = path
        self.config = config
        self.config_digests = config.compute_digests()

    def save(self, network: nn.Module, optimizer: torch.optim.Adam, update_count: int) -> None:
        """Write `network` and the state of `optimizer` after `update_count` updates."""
        optimizer_tensors = {
            f"{parameter_index}.{name}": tensor
            for parameter_index, state in optimizer.state_dict()["state"].items()
            for name, tensor in state.items()
        }
        metadata = {"config_digests": self.config_digests, "updates": update_count}
        save_weights(network, self.path, metadata, optimizer_tensors)

    def load(self) -> tuple[nn.Module, OptimizerState, int]:
        """Return the network, the optimizer's state and the number of updates done.

        If there is no file yet, these are the initial network, no state and 0.

        Raises:
            ChipplaceError: if the file was saved with a different configuration.
        """
        initial_network = self.config.initial_network
        if not self.path.exists():
            return initial_network, {}, 0
        metadata = read_header(self.path)["notes"]
        saved_digests = metadata.get("config_digests")
        if saved_digests is not None:
            digests = self.config_digests
            self._check_unchanged(
                [key for key in digests if saved_digests.get(key) != digests[key]]
            )
        template = None if type(initial_network) is PlacementNetwork else initial_network
        network, optimizer_tensors = load_checkpoint(self.path, template)
        if saved_digests is None:
            self._check_version_1_config(metadata, network)
        optimizer_state: OptimizerState = {}
        for key, tensor in optimizer_tensors.items():
            parameter_index, name = key.split(".")
            optimizer_state.setdefault(int(parameter_index), {})[name] = tensor
        return network, optimizer_state, metadata["updates"]

    def _check_version_1_config(self, metadata: dict[str, Any], saved_network: nn.Module) -> None:
        """Check the `metadata` and `saved_network` of a checkpoint that has no digests."""
        config = self.config
        initial_network = config.initial_network
        if config.is_seeded:
            initial_network = make_initial_network(None, config.seed, PlacementNetwork, static=True)
        arguments = {
            "designs": config.designs,
            "seed": config.seed,
            "options": config.problem_options,
        }
        self._check_unchanged(
            format_migrations.find_version_1_checkpoint_changes(
                metadata, arguments, saved_network, initial_network
            )
        )

    def _check_unchanged(self, changed_arguments: list[str]) -> None:
        """Raise ChipplaceError if there are any `changed_arguments`."""
        if changed_arguments:
            descriptions = [_ARGUMENT_DESCRIPTIONS[name] for name in changed_arguments]
            raise ChipplaceError(
                f"checkpoint {self.path} was saved with {' and '.join(descriptions)}: "
                "use another directory as `out`"
            )
