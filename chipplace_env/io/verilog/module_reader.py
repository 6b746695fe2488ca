"""One module of a gate-level netlist, from slang's syntax tree: wires, assigns and instances."""

import re
from array import array
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pyslang.syntax import SyntaxKind

from ...core import limits
from ...core.hierarchical_names import escape_identifier, make_index_range

# Constant bits. They are negative, to distinguish them from the bit indices of wires.
ZERO, ONE, HIGH_IMPEDANCE = -1, -2, -3
_MAX_BUS_WIDTH = 2**20  # in bits, for a wire or an expression
_BITS_PER_DIGIT = {"b": 1, "o": 3, "h": 4}
_UNSIZED_WIDTH = 32  # bits in a literal that has no size
_SUPPLY_NET_TYPES = {"supply0": ZERO, "supply1": ONE}
_IGNORED_MEMBERS = {
    "SpecifyBlock",
    "ParameterDeclarationStatement",
    "DefParam",
    "EmptyMember",
    "TimeUnitsDeclaration",
}
_TRANSPARENT_EXPRESSIONS = (
    SyntaxKind.SimplePropertyExpr,
    SyntaxKind.SimpleSequenceExpr,
    SyntaxKind.ParenthesizedExpression,
)
Bits = Sequence[int]  # from the left of a range to its right


class NetlistError(Exception):
    """An error `message` about the syntax node `node`. The parser adds the file and the line."""

    def __init__(self, node: Any, message: str) -> None:
        self.location = node.sourceRange.start
        self.message = message


class Wire(NamedTuple):
    """The module-level `bits` of a wire, and its declared `indices`; None for a scalar."""

    bits: range
    indices: range | None


class Instance(NamedTuple):
    """An instance of `module_name`. Each connection has a port's name or position, and its bits."""

    name: str
    module_name: str
    connections: list[tuple[str | int, Bits]]
    node: Any


class Module:
    """A parsed module. The bits of its wires are numbered from 0, in order of declaration.

    Args:
        node: its declaration.
        is_master: whether the LEF defines it. Then only its ports are read.
        previous_bit_count: the `expression_bit_count` of the module before it in the file.

    Attributes:
        name: the module's identifier.
        bit_count: the total width of its wires.
        expression_bit_count: the bits allocated for expressions in the file so far.
        wires: by identifier, including ports and implicit wires.
        directions: by port: "input", "output" or "inout".
        ports: the port identifiers, in order of declaration.
        assigns: (target bits, source bits) of each continuous assignment.
        instances: by name, in the standard spelling.
    """

    def __init__(self, node: Any, is_master: bool, previous_bit_count: int = 0) -> None:
        self.node = node
        self.name = node.header.name.valueText
        self.bit_count = 0
        self.expression_bit_count = previous_bit_count
        self.wires: dict[str, Wire] = {}
        self.directions: dict[str, str] = {}
        self.assigns: list[tuple[Bits, Bits]] = []
        self.instances: dict[str, Instance] = {}
        self._ansi_header: Any = None
        # slang's lists alternate items and separators, hence `[::2]` throughout this module.
        port_nodes = list(node.header.ports.ports)[::2] if node.header.ports else []
        self.ports = [
            self._read_port(port) for port in port_nodes if port.kind.name != "EmptyNonAnsiPort"
        ]
        statements = [
            statement
            for member in node.members
            for statement in self._declare_member(member, is_master)
        ]
        if undeclared_ports := [port for port in self.ports if port not in self.directions]:
            raise NetlistError(node.header, f"port {undeclared_ports[0]!r} has no direction")
        for statement in statements:
            self._read_statement(statement)

    def list_bit_names(self) -> list[str]:
        """Return the name of each bit, in the standard spelling."""
        names = []
        for identifier, (_, indices) in self.wires.items():
            name = escape_identifier(identifier)
            names += [name] if indices is None else [f"{name}[{index}]" for index in indices]
        return names

    def get_port_name(self, port: str | int, node: Any) -> str:
        """Return the name of `port`, a name or a position in a connection of instance `node`."""
        if isinstance(port, int):
            if port >= len(self.ports):
                raise NetlistError(
                    node,
                    f"too many ordered connections: module {self.name!r} has "
                    f"{len(self.ports)} ports, got at least {port + 1}",
                )
            return self.ports[port]
        if port not in self.directions:
            raise NetlistError(node, f"module {self.name!r} has no port {port!r}")
        return port

    def _declare_member(self, member: Any, is_master: bool) -> Iterator[Any]:
        """Declare the wires of `member`, and yield the statements that connect them.

        If `is_master` is true, everything but port declarations is ignored.
        """
        kind = member.kind.name
        if kind == "PortDeclaration":
            for declarator in member.declarators[::2]:
                name = self._declare_wire(declarator, member.header.dataType)
                self.directions[name] = member.header.direction.valueText
        elif is_master or kind in _IGNORED_MEMBERS:
            return
        elif kind in ("NetDeclaration", "DataDeclaration"):
            net_type = member.netType.valueText if kind == "NetDeclaration" else ""
            supply = _SUPPLY_NET_TYPES.get(net_type)
            for declarator in member.declarators[::2]:
                bits = self.wires[self._declare_wire(declarator, member.type)].bits
                if supply:
                    self._add_assign(declarator, bits, array("i", [supply]) * len(bits))
                elif declarator.initializer:
                    yield declarator
        elif kind in ("HierarchyInstantiation", "ContinuousAssign"):
            yield member
        else:
            keyword = str(member.getFirstToken().valueText)
            raise NetlistError(
                member, f"{keyword!r} is not allowed in a gate-level netlist: synthesize it first"
            )

    def _read_port(self, port: Any) -> str:
        """Return the name of the header's syntax node `port`, and declare it if in ANSI style."""
        if port.kind.name == "ImplicitNonAnsiPort" and port.expr.kind.name == "PortReference":
            return port.expr.name.valueText
        if port.kind.name != "ImplicitAnsiPort":
            raise NetlistError(port, f"port {_format_excerpt(port)} is not a simple identifier")
        if port.header.direction.valueText:  # Otherwise it inherits the previous port's header.
            self._ansi_header = port.header
        elif self._ansi_header is None:
            raise NetlistError(port, f"port {_format_excerpt(port)} has no direction")
        name = self._declare_wire(port.declarator, self._ansi_header.dataType)
        self.directions[name] = self._ansi_header.direction.valueText
        return name

    def _declare_wire(self, declarator: Any, data_type: Any) -> str:
        """Add the wire `declarator`, with the range of `data_type`, if new. Return its name."""
        name = declarator.name.valueText
        dimensions = getattr(data_type, "dimensions", ())
        if len(dimensions) > 1 or len(declarator.dimensions):
            raise NetlistError(
                declarator, f"{name!r} is an array; only scalars and buses are allowed"
            )
        if name not in self.wires:
            indices = None
            if dimensions:
                selector = getattr(dimensions[0].specifier, "selector", None)
                indices = _read_indices(dimensions[0], selector)
            self._add_wire(name, indices)
        return name

    def _add_wire(self, name: str, indices: range | None) -> None:
        """Allocate bits for the wire `name`: one for each of `indices`, or one if that is None."""
        first_bit = self.bit_count
        self.bit_count += 1 if indices is None else len(indices)
        self.wires[name] = Wire(range(first_bit, self.bit_count), indices)

    def _read_bits(self, node: Any, depth: int = 0) -> Bits:
        """Return the bits of the expression `node`, which lies inside `depth` concatenations."""
        while (kind := node.kind) in _TRANSPARENT_EXPRESSIONS:
            node = node.expression if kind == SyntaxKind.ParenthesizedExpression else node.expr
        if kind == SyntaxKind.IdentifierName:
            name = node.identifier.valueText
            if name not in self.wires:
                self._add_wire(name, None)
            return self.wires[name].bits
        if kind == SyntaxKind.IdentifierSelectName:
            return self._read_selection(node)
        _check_limit(node, limits.NESTING_DEPTH, depth)
        bits = array("i")
        if kind == SyntaxKind.ConcatenationExpression:
            for part in node.expressions[::2]:
                part_bits = self._read_bits(part, depth + 1)
                self._count_bits(node, len(bits) + len(part_bits), len(part_bits))
                bits.extend(part_bits)
        elif kind == SyntaxKind.MultipleConcatenationExpression:
            bits.extend(self._read_bits(node.concatenation, depth + 1))
            repeat_count = _read_integer(node.expression)
            self._count_bits(node, len(bits) * repeat_count, len(bits) * repeat_count)
            bits *= repeat_count
        elif kind == SyntaxKind.IntegerVectorExpression:
            width = int(node.size.valueText.replace("_", "") or _UNSIZED_WIDTH)
            self._count_bits(node, width, width)
            bits.extend(_read_constant(node.base.rawText[-1], node.value.rawText, width))
        elif kind == SyntaxKind.IntegerLiteralExpression:
            bits.extend(_read_constant("d", node.literal.rawText, _UNSIZED_WIDTH))
        elif kind == SyntaxKind.UnbasedUnsizedLiteralExpression:
            bits.extend(_read_constant("b", node.literal.rawText[-1], 1))
        else:
            raise NetlistError(
                node, f"{_format_excerpt(node)} is logic, not a wire: synthesize it first"
            )
        return bits

    def _read_selection(self, node: Any) -> range:
        """Return the bits of `node`, a bit-select or part-select of a wire."""
        name = node.identifier.valueText
        bits, indices = self.wires.get(name, (range(0), None))
        if len(node.selectors) > 1:
            raise NetlistError(node, f"{name!r} has several selectors, but is not an array")
        selected = _read_indices(node, node.selectors[0].selector)
        if indices is None or selected[0] not in indices or selected[-1] not in indices:
            raise NetlistError(node, f"{name!r} has no bit {max(selected[0], selected[-1])}")
        first_bit, last_bit = (bits[indices.index(selected[end])] for end in (0, -1))
        return make_index_range(first_bit, last_bit)

    def _count_bits(self, node: Any, width: int, added_count: int) -> None:
        """Check the `width` of expression `node` before `added_count` bits are allocated for it."""
        _check_width(node, width)
        self.expression_bit_count += added_count
        _check_limit(node, limits.WIRE_BIT_COUNT, self.expression_bit_count)

    def _add_assign(self, node: Any, target: Bits, source: Bits) -> None:
        """Record that the syntax node `node` assigns the bits `source` to the bits `target`."""
        self.assigns.append((target, fit_width(node, source, len(target))))

    def _read_statement(self, node: Any) -> None:
        """Read `node`: a declarator with an initializer, an assign, or an instantiation."""
        if node.kind == SyntaxKind.Declarator:
            target = self.wires[node.name.valueText].bits
            self._add_assign(node, target, self._read_bits(node.initializer.expr))
        elif node.kind == SyntaxKind.ContinuousAssign:
            for assignment in node.assignments[::2]:
                target_bits = self._read_bits(assignment.left)
                source_bits = self._read_bits(assignment.right)
                self._add_assign(assignment, target_bits, source_bits)
        else:
            for instance in node.instances[::2]:
                self._read_instance(instance, node.type.valueText)

    def _read_instance(self, node: Any, module_name: str) -> None:
        """Add the instance of `module_name` that the syntax node `node` declares."""
        if node.decl is None or len(node.decl.dimensions):
            raise NetlistError(
                node, f"an instance of {module_name!r} needs a name, and cannot be an array"
            )
        name = escape_identifier(node.decl.name.valueText)
        connections: list[tuple[str | int, Bits]] = []
        for position, connection in enumerate(node.connections[::2]):
            if connection.kind == SyntaxKind.NamedPortConnection:
                expression = connection.expr
                if expression is not None:
                    connections.append((connection.name.valueText, self._read_bits(expression)))
            elif connection.kind == SyntaxKind.OrderedPortConnection:
                connections.append((position, self._read_bits(connection.expr)))
            elif connection.kind != SyntaxKind.EmptyPortConnection:
                raise NetlistError(
                    connection,
                    f"connection {_format_excerpt(connection)} must name its port and its wire",
                )
        if len(dict(connections)) < len(connections):
            raise NetlistError(node, f"instance {name!r} connects one port twice")
        if name in self.instances:
            raise NetlistError(node, f"a second instance is named {name!r}")
        self.instances[name] = Instance(name, module_name, connections, node)


def fit_width(node: Any, bits: Bits, width: int) -> Bits:
    """Return `bits`, which `node` connects to `width` bits. Only a constant is resized."""
    if len(bits) == width:
        return bits
    if max(bits, default=ZERO) >= 0:
        raise NetlistError(node, f"width mismatch: {len(bits)} bits are connected to {width}")
    padding = HIGH_IMPEDANCE if bits and bits[0] == HIGH_IMPEDANCE else ZERO
    return array("i", [padding]) * (width - len(bits)) + array("i", bits[-width:])


def _read_constant(base: str, digits: str, width: int) -> list[int]:
    """Return `width` bits for `digits` in `base` (b, o, d or h). As in OpenSTA, `x` counts as 0."""
    digits = digits.replace("_", "").lower().replace("x", "0").replace("?", "z")
    if digit_width := _BITS_PER_DIGIT.get(base.lower()):
        binary = "".join(
            "z" * digit_width if digit == "z" else f"{int(digit, 16):0{digit_width}b}"
            for digit in digits
        )
    else:
        binary = digits if digits == "z" else f"{int(digits):b}"
    binary = binary.rjust(width, "z" if binary[0] == "z" else "0")[-width:]
    return [{"0": ZERO, "1": ONE, "z": HIGH_IMPEDANCE}[digit] for digit in binary]


def _read_integer(node: Any) -> int:
    """Return the value of `node`, which must be a decimal literal of at most nine digits."""
    text = str(node).split("*/")[-1].strip().replace("_", "")
    if not re.fullmatch(r"-?\d{1,9}", text):
        raise NetlistError(node, f"expected a decimal integer, found {text[:40]!r}")
    return int(text)


def _read_indices(node: Any, selector: Any) -> range:
    """Return the indices of `selector`, `[index]` or `[left:right]`, from left to right.

    `selector` is None if the brackets of the syntax node `node` contain neither.
    """
    if selector is None:
        raise NetlistError(node, f"expected [index] or [left:right], got {_format_excerpt(node)}")
    if selector.kind == SyntaxKind.BitSelect:
        index = _read_integer(selector.expr)
        return make_index_range(index, index)
    if selector.kind != SyntaxKind.SimpleRangeSelect:
        raise NetlistError(
            selector, f"a range must be [left:right], got {_format_excerpt(selector)}"
        )
    indices = make_index_range(_read_integer(selector.left), _read_integer(selector.right))
    _check_width(selector, len(indices))
    return indices


def _check_width(node: Any, width: int) -> None:
    """Raise NetlistError at `node` if `width` exceeds `_MAX_BUS_WIDTH`."""
    if width > _MAX_BUS_WIDTH:
        message = f"{width:,} bits are over the limit: a bus may have at most {_MAX_BUS_WIDTH:,}"
        raise NetlistError(node, message)


def _check_limit(node: Any, limit: str, value: int) -> None:
    """Raise NetlistError at `node` if `value` exceeds `limits.LIMITS[limit]`."""
    if value > limits.LIMITS[limit]:
        raise NetlistError(node, f"{value:,} is over {limits.describe_limit(limit)}")


def _format_excerpt(node: Any) -> str:
    """Return the start of the source text of `node`, quoted for an error message."""
    return repr(str(node).strip()[:40])
