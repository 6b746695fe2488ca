"""Saving a placement, with checks of its legality and of the output path."""

from pathlib import Path

from ..core.design import Design, Placement
from ..core.errors import ChipplaceError, StrPath
from ..core.io_pin_placement import ensure_io_pins_placed
from ..core.legality import check_legality
from .files import check_not_input, check_writable, write_text
from .formats import select_writer


def check_output_path(design: Design, path: Path, *, force: bool = False) -> None:
    """Raise ChipplaceError if no placement of `design` could be saved to `path`.

    This runs every check that needs no placement. `force` allows overwriting an input file.
    """
    select_writer(design, path)
    _check_destination(design, path, force)


def _check_destination(design: Design, path: Path, force: bool) -> None:
    """Raise ChipplaceError if `path` is not writable or, unless `force`, is a file of `design`."""
    check_not_input(path, () if force else design.provenance.files)
    check_writable(path)


def save_placement(placement: Placement, path: StrPath, *, force: bool) -> None:
    """Write `placement` to `path` atomically, in the format that the extension selects.

    `force` allows saving an illegal placement and overwriting an input file.
    """
    path = Path(path).expanduser()
    placement = ensure_io_pins_placed(placement)
    if not force:
        violation_message = check_legality(placement).violation_message
        if violation_message:
            raise ChipplaceError(
                f"cannot save an illegal placement ({violation_message}) unless `force` is set"
            )
    format_placement = select_writer(placement.design, path)
    _check_destination(placement.design, path, force)
    write_text(path, format_placement(placement))
