"""Running OpenSTA, which is a separate program, and attributing its errors to the user's files."""

import re
import shutil
import subprocess
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ..core.design import Design
from ..core.errors import ChipplaceError
from ..core.memoization import cache_on_instance
from ..core.timing_setup import TimingSetup
from ..io.files import read_text
from ..io.tcl import quote_tcl_word
from .hierarchy import Hierarchy
from .hierarchy_builder import build_hierarchy, get_circuit
from .libraries import TimingLibraries, match_libraries
from .spef_writer import SpefNames, name_spef_nodes
from .verilog_writer import format_verilog
from .workspace import open_workspace

TIMEOUT_SECONDS = 600.0
PATH_COUNT = 5  # the number of worst paths that are reported
_SCRIPTS = ("opensta.tcl", "sdc.tcl")
_STAGE_MARKER = "chipplace stage "
# OpenSTA starts each message with its severity and, from version 3.0 on, its number.
_MESSAGE = re.compile(r"(Error|Warning|Critical)(?: \d+)?: *(?:\d+ )?(.*)")
# OpenSTA's own file and line are those of the driver script, not of the user's SDC.
_SDC_LOCATION = re.compile(r"^[^,]+?(?:, | line )\d+,? ")
_STUB_LIBRARY = "black_boxes.lib"
# A warning on a generated file means that OpenSTA dropped a name, and would time a different
# design.
_GENERATED_FILES = {"design.v": "the netlist", "design.spef": "the parasitics"}
_MAX_LISTED_WARNINGS = 5
_MAX_LISTED_OUTPUT_LINES = 3  # when OpenSTA exits without an error message
_MAX_CAUSE_LENGTH = 500  # characters
Report = dict[str, list[list[str]]]  # the fields of the lines of report.txt, by their first field


class TimingInputs(NamedTuple):
    """The inputs of OpenSTA that are the same for every placement of one design.

    Attributes:
        setup: the user's Liberty files, SDC and wire constants.
        hierarchy: the netlist as nested modules.
        libraries: the Liberty files, matched with the masters.
        verilog: the text of `hierarchy`.
        top_name: the name of the top module in `verilog`.
        spef_names: the names of the nets and pins in the SPEF.
    """

    setup: TimingSetup
    hierarchy: Hierarchy
    libraries: TimingLibraries
    verilog: str
    top_name: str
    spef_names: SpefNames


def is_opensta_installed() -> bool:
    """Return whether the program `sta` is on the PATH."""
    return shutil.which("sta") is not None


@cache_on_instance
def prepare_inputs(design: Design) -> TimingInputs:
    """Return the inputs for timing `design`. They are prepared once."""
    if design.timing is None:
        raise ChipplaceError(
            f"timing needs liberty, sdc and wire_rc, and {design.name} was loaded without them"
        )
    hierarchy = build_hierarchy(design)
    libraries = match_libraries(design.timing, get_circuit(design), hierarchy.cells.values())
    verilog, top_name = format_verilog(hierarchy.top, libraries.models)
    spef_names = name_spef_nodes(design, libraries.models)
    return TimingInputs(design.timing, hierarchy, libraries, verilog, top_name, spef_names)


def run_opensta(
    inputs: TimingInputs, spef: str | None, every_pin: bool, timeout_seconds: float
) -> Report:
    """Time a design, and return the records that opensta.tcl writes.

    Args:
        inputs: the design's netlist, libraries and constraints.
        spef: the text of its parasitics, or None to time it without wires.
        every_pin: whether to report each pin's slack too.
        timeout_seconds: the time after which OpenSTA is killed.
    """
    if not is_opensta_installed():
        raise ChipplaceError(
            "timing needs OpenSTA, and there is no `sta` on the PATH. On Debian and Ubuntu, "
            "`apt install opensta` installs it"
        )
    libraries = inputs.libraries
    # Debian's version reads no compressed file, so OpenSTA gets decoded copies.
    user_files = {f"library{index}.lib": file.path for index, file in enumerate(libraries.files)}
    options = {
        "libraries": _format_list([*user_files, _STUB_LIBRARY]),
        # A syntax error in a library explains a mismatch, so the libraries are read in any case.
        "top": "" if libraries.mismatch else inputs.top_name,
        "sdc_path": inputs.setup.sdc.as_posix(),
        "unit_conflicts": _format_dictionary(libraries.unit_conflicts),
        "path_count": str(PATH_COUNT),
        "every_pin": str(int(every_pin)),
    }
    user_files["design.sdc"] = inputs.setup.sdc
    script = "".join(Path(__file__).with_name(name).read_text("utf-8") for name in _SCRIPTS)
    texts = {
        "run.tcl": f"{script}chipplace::time_design "
        f"{quote_tcl_word(_format_dictionary(options))}\n",
        _STUB_LIBRARY: libraries.stub_text,
        "design.v": inputs.verilog,
        "report.txt": "",
    } | ({"design.spef": spef} if spef else {})
    with open_workspace() as workspace:
        for name in (*texts, *user_files):
            text = texts[name] if name in texts else read_text(user_files[name])
            (workspace.directory / name).write_text(text, "utf-8", "surrogateescape")
        try:
            command = ["sta", "-no_splash", "-no_init", "-exit", "run.tcl"]
            exit_status, output = workspace.run_program(command, timeout_seconds)
        except subprocess.TimeoutExpired:
            cause = f"OpenSTA was stopped at its time limit of {timeout_seconds:g} s"
            raise ChipplaceError(cause) from None
        report = _parse_report(read_text(workspace.directory / "report.txt"))
    _check_messages(output, report, exit_status, user_files)
    if libraries.mismatch:
        raise ChipplaceError(libraries.mismatch)
    return report


def _format_list(items: Iterable[str]) -> str:
    """Return `items` as a Tcl list."""
    return " ".join(quote_tcl_word(item) or "{}" for item in items)


def _format_dictionary(entries: Mapping[str, str]) -> str:
    """Return `entries` as a Tcl dictionary."""
    return _format_list(part for entry in entries.items() for part in entry)


def _parse_report(text: str) -> Report:
    """Group the tab-separated lines of `text` by their first field."""
    report = defaultdict(list)
    for key, *fields in (line.split("\t") for line in text.split("\n")):
        report[key].append(fields)
    return report


def _check_messages(
    output: str, report: Report, exit_status: int, user_files: Mapping[str, Path]
) -> None:
    """Raise OpenSTA's first error as a ChipplaceError, or else issue its warnings on the SDC.

    Args:
        output: its standard output and standard error.
        report: the records that opensta.tcl wrote.
        exit_status: its exit status.
        user_files: the user's path of each input that was copied, by the copy's name.
    """
    stage = "starting"
    cause = None
    sdc_warnings = dict[str, None]()  # an ordered set
    for line in output.splitlines():
        if line.startswith(_STAGE_MARKER):
            stage = line.removeprefix(_STAGE_MARKER)
        elif message := _MESSAGE.match(line):
            if message[1] != "Warning" or stage in _GENERATED_FILES:
                cause = message[2]
                break
            if stage == "design.sdc":
                sdc_warnings[_SDC_LOCATION.sub("", message[2])] = None
    if cause is None and report["error"]:
        (cause,) = report["error"][0]
        if message := _MESSAGE.match(cause):
            cause = message[2]
    elif cause is None and not report["done"]:
        lines = [line for line in output.splitlines() if not line.startswith(_STAGE_MARKER)]
        last_output = " ".join(lines[-_MAX_LISTED_OUTPUT_LINES:])
        cause = f"it exited with status {exit_status}. {last_output}".strip()
    if cause is not None:
        failed_input = user_files.get(stage) or _GENERATED_FILES.get(stage, stage)
        if location := next(filter(None, report["location"]), None):
            failed_input = user_files[stage].parent / location[0]
            cause = _SDC_LOCATION.sub("", cause)
            cause = f"line {location[1]}: {cause}"
        elif stage in user_files:
            cause = cause.replace(stage, user_files[stage].name)
        raise ChipplaceError(f"OpenSTA failed on {failed_input}: {cause[:_MAX_CAUSE_LENGTH]}")
    if sdc_warnings:
        listed = "; ".join(list(sdc_warnings)[:_MAX_LISTED_WARNINGS])
        warnings.warn(f"OpenSTA warns of {user_files['design.sdc']}: {listed}", stacklevel=1)
