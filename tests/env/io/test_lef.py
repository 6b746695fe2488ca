"""The LEF reader: values, repeated definitions, and line numbers in errors."""

import re

import pytest
from klayout import db

import chipplace_env as cp
from chipplace_env.io.lefdef.lef_reader import read_library

TECHNOLOGY_LEF = """\
VERSION 5.8 ;
UNITS
  DATABASE MICRONS 2000 ;
END UNITS
MANUFACTURINGGRID 0.005 ;
LAYER m1
  TYPE ROUTING ;
  DIRECTION HORIZONTAL ;
  SPACING 0.1 RANGE 0.1 9 ;
  PITCH 0.036 ;
  OFFSET -0.27 ;
  ACCURRENTDENSITY RMS FREQUENCY 1 10 ;
    WIDTH 1 2 ;
    TABLEENTRIES 4 3 2 1 ;
  PROPERTY LEF58_TYPE "
    TYPE X ; # not a comment " ;
  WIDTH 0.018 ;
END m1
LAYER m2
  TYPE ROUTING ;
  PITCH 0.2 ;
END m2
SITE core
  CLASS CORE ;
  SIZE 0.2 BY 2 ;
END core
"""
RAM = """\
MACRO RAM
  CLASS BLOCK ;
  FOREIGN RAM 0 0 ;
  SYMMETRY X Y ;
  SIZE 30 BY 20 ;
  PIN D
    DIRECTION INPUT ;
    USE SIGNAL ;
    PORT
      LAYER m1 ;
      RECT 0 1 1 2 ;
      RECT 0 5 1 6 ;
      POLYGON 0 8 1 8
        1 9 0 9 ;
    END
  END D
END RAM
"""


def read_lef_texts(directory, *texts):
    paths = [directory / f"{index}.lef" for index in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    return read_library(paths)


@pytest.mark.parametrize(("offset", "expected"), [(-0.27, 0.018), (-0.108, 0), (-0.01, 0.026)])
def test_negative_offset_wraps_modulo_pitch(tmp_path, offset, expected):
    layer = read_lef_texts(tmp_path, TECHNOLOGY_LEF.replace("-0.27", str(offset))).layers["m1"]
    assert layer.offset == pytest.approx((expected, expected))
    assert layer.width == 0.018


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("PITCH 0.036", "PITCH -0.036", "negative"),
        ("PITCH 0.036", "PITCH 0,036", "malformed PITCH"),
        ("PITCH 0.036", "PICTH 0.036", "unknown or misplaced keyword 'PICTH'"),
        ("DIRECTION HORIZONTAL", "DIRECTION HORIZ", "malformed DIRECTION"),
        ("MANUFACTURINGGRID", "MANUFACTURINGRID", "unknown"),
        ("MACRO RAM", "MARCO RAM", "unknown"),
        ("CLASS BLOCK", "CLASS BLOK", "malformed CLASS"),
        ("SYMMETRY X Y", "SYMMETRY XY", "malformed SYMMETRY"),
        ("SIZE 30 BY 20", "SIZE 30 20", "malformed SIZE"),
        ("USE SIGNAL", "USE POWR", "malformed USE"),
        ("RECT 0 5 1 6", "RECT 0 5 1", "malformed RECT"),
        ("RECT 0 5 1 6", "RCET 0 5 1 6", "unknown"),
        ("1 9 0 9", "1 9 0x 9", "expected a number, found '0x'"),
        ("END D", "END Q", "expected END D"),
        ("FOREIGN RAM 0 0", "CLASS CORE", "a second CLASS"),
        ("SITE core", "VIA core_via", "there is no END core_via"),
        ("MACRO RAM", "MACRO EMPTY\nEND EMPTY\nMACRO RAM", "EMPTY has no SIZE"),
    ],
)
def test_invalid_lef_statement_reports_line_number(tmp_path, old, new, message):
    text = "# a form feed \f is no line break\n" + TECHNOLOGY_LEF + RAM
    line_number = text[: text.index(old)].count("\n") + 1
    with pytest.raises(cp.ChipplaceError, match=rf"0\.lef:{line_number}: .*{message}"):
        read_lef_texts(tmp_path, text.replace(old, new))


def test_missing_lef_semicolon_reports_line_number(tmp_path):
    text = TECHNOLOGY_LEF + RAM
    for semicolon in re.finditer(r"(?m);$", text):
        lines = text[: semicolon.start()].split("\n")
        is_continuation = lines[-1].split()[0] == "1" or "#" in lines[-1]
        line_number = len(lines) - 1 if is_continuation else len(lines)
        with pytest.raises(cp.ChipplaceError, match=rf"0\.lef:{line_number}: .*;"):
            read_lef_texts(tmp_path, text[: semicolon.start()] + text[semicolon.end() :])


@pytest.mark.parametrize(
    ("old", "new", "line_number", "difference"),
    [
        ("SIZE 30 BY 20", "SIZE 15 BY 20", 27, "SIZE"),
        ("RECT 0 5 1 6", "RECT 0 5 1 7", 27, "PIN"),
        ("SYMMETRY X Y", "SYMMETRY X", 27, "SYMMETRY"),
        ("SIZE 0.2 BY 2", "SIZE 0.2 BY 3", 23, "SIZE"),
        ("PITCH 0.2", "PITCH 0.4", 19, "PITCH"),
    ],
)
def test_conflicting_definition_reports_both_files(tmp_path, old, new, line_number, difference):
    message = rf"1\.lef:{line_number}: .*0\.lef:{line_number}, .* differ in {difference}:"
    with pytest.raises(cp.ChipplaceError, match=message):
        read_lef_texts(tmp_path, TECHNOLOGY_LEF + RAM, (TECHNOLOGY_LEF + RAM).replace(old, new))


def test_equivalent_definitions_are_accepted_in_either_order(tmp_path):
    reordered = RAM.replace("RECT 0 1 1 2 ;\n      RECT 0 5 1 6", "RECT 1.0 6 0 5; rect 0 1 1 2")
    macro_lef = "UNITS DATABASE MICRONS 1000 ; END UNITS MANUFACTURINGGRID 0.01 ;\n"
    macro_lef += "LAYER m2 TYPE ROUTING ; END m2\n" + reordered
    expected = read_lef_texts(tmp_path, TECHNOLOGY_LEF + RAM)
    for texts in ([TECHNOLOGY_LEF + RAM, macro_lef], [macro_lef, TECHNOLOGY_LEF + RAM]):
        library = read_lef_texts(tmp_path, *texts)
        assert list(library.layers.items()) == list(expected.layers.items())
        assert library.masters["RAM"].pins == expected.masters["RAM"].pins
        assert (library.units, library.manufacturing_grid) == (2000, 0.005)


@pytest.mark.parametrize(
    "shapes",
    [
        "RECT ITERATE 1 1 2 2 DO 3 BY 2 STEP 4 5 ;",
        "RECT MASK 1 ( 1 1 ) ( 2 4 ) ; RECT 7 7 8 8 ;",
        "WIDTH 0.5 ; PATH 1 1 1 6 4 6 ; LAYER m2 ; RECT 2 2 3 3 ;",
        "RECT 1 1 2 2 ; END END D PIN D PORT LAYER m2 ; RECT 5 5 6 8 ;",
    ],
)
def test_pin_centre_matches_klayout(tmp_path, shapes):
    text = f"MACRO M SIZE 20 BY 20 ; PIN D PORT LAYER m1 ; {shapes} END END D END M\n"
    master = read_lef_texts(tmp_path, text).masters["M"]
    layout = db.Layout()
    layout.read(str(tmp_path / "0.lef"))
    expected = db.DBox()
    for layer in layout.layer_indexes():
        if layout.get_info(layer).name.endswith(".PIN"):
            expected += layout.cell("M").dbbox(layer)
    assert master.pins["D"][:2] == pytest.approx(
        (expected.center().x - 10, expected.center().y - 10)
    )
