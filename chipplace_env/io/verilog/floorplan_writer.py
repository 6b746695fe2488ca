"""Writing a flattened Verilog netlist into the text of a floorplan DEF."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial

from ...core.circuit import (
    Terminal,
)
from ...core.errors import ChipplaceError
from ...core.hierarchical_names import (
    STANDARD_SYNTAX,
    escape_identifier,
    translate_name,
    unescape_name,
)
from ..lefdef.def_reader import DefReader
from ..lefdef.def_text import Edit, apply_edits, find_status_clause
from ..lefdef.hierarchy_records import format_hierarchy_records, remove_hierarchy_records
from ..lefdef.syntax import DEF_SECTIONS
from .flattening import FlatNetlist

_REFERRING_SECTIONS = ("PINPROPERTIES", "BLOCKAGES", "SPECIALNETS", "SCANCHAINS", "GROUPS")
# The nets of the pins that are tied to 0 and to 1, named as OpenROAD names them.
_TIE_NETS = (("zero_", "GROUND"), ("one_", "POWER"))
_MAX_LISTED_NAMES = 5


def merge_netlist(floorplan: DefReader, netlist: FlatNetlist) -> str:
    """Return the DEF of the parsed `floorplan`, with the components, pins and nets of `netlist`.

    Components and pins keep their clauses from the floorplan. Of those that only the floorplan has,
    physical-only ones are kept, and any other is an error.
    """
    format_name = partial(translate_name, source=STANDARD_SYNTAX, target=floorplan.syntax)
    components, pins = (
        {statement.split()[1]: statement for _, statement in floorplan.statements[section]}
        for section in ("COMPONENTS", "PINS")
    )
    component_matches = _match_names(floorplan, components, netlist.instances)
    pin_matches = _match_names(floorplan, pins, netlist.ports)
    # Matched statements are popped, which leaves those that only the floorplan has.
    component_records, pin_records = [], []
    for name, master in netlist.instances.items():
        clauses = components.pop(component_matches.get(name, ""), "").split()[3:]
        component_records.append(" ".join([format_name(name), master, *clauses]))
    for name, (direction, net) in netlist.ports.items():
        clauses = _list_physical_clauses(pins.pop(pin_matches.get(name, ""), ""))
        heading = f"{format_name(name)} + NET {format_name(net)} + DIRECTION {direction.upper()}"
        pin_records.append(" + ".join([heading, *clauses]))
    _check_physical_only(floorplan, components, pins)
    for records, statements in ((component_records, components), (pin_records, pins)):
        records += [" ".join(statement.split()[1:]) for statement in statements.values()]

    matches = pin_matches | component_matches
    new_names = {old_name: format_name(name) for name, old_name in matches.items()}
    changed_names = {old: new for old, new in new_names.items() if old != new}
    edits = [
        *_rename_design(floorplan, netlist.top),
        *_rename_references(floorplan, changed_names),
        _replace_section(floorplan, "COMPONENTS", component_records),
        _replace_section(floorplan, "PINS", pin_records),
        _replace_section(floorplan, "NETS", _format_net_records(netlist, format_name)),
    ]
    text = floorplan.text.text
    end_design_offset = floorplan.text.sections[""][0]
    body = remove_hierarchy_records(apply_edits(text[:end_design_offset], edits))
    footer = remove_hierarchy_records(text[end_design_offset:])
    return body + format_hierarchy_records(netlist.hierarchy) + footer


def _format_net_records(netlist: FlatNetlist, format_name: Callable[[str], str]) -> list[str]:
    """Return the NETS records of `netlist`. `format_name` converts a name to the DEF's syntax."""

    def format_net(name: str, terminals: list[Terminal], use: str | None) -> str:
        """Return the record of net `name` with `terminals`, and a USE clause if `use` is set."""
        connections = (
            f" ( {format_name(component)} {pin} )" if component else f" ( PIN {format_name(pin)} )"
            for component, pin in terminals
        )
        return format_name(name) + "".join(connections) + (f" + USE {use}" if use else "")

    records = [
        format_net(name, terminals, "TIEOFF" if name in netlist.constant_nets else None)
        for name, terminals in netlist.nets.items()
    ]
    for (name, use), terminals in zip(_TIE_NETS, netlist.tied_terminals, strict=True):
        while name in netlist.nets:
            name += "_"
        if terminals:
            records.append(format_net(name, terminals, use))
    return records


def _match_names(
    floorplan: DefReader, floorplan_names: Iterable[str], netlist_names: Collection[str]
) -> dict[str, str]:
    """Map each of `netlist_names` to its match in `floorplan_names`, in the syntax of `floorplan`.

    Tools differ in which characters they escape, and synthesis flattens `u/ram` to `u.ram`. Unequal
    names therefore match if they differ only in those respects and the match is unique.
    """
    matches = {}
    unmatched = defaultdict(list)
    for name in floorplan_names:
        standard_name = translate_name(name, floorplan.syntax, STANDARD_SYNTAX)
        if standard_name in netlist_names:
            matches[standard_name] = name
        else:
            unmatched[_normalize_name(standard_name)].append(name)
    if not unmatched:
        return matches
    candidates = defaultdict(list)
    for name in netlist_names:
        if name not in matches:
            candidates[_normalize_name(name)].append(name)
    for key, names in unmatched.items():
        if len(names) == len(candidates[key]) == 1:
            matches[candidates[key][0]] = names[0]
    return matches


def _normalize_name(name: str) -> str:
    """Return `name` without escapes, and with `.` treated as a hierarchy divider."""
    return unescape_name(name).replace(".", "/")


def _list_physical_clauses(statement: str) -> list[str]:
    """Return the clauses of `statement`, a record of PINS, except for NET and DIRECTION."""
    clauses = " ".join(statement.split()[2:]).split("+")[1:]
    return [
        clause.strip()
        for clause in clauses
        if clause.upper().split()[:1] not in (["NET"], ["DIRECTION"])
    ]


def _check_physical_only(
    floorplan: DefReader, components: Mapping[str, str], pins: Mapping[str, str]
) -> None:
    """Raise ChipplaceError if `components` or `pins` include logic or signal pins.

    Both map names to the statements of `floorplan` that have no match in the netlist.
    """

    def is_kept(component: str) -> bool:
        """Return whether `component` may remain although the netlist lacks it."""
        master = floorplan.masters[component]
        status = find_status_clause(components[component])
        role = floorplan.master_roles[master.name]
        is_fixed = bool(status and status[2] and status[2].upper() != "PLACED")
        is_fixed_obstacle = is_fixed and role != "macro"  # such as a spare cell or a supply pad
        return master.is_physical_only or is_fixed_obstacle

    unmatched = {
        "components": [name for name in components if not is_kept(name)],
        "signal pins": [name for name in pins if name not in floorplan.supply_ports],
    }
    for category, names in unmatched.items():
        if names:
            examples = ", ".join(map(repr, names[:_MAX_LISTED_NAMES]))
            raise ChipplaceError(
                f"{floorplan.text.path}: the Verilog lacks {len(names)} of the floorplan's "
                f"{category}, such as {examples}. Rename or remove them, or pass a `floorplan` "
                "that matches this netlist"
            )


def _rename_design(floorplan: DefReader, top: str) -> list[Edit]:
    """Return the edits to `floorplan` that set the DESIGN name to `top`."""
    statement = f"DESIGN {escape_identifier(top)} "
    statements = floorplan.statements
    if not statements["DESIGN"]:
        return [((start, start), f"{statement};\n") for start, _ in statements["UNITS"][:1]]
    return [((start, start + len(old_text)), statement) for start, old_text in statements["DESIGN"]]


def _rename_references(floorplan: DefReader, new_names: Mapping[str, str]) -> list[Edit]:
    """Return the edits to `floorplan` that apply `new_names` to component and pin references."""
    text, sections = floorplan.text.text, floorplan.text.sections
    return [
        (token.span(), new_names[token[0]])
        for section in _REFERRING_SECTIONS
        if new_names and section in sections
        for token in re.compile(r"\S+").finditer(text, *sections[section])
        if token[0] in new_names
    ]


def _replace_section(floorplan: DefReader, section: str, records: list[str]) -> Edit:
    """Return the edit that sets `section` of `floorplan` to `records`, adding it if absent."""
    sections = floorplan.text.sections
    body = "".join(f"- {record} ;\n" for record in records)
    text = f"{section} {len(records)} ;\n{body}END {section}"
    if section in sections:
        return sections[section], text
    later_sections = (*DEF_SECTIONS[DEF_SECTIONS.index(section) :], "")  # "" is `END DESIGN`.
    start = next(sections[name][0] for name in later_sections if name in sections)
    return (start, start), text + "\n"
