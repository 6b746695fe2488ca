"""The click options that several commands share."""

import functools
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

CommandFunction = Callable[..., Any]
OptionSpecs = dict[str, dict[str, Any]]  # arguments of `click.option`, by parameter name
FILE_PATH = click.Path(dir_okay=False, path_type=Path)
DIRECTORY_PATH = click.Path(file_okay=False, path_type=Path)


def _make_number_parser(
    number_type: type, allowed_counts: tuple[int, ...]
) -> Callable[[Any, Any, str | None], Any]:
    """Return a click callback that parses numbers separated by `x`, commas or whitespace.

    Args:
        number_type: int or float.
        allowed_counts: the valid numbers of values. One value yields a scalar, several a tuple.
    """

    def parse_numbers(_context: Any, _option: Any, text: str | None) -> Any:
        if text is None:
            return None
        try:
            values = tuple(map(number_type, re.split(r"\s*[x,]\s*|\s+", text.strip())))
        except ValueError:
            values = ()
        if len(values) not in allowed_counts:
            expected = " or ".join(map(str, allowed_counts))
            raise click.BadParameter(
                f"expected {expected} numbers separated by x or commas, got {text!r}"
            )
        return values[0] if len(values) == 1 else values

    return parse_numbers


def _parse_net_weights(
    _context: Any, _option: Any, assignments: tuple[str, ...]
) -> dict[str, float] | None:
    """Return the weights by net name from `NET=WEIGHT` `assignments`, or None if there are none."""
    pairs = [assignment.rpartition("=") for assignment in assignments]
    try:
        weights = {net_name: float(weight) for net_name, _, weight in pairs}
    except ValueError as error:
        raise click.BadParameter(f"expected NET=WEIGHT: {error}") from None
    if len(weights) < len(assignments):
        net_names = [net_name for net_name, _, _ in pairs]
        raise click.BadParameter(f"net {max(net_names, key=net_names.count)!r} has two weights")
    return weights or None


def _import_network(_context: Any, _option: Any, name: str | None) -> Any:
    """Return the network that `name` refers to, or None for None."""
    if name is None:
        return None
    from ..networks.builtin_networks import resolve_network

    return resolve_network(name)


def _make_choice(*choices: str) -> click.Choice[str]:
    """Return a case-insensitive parameter type that accepts `choices`."""
    return click.Choice(choices, case_sensitive=False)


# The arguments of `load_design`.
_LOAD_OPTION_SPECS: OptionSpecs = {
    "lef": {
        "type": FILE_PATH,
        "multiple": True,
        "help": "A LEF file of a DEF or Verilog design. Repeatable.",
    },
    "floorplan": {"type": FILE_PATH, "help": "A DEF with the floorplan of a Verilog design."},
    "top": {"help": "The top module of a Verilog design, if it is ambiguous."},
    "plc": {"type": FILE_PATH, "help": "The .plc with a Circuit Training netlist's settings."},
    "std_cells": {
        "type": _make_choice("place", "fixed", "ignore"),
        "help": "How to treat standard cells. [default: place]",
    },
    "macros": {
        "type": _make_choice("place", "fixed"),
        "help": "fixed: place only the standard cells.",
    },
    "target_density": {"type": float, "help": "The maximum standard cell density. [default: 1]"},
    "canvas": {
        "callback": _make_number_parser(float, (2, 4)),
        "help": "WIDTHxHEIGHT or X0,Y0,X1,Y1.",
    },
    "whitespace": {"type": float, "help": "A square canvas of (1 + this) x the blocks' area."},
    "halo": {"type": float, "help": "Clearance on all four sides of each macro."},
    "channel": {
        "type": float,
        "help": "LEF/DEF: clearance in front of macro pins. [default: from the pin count]",
    },
    "terminals": {
        "type": _make_choice("fixed", "free"),
        "help": "free: treat terminals as movable macros.",
    },
    "ports": {
        "type": _make_choice("keep", "ignore"),
        "help": "ignore: remove the ports from the nets.",
    },
    "pins": {"type": _make_choice("all", "first"), "help": "first: one pin per node per net."},
    "net_weights": {
        "multiple": True,
        "callback": _parse_net_weights,
        "help": "NET=WEIGHT. Repeatable.",
    },
    "liberty": {
        "type": FILE_PATH,
        "multiple": True,
        "help": "For timing: a Liberty file. Repeatable.",
    },
    "sdc": {"type": FILE_PATH, "help": "For timing: the SDC constraints."},
    "wire_rc": {
        "callback": _make_number_parser(float, (2,)),
        "help": "For timing: R,C in kOhm and fF per um.",
    },
    "black_box": {
        "multiple": True,
        "metavar": "MASTER",
        "help": "For timing: a master with no Liberty model. Repeatable.",
    },
}
_OBJECTIVE_OPTION_SPECS: OptionSpecs = {
    "objective": {"help": "wirelength, proxy, timing, tracks, or module:name of a custom one."},
    "proxy_weights": {
        "callback": _make_number_parser(float, (3,)),
        "help": "The weights of wirelength, density and congestion. [default: 1,0.5,0.5]",
    },
    "timing_weight": {"type": float, "help": "The weight of the timing term. [default: 1]"},
}
# The other arguments of Problem.
_RULE_OPTION_SPECS: OptionSpecs = {
    "grid": {
        "callback": _make_number_parser(int, (1, 2)),
        "help": "N or ROWSxCOLS. [default: automatic]",
    },
    "order": {
        "type": _make_choice("connected", "degree", "area", "net-area"),
        "help": "The order in which macros are placed. [default: connected]",
    },
    "orientation": {
        "type": _make_choice("N", "file", "action"),
        "help": "action: each action includes a flip. [default: N, or file for LEF/DEF]",
    },
    "initial_placement": {
        "type": _make_choice("analytic", "none"),
        "help": "none: leave the analytic placement out of the observation. [default: analytic]",
    },
}


def _apply_objective_weights(options: dict[str, Any]) -> None:
    """Replace `proxy_weights` and `timing_weight` in `options` by a weighted `objective`."""
    proxy_weights = options.pop("proxy_weights", ())
    timing_weight = options.pop("timing_weight", None)
    if not proxy_weights and timing_weight is None:
        return
    from chipplace_env import Proxy, Timing

    default_name = "proxy" if timing_weight is None else "timing"
    name = options.get("objective", default_name).lower()
    if timing_weight is not None and name != "timing":
        raise click.UsageError(f"--timing-weight requires --objective timing, got {name}")
    if name not in ("proxy", "timing"):
        raise click.UsageError(f"--proxy-weights requires --objective proxy or timing, got {name}")
    if name == "proxy":
        options["objective"] = Proxy(*proxy_weights)
    else:
        overrides = {} if timing_weight is None else {"timing": timing_weight}
        options["objective"] = replace(Timing(*proxy_weights), **overrides)


def _make_option_group(specs: OptionSpecs) -> Callable[[CommandFunction], CommandFunction]:
    """Return a decorator that adds the options in `specs` to a command.

    The command receives those that the user set as one dict argument, `options`.
    """

    def add_options(command: CommandFunction) -> CommandFunction:
        @functools.wraps(command)
        def invoke_command(**arguments: Any) -> Any:
            values = {name: arguments.pop(name) for name in specs}
            options = {name: value for name, value in values.items() if value not in (None, ())}
            _apply_objective_weights(options)
            return command(**arguments, options=options)

        for name, spec in reversed(specs.items()):
            flag = "--net-weight" if name == "net_weights" else "--" + name.replace("_", "-")
            click.option(flag, name, **spec)(invoke_command)
        return invoke_command

    return add_options


load_options = _make_option_group(_LOAD_OPTION_SPECS)
scoring_options = _make_option_group(_LOAD_OPTION_SPECS | _OBJECTIVE_OPTION_SPECS)
problem_options = _make_option_group(
    _LOAD_OPTION_SPECS | _OBJECTIVE_OPTION_SPECS | _RULE_OPTION_SPECS
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
image_option = click.option(
    "--picture", "image_path", type=FILE_PATH, help="Save a .png of the placement."
)
device_option = click.option("--device", help="For learners: cpu, cuda, ... [default: auto]")
network_option = click.option(
    "--network",
    callback=_import_network,
    help="For learners: gnn (the default), planner, or module:name of a network class.",
)
seconds_option = click.option("--seconds", type=float, help="The time budget. [default: 10]")
evaluations_option = click.option(
    "--evaluations", type=int, help="The budget in episodes or moves, for reproducible results."
)
