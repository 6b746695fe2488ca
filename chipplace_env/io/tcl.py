"""Writer for OpenROAD Tcl scripts that place macros with `place_macro`."""

import re

from ..core.design import Placement
from .lefdef.def_text import DefRoundTripData

# OpenDB's spelling of geometry.ORIENTATIONS.
_ORIENTATIONS = ("R0", "MY", "MX", "R180", "MXR90", "R90", "R270", "MYR90")
_HALO_SCRIPT_START = """\
# Source this in OpenROAD 26Q1 or later, after floorplan initialization. Lengths are in microns.
# Reset each macro's placement status, because a LOCKED instance cannot move, and set its halo.
if {[namespace exists ::ord]} { apply {{macros} {
  foreach {name halo is_soft} $macros {
    if {[[ord::get_db_block] findInst $name] eq "NULL"} {
      error "the design has no macro named $name"
    }
  }
  foreach {name halo is_soft} $macros {
    set macro [[ord::get_db_block] findInst $name]
    $macro setPlacementStatus NONE
    if {[namespace exists ::odb] && [tcl::mathfunc::max {*}$halo] > 0} {
      if {[$macro getHalo] ne "NULL"} { odb::dbBox_destroy [$macro getHalo] }
      odb::dbBox_create $macro {*}[lmap side $halo { ord::microns_to_dbu $side }]
      if {$is_soft} { [$macro getHalo] setSoft 1 }
    }
  }
}} [list \\"""
_HALO_SCRIPT_END = """\
]}
# Locations are lower-left corners. -exact disables snapping, because they are already aligned to
# tracks. -allow_overlap is needed because a macro may overlap another's previous location."""
# Equivalent to `place_macro -exact -allow_overlap`, which rejects any CLASS but BLOCK with MPL-21.
_PLACE_INSTANCE = """\
apply {{name x y orientation} {
  set macro [[ord::get_db_block] findInst $name]
  $macro setOrient $orientation
  $macro setLocation [ord::microns_to_dbu $x] [ord::microns_to_dbu $y]
  $macro setPlacementStatus LOCKED
}}"""


def quote_tcl_word(name: str) -> str:
    """Return `name` as one literal Tcl word.

    It is escaped with backslashes, because brace quoting fails if `name` has unbalanced braces.
    """
    escaped = re.sub(r"[ -,:-@\[-^`{-~]", r"\\\g<0>", name)
    return re.sub(r"[\x00-\x1f\x7f-\uffff]", lambda match: f"\\u{ord(match[0]):04x}", escaped)


def format_placement(placement: Placement) -> str:
    """Return a script that sets the halo and position of each macro that `placement` places."""
    design = placement.design
    corners = placement.corner
    macros = design.macros[placement.placed[design.macros]]
    names = [design.names[node] for node in macros]
    source = design.provenance.source
    soft_halo_macros, non_block_macros = set(), set()
    if isinstance(source, DefRoundTripData):
        soft_halo_macros = set(filter(source.has_soft_halo, names))
    if design.library_data:
        masters = design.library_data.masters
        non_block_macros = {name for name in names if masters[name].class_keywords[0] != "BLOCK"}
    lines = [_HALO_SCRIPT_START]
    for name, halo in zip(names, design.rules.get_declared_halos(macros).tolist(), strict=True):
        sides = " ".join(str(round(side, 9)) for side in halo)
        lines.append(f"  {quote_tcl_word(name)} {{{sides}}} {int(name in soft_halo_macros)} \\")
    lines.append(_HALO_SCRIPT_END)
    for name, node in zip(names, macros, strict=True):
        x, y = (round(float(value), 9) for value in corners[node])
        orientation = _ORIENTATIONS[placement.orientation[node]]
        if name in non_block_macros:
            lines.append(f"{_PLACE_INSTANCE} {quote_tcl_word(name)} {x} {y} {orientation}")
        else:
            lines.append(
                f"place_macro -macro_name {quote_tcl_word(name)} -location {{{x} {y}}}"
                f" -orientation {orientation} -exact -allow_overlap"
            )
    return "\n".join(lines) + "\n"
