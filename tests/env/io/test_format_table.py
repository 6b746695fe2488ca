"""The table of formats: one row adds a format to loading, saving, option checks and messages."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import chipplace_env as cp
from chipplace_env import ChipplaceError
from chipplace_env.io import formats
from chipplace_env.io.files import read_text, write_text
from chipplace_env.io.parsing.diagnostics import ParseDiagnostics
from chipplace_env.io.placement_records import PlacementRecords
from chipplace_env.io.reader_options import ReaderOptions

TOY_MODULES = {
    "pair": {"macros": [["a", 2, 2], ["b", 4, 2]], "nets": [["a", "b"]]},
    "single": {"macros": [["long name", 2, 2]], "nets": []},
}


def read_toy_design(path, options):
    module = json.loads(read_text(path))[options.top or "pair"]
    return cp.make_design((10, 10), **module).with_provenance(files=(path,))


def read_toy_placement(design, path):
    centres = json.loads(read_text(path))
    nodes = np.array([design.index[name] for name in centres])
    return PlacementRecords(
        nodes, np.array(list(centres.values())), design.orientation[nodes], ParseDiagnostics()
    )


def format_toy_placement(placement):
    return json.dumps(dict(zip(placement.design.names, placement.centre.tolist(), strict=True)))


def check_toy_design(design):
    if any(" " in name for name in design.names):
        raise ChipplaceError("a toy placement cannot represent a name with a space")


TOY_FORMAT = formats.Format(
    "Toy",
    design_suffixes=(".toy.json",),
    read_design=read_toy_design,
    load_options=("top",),
    placement_suffix=".toypl",
    read_placement=read_toy_placement,
    format_placement=format_toy_placement,
    check_design=check_toy_design,
)


@pytest.fixture
def toy_path(tmp_path, monkeypatch):
    """Add the toy format's row, and return the path of a compressed design in that format."""
    monkeypatch.setattr(formats, "FORMATS", (*formats.FORMATS, TOY_FORMAT))
    path = tmp_path / "chip.TOY.json.gz"
    write_text(path, json.dumps(TOY_MODULES))
    return path


def test_added_format_loads_scores_and_saves(toy_path, tmp_path):
    design = cp.load_design(toy_path)
    assert cp.load_design(tmp_path).names == design.names == ("a", "b")
    (tmp_path / "in.toypl").write_text('{"b": [7, 5], "a": [1, 1]}')
    placement = cp.load_placement(design, tmp_path / "in.toypl")
    score = cp.evaluate(design, placement)
    assert score.legal
    assert score.wirelength == (7 - 1) + (5 - 1)
    placement.save(tmp_path / "out.toypl")
    assert json.loads((tmp_path / "out.toypl").read_text()) == {"a": [1, 1], "b": [7, 5]}


def test_added_format_accepts_only_its_own_and_generic_options(toy_path):
    design = cp.load_design(toy_path, top="single", canvas=(6, 4))
    assert (design.names, design.canvas) == (("long name",), (0, 0, 6, 4))
    with pytest.raises(ChipplaceError, match=r"lef does not apply to .*LEF/DEF or Verilog files"):
        cp.load_design(toy_path, lef="cells.lef")
    with pytest.raises(ChipplaceError, match=r"top does not apply to tutorial.*Verilog or Toy"):
        cp.load_design("tutorial", top="single")


def test_added_format_rejects_design_that_it_cannot_write(toy_path, tmp_path):
    placement = cp.load_design(toy_path, top="single").placement()
    with pytest.raises(ChipplaceError, match="name with a space"):
        placement.save(tmp_path / "out.toypl", force=True)


def test_messages_list_suffixes_of_added_format(toy_path, tmp_path):
    design = cp.load_design(toy_path)
    unknown_path = tmp_path / "chip.gds"
    unknown_path.touch()
    with pytest.raises(ChipplaceError, match=r"one of \.aux, .*, \.toy\.json$"):
        cp.load_design(unknown_path)
    with pytest.raises(ChipplaceError, match=r"one of \.pl, \.plc, \.def, \.sln, \.toypl$"):
        cp.load_placement(design, unknown_path)
    with pytest.raises(ChipplaceError, match=r"one of \.pl, \.plc, \.def, \.tcl, \.toypl$"):
        design.placement().save(unknown_path, force=True)


def test_plc_option_is_rejected_if_design_path_is_plc(tmp_path):
    (tmp_path / "a.plc").touch()
    with pytest.raises(ChipplaceError, match="plc does not apply"):
        cp.load_design(tmp_path / "a.plc", plc=tmp_path / "b.plc")


@pytest.mark.parametrize("file_format", formats.FORMATS, ids=lambda row: row.name)
def test_row_is_consistent_and_documented(file_format):
    assert set(file_format.load_options) <= set(ReaderOptions._fields)
    assert bool(file_format.design_suffixes) == bool(file_format.read_design)
    has_placements = file_format.read_placement or file_format.format_placement
    assert bool(file_format.placement_suffix) == bool(has_placements)
    manual = (Path(__file__).parents[3] / "docs" / "designs.md").read_text("utf-8")
    for suffix in filter(None, (*file_format.design_suffixes[:1], file_format.placement_suffix)):
        assert f"`{suffix}`" in manual


def test_table_does_not_import_pyslang():
    code = "import sys, chipplace_env.io.formats; sys.exit('pyslang' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
