"""Reading gate-level Verilog. slang parses it; names are converted to DEF's standard spelling."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from pyslang import DiagnosticEngine, SourceManager
from pyslang.syntax import SyntaxKind, SyntaxTree

from ...core.errors import FormatError
from ...core.library import Library
from ..files import read_text
from .flattening import FlatNetlist, flatten_module
from .master_pins import MasterPorts
from .module_reader import Module, NetlistError

_MAX_LISTED_MODULES = 10  # in an error message


def read_netlist(
    path: Path, library: Library, liberty: Sequence[Path], top: str | None
) -> FlatNetlist:
    """Read and flatten the Verilog at `path`.

    Args:
        path: a gate-level netlist.
        library: the LEF masters that it instantiates.
        liberty: files that may declare the order of those masters' buses.
        top: the top module, or None to use the only module that is not instantiated.
    """
    text = read_text(path).encode(errors="replace").decode()
    sources = SourceManager()
    # Netlists use SystemVerilog keywords such as `logic` and `bit` as names.
    tree = SyntaxTree.fromFileInMemory(f'`begin_keywords "1364-2005" {text}', sources, path.name)
    for diagnostic in tree.diagnostics:
        if diagnostic.isError():
            message = DiagnosticEngine(sources).formatMessage(diagnostic)
            raise FormatError.from_location(
                path, sources.getLineNumber(diagnostic.location), message
            )
    try:
        modules = _read_modules(tree, library)
        master_ports = MasterPorts(library, modules, liberty)
        return flatten_module(path, _select_top(path, modules, top), modules, master_ports)
    except NetlistError as error:
        raise FormatError.from_location(
            path, sources.getLineNumber(error.location), error.message
        ) from None


def _read_modules(tree: SyntaxTree, library: Library) -> dict[str, Module]:
    """Return the modules of `tree` by name. Of a master of `library`, only the ports are read."""
    modules: dict[str, Module] = {}
    expression_bit_count = 0
    for node in cast(Any, tree.root).members:
        if node.kind == SyntaxKind.ModuleDeclaration:
            name = node.header.name.valueText
            if name in modules:
                raise NetlistError(node.header, f"a second module is named {name!r}")
            modules[name] = Module(node, name in library.masters, expression_bit_count)
            expression_bit_count = modules[name].expression_bit_count
        elif node.kind.name not in ("EmptyMember", "UdpDeclaration"):
            raise NetlistError(node, f"a {node.kind.name} is outside any module")
    return modules


def _select_top(path: Path, modules: Mapping[str, Module], top: str | None) -> Module:
    """Return `modules[top]`; if `top` is None, the only uninstantiated module of file `path`."""
    instances = [instance for module in modules.values() for instance in module.instances.values()]
    instantiated = {instance.module_name for instance in instances}
    candidates = [
        name for name, module in modules.items() if module.instances and name not in instantiated
    ]
    if top in modules or (top is None and len(candidates) == 1):
        return modules[top or candidates[0]]
    if not instances:
        raise FormatError(f"{path} has no module with instances: is it a gate-level netlist?")
    candidate_list = ", ".join(candidates[:_MAX_LISTED_MODULES]) or "none"
    raise FormatError(
        f"{path}: `top` must name the top module, got {top!r}; "
        f"the modules that are not instantiated are: {candidate_list}"
    )
