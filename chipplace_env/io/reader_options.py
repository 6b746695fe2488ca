"""The options of `load_design` that design readers receive."""

from pathlib import Path
from typing import NamedTuple

from ..core.geometry import Box

# The options that only a reader can apply. `load_design` can apply the others to any design.
_FORMAT_SPECIFIC_OPTIONS = ("floorplan", "lef", "plc", "terminals", "top")


class ReaderOptions(NamedTuple):
    """The arguments of `load_design` that can affect how files are read, under the same names.

    Attributes:
        lef: the LEF files.
        floorplan: a DEF with the rows, pins and rules.
        top: the name of the top module.
        plc: the .plc with the settings and positions.
        terminals: "fixed", or "free" to make the fixed macros movable.
        canvas: x0, y0, x1, y1 of the canvas, for files that define none.
        liberty: the Liberty files.
    """

    lef: tuple[Path, ...] = ()
    floorplan: Path | None = None
    top: str | None = None
    plc: Path | None = None
    terminals: str = "fixed"
    canvas: Box | None = None
    liberty: tuple[Path, ...] = ()

    def list_format_specific(self) -> list[str]:
        """Return the names of the options that are set and that only a reader can apply."""
        return [
            name
            for name in _FORMAT_SPECIFIC_OPTIONS
            if getattr(self, name) != self._field_defaults[name]
        ]
