"""Every name and parameter in a release's API reference is still there."""

import inspect
import pkgutil
from pathlib import Path

import pytest

API_LINES = Path(__file__).with_name("v0_2").joinpath("api.txt").read_text().splitlines()
# The changelog gives the upgrade step for each.
REMOVED_PARAMETERS = {"chipplace_agents.PlacementPolicy": "steady"}


@pytest.mark.parametrize("line", API_LINES, ids=lambda line: line.partition("(")[0])
def test_documented_name_keeps_its_parameters(line):
    path, has_signature, parameter_text = line.removesuffix(")").partition("(")
    value = pkgutil.resolve_name(path)
    assert value is not None
    if not has_signature:
        return
    positional_text, _, keyword_text = parameter_text.partition("*")
    positional_names = positional_text.replace(",", " ").split()
    keyword_names = keyword_text.replace(",", " ").split()
    if path in REMOVED_PARAMETERS:
        positional_names.remove(REMOVED_PARAMETERS[path])
    signature = inspect.signature(value.__init__ if isinstance(value, type) else value)
    names = [name for name in signature.parameters if name != "self"]
    assert names[: len(positional_names)] == positional_names
    assert set(keyword_names) <= set(names)
