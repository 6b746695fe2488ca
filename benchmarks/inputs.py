"""Generated benchmark designs, and their files in every format that chipplace reads."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

import chipplace_env as cp

SOC_SEED = 777
DATABASE_UNITS_PER_MICRON = 1000
QAPLIB_SIDE_EXPONENT = 0.35  # The instance's grid has macro_count ** this cells per side.
GATES_PER_NET = 3  # in expectation
FLAT_MACRO_COUNT = 500
FLAT_ROW_HEIGHT = 12
FLAT_MACRO_HEIGHT = 120
FLAT_CANVAS_AREA_PER_NODE = 200
TOY_CHIP_HALF_SIDE = 60  # microns
TOY_CHIP_MARGIN = 4  # microns, from the origin to the core


class Pin(NamedTuple):
    """A pin's index in its design, its node, and its offset from that node's center."""

    pin_index: int
    node: int
    node_name: str
    dx: float
    dy: float


def generate_soc_with_clock(macro_count, cluster_count, clock_pin_count):
    """Generate a `soc` of `macro_count` and `cluster_count`, plus a net of `clock_pin_count`."""
    design = cp.generators.soc(
        macro_count, SOC_SEED, utilisation=0.5, ports=macro_count // 4, clusters=cluster_count
    )
    rng = np.random.default_rng(0)
    clock_nodes = rng.integers(macro_count, size=clock_pin_count)
    clock_offsets = rng.uniform(-5, 5, (clock_pin_count, 2)).round(1)
    return design.with_netlist(
        net_names=(*design.net_names, "clock"),
        net_start=np.append(design.net_start, design.net_start[-1] + clock_pin_count),
        net_weight=np.append(design.net_weight, 1),
        pin_node=np.append(design.pin_node, clock_nodes),
        pin_offset=np.vstack([design.pin_offset, clock_offsets]),
    )


def _list_nets(design):
    """Return a list of Pins for each net of `design`."""
    pins = [
        Pin(index, node, design.names[node], *offset)
        for index, (node, offset) in enumerate(zip(design.pin_node, design.pin_offset, strict=True))
    ]
    return [pins[start:end] for start, end in pairwise(design.net_start)]


def _write_bookshelf(placement, directory):
    """Write `placement` to `directory` as Bookshelf; return the arguments of `load_design`."""
    design = placement.design
    node_lines = [
        f"{name} {width} {height} {'terminal' if is_fixed else ''}\n"
        for name, (width, height), is_fixed in zip(
            design.names, design.size, design.fixed, strict=True
        )
    ]
    (directory / "design.nodes").write_text("".join(node_lines))
    net_lines = []
    for net in _list_nets(design):
        net_lines.append(f"NetDegree : {len(net)}\n")
        net_lines += [f"{pin.node_name} B : {pin.dx} {pin.dy}\n" for pin in net]
    (directory / "design.nets").write_text("".join(net_lines))
    placement.save(directory / "design.pl")
    return {"design": directory / "design.nodes"}


def _format_protobuf_node(name, sinks=(), **attributes):
    """Return the Circuit Training node `name` that drives `sinks` and has `attributes`."""
    fields = [f'input: "{sink}"' for sink in sinks]
    for key, value in attributes.items():
        value_field = f'placeholder: "{value}"' if isinstance(value, str) else f"f: {value}"
        fields.append(f'attr {{\n key: "{key}"\n value {{\n {value_field}\n }}\n}}')
    return f'node {{\nname: "{name}"\n' + "\n".join(fields) + "\n}\n"


def _write_circuit_training(placement, directory):
    """Write `placement` to `directory` as protobuf text; return the arguments of `load_design`."""
    design = placement.design
    records = ["# FP bbox: {{{} {} {} {}}}\n".format(*design.canvas)]
    for name, (width, height), (x, y) in zip(
        design.names, design.size, placement.centre, strict=True
    ):
        node_type = "MACRO" if width else "PORT"
        records.append(
            _format_protobuf_node(name, type=node_type, width=width, height=height, x=x, y=y)
        )
    for net in _list_nets(design):
        for pin in net:
            sinks = [f"pin{sink.pin_index}" for sink in net[1:]] if pin is net[0] else []
            records.append(
                _format_protobuf_node(
                    f"pin{pin.pin_index}",
                    sinks,
                    type="MACRO_PIN",
                    macro_name=pin.node_name,
                    x_offset=pin.dx,
                    y_offset=pin.dy,
                )
            )
    (directory / "design.pb.txt").write_text("".join(records))
    return {"design": directory / "design.pb.txt"}


def _format_lef(design):
    """Return a LEF with the master M<index> for each macro of `design`."""
    pin_texts = {node: [] for node in range(len(design.names))}
    for net in _list_nets(design):
        for pin in net:
            x, y = design.size[pin.node] / 2 + (pin.dx, pin.dy)
            name = f"p{pin.pin_index}"
            pin_texts[pin.node].append(
                f"PIN {name}\nPORT\nLAYER m1 ;\nRECT {x} {y} {x} {y} ;\nEND\nEND {name}\n"
            )
    return "".join(
        f"MACRO M{node}\nCLASS BLOCK ;\nSIZE {width} BY {height} ;\n"
        f"{''.join(pin_texts[node])}END M{node}\n"
        for node, (width, height) in enumerate(design.size[: len(design.macros)])
    )


def _format_def(placement):
    """Return a DEF of `placement`, whose nodes must be macros followed by ports."""
    design = placement.design
    macro_count = len(design.macros)
    corners = (placement.corner * DATABASE_UNITS_PER_MICRON).round().astype(int)
    locations = [f"+ PLACED ( {x} {y} ) N ;" for x, y in corners]

    def format_connection(pin):
        if pin.node < macro_count:
            return f"( {pin.node_name} p{pin.pin_index} )"
        return f"( PIN {pin.node_name} )"

    sections = {
        "COMPONENTS": [f"- {design.names[i]} M{i} {locations[i]}" for i in range(macro_count)],
        "PINS": [f"- {design.names[i]} {locations[i]}" for i in range(macro_count, len(locations))],
        "NETS": [
            f"- n{i} {' '.join(map(format_connection, net))} ;"
            for i, net in enumerate(_list_nets(design))
        ],
    }
    lines = [
        f"UNITS DISTANCE MICRONS {DATABASE_UNITS_PER_MICRON} ;",
        "DIEAREA ( 0 0 ) ( {:.0f} {:.0f} ) ;".format(*design.extent * DATABASE_UNITS_PER_MICRON),
    ]
    for section, records in sections.items():
        lines += [f"{section} {len(records)} ;", *records, f"END {section}"]
    return "\n".join([*lines, "END DESIGN\n"])


def _write_lefdef(placement, directory):
    """Write `placement` to `directory` as LEF and DEF; return the arguments of `load_design`."""
    (directory / "design.lef").write_text(_format_lef(placement.design))
    (directory / "design.def").write_text(_format_def(placement))
    return {"design": directory / "design.def", "lef": directory / "design.lef"}


def _write_qaplib(rng, macro_count, directory):
    """Write to `directory` an instance that scales with `macro_count`, with flows from `rng`."""
    side = int(macro_count**QAPLIB_SIDE_EXPONENT)
    facility_count = side**2
    cells = np.argwhere(np.ones((side, side)))
    distance = np.abs(cells[:, None] - cells).sum(2)
    flow = rng.integers(5, size=(facility_count, facility_count))
    path = directory / "design.dat"
    np.savetxt(path, np.vstack([distance, flow]), "%d", header=str(facility_count), comments="")
    return {"design": path}


def _write_gate_matrix(rng, macro_count, directory):
    """Write to `directory` a square gate matrix from `rng`, with `macro_count` / 4 gates."""
    gate_count = macro_count // 4
    matrix = rng.random((gate_count, gate_count)) < 4 * GATES_PER_NET / macro_count
    path = directory / "design.gatematrix"
    np.savetxt(path, matrix, "%d", header=f"{gate_count} {gate_count}", comments="")
    return {"design": path}


def write_all_formats(placement, directory):
    """Write `placement` to `directory` in each format; QAPLIB and gate matrix files are random.

    Returns:
        By format name, the arguments of `load_design` and the format's placement extensions.
    """
    rng = np.random.default_rng(0)
    macro_count = len(placement.design.macros)
    return {
        "Bookshelf": (_write_bookshelf(placement, directory), [".pl"]),
        "Circuit Training": (_write_circuit_training(placement, directory), [".plc"]),
        "LEF/DEF": (_write_lefdef(placement, directory), [".def", ".tcl"]),
        "QAPLIB": (_write_qaplib(rng, macro_count, directory), []),
        "gate matrix": (_write_gate_matrix(rng, macro_count, directory), []),
    }


def write_flat_bookshelf(node_count, directory, rng):
    """Write a flat design of `node_count` nodes to `directory`, and return its `.nodes` path.

    All but 500 nodes are cells. There is one net per node, from `rng`, of four pins on average.
    """
    side = int((node_count * FLAT_CANVAS_AREA_PER_NODE) ** 0.5)
    with (directory / "flat.nodes").open("w") as nodes_file:
        nodes_file.writelines(
            f"o{i} {8 + i % 9} {FLAT_ROW_HEIGHT if i >= FLAT_MACRO_COUNT else FLAT_MACRO_HEIGHT}\n"
            for i in range(node_count)
        )
    with (directory / "flat.pl").open("w") as pl_file:
        pl_file.writelines(f"o{i} {i % side} 0 : N\n" for i in range(node_count))
    degrees_and_strides = rng.integers((2, 1), (7, 60), (node_count, 2)).tolist()
    with (directory / "flat.nets").open("w") as nets_file:
        for net, (degree, stride) in enumerate(degrees_and_strides):
            nets_file.write(f"NetDegree : {degree} n{net}\n")
            nets_file.writelines(
                f"o{(net + pin * stride) % node_count} I : 0.5 -3\n" for pin in range(degree)
            )
    rows = (
        f"CoreRow Horizontal\nCoordinate : {y}\nHeight : {FLAT_ROW_HEIGHT}\n"
        f"SubrowOrigin : 0 NumSites : {side}\nEnd\n"
        for y in range(0, side, FLAT_ROW_HEIGHT)
    )
    (directory / "flat.scl").write_text("".join(rows))
    return directory / "flat.nodes"


def write_toy_chip_pipeline(copy_count, directory):
    """Write a chain of `copy_count` toy chips, of 1,248 cells and six RAMs each, to `directory`.

    Returns:
        The arguments of `load_design`.
    """
    options = cp.generators.write_toy_chip(directory)
    buses = ["in", *(f"b{i}" for i in range(1, copy_count)), "out"]
    lines = ["module chips (clock, in, out);", "input clock; input [15:0] in; output [15:0] out;"]
    lines += [f"wire [15:0] {bus};" for bus in buses[1:-1]]
    lines += [f"toy t{i} (clock, {buses[i]}, {buses[i + 1]});" for i in range(copy_count)]
    verilog_path = directory / "chips.v"
    verilog_path.write_text(options["design"].read_text() + "\n".join(lines) + "\nendmodule\n")
    core_end = TOY_CHIP_MARGIN + 2 * round(TOY_CHIP_HALF_SIDE * copy_count**0.5)
    canvas = TOY_CHIP_MARGIN, TOY_CHIP_MARGIN, core_end, core_end
    return options | {"design": verilog_path, "canvas": canvas}
