"""The inputs that static timing analysis needs in addition to the netlist."""

from pathlib import Path
from typing import NamedTuple


class TimingSetup(NamedTuple):
    """A design's timing libraries, constraints and wire parasitics.

    Attributes:
        liberty: the paths of the Liberty files.
        sdc: the path of the SDC file.
        resistance: wire resistance, in kilohms per micron.
        capacitance: wire capacitance, in femtofarads per micron.
        black_boxes: the names of the masters that are timed without a Liberty model.
    """

    liberty: tuple[Path, ...]
    sdc: Path
    resistance: float
    capacitance: float
    black_boxes: frozenset[str] = frozenset()
