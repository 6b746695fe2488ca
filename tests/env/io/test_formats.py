"""Readers and writers: published values, text variations, round trips, errors and fuzzing."""

import gzip
import lzma
import re
import warnings

import numpy as np
import pytest

import chipplace_env as cp
from chipplace_env import ChipplaceError, FormatError, Kind
from support import format_fixtures, reference_implementation

parametrize_samples = pytest.mark.parametrize(
    "files", format_fixtures.SAMPLES.values(), ids=format_fixtures.SAMPLES
)
KEYWORD_PATTERN = (
    r"\b(NumNodes|NumNets|NetDegree|terminal|terminal_NI|hardrectilinear|softrectangular|CoreRow"
    r"|SubrowOrigin|End|FIXED|UCLA|PLACED|COMPONENTS|END|MACRO|BLOCK|RECT|SIZE|PIN|DIEAREA|FE|FN"
    r"|node|attr|input|PORT|Columns|Width)\b"
)
TEXT_VARIATIONS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace(" ", "\t"),
    "swapped case": lambda text: re.sub(KEYWORD_PATTERN, lambda match: match[0].swapcase(), text),
    "blank lines": lambda text: "\n" + text.replace("\n", "  \n\n"),
    "comments": lambda text: "# by Andr\udce9\n" + text.replace("\n", ' # a "comment"; {\n'),
    "no final newline": str.rstrip,
    "non-ASCII names": lambda text: text.replace("rom", "mémoire存"),
}
FUZZ_TOKENS = [
    *("", "-1", "0", "1e999", "1e-320", "9" * 30, "1e14", "nan", "\x00", "\udcff", "\n"),
    *':;"(){}*%+#',
]


def get_design_fields(design):
    """Return the fields of `design` that must not depend on how its files are encoded."""
    node_fields = "kind", "fixed", "size", "centre", "orientation"
    floorplan_fields = "canvas", "blockages", "routing"
    net_fields = "net_start", "net_weight", "pin_node", "pin_offset"
    return [getattr(design, field) for field in (*node_fields, *floorplan_fields, *net_fields)]


@parametrize_samples
@pytest.mark.filterwarnings("ignore:.*no line break")
@pytest.mark.parametrize("transform", TEXT_VARIATIONS.values(), ids=TEXT_VARIATIONS)
def test_text_variation_loads_same_design(tmp_path, files, transform):
    expected = cp.load_design(**format_fixtures.write_files(tmp_path / "original", files))
    actual = cp.load_design(
        **format_fixtures.write_files(tmp_path / "my désign [1]", files, transform)
    )
    np.testing.assert_equal(get_design_fields(actual), get_design_fields(expected))


@parametrize_samples
@pytest.mark.parametrize(("suffix", "compress"), [(".gz", gzip.compress), (".xz", lzma.compress)])
def test_directory_of_compressed_files_loads_same_design(tmp_path, files, suffix, compress):
    options = format_fixtures.write_files(tmp_path, files)
    expected = cp.load_design(**options)
    for path in [tmp_path / name for name in files if not name.endswith((".lef", ".plc"))]:
        path.with_name(path.name + suffix).write_bytes(compress(path.read_bytes()))
        path.unlink()
    actual = cp.load_design(**{**options, "design": tmp_path})
    np.testing.assert_equal(get_design_fields(actual), get_design_fields(expected))


def test_bookshelf_sample_matches_expected_values(tmp_path):
    design = cp.load_design(**format_fixtures.write_files(tmp_path, format_fixtures.BOOKSHELF))
    expected_kinds = [Kind.MACRO, Kind.MACRO, Kind.CELL, Kind.PORT, Kind.MACRO, Kind.PORT]
    assert design.kind.tolist() == expected_kinds
    assert design.macros.tolist() == [0, 1]
    assert design.canvas == (0, 0, 100, 80)
    score = cp.evaluate(design)
    assert score.legal
    assert score.wirelength == format_fixtures.BOOKSHELF_WIRELENGTH
    for file_name in format_fixtures.BOOKSHELF:
        assert cp.evaluate(cp.load_design(tmp_path / file_name)) == score


def test_rl_protocol_options_free_terminals_and_drop_cells_and_repeated_pins(tmp_path):
    options = {"terminals": "free", "std_cells": "ignore", "pins": "first"}
    design = cp.load_design(
        **format_fixtures.write_files(tmp_path, format_fixtures.BOOKSHELF), **options
    )
    assert [design.names[node] for node in design.macros] == ["ram", "rom", "pad", "analog"]
    assert cp.evaluate(design).wirelength == (33.5 + 31) + 2 * (24.5 + 14.5) + 66
    assert "cells ignored" in cp.evaluate(design).protocol


def test_blocks_sample_applies_canvas_and_net_weight_options(tmp_path):
    options = format_fixtures.write_files(tmp_path, format_fixtures.BLOCKS)
    design = cp.load_design(**options)
    assert design.canvas == (0, 0, 60, 50)
    assert cp.evaluate(design).wirelength == 50 + 45
    square_design = cp.load_design(**options, whitespace=0.5)
    side = (1.5 * (200 + 64 + 16)) ** 0.5
    assert [*square_design.canvas[2:], *square_design.centre[-1]] == pytest.approx([side] * 4)
    assert cp.load_design(**options, canvas=(70, 80)).canvas == (0, 0, 70, 80)
    assert cp.evaluate(cp.load_design(**options, net_weights={"n0": 3})).wirelength == 3 * 95
    with pytest.raises(ChipplaceError, match="no net named 'clock'"):
        design.reweighted({"clock": 2})


def test_circuit_training_sample_matches_expected_values(tmp_path):
    design = cp.load_design(
        **format_fixtures.write_files(tmp_path, format_fixtures.CIRCUIT_TRAINING)
    )
    assert design.kind.tolist() == [Kind.PORT, Kind.MACRO, Kind.MACRO, Kind.CLUSTER]
    assert cp.evaluate(design).wirelength == 3 * (50 + 35) + (51 + 32)
    assert design.routing[:2] == (4, 5)
    assert design.blockages.tolist() == [[90, 80, 100, 90, 1]]
    assert any("routes is not given" in note for note in design.provenance.notes)


def test_def_reader_applies_rows_halos_partial_blockages_and_supply_nets(tmp_path):
    replacements = {
        "COMPONENTS 5": "ROW a core 1000 2000 N DO 50 BY 1 STEP 1000 0 ;\n"
        "ROW b core 1000 88000 N DO 50 BY 1 STEP 1000 0 ;\nCOMPONENTS 5",
        "+ WEIGHT 2": "+ HALO 500 1500 0 0",
        "PLACEMENT RECT": "PLACEMENT + PARTIAL 30 RECT",
        "+ WEIGHT 4": "+ USE GROUND",
    }

    def apply_replacements(text):
        for old, new in replacements.items():
            text = text.replace(old, new)
        return text

    options = format_fixtures.write_files(tmp_path, format_fixtures.LEFDEF, apply_replacements)
    design = cp.load_design(**options)
    assert design.canvas == (1, 2, 51, 90)
    assert design.net_names == ("a",)
    assert design.floorplan.screens[0] == pytest.approx([80, 0, 100, 10, 0.7])
    assert design.floorplan.macro_rules["rom"].halo == (0.5, 1.5, 0, 0)
    assert not design.halo


def test_inferred_canvas_limits_macro_utilization_to_65_percent(tmp_path):
    options = format_fixtures.write_files(
        tmp_path, format_fixtures.BLOCKS, lambda text: text.replace("60 50", "12 24")
    )
    width, height = cp.load_design(**options).extent
    assert (200 + 64) / (width * height) == pytest.approx(0.65)
    assert height == 2 * width


@pytest.mark.parametrize(
    ("design_path", "placement_path", "expected_wirelength", "is_legal"),
    [
        ("iccad04/ibm01", None, 2_440_189.19, False),
        ("iccad04/ibm01", "solutions/ibm01.fsdc_r.pl", 2_700_652.48, False),
        ("gsrc/n100", None, 395_719, True),
        ("gsrc/n300", None, 937_608.5, True),
        ("mcnc/ami33", None, 84_929.67, False),
    ],
)
def test_wirelength_matches_published_value(
    public_benchmark, design_path, placement_path, expected_wirelength, is_legal
):
    design = cp.load_design(public_benchmark(design_path))
    placement = None
    if placement_path:
        placement = cp.load_placement(design, public_benchmark(f"{design_path}/{placement_path}"))
    score = cp.evaluate(design, placement)
    assert score.wirelength == pytest.approx(expected_wirelength, abs=0.005)
    assert score.legal == is_legal


@pytest.mark.parametrize(
    ("name", "expected_counts"),
    [
        ("ibm01", (246, 0, 12_260, 246, 14_111)),
        ("ariane133", (133, 782, 0, 495, 12_422)),
        ("ct-ariane", (133, 0, 82_821, 1231, 85_193)),
        ("gcd-mem3", (3, 0, 306, 75, 398)),
    ],
)
def test_node_and_net_counts_match_published_values(public_benchmark, name, expected_counts):
    design = cp.load_design(public_benchmark(name))
    assert (*np.bincount(design.kind, minlength=4), len(design.net_weight)) == expected_counts


def test_catalog_ibm01_macros_matches_published_design(public_benchmark):
    derived = cp.load_design(public_benchmark("ibm01-macros"))
    published = cp.load_design(public_benchmark("macros_only/ibm01-macros"))
    for field in ("names", "canvas", "size", "net_start", "pin_node", "pin_offset"):
        np.testing.assert_equal(getattr(derived, field), getattr(published, field))


def test_tutorial_matches_published_edge_list(public_benchmark):
    design = cp.load_design("tutorial")
    sources, targets, weights = np.loadtxt(
        public_benchmark("tutorial/edges.tsv"), str, skiprows=1
    ).T
    expected_names = np.ravel([sources, targets], "F").tolist()
    assert np.take(design.names, design.pin_node).tolist() == expected_names
    assert design.net_weight.tolist() == weights.astype(float).tolist()


@pytest.mark.parametrize(
    ("sample", "suffix"),
    [
        *((sample, ".pl") for sample in format_fixtures.SAMPLES),
        ("circuit_training", ".plc.gz"),
        ("lefdef", ".def"),
    ],
)
def test_saved_placement_round_trips(tmp_path, sample, suffix):
    design = cp.load_design(
        **format_fixtures.write_files(tmp_path, format_fixtures.SAMPLES[sample])
    )
    path = tmp_path / f"out/saved{suffix}"
    is_movable = ~design.fixed
    decimals = 2 if suffix == ".def" else 14
    for seed in range(8):
        rng = np.random.default_rng(seed)
        placement = design.placement()
        placement.orientation[is_movable] = rng.integers(8, size=is_movable.sum())
        corners = rng.uniform(-10, 90, (is_movable.sum(), 2)).round(decimals)
        placement.centre[is_movable] = corners + placement.size[is_movable] / 2
        placement.save(path, force=True)
        reloaded = cp.load_placement(design, path)
        assert reloaded.centre == pytest.approx(placement.centre, abs=1e-12)
        assert (reloaded.orientation == placement.orientation).all()


@pytest.mark.parametrize(
    ("sample", "file_name", "old", "new", "expected_message"),
    [
        ("bookshelf", "s.nodes", "rom 25 15", "rom -25 15", r"s.nodes:5: -25 is negative"),
        ("bookshelf", "s.nodes", "rom 25 15", "rom 25", r"s.nodes:5: the record is truncated"),
        ("bookshelf", "s.nodes", "rom 25", "ram 25", r"s.nodes:5: duplicate node name 'ram'"),
        ("bookshelf", "s.nets", "nand I", "nor I", r"s.nets:7: unknown node 'nor'"),
        ("bookshelf", "s.nets", "nand I\n", "", r"s.nets:7: the net before .* lacks 1"),
        ("bookshelf", "s.nets", "rom B : 2 2\n", "", r"s.nets:13: the file ends before 1 pins"),
        ("bookshelf", "s.pl", "50 40", "nan 40", r"s.pl:3: 'NAN' is not a finite number"),
        ("bookshelf", "s.pl", "50 40", "50,5 40", r"s.pl:3: expected a number"),
        ("qaplib", "q.dat", "1 0 0\n", "1 0", r"q.dat:9: the file ends after 18 of 19"),
        ("gates", "g.gatematrix", "0 1 1 0 0", "0 1 1 0", r"g.gatematrix:3: expected 5 entries"),
        (
            "circuit_training",
            "netlist.pb.txt",
            'input: "rom/a"',
            'input: "x"',
            r"txt:\d+: .*unknown",
        ),
        (
            "circuit_training",
            "initial.plc",
            "6 50 70",
            "60 50 70",
            r"plc:8: node index 60 is out of range",
        ),
        ("lefdef", "d.def", "END NETS\nEND DESIGN\n", "", r"d.def:26: .* ends before END NETS"),
        ("lefdef", "d.def", "nand INV", "nand NAND", r"d.def:13: .*none of the LEF files"),
        ("lefdef", "d.def", "( nand A )", "( nand B )", r"d.def:24: .* has no pin 'B'"),
        ("lefdef", "d.lef", "END INV\nEND LIBRARY\n", "", r"d.lef:\d+: the file ends inside"),
    ],
)
def test_format_error_names_file_line_and_cause(
    tmp_path, sample, file_name, old, new, expected_message
):
    files = dict(format_fixtures.SAMPLES[sample])
    files[file_name] = files[file_name].replace(old, new)
    with pytest.raises(FormatError, match=expected_message):
        cp.load_design(**format_fixtures.write_files(tmp_path, files))


def test_qaplib_instance_without_grid_distances_is_rejected(tmp_path):
    with pytest.raises(ChipplaceError, match="Manhattan distance"):
        cp.load_design(
            **format_fixtures.write_files(tmp_path, {"q.dat": "2\n0 7\n7 0\n0 3\n3 0\n"})
        )


def try_load_design(directory, files):
    """Write and load `files`, ignoring warnings. Return None if loading raises ChipplaceError."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return cp.load_design(**format_fixtures.write_files(directory, files))
        except ChipplaceError:
            return None


@parametrize_samples
def test_fuzzed_file_loads_or_raises_chipplace_error(tmp_path, files):
    rng = np.random.default_rng(0)
    outcomes = set()
    for _ in range(400):
        file_name = rng.choice(list(files))
        tokens = re.split(r"(\s+)", files[file_name])
        for index in rng.integers(len(tokens), size=rng.integers(1, 4)):
            candidates = FUZZ_TOKENS if rng.random() < 0.7 else tokens
            tokens[index] = candidates[rng.integers(len(candidates))]
        design = try_load_design(tmp_path, {**files, file_name: "".join(tokens)})
        outcomes.add(design is None)
        if design and not np.isnan(design.centre).any():
            expected = reference_implementation.compute_wirelength(
                design, design.centre, design.orientation
            )
            assert cp.evaluate(design).wirelength == pytest.approx(expected)
    assert outcomes == {True, False}


def sample_number_pairs(rng, low, pair_count):
    """Return (pair_count, 2) numbers from `low` to 99 in random notations, and their values."""
    notations = ["{:.0f}", "{:.2f}", "{!r}", "{:e}", "{:+.13f}", "{:.0f}."]
    values = rng.uniform(low, 99, (pair_count, 2))
    tokens = [rng.choice(notations).format(value) for value in values.ravel().tolist()]
    return np.reshape(tokens, values.shape), np.reshape([*map(float, tokens)], values.shape)


@pytest.mark.parametrize("block_size", [1, 64, 2**20])
def test_block_reader_parses_any_notation_at_any_block_size(tmp_path, monkeypatch, block_size):
    monkeypatch.setattr("chipplace_env.io.parsing.line_reader._BLOCK_SIZE", block_size)
    rng = np.random.default_rng(0)
    names = [rng.choice(["{}", "u/é[{}]", "a:{}#b", "{}e"]).format(i) for i in range(200)]
    size_tokens, sizes = sample_number_pairs(rng, 1, 200)
    corner_tokens, corners = sample_number_pairs(rng, -9, 200)
    offset_tokens, offsets = sample_number_pairs(rng, -99, 600)
    pin_nodes = rng.integers(200, size=600)
    net_lines = ["UCLA nets 1.0\n# a comment\nNumNets : 200"]
    for net in range(200):
        degree_text = rng.choice(["NetDegree : 3 ", "netdegree:3 ", "NetDegree :3\t"])
        net_lines.append(f"{degree_text}b[{net}:0]")
        for pin in range(3 * net, 3 * net + 3):
            pin_template = rng.choice(["{} I : {} {}", " {}\tI\xa0:{} {} # pin"])
            net_lines.append(pin_template.format(names[pin_nodes[pin]], *offset_tokens[pin]))
    lines_by_extension = {
        "nodes": [f"{name} {w} {h}" for name, (w, h) in zip(names, size_tokens, strict=True)],
        "pl": [f"{name} {x} {y} : FS" for name, (x, y) in zip(names, corner_tokens, strict=True)],
        "nets": net_lines,
    }

    def write_and_load_design(overrides):
        for extension, lines in (lines_by_extension | overrides).items():
            (tmp_path / f"a.{extension}").write_text("\n".join([*lines, ""]), encoding="utf-8")
        return cp.load_design(tmp_path / "a.nodes")

    design = write_and_load_design({})
    assert design.names == tuple(names)
    assert design.net_names[7] == "b[7:0]"
    assert design.net_start.tolist() == [*range(0, 601, 3)]
    actual = design.size, design.centre, design.pin_node, design.pin_offset
    np.testing.assert_equal(actual, (sizes, corners + sizes / 2, pin_nodes, offsets))

    for extension, line_index, invalid_line, expected_message in (
        ("nodes", 150, "new 3 -4", "a.nodes:151: -4 is negative"),
        ("nodes", 150, f"{names[3]} 3 4", "a.nodes:151: duplicate node name"),
        ("pl", 150, f"{names[3]} 3 4 : FS", "a.pl:151: .* placed twice"),
        ("pl", 150, f"{names[150]} 3 4-1 : FS", "a.pl:151: expected a number"),
        ("nets", 402, "undefined I : 1 2", "a.nets:405: unknown node"),
        ("nets", 402, "", "a.nets:408: the net before this line lacks 1"),
        ("nets", 401, "NetDegree : 2", "a.nets:407: expected NetDegree"),
    ):
        lines = list(lines_by_extension[extension])
        lines[line_index] = invalid_line
        with pytest.raises(FormatError, match=expected_message):
            write_and_load_design({extension: lines})
