"""Weights files: safetensors whose header has the network's arguments and a format version.

Loading one unpickles nothing and imports no module that the file names.
"""

import inspect
import io
import json
import pickle
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from chipplace_env.core.errors import ChipplaceError, StrPath, check_type
from chipplace_env.envs.engine.features import NODE_FEATURES
from chipplace_env.io.files import is_compressed, write_bytes

from ..networks.builtin_networks import NETWORKS, NetworkLike, resolve_network
from ..networks.gnn_actor_critic import GNNActorCritic
from ..networks.placement_network import PlacementNetwork
from ..networks.torch_settings import use_training_settings
from ..networks.wrapped_modules import (
    copy_network,
    match_tensor_names,
    strip_compiled_names,
    unwrap_module,
)
from . import format_migrations

FORMAT_VERSION = 3  # See format_migrations.py for the earlier ones.
PRETRAINED_WEIGHTS = "pretrained"  # names the package's own weights, wherever a file can be named
Header = dict[str, Any]
_HEADER_KEY = "chipplace"  # in the safetensors metadata
_EXTRA_PREFIX = "extra."  # of the tensors that are not the network's


def describe_network(network: nn.Module) -> Header:
    """Return the format version, and the class and arguments of `network`, as JSON values.

    If the arguments are not JSON values, "network" is None, and loading needs a network to fill.
    """
    network = unwrap_module(network)
    if type(network) is PlacementNetwork:
        return {"version": FORMAT_VERSION, "network": network.config}
    args, kwargs = getattr(network, "constructor_arguments", ((), {}))
    header = {
        "version": FORMAT_VERSION,
        "module": type(network).__module__,
        "name": type(network).__qualname__,
    }
    try:
        return json.loads(json.dumps({**header, "arguments": args, "network": kwargs}))
    except TypeError:
        return {**header, "network": None}


def check_weights_suffix(path: Path) -> None:
    """Raise ChipplaceError if the suffix of `path` is that of an archive or a compressed file."""
    if is_compressed(path) or path.suffix.lower() == ".zip":
        raise ChipplaceError(f"{path}: a weights file is not an archive; use a .safetensors suffix")


def save_weights(
    network: nn.Module,
    path: StrPath,
    notes: dict[str, Any] | None = None,
    extra: dict[str, Tensor] | None = None,
) -> None:
    """Save a network as a .safetensors file, with its class and constructor arguments.

    Args:
        network: the module to save. One from `torch.compile` is saved as the module that it wraps.
        path: the output file, which is written atomically.
        notes: metadata to store in the header, as JSON values.
        extra: further tensors to store. With these, a checkpoint is also a weights file.
    """
    check_weights_suffix(Path(path))
    write_bytes(Path(path).expanduser(), serialize_weights(network, notes, extra))


def serialize_weights(
    network: nn.Module,
    metadata: dict[str, Any] | None = None,
    extra_tensors: dict[str, Tensor] | None = None,
) -> bytes:
    """Return the bytes of a weights file for `network`, with `metadata` and `extra_tensors`."""
    check_type("the network", network, nn.Module)
    header = {**describe_network(network), "node_features": NODE_FEATURES, "notes": metadata or {}}
    tensors = strip_compiled_names(unwrap_module(network).state_dict())
    for name, tensor in (extra_tensors or {}).items():
        tensors[_EXTRA_PREFIX + name] = tensor
    tensors = {name: tensor.detach().cpu().clone().contiguous() for name, tensor in tensors.items()}
    return safetensors.torch.save(tensors, {_HEADER_KEY: json.dumps(header)})


def load_weights(path: StrPath = PRETRAINED_WEIGHTS, network: NetworkLike | None = None) -> Any:
    """Load the network in a weights file, or in a Stable-Baselines3 .zip of a PlacementPolicy.

    Args:
        path: the file, or "pretrained" for the package's own weights: the planner's, unless
            `network` is "gnn".
        network: a class to construct, its name, or a network to fill a copy of. The default is the
            class that was saved, which must have been imported.

    Returns:
        The network. Its tensors are float32 copies on the CPU.
    """
    return load_checkpoint(path, network)[0]


@use_training_settings()
def load_checkpoint(
    path: StrPath, network: NetworkLike | None = None
) -> tuple[nn.Module, dict[str, Tensor]]:
    """Return what `load_weights(path, network)` does, and the file's extra tensors."""
    with _open_weights(path, network) as (header, tensors):
        extra_names = [name for name in tensors if name.startswith(_EXTRA_PREFIX)]
        extra = {name.removeprefix(_EXTRA_PREFIX): tensors.pop(name) for name in extra_names}
        if network is None:
            network = _find_network_class(header)
        return _load_network(network, header, tensors), extra


def read_header(path: StrPath) -> Header:
    """Return the header of the weights file at `path`: its network's description and `notes`."""
    with _open_weights(path) as (header, _):
        return header


@contextmanager
def _open_weights(
    path: StrPath, network: NetworkLike | None = None
) -> Iterator[tuple[Header, dict[str, Tensor]]]:
    """Yield the validated header and tensors of `path`. An error in using them names `path` too.

    If `path` is "pretrained", `network` selects among the package's own files.
    """
    file = _find_pretrained_file(network) if path == PRETRAINED_WEIGHTS else Path(path)
    try:
        read_file = _read_sb3_archive if file.suffix.lower() == ".zip" else _read_safetensors
        header, tensors = read_file(file.expanduser())
        if header["version"] not in range(1, FORMAT_VERSION + 1):
            raise ChipplaceError(f"its format version is {header['version']}: upgrade chipplace")
        if tuple(header["node_features"]) != NODE_FEATURES:
            raise ChipplaceError(
                "it was trained on a different observation layout, "
                f"with node_features {header['node_features']}"
            )
        for name, tensor in tensors.items():
            if not tensor.isfinite().all():
                raise ChipplaceError(f"tensor {name} has values that are not finite")
        yield format_migrations.migrate_weights_header(header), tensors
    except (KeyError, TypeError, safetensors.SafetensorError, zipfile.BadZipFile) as error:
        raise ChipplaceError(f"{path} is not a chipplace weights file ({error})") from error
    except (OSError, ValueError, RuntimeError, pickle.UnpicklingError) as error:
        raise ChipplaceError(f"cannot load the weights {path}: {error}") from error


def _find_pretrained_file(network: NetworkLike | None) -> Path:
    """Return the package's weights for `network`: the GNN's if it is one, or else the planner's."""
    resolved = None if network is None else resolve_network(network)
    is_gnn = issubclass(resolved if isinstance(resolved, type) else type(resolved), GNNActorCritic)
    return Path(__file__).with_name(f"pretrained{'_gnn' if is_gnn else ''}.safetensors")


def _read_safetensors(path: Path) -> tuple[Header, dict[str, Tensor]]:
    """Return the header and the tensors of the safetensors file at `path`."""
    with safetensors.safe_open(path, "pt") as file:
        header = json.loads((file.metadata() or {})[_HEADER_KEY])
        # `get_tensor` returns a view of the memory-mapped file, which changes with the file.
        return header, {name: file.get_tensor(name).clone() for name in list(file.keys())}


def _read_sb3_archive(path: Path) -> tuple[Header, dict[str, Tensor]]:
    """Return a header and the network's tensors for the PlacementPolicy in the .zip at `path`."""
    with zipfile.ZipFile(path) as archive:
        data = json.loads(archive.read("data"))
        tensors = torch.load(io.BytesIO(archive.read("policy.pth")), "cpu", weights_only=True)
    tensors = strip_compiled_names(tensors)
    if format_migrations.has_features_extractor_head(tensors):
        raise ChipplaceError("its policy also has a features extractor: use MaskablePPO.load")
    header = format_migrations.infer_archive_header(data, tensors)
    if format_migrations.is_version_1_policy(tensors):
        tensors = format_migrations.migrate_version_1_policy(tensors)
    network_tensors = {
        name.removeprefix("network."): tensor
        for name, tensor in tensors.items()
        if name.startswith("network.")
    }
    return {**header, "node_features": NODE_FEATURES, "notes": {}}, network_tensors


def _find_network_class(header: Header) -> type[nn.Module]:
    """Return the class that `header` names, from among the module classes already imported."""
    if "name" not in header:
        return PlacementNetwork
    if format_migrations.has_compiled_wrapper_class(header):
        raise ChipplaceError("its network was compiled: give that network's class as `network`")
    module_classes = [nn.Module]
    for cls in module_classes:
        module_classes += cls.__subclasses__()
    # A script's classes are in `__main__` when it runs, and in its own module when imported.
    name_matches = [cls for cls in module_classes if cls.__qualname__ == header["name"]]
    exact_matches = [cls for cls in name_matches if cls.__module__ == header["module"]]
    if not name_matches:
        raise ChipplaceError(
            f"its network is a {header['module']}:{header['name']}: "
            "import that class, or give it as `network`"
        )
    return (exact_matches or name_matches)[-1]


def _construct_network(network: NetworkLike, header: Header, tensor_count: int) -> nn.Module:
    """Return a copy of `network`, or an instance of it with the arguments in `header`.

    `tensor_count`, the number of tensors in the file, bounds the layers that `header` may declare.
    """
    network = resolve_network(network)
    if isinstance(network, nn.Module):
        return copy_network(network)
    kwargs = header["network"]
    if kwargs is None:
        raise ChipplaceError("its header has no constructor arguments: give a `network` instance")
    args = header.get("arguments", ())
    if network not in NETWORKS.values():
        return network(*args, **kwargs)
    layer_count = (
        inspect.signature(network.__init__).bind(None, *args, **kwargs).arguments.get("layers", 0)
    )
    if layer_count > tensor_count:
        raise ChipplaceError(f"its header has layers={layer_count}, for {tensor_count} tensors")
    with torch.device("meta"):  # so that a header cannot allocate more memory than the file holds
        return network(*args, **kwargs)


def _load_network(network: NetworkLike, header: Header, tensors: dict[str, Tensor]) -> nn.Module:
    """Return a new `network`, made as `header` says, whose state is `tensors`."""
    loaded_network = _construct_network(network, header, len(tensors))
    module = unwrap_module(loaded_network)
    tensors = match_tensor_names(format_migrations.add_version_1_critic(header, tensors), module)
    module.load_state_dict(tensors, assign=not _can_copy_into(module, tensors))
    return loaded_network.float().cpu()


def _can_copy_into(module: nn.Module, tensors: dict[str, Tensor]) -> bool:
    """Return whether copying `tensors` into `module` loses nothing.

    Copying keeps parameters tied, and assigning does not. Tied parameters that were trained after
    an earlier version had loaded them differ in the file.
    """
    values: dict[int, Tensor] = {}
    return all(
        not parameter.is_meta
        and values.setdefault(id(parameter), tensors[name]).equal(tensors[name])
        for name, parameter in module.named_parameters(remove_duplicate=False)
        if name in tensors
    )
