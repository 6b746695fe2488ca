"""Parsing of the `--agents` option, as in `--agents greedy reinforce,learning_rate=0.001`."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from ..core.agent_names import BUILTIN_AGENTS

# A built-in name or `module:name`, then optional settings.
_AGENT_PATTERN = rf"(?:{'|'.join(BUILTIN_AGENTS)}|[\w.]{{2,}}:\w+)(,.*)?"
# Commas and whitespace separate two agents, unless a `key=value` setting follows.
_AGENT_SEPARATOR_PATTERN = r"[\s,]+(?![\s,]|\w+=)"
_BOOLEAN_LITERALS = {"true": "True", "false": "False"}

agents_option = click.option(
    "--agents",
    multiple=True,
    required=True,
    help="Built-in names or module:name, each with optional settings: ppo,weights=pretrained.",
)


def parse_designs_and_agents(
    positional_arguments: Sequence[str], option_values: Sequence[str]
) -> tuple[list[str], dict[str, Any]]:
    """Separate the designs from the agents on a command line.

    In `--agents greedy anneal`, click assigns only `greedy` to the option, and `anneal` to DESIGNS.

    Args:
        positional_arguments: the values of DESIGNS. One that has the syntax of an agent and is not
            an existing path is treated as an agent.
        option_values: the values of `--agents`.

    Returns:
        The designs, and a dict from each agent's label, as typed, to its name or Agent.
    """
    positional_agents = [
        argument
        for argument in positional_arguments
        if re.fullmatch(_AGENT_PATTERN, argument) and not Path(argument).exists()
    ]
    agent_list = " ".join([*option_values, *positional_agents]).strip(", ")
    labels = re.split(_AGENT_SEPARATOR_PATTERN, agent_list)
    if len(set(labels)) < len(labels):
        raise click.UsageError(f"--agents lists {max(labels, key=labels.count)!r} more than once")
    designs = [argument for argument in positional_arguments if argument not in positional_agents]
    return designs, {label: _parse_agent(label) for label in labels}


def _parse_agent(label: str) -> Any:
    """Return the Agent for a `label` of the form `name,key=value,...`, or a bare name unchanged."""
    from ..core.registry import make_agent

    name, *assignments = re.split(r"[\s,]+", label)
    settings: dict[str, Any] = dict(assignment.split("=", 1) for assignment in assignments)
    for key, text in settings.items():
        with suppress(ValueError, SyntaxError):  # A value that is not a literal remains a string.
            settings[key] = ast.literal_eval(_BOOLEAN_LITERALS.get(text, text))
    return make_agent(name, **settings) if settings else name
