"""Classification of LEF masters as macros, standard cells, pads and physical-only cells."""

from ...core.library import Library, Master
from .supply_rails import has_row_rails

# In rows. A taller master is a standard cell only if its supply rails show that it is one.
_MAX_CELL_HEIGHT = 4
_HEIGHT_TOLERANCE = 1e-6  # floating-point error, in rows


def classify_master(master: Master, row_height: float, library: Library) -> str:
    """Return the role of `master`: the one its CLASS implies, unless its height contradicts that.

    Args:
        master: a LEF macro.
        row_height: in microns; 0 if it is unknown, in which case only the CLASS counts.
        library: provides the routing layers that supply rails may be on.

    Returns:
        "macro", "cell", "pad", "area pad", "cover", "tap" or "filler".
    """
    main_class, subclass = (*master.class_keywords, "")[:2]
    height_in_rows = master.size[1] / row_height if row_height else 0
    if main_class in ("COVER", "BUMP"):
        return "cover"
    is_corner_pad = (
        main_class == "ENDCAP"
        and subclass.startswith(("TOP", "BOTTOM"))
        and height_in_rows > _MAX_CELL_HEIGHT
    )
    if main_class in ("PAD", "CORNER") or is_corner_pad:
        return "area pad" if subclass == "AREAIO" else "pad"
    if main_class in ("BLOCK", "RING"):
        return "cell" if abs(height_in_rows - 1) < _HEIGHT_TOLERANCE else "macro"
    if height_in_rows > _MAX_CELL_HEIGHT + _HEIGHT_TOLERANCE and not has_row_rails(master, library):
        return "macro"
    if main_class == "ENDCAP" or (subclass == "WELLTAP" and not master.signal_shapes):
        return "tap"
    return "filler" if subclass == "SPACER" and not master.signal_shapes else "cell"
