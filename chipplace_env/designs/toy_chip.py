"""A small synthetic chip and its cell library, written as the input files of a real flow."""

from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import ChipplaceError, StrPath, check_count
from ..io.files import write_text

# The netlist.
_BUS_WIDTH = 16  # bits
_STAGE_COUNT = 6
_LOGIC_DEPTH = 12  # gates per stage and bit
_INVERTER_PROBABILITY = 0.3  # Other gates are NANDs.
_CLOCK_PERIOD = 0.8  # nanoseconds

# The layout, in microns. Each cell has its width and input pins here, and the output pin Y.
_CELLS = {"INV": (0.8, ["A"]), "NAND": (1.2, ["A", "B"]), "FLOP": (4.0, ["D", "CK"])}
_CELL_HEIGHT = 2.0
_CELL_PIN_PITCH = 0.4
_CELL_PIN_Y = 0.9
_PIN_WIDTH = 0.2
_PIN_HALF_HEIGHT = 0.05
_RAM_SIZE = 30.0, 20.0
_RAM_CLOCK_PIN_Y = 1.1
_RAM_FIRST_DATA_PIN_Y = 2.1  # Each further bit is one micron higher.
_ROUTING_DIRECTIONS = ("HORIZONTAL", "VERTICAL") * 3  # of the layers m1 to m6
_CANVAS = 4, 4, 124, 124

# The timing library, in nanoseconds. Delays and slews are those at zero load.
_GATE_DELAY = 0.02
_FLOP_DELAY = 0.08
_RAM_DELAY = 0.4
_OUTPUT_SLEW = 0.01
_DELAY_PER_PICOFARAD = 3  # The lookup tables span loads from 0 to 1 pF.
_SLEW_PER_PICOFARAD = 6
_THRESHOLD_PERCENTAGES = {"input": 50, "output": 50, "slew_lower": 20, "slew_upper": 80}
_WIRE_RC = 0.004, 0.15  # kilohms and femtofarads per micron


def write_toy_chip(folder: StrPath, seed: int = 0) -> dict[str, Any]:
    """Write the Verilog, LEF, Liberty and SDC files of a small chip, to try routing and timing.

    The chip is a 16-bit pipeline of six RAMs and 1,248 cells, with a clock period of 0.8 ns. Its
    logic is random and its library is fictitious.

    Args:
        folder: the output directory, which is created if needed.
        seed: the random seed of the logic.

    Returns:
        The keyword arguments that load the chip, for `load_design`, `Problem` or `gym.make`.

    Raises:
        ChipplaceError: if one of the files exists with different content. Nothing is overwritten.
    """
    rng = np.random.default_rng(check_count("seed", seed, minimum=0))
    texts = {
        "design": _generate_verilog(rng),
        "lef": _format_lef(),
        "liberty": _format_liberty(),
        "sdc": _format_sdc(),
    }
    suffixes = {"design": ".v", "lef": ".lef", "liberty": ".lib", "sdc": ".sdc"}
    paths = {key: Path(folder).expanduser() / f"toy{suffix}" for key, suffix in suffixes.items()}
    for key, path in paths.items():
        if path.is_file() and path.read_bytes() != texts[key].encode():
            raise ChipplaceError(
                f"{path} already exists with different content: choose another output directory"
            )
    for key, path in paths.items():
        write_text(path, texts[key])
    return {**paths, "canvas": _CANVAS, "wire_rc": _WIRE_RC}


def _generate_verilog(rng: np.random.Generator) -> str:
    """Return the gate-level netlist, with logic sampled from `rng`.

    Each stage is a RAM, levels of logic, and a register. Some gates also read the previous stage.
    """
    wires: list[str] = []
    instances: list[str] = []

    def add_wire() -> str:
        wires.append(f"w{len(wires)}")
        return wires[-1]

    def add_cell(master: str, *input_nets: str) -> str:
        """Instantiate `master` on `input_nets`, and return its new output net."""
        _, input_pins = _CELLS[master]
        pins = [f".{pin}({net})" for pin, net in zip(input_pins, input_nets, strict=True)]
        output_net = add_wire()
        instances.append(f"{master} u{len(instances)} ({', '.join(pins)}, .Y({output_net}));")
        return output_net

    bus = [f"in[{bit}]" for bit in range(_BUS_WIDTH)]
    for stage in range(_STAGE_COUNT):
        level_nets = [add_wire() for _ in bus]
        pins = [f".D{bit}({bus[bit]}), .Q{bit}({level_nets[bit]})" for bit in range(_BUS_WIDTH)]
        instances.append(f"RAM ram{stage} (.CK(clock), {', '.join(pins)});")
        for _ in range(_LOGIC_DEPTH):
            second_inputs = rng.choice([*level_nets, *level_nets, *bus], _BUS_WIDTH).tolist()
            level_nets = [
                add_cell("INV", net)
                if rng.random() < _INVERTER_PROBABILITY
                else add_cell("NAND", net, second_input)
                for net, second_input in zip(level_nets, second_inputs, strict=True)
            ]
        bus = [add_cell("FLOP", net, "clock") for net in level_nets]
    lines = [
        "module toy (clock, in, out);",
        f"input clock; input [{_BUS_WIDTH - 1}:0] in; output [{_BUS_WIDTH - 1}:0] out;",
        *(f"wire {name};" for name in wires),
        *instances,
        *(f"assign out[{bit}] = {net};" for bit, net in enumerate(bus)),
        "endmodule\n",
    ]
    return "\n".join(lines)


def _format_lef() -> str:
    """Return the LEF file with the routing layers, the site and all masters."""
    text = "VERSION 5.8 ;\nMANUFACTURINGGRID 0.005 ;\n"
    for layer, direction in enumerate(_ROUTING_DIRECTIONS, 1):
        text += f"LAYER m{layer}\nTYPE ROUTING ;\nDIRECTION {direction} ;\n"
        text += f"PITCH 0.2 ;\nWIDTH 0.1 ;\nEND m{layer}\n"
    text += "SITE core\nCLASS CORE ;\nSIZE 0.2 BY 2 ;\nEND core\n"
    for name, (width, input_pins) in _CELLS.items():
        pins = [
            _format_lef_pin(pin_name, "m1", _CELL_PIN_PITCH * index, _CELL_PIN_Y)
            for index, pin_name in enumerate([*input_pins, "Y"])
        ]
        text += _format_lef_macro(name, "CORE", (width, _CELL_HEIGHT), "".join(pins))

    ram_width, ram_height = _RAM_SIZE
    pins = [_format_lef_pin("CK", "m3", 0, _RAM_CLOCK_PIN_Y)]
    for prefix, x in (("D", 0.0), ("Q", ram_width - _PIN_WIDTH)):
        pins += [
            _format_lef_pin(f"{prefix}{bit}", "m3", x, _RAM_FIRST_DATA_PIN_Y + bit)
            for bit in range(_BUS_WIDTH)
        ]
    obstruction = f"OBS\nLAYER m2 ; RECT 0 0 {ram_width} {ram_height} ;\nEND\n"
    text += _format_lef_macro("RAM", "BLOCK", _RAM_SIZE, "".join(pins) + obstruction)
    return text + "END LIBRARY\n"


def _format_lef_macro(name: str, lef_class: str, size: tuple[float, float], body: str) -> str:
    """Return the LEF MACRO `name` of `lef_class` and `size`, in microns, that contains `body`."""
    width, height = size
    header = f"MACRO {name}\nCLASS {lef_class} ;\nSIZE {width} BY {height} ;\nSYMMETRY X Y ;\n"
    return f"{header}{body}END {name}\n"


def _format_lef_pin(name: str, layer: str, x: float, y: float) -> str:
    """Return the LEF PIN `name` on `layer`, with the middle of its left edge at `x`, `y`."""
    direction = "OUTPUT" if name[0] in "YQ" else "INPUT"
    rectangle = f"{x:g} {y - _PIN_HALF_HEIGHT:g} {x + _PIN_WIDTH:g} {y + _PIN_HALF_HEIGHT:g}"
    port = f"PORT LAYER {layer} ; RECT {rectangle} ; END"
    return f"PIN {name}\nDIRECTION {direction} ;\n{port}\nEND {name}\n"


def _format_liberty() -> str:
    """Return the Liberty file with the timing models of all masters."""
    text = 'library (toy) {\ndelay_model : table_lookup;\ntime_unit : "1ns";\n'
    text += 'capacitive_load_unit (1, ff);\npulling_resistance_unit : "1kohm";\n'
    for edge in ("rise", "fall"):
        for threshold, percentage in _THRESHOLD_PERCENTAGES.items():
            text += f"{threshold}_threshold_pct_{edge} : {percentage};\n"
    text += "lu_table_template (load) {\nvariable_1 : input_net_transition;\n"
    text += "variable_2 : total_output_net_capacitance;\n"
    text += 'index_1 ("0, 10"); index_2 ("0, 1000");\n}\n'
    for name in ("INV", "NAND"):
        _, input_pins = _CELLS[name]
        arcs = "".join(
            _format_timing_arc(pin, "timing_sense : negative_unate", _GATE_DELAY)
            for pin in input_pins
        )
        pins = "".join(_format_liberty_pin(pin, "input") for pin in input_pins)
        pins += _format_liberty_pin("Y", "output", arcs)
        text += f"cell ({name}) {{\n{pins}}}\n"
    text += _format_sequential_cell("FLOP", [("D", "Y")], _FLOP_DELAY)
    ram_pin_pairs = [(f"D{bit}", f"Q{bit}") for bit in range(_BUS_WIDTH)]
    text += _format_sequential_cell("RAM", ram_pin_pairs, _RAM_DELAY)
    return text + "}\n"


def _format_timing_arc(related_pin: str, attribute: str, delay: float) -> str:
    """Return a Liberty `timing` group from `related_pin`, with `attribute` and `delay` in ns."""
    tables = []
    for edge in ("rise", "fall"):
        for table_name, intrinsic, slope in (
            (f"cell_{edge}", delay, _DELAY_PER_PICOFARAD),
            (f"{edge}_transition", _OUTPUT_SLEW, _SLEW_PER_PICOFARAD),
        ):
            row = f'"{intrinsic}, {intrinsic + slope}"'
            tables.append(f"{table_name} (load) {{ values ({row}, {row}); }}")
    header = f'timing () {{ related_pin : "{related_pin}"; {attribute};\n'
    return header + "\n".join(tables) + " }\n"


def _format_liberty_pin(name: str, direction: str, body: str = "") -> str:
    """Return the Liberty `pin` group `name` of `direction` that contains `body`."""
    return f"pin ({name}) {{ direction : {direction}; capacitance : 1;\n{body}}}\n"


def _format_sequential_cell(name: str, pin_pairs: list[tuple[str, str]], delay: float) -> str:
    """Return the Liberty cell `name` that registers each (input, output) in `pin_pairs`.

    `delay` is the clock-to-output delay at zero load, in nanoseconds.
    """
    constraints = " ".join(
        f'{edge}_constraint (scalar) {{ values ("0.04"); }}' for edge in ("rise", "fall")
    )
    setup_arc = f'timing () {{ related_pin : "CK"; timing_type : setup_rising; {constraints} }}\n'
    launch_arc = _format_timing_arc("CK", "timing_type : rising_edge", delay)
    pins = _format_liberty_pin("CK", "input", "clock : true; ")
    for input_pin, output_pin in pin_pairs:
        pins += _format_liberty_pin(input_pin, "input", setup_arc)
        pins += _format_liberty_pin(output_pin, "output", launch_arc)
    return f"cell ({name}) {{\n{pins}}}\n"


def _format_sdc() -> str:
    """Return the SDC file with the clock and the IO delays."""
    return (
        f"create_clock -name clock -period {_CLOCK_PERIOD} [get_ports clock]\n"
        "set_input_delay 0.2 -clock clock [get_ports in*]\n"
        "set_output_delay 0.2 -clock clock [all_outputs]\n"
    )
