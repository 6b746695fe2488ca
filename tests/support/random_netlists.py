"""Random hierarchical netlists, and their slack by brute force.

The wires have no resistance, so a gate's delay is its arc's base delay plus `DELAY_PER_FEMTOFARAD`
times the capacitance of its net. Every input pin has 1 fF.
"""

import itertools
import re
from dataclasses import dataclass, field

DELAY_PER_FEMTOFARAD, WIRE_CAPACITANCE, CLOCK_PERIOD = 0.01, 0.2, 0.25
# Each master's input port, as its bits from left to right. All have the output Y.
MASTER_INPUTS = {
    "INV": {"A": ["A"]},
    "NAND": {"A": ["A"], "B": ["B"]},
    "UP": {"D": ["D[0]", "D[1]", "D[2]"]},
    "DOWN": {"D": ["D[2]", "D[1]", "D[0]"]},
}
BASE_DELAYS = {"A": 0.1, "B": 0.13, "D[0]": 0.05, "D[1]": 0.3, "D[2]": 0.7}
ESCAPED_NAMES = [
    *("a/b", "x[0]", "p.q", "$abc$1", "w\\z", "wire", "PIN", "f(0)", "+x", "7", "1e5"),
    *('#;"*', "{k}", "a:b", "m[1].n[2]", "-", "u/v[3]", "it's"),
]


def format_lef():
    def format_master(name, pins):
        text = f"MACRO {name}\nCLASS CORE ;\nSIZE 2 BY 2 ;\nSYMMETRY X Y ;\n"
        for index, pin in enumerate([*pins, "Y"]):
            shape = f"LAYER m1 ; RECT {0.4 * index:g} 0.9 {0.4 * index + 0.1:g} 1 ;"
            direction = "OUTPUT" if pin == "Y" else "INPUT"
            text += f"PIN {pin}\nDIRECTION {direction} ;\nPORT {shape} END\nEND {pin}\n"
        return f"{text}END {name}\n"

    technology = "".join(
        f"LAYER m{k}\nTYPE ROUTING ;\nDIRECTION {direction} ;\nPITCH 0.2 ;\nWIDTH 0.1 ;\nEND m{k}\n"
        for k, direction in enumerate(["HORIZONTAL", "VERTICAL"] * 2, 1)
    )
    technology += "SITE core\nCLASS CORE ;\nSIZE 0.2 BY 2 ;\nEND core\n"
    masters = (format_master(name, sorted(list_input_pins(name))) for name in MASTER_INPUTS)
    return technology, "".join(masters)


def list_input_pins(master):
    return [pin for bits in MASTER_INPUTS[master].values() for pin in bits]


def format_liberty(masters, time_unit="1ns"):
    """Return a library of `masters`. The delays are the same for a `time_unit` of 1ns or 1ps."""
    scale = {"1ns": 1, "1ps": 1000}[time_unit]
    text = f"library (of_{'_'.join(masters)}) {{\ndelay_model : table_lookup;\n"
    text += f'time_unit : "{time_unit}";\ncapacitive_load_unit (1, ff);\n'
    thresholds = {"input": 50, "output": 50, "slew_lower": 20, "slew_upper": 80}
    for (name, percent), edge in itertools.product(thresholds.items(), ("rise", "fall")):
        text += f"{name}_threshold_pct_{edge} : {percent};\n"
    text += "lu_table_template (load) { variable_1 : total_output_net_capacitance;\n"
    text += 'index_1 ("0, 1000"); }\n'
    for master in masters:
        text += f"cell ({master}) {{\n"
        for port, bits in MASTER_INPUTS[master].items():
            group = f"pin ({port}) {{"
            if len(bits) > 1:
                bounds = f"bit_from : {bits[0][2]}; bit_to : {bits[-1][2]};"
                text += f"type (bits) {{ base_type : array; bit_width : 3; {bounds} }}\n"
                group = f"bus ({port}) {{ bus_type : bits;"
            text += f"{group} direction : input; capacitance : 1; }}\n"
        function = {"INV": 'function : "!A";', "NAND": 'function : "!(A&B)";'}.get(master, "")
        text += f"pin (Y) {{ direction : output; {function}\n"
        for pin in list_input_pins(master):
            text += f'timing () {{ related_pin : "{pin}"; timing_sense : negative_unate;\n'
            delays = BASE_DELAYS[pin], BASE_DELAYS[pin] + 1000 * DELAY_PER_FEMTOFARAD
            for edge in ("rise", "fall"):
                for table, values in ((f"cell_{edge}", delays), (f"{edge}_transition", (0.01, 20))):
                    listed = ", ".join(f"{scale * value:g}" for value in values)
                    text += f'{table} (load) {{ values ("{listed}"); }}\n'
            text += "}\n"
        text += "} }\n"
    return text + "}\n"


@dataclass
class Module:
    """A bit is (wire, index or None), or the constant 0 or 1."""

    name: str
    wires: dict = field(default_factory=dict)  # each one's direction or "wire", and its indices
    # (type, name, connections) in topological order. The type is "assign", a master or a Module.
    statements: list = field(default_factory=list)

    def list_bits(self, wire):
        return [(wire, index) for index in self.wires[wire][1]]

    def list_ports(self, direction):
        return [wire for wire, (declaration, _) in self.wires.items() if declaration == direction]


def make_modules(rng, child_count=3, top_escaped_names=ESCAPED_NAMES):
    """Return modules that instantiate only earlier ones. The last is the top."""
    modules = []
    for index in range(child_count):
        name = rng.choice(["m", "$paramod\\m/"]) + str(index)
        modules.append(_make_module(rng, name, modules, ESCAPED_NAMES))
    return [*modules, _make_module(rng, "top", modules, top_escaped_names)]


def _make_module(rng, name, children, escaped_names):
    module = Module(name)
    escaped_names = rng.sample(escaped_names, len(escaped_names))
    counter = itertools.count()

    def draw_name():
        is_escaped = escaped_names and rng.random() < 0.4
        return escaped_names.pop() if is_escaped else f"{rng.choice('abnz')}{next(counter)}"

    def add_wire(declaration, width):
        low = rng.choice([0, 0, 3])
        indices = list(range(low, low + width))[:: rng.choice([1, -1])]
        wire = draw_name()
        is_scalar = width == 1 and rng.random() < 0.8
        module.wires[wire] = declaration, [None] if is_scalar else indices
        return module.list_bits(wire)

    def draw_sources(count):
        return [rng.randrange(2) if rng.random() < 0.07 else rng.choice(bits) for _ in range(count)]

    bits = [bit for _ in range(rng.randint(1, 3)) for bit in add_wire("input", rng.randint(1, 3))]
    statement_types = [
        *children[-1:],
        *rng.choices([*MASTER_INPUTS, "assign", *children], k=4),
        "INV",
    ]
    for statement_type in statement_types:
        if statement_type == "assign":
            width = rng.randint(1, 2)
            inputs, outputs = {"source": width}, {"target": width}
        elif isinstance(statement_type, Module):
            inputs, outputs = (
                {
                    port: len(statement_type.list_bits(port))
                    for port in statement_type.list_ports(direction)
                }
                for direction in ("input", "output")
            )
        else:
            inputs = {port: len(pins) for port, pins in MASTER_INPUTS[statement_type].items()}
            outputs = {"Y": 1}
        connections = {port: draw_sources(width) for port, width in inputs.items()}
        for port, width in outputs.items():
            connections[port] = add_wire(rng.choice(["wire", "wire", "output"]), width)
            bits += connections[port]
        module.statements.append((statement_type, draw_name(), connections))
    # One output may repeat an input, so that a net leaves the module twice.
    sources = [bits[-1], *draw_sources(2)]
    module.statements.append(("assign", "", {"source": sources, "target": add_wire("output", 3)}))
    # No constant can block this path.
    connections = {"A": bits[:1], "Y": add_wire("output", 1)}
    module.statements.append(("INV", draw_name(), connections))
    return module


def format_verilog(rng, modules, is_basic_syntax):
    """Return `modules` as every OpenSTA reads them if `is_basic_syntax`, else as Yosys may."""

    def format_name(name):
        is_simple = re.fullmatch(r"[abnzm]\d+|[A-Z]|top|INV|NAND|UP|DOWN", name)
        return name if is_simple else f"\\{name} "

    def format_bits(bits):
        texts = [
            f"1'{'b' if is_basic_syntax else rng.choice('bhd')}{bit}"
            if bit in (0, 1)
            else format_name(bit[0]) + ("" if bit[1] is None else f"[{bit[1]}]")
            for bit in bits
        ]
        if not is_basic_syntax and len(bits) > 1 and len(set(bits)) == 1:
            return f"{{{len(bits)}{{{texts[0]}}}}}"
        return texts[0] if len(texts) == 1 else f"{{ {', '.join(texts)} }}"

    texts = []
    for module in rng.sample(modules, len(modules)):
        ports = module.list_ports("input") + module.list_ports("output")
        lines = [f"module {format_name(module.name)} ({', '.join(map(format_name, ports))});"]
        for wire, (declaration, indices) in module.wires.items():
            bounds = "" if indices == [None] else f"[{indices[0]}:{indices[-1]}]"
            signed = "" if is_basic_syntax else rng.choice(["", "signed"])
            lines.append(f"{declaration} {signed} {bounds} {format_name(wire)};")
        for statement_type, name, connections in rng.sample(
            module.statements, len(module.statements)
        ):
            if statement_type == "assign":
                pairs = [(connections["target"], connections["source"])]
                if is_basic_syntax:
                    pairs = [([a], [b]) for a, b in zip(*pairs[0], strict=True)]
                lines += [f"assign {format_bits(a)} = {format_bits(b)};" for a, b in pairs]
                continue
            listed = [f".{format_name(p)}({format_bits(bits)})" for p, bits in connections.items()]
            attribute = "" if is_basic_syntax else '(* src = "top.v:1.2-3.4", keep = 32\'d1 *) '
            type_name = format_name(getattr(statement_type, "name", statement_type))
            lines.append(f"{attribute}{type_name} {format_name(name)} ({', '.join(listed)});")
        texts.append("\n".join([*lines, "endmodule\n"]))
    return "".join(texts)


@dataclass(eq=False)
class Net:
    """`driver` is the DEF's name of a component, or None for an input of the chip."""

    driver: str | None = None
    master: str | None = None
    inputs: dict = field(default_factory=dict)  # the driver's: by pin, a Net or a constant
    load_count: int = 0


def elaborate_module(module, inputs=None, prefix=""):
    """Return the Net or constant on each output bit of `module`, given those on its `inputs`."""
    values = {0: 0, 1: 1}
    for port in module.list_ports("input"):
        values |= {bit: inputs[bit] if inputs else Net() for bit in module.list_bits(port)}
    for statement_type, name, connections in module.statements:
        path = prefix + re.sub(r'[\\/\[\]#";*]|^[-+]', r"\\\g<0>", name)
        if statement_type == "assign":
            results = zip(
                connections["target"], map(values.get, connections["source"]), strict=True
            )
        elif isinstance(statement_type, Module):
            outer_bits = {
                inner: outer
                for port, bits in connections.items()
                for inner, outer in zip(statement_type.list_bits(port), bits, strict=True)
            }
            child_inputs = {inner: values.get(outer) for inner, outer in outer_bits.items()}
            outputs = elaborate_module(statement_type, child_inputs, f"{path}/")
            results = [(outer_bits[inner], value) for inner, value in outputs.items()]
        else:
            sources = [
                values[bit] for port in MASTER_INPUTS[statement_type] for bit in connections[port]
            ]
            for source in sources:
                if isinstance(source, Net):
                    source.load_count += 1
            pins = dict(zip(list_input_pins(statement_type), sources, strict=True))
            results = [
                (connections["Y"][0], Net("\\PIN" if path == "PIN" else path, statement_type, pins))
            ]
        values |= dict(results)
    return {bit: values[bit] for p in module.list_ports("output") for bit in module.list_bits(p)}


def compute_slacks(top, wire_lengths):
    """Return the slack of each constrained output. `wire_lengths` are microns, by driver."""
    states = {0: (0, None), 1: (1, None)}

    def get_state(net):
        """Return the constant value of `net` and its arrival time. Either may be None."""
        if net not in states:
            states[net] = compute_state(net) if net.driver else (None, 0.0)
        return states[net]

    def compute_state(net):
        inputs = {pin: get_state(source) for pin, source in net.inputs.items()}
        values = [value for value, _ in inputs.values()]
        if net.master in ("INV", "NAND") and (0 in values or None not in values):
            return int(0 in values), None
        load = net.load_count + WIRE_CAPACITANCE * wire_lengths[net.driver]
        arrivals = [
            time + BASE_DELAYS[pin] for pin, (_, time) in inputs.items() if time is not None
        ]
        return None, max(arrivals) + DELAY_PER_FEMTOFARAD * load if arrivals else None

    arrivals = [get_state(net)[1] for net in elaborate_module(top).values()]
    return [CLOCK_PERIOD - arrival for arrival in arrivals if arrival is not None]
