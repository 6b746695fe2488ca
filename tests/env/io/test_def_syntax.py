"""DEF syntax errors report their line, and group patterns match like shell wildcards."""

import re
from fnmatch import fnmatchcase

import numpy as np
import pytest

import chipplace_env as cp
from chipplace_env.io.lefdef.def_groups import ComponentMatcher
from support import lefdef_fixtures

VALID_DEF = lefdef_fixtures.format_def(
    ["RAM + FIXED ( 20000 20000 ) N + HALO 0 0 0 0", "RAM + SOURCE NETLIST"],
    row_site_counts=[500] * 30,
    extra_statements='HISTORY a 5" wafer ;\nGCELLGRID X 0 DO 9 STEP 9000 ;\n',
    cell_count=2,
    regions=["r ( 4000 4000 ) ( 90000 60000 ) + TYPE GUIDE"],
    groups=["g u0 + REGION r", "h u1"],
    blockages=["PLACEMENT + SOFT RECT ( 0 0 ) ( 9 9 )", "LAYER m1 RECT ( 0 0 ) ( 9 9 )"],
).replace(
    "END NETS\n",
    "- wired + USE SIGNAL\n  + ROUTED m1 ( 0 -5 ) ( * 9 ) ;\nEND NETS\nSPECIALNETS 2 ;\n"
    "- VDD ( * VDD ) + USE POWER ;\n- VSS ( * VSS ) + USE GROUND ;\nEND SPECIALNETS\n",
)


def load_def_text(directory, text):
    return cp.load_design(**lefdef_fixtures.write_design_files(directory, text))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ROW r3 ", "R0W r3 "),
        ("ROW r3 ", "ROWr3 "),
        ("ROW r3 core", "ROW core"),
        ("10000 FS DO 500 BY 1 STEP 200 0", "10000 FS DO 500 BY 1 STEP 200"),
        ("10000 FS DO 500 BY 1", "10000 FS DO 500 BX 1"),
        ("10000 FS DO 500 BY 1 STEP 200", "10000 FS DO 500 BY 1 STEP -200"),
        ("10000 FS DO 500", "10000 FS DO 5O0"),
        ("10000 FS", "10000 SF"),
        ("TRACKS X 100 DO 540 STEP 200 LAYER m2", "TRACKS X 100 DO 540 STEP 200 LAYR m2"),
        ("GCELLGRID X 0 DO 9 STEP 9000", "DIEAREA ( 0 0 ) ( 9 9 )"),
        ("( 0 0 ) ( 108000 108000 )", "( 0 0 ) ( 0 108000 ( 108000 108000 )"),
        ("MICRONS 1000", "MICRON 1000"),
        ("RAM + FIXED", "RAM + FIXD"),
        ("RAM + FIXED", "RAM FIXED"),
        ("+ HALO", "+ HALLO"),
        ("+ NET io1", "+ NET io1 + USE POWR"),
        ("+ NET io1", "+ NET io1 + DIRECTION IN"),
        ("+ USE SIGNAL", "+ WIEGHT 3"),
        ("+ ROUTED", "+ ROUTD"),
        ("PLACEMENT + SOFT", "PLACEMNT + SOFT"),
        ("+ SOFT RECT", "+ SFOT RECT"),
        ("m1 RECT", "m1 RCET"),
        ("+ TYPE GUIDE", "+ TYP GUIDE"),
        ("+ REGION r", "+ REGOIN r"),
        ("BLOCKAGES 2", "BLOCKAGE 2"),
    ],
)
def test_malformed_statement_reports_line_number(tmp_path, old, new):
    line_number = VALID_DEF[: VALID_DEF.index(old)].count("\n") + 1
    with pytest.raises(cp.ChipplaceError, match=rf"in\.def:{line_number}: "):
        load_def_text(tmp_path, VALID_DEF.replace(old, new, 1))


def test_missing_def_semicolon_reports_line_number(tmp_path):
    assert len(load_def_text(tmp_path, VALID_DEF).floorplan.rows) == 30
    lines = VALID_DEF.split("\n")
    for line_number, line in enumerate(lines, 1):
        if line.endswith(";") and not line.startswith("HISTORY"):  # HISTORY accepts any text.
            text = "\n".join([*lines[: line_number - 1], line[:-1], *lines[line_number:]])
            with pytest.raises(cp.ChipplaceError, match=rf"in\.def:{line_number}: .*';'"):
                load_def_text(tmp_path, text)


@pytest.mark.parametrize("seed", range(5))
def test_component_matcher_agrees_with_fnmatch(seed):
    rng = np.random.default_rng(seed)

    def sample_string(alphabet):
        return "".join(rng.choice(list(alphabet), rng.integers(1, 8)))

    names = dict.fromkeys(sample_string("abc/") for _ in range(400))
    matcher = ComponentMatcher(names)
    for pattern in (sample_string("abc/**") for _ in range(200)):
        expected = [name for name in names if fnmatchcase(name, pattern)]
        assert matcher.find_matches(pattern) == expected


def test_component_matcher_tests_only_indexed_candidates(monkeypatch):
    tested_names = []

    def record_match(name, literals):
        tested_names.append(name)
        return True

    monkeypatch.setattr("chipplace_env.io.lefdef.def_groups._is_match", record_match)
    matcher = ComponentMatcher({f"top/b{index}/u{index}": None for index in range(1000)})
    for pattern in ("top/b7/*", "*/u7", "top/*/u7", "*/b7/*", re.escape("top/b7/u7") + "\\"):
        assert matcher.find_matches(pattern) == ["top/b7/u7"]
    assert len(tested_names) < 200


def test_clause_inside_string_with_escaped_quotes_is_ignored(tmp_path):
    clause = r'+ PROPERTY note "a \" ; + FIXED ( 1 1 ) N + HALO 9 9 9 9 \" b"'
    design = load_def_text(tmp_path, VALID_DEF.replace("+ SOURCE NETLIST", clause))
    assert not design.fixed[design.index["ram1"]]
    assert design.floorplan.macro_rules["ram1"].halo == (0, 0, 0, 0)


def test_asterisk_in_first_point_reports_cause(tmp_path):
    with pytest.raises(cp.FormatError, match=r"first point of a shape has a '\*'"):
        load_def_text(tmp_path, VALID_DEF.replace("SOFT RECT ( 0 0 )", "SOFT RECT ( * 0 )"))
