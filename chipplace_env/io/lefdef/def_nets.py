"""A DEF's connections: its NETS and SPECIALNETS, and the nets that its IO pins name."""

import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache

from ...core.circuit import Terminal
from ...core.library import Master
from ...core.netlist import PinDirection
from ..design_builder import DesignBuilder
from ..parsing.line_reader import RecordError, blank_comments, parse_non_negative
from .def_text import DefText
from .syntax import CONNECTION

# A connection, or the `+` of the first clause.
_CONNECTION = re.compile(rf"{CONNECTION}|(?<!\S)\+", re.IGNORECASE)
_USE = re.compile(r"\+\s*USE\s+(\w+)", re.IGNORECASE)
_SUPPLY_VALUES = {"GROUND": 0, "POWER": 1}
_WEIGHT = re.compile(r"\+\s*WEIGHT\s+(\S+)", re.IGNORECASE)
_SPECIAL_NET = re.compile(r"\s-\s+(\S+)((?:[^;]++|(?<=\\);)*+);")


class NetReader:
    """Adds the signal nets to `builder`, and collects the other connections for timing.

    Args:
        builder: has the components and IO pins as nodes.
        masters: by component.
        omitted_components: the components that are not nodes of the design.
        ports: each IO pin's node, or None, and its direction as a pin of its net.

    Attributes:
        ports_by_net: by net, the IO pins that name it in their `+ NET` clause.
        pin_names, extra_terminals, constants, tie_nets: as in `Circuit`.
        supply_net_count: the number of power and ground nets in NETS.
    """

    def __init__(
        self,
        builder: DesignBuilder,
        masters: Mapping[str, Master],
        omitted_components: Collection[str],
        ports: Mapping[str, tuple[int | None, PinDirection]],
    ) -> None:
        self.builder = builder
        self.masters = masters
        self.omitted_components = omitted_components
        self.ports = ports
        self.ports_by_net: dict[str, dict[str, None]] = defaultdict(dict)
        self.pin_names: list[str] = []
        self.extra_terminals: dict[str, list[Terminal]] = defaultdict(list)
        self.constants: dict[str, int] = {}
        self.tie_nets: set[str] = set()
        self.supply_net_count = 0
        self._find_components = cache(self._list_components_with_pin)

    def read_net(self, statement: str) -> None:
        """Read `statement`, a record of NETS."""
        name, body = [*statement.split(None, 2), ""][1:3]
        unlisted_ports = self.ports_by_net.pop(name, {})
        use = _read_use(body)
        if use in _SUPPLY_VALUES:
            self.supply_net_count += 1
            self._read_unrouted_net(name, body)
            return
        if use == "TIEOFF":
            self.tie_nets.add(name)
        self.builder.add_net(name)
        for component, pin in _split_connections(name, body):
            if component in self.masters:
                self._connect_component(name, component, pin)
            elif component == "*":
                for matching_component in self._find_components(pin):
                    self._connect_component(name, matching_component, pin)
            elif component.upper() != "PIN":
                raise RecordError(f"unknown component {component[:200]!r} in net {name!r}")
            elif pin not in self.ports:
                raise RecordError(f"unknown pin {pin[:200]!r} in net {name!r}")
            else:
                unlisted_ports.pop(pin, None)
                self._connect_port(name, pin)
        for port in unlisted_ports:
            self._connect_port(name, port)
        if weight := _WEIGHT.search(body):
            self.builder.net_weight[-1] = parse_non_negative(weight[1])

    def read_remaining_nets(self, text: DefText) -> None:
        """Add the nets that only IO pins name, and read the SPECIALNETS of `text`."""
        for name, ports in list(self.ports_by_net.items()):
            if len(ports) > 1:
                self.read_net(f"- {name}")
            else:
                self.extra_terminals[name] += [Terminal(None, port) for port in ports]
        start, end = text.sections.get("SPECIALNETS", (0, 0))
        for match in _SPECIAL_NET.finditer(blank_comments(text.text[start:end])):
            text.cursor.position = start + match.start(1)
            self._read_unrouted_net(match[1], match[2])

    def _read_unrouted_net(self, name: str, body: str) -> None:
        """Record the signal pins in `body` of the supply or special net `name`, for timing only."""
        use = _read_use(body)
        if use in _SUPPLY_VALUES:
            self.constants[name] = _SUPPLY_VALUES[use]
        for component, pin in _split_connections(name, body):
            if component == "*":
                components = self._find_components(pin, include_supplies=False)
            elif component in self.masters:
                components = [component]
            else:
                components = []
                if component.upper() == "PIN" and pin in self.ports:
                    self.extra_terminals[name].append(Terminal(None, pin))
            for matching_component in components:
                master = self.masters[matching_component]
                lef_pin = master.find_pin(pin)
                if lef_pin and lef_pin not in master.supply_pins:
                    self.extra_terminals[name].append(Terminal(matching_component, lef_pin))

    def _list_components_with_pin(self, pin: str, include_supplies: bool = True) -> list[str]:
        """Return the components that have `pin`; as a supply pin only if `include_supplies`."""
        return [
            component
            for component, master in self.masters.items()
            if pin in master.pins and (include_supplies or pin not in master.supply_pins)
        ]

    def _connect_component(self, net: str, component: str, pin: str) -> None:
        """Add `pin` of `component` to the current net, whose name is `net`."""
        master = self.masters[component]
        lef_pin = master.find_pin(pin)
        if lef_pin is None:
            raise RecordError(f"the master {master.name!r} of {component!r} has no pin {pin!r}")
        if component in self.omitted_components:
            self.extra_terminals[net].append(Terminal(component, lef_pin))
        else:
            self.builder.add_pin(self.builder.index[component], *master.pins[lef_pin])
            self.pin_names.append(sys.intern(lef_pin))

    def _connect_port(self, net: str, port: str) -> None:
        """Add the IO pin `port` to the current net, whose name is `net`."""
        node, direction = self.ports[port]
        if node is None:
            self.extra_terminals[net].append(Terminal(None, port))
        else:
            self.builder.add_pin(node, direction=direction)
            self.pin_names.append(port)


def _read_use(body: str) -> str:
    """Return the uppercase USE in `body`, the text of a net. The default is SIGNAL."""
    match = _USE.search(body)
    return match[1].upper() if match else "SIGNAL"


def _split_connections(net: str, body: str) -> Iterator[tuple[str, str]]:
    """Yield each (component, pin) at the start of `body`, the text after the name of `net`."""
    position = 0
    for match in _CONNECTION.finditer(body + " +"):
        if body[position : match.start()].strip():
            raise RecordError(f"net {net!r} has a connection that is not ( component pin )")
        if not match[1]:
            return
        position = match.end()
        yield match[1], match[2]
