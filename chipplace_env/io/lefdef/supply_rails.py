"""The supply rails along a master's bottom and top edges, from its power and ground pins."""

from collections import Counter
from collections.abc import Mapping

from ...core.floorplan import CellRails
from ...core.library import Library, Master

_TOLERANCE = 1e-6  # floating-point error, in microns
_OPPOSITE_USE = {"POWER": "GROUND", "GROUND": "POWER"}


def find_rail(master: Master, library: Library, y: float) -> tuple[str | None, float]:
    """Return the USE and the length of the supply of `master` with the most metal at height `y`.

    Lengths are microns. Wells, which are on no routing layer of `library`, do not count. The USE is
    None if neither supply has more metal than the other.
    """
    power_length, ground_length = (
        sum(
            x1 - x0
            for layer, (x0, y0, x1, y1) in set(master.supply_shapes.get(use, ()))
            if y0 - _TOLERANCE <= y <= y1 + _TOLERANCE
            and (layer in library.layers or not library.layers)
        )
        for use in ("POWER", "GROUND")
    )
    if abs(power_length - ground_length) < _TOLERANCE:
        return None, 0.0
    return ("POWER", power_length) if power_length > ground_length else ("GROUND", ground_length)


def has_row_rails(master: Master, library: Library) -> bool:
    """Return whether `master` of `library` names a site and has full-width top and bottom rails."""
    lengths = (find_rail(master, library, y)[1] for y in (0, master.size[1]))
    return bool(master.site) and min(lengths) >= master.size[0] - _TOLERANCE


def build_cell_rails(
    cells: Mapping[str, Master], library: Library, row_height: float
) -> dict[str, CellRails]:
    """Return `Floorplan.cell_rails`. Cells with unknown or conventional rails have no entry.

    Args:
        cells: the master of each movable standard cell, by component name.
        library: all masters and the routing layers.
        row_height: in microns.
    """
    masters = {master.name: master for master in cells.values()}
    row_bottom_use = _infer_row_bottom_use(masters, library, row_height)
    rails = {}
    for name, master in masters.items():
        bottom, top = (
            None if use is None else int(use != row_bottom_use)
            for use in _find_edge_uses(master, library, row_height)
        )
        row_count = _count_rows(master, row_height)
        is_conventional = bottom != 1 and top != 0 and (row_count is None or row_count % 2 == 1)
        is_unknown = bottom == top and (bottom is None or row_count == 1)
        if not (is_conventional or is_unknown):
            rails[name] = CellRails(bottom, top, "X" in master.symmetry)
    return {name: rails[master.name] for name, master in cells.items() if master.name in rails}


def _infer_row_bottom_use(
    masters: Mapping[str, Master], library: Library, row_height: float
) -> str:
    """Return the USE of the rail along the bottom of a row in orientation N.

    It is the majority among the `masters` that are `row_height` tall. A tie is broken by the
    masters of `library`, and then in favor of GROUND.
    """
    for candidates in (masters, library.masters):
        use_counts = Counter(
            find_rail(master, library, 0)[0]
            for master in candidates.values()
            if abs(master.size[1] - row_height) < _TOLERANCE
        )
        if use_counts["POWER"] != use_counts["GROUND"]:
            return max(_OPPOSITE_USE, key=use_counts.__getitem__)
    return "GROUND"


def _count_rows(master: Master, row_height: float) -> int | None:
    """Return the height of `master` in rows of `row_height`, or None if it is not an integer."""
    row_count = round(master.size[1] / row_height)
    return row_count if abs(master.size[1] - row_count * row_height) < _TOLERANCE else None


def _find_edge_uses(
    master: Master, library: Library, row_height: float
) -> tuple[str | None, str | None]:
    """Return the USE of the bottom and top rails of `master` in `library`; None where unknown.

    Rails alternate every `row_height`, so without edge rails an inner one determines the bottom.
    """
    bottom, top = (find_rail(master, library, y)[0] for y in (0, master.size[1]))
    if not (bottom or top):
        for index in range(1, _count_rows(master, row_height) or 0):
            if use := find_rail(master, library, index * row_height)[0]:
                bottom = _OPPOSITE_USE[use] if index % 2 else use
                return bottom, None
    return bottom, top
