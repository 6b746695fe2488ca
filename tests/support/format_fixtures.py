"""Small designs in each file format, as dicts of file contents by file name."""

BOOKSHELF = {
    "s.aux": "RowBasedPlacement : s.nodes s.nets s.wts s.pl s.scl s.shapes\n",
    "s.nodes": """UCLA nodes 1.0
NumNodes : 6
NumTerminals : 3
ram 20 30
rom 25 15
nand 2 10
pad 1 1 terminal
analog 12 12 terminal
bump 8 12 terminal_NI
""",
    "s.nets": """UCLA nets 1.0
NumNets : 3
NumPins : 8
NetDegree : 3 data
ram O : 5 -2.5e0
rom I : -1 1
nand I
NetDegree : 3 clock
pad O
ram I : 0 10
ram I : 1 -10
NetDegree : 2 bias
analog B : 0 0
rom B : 2 2
""",
    "s.wts": "UCLA wts 1.0\nclock 2\n",
    "s.shapes": """shapes 1.0
NumNonRectangularNodes : 1
analog : 2
  Shape_0 80 5 12 4
  Shape_1 88 9 4 8
""",
    "s.pl": """UCLA pl 1.0
ram 10 10 : N
rom 50 40 : E
nand 40 10 : N
pad -5 20 : N
analog 80 5 : N /FIXED
bump 15 15 : N /FIXED_NI
""",
    "s.scl": "UCLA scl 1.0\nNumRows : 8\n"
    + "".join(
        f"CoreRow Horizontal\nCoordinate : {10 * row}\nHeight : 10\nSitespacing : 2\n"
        "SubrowOrigin : 0 NumSites : 50\nEnd\n"
        for row in range(8)
    ),
}
# The nets' bounding boxes: data is 33.5 x 38.5, clock 25.5 x 20 at weight 2, and bias 26.5 x 39.5.
BOOKSHELF_WIRELENGTH = 72 + 91 + 66

BLOCKS = {
    "b.blocks": """UCSC blocks 1.0
NumSoftRectangularBlocks : 1
NumHardRectilinearBlocks : 2
NumTerminals : 1
ram hardrectilinear 4 (0, 0) (0, 20) (10, 20) (10, 0)
rom hardrectilinear 4 (0, 0) (0, 8) (8, 8) (8, 0)
logic softrectangular 16 0.3 3
vdd@1 terminal
""",
    "b.nets": "UCLA nets 1.0\nNumNets : 1\nNetDegree : 4\n"
    "ram B : %50.0 %-25.0\nrom B\nlogic B\nvdd@1 B\n",
    "b.pl": "ram 0 0\nrom 20 20\nlogic 30 30\nvdd@1 60 50\n",
}

QAPLIB = {"q.dat": "3\n\n0 1 2\n1 0 1\n2 1 0\n\n0 4 1\n4 0 0\n1 0 0\n"}
GATES = {"g.gatematrix": "4 5\n1 0 0 1 0\n0 1 1 0 0\n0 0 0 0 0\n1 0 1 0 0\n"}


def _format_node(name, sinks=(), **attributes):
    """Return one `node { ... }` message of a Circuit Training netlist."""
    lines = [f'  name: "{name}"', *(f'  input: "{sink}"' for sink in sinks)]
    for key, value in attributes.items():
        field = f'placeholder: "{value}"' if isinstance(value, str) else f"f: {value}"
        lines.append(f'  attr {{\n    key: "{key}"\n    value {{\n      {field}\n    }}\n  }}')
    return "node {\n" + "\n".join(lines) + "\n}\n"


CIRCUIT_TRAINING = {
    "netlist.pb.txt": _format_node("__metadata__", ratio=2)
    + _format_node("pad", ["ram/a", "Grp_0/in"], type="PORT", x=0, y=50, weight=3)
    + _format_node("ram", type="MACRO", width=20, height=30)
    + _format_node("ram/a", type="MACRO_PIN", macro_name="ram", x_offset=-10, y_offset=5)
    + _format_node("ram/z", ["rom/a"], type="MACRO_PIN", macro_name="ram", x_offset=10, y_offset=0)
    + _format_node("rom", type="macro", width=16, height=10)
    + _format_node("rom/a", type="macro_pin", macro_name="rom", x_offset=1, y_offset=2)
    + _format_node("Grp_0", type="macro", width=9, height=9)
    + _format_node("Grp_0/in", type="macro_pin", macro_name="Grp_0"),
    "initial.plc": "# Columns : 5  Rows : 4\n# Width : 100  Height : 90\n# Smoothing factor : 1\n"
    "# Blockage : 90 80 100 90 1.0\n0 0 50 - 1\n1 30 30 FN 0\n4 70 60 N 0\n6 50 70 N 0\n",
}

LEFDEF = {
    "d.def": r"""VERSION 5.8 ;
DESIGN top ;
UNITS DISTANCE MICRONS 1000 ;
PROPERTYDEFINITIONS
  DESIGN note STRING "a ; b # c" ;
END PROPERTYDEFINITIONS
DIEAREA ( 0 0 ) ( 100000 0 ) ( 100000 50000 ) ( 60000 50000 ) ( 60000 100000 ) ( 0 100000 ) ;
COMPONENTS 5 ;
- u/ram\[0\] SRAM + SOURCE NETLIST + PLACED ( 5000 5000 ) N ;
- rom SRAM
  + PLACED ( 40000 20000 ) FE + WEIGHT 2 ;
- analog SRAM + FIXED ( 5000 80000 ) S ;
- nand INV + PLACED ( 30000 60000 ) N ;
- tap INV + FIXED ( 40000 70000 ) N ;
END COMPONENTS
PINS 1 ;
- pad + NET a + LAYER m1 ( -100 0 ) ( 100 400 ) + FIXED ( 0 30000 ) E ;
END PINS
BLOCKAGES 2 ;
- PLACEMENT RECT ( 80000 0 ) ( 100000 10000 ) ;
- LAYER m1 RECT ( 0 0 ) ( 100000 100000 ) ;
END BLOCKAGES
NETS 2 ;
- a ( PIN pad ) ( u/ram\[0\] d[0] ) ( nand A )
  + ROUTED m1 ( 0 0 ) ( 10 * ) ;
- b ( rom d[0] ) ( analog d[0] ) + WEIGHT 4 ;
END NETS
END DESIGN
""",
    "d.lef": """VERSION 5.8 ;
MANUFACTURINGGRID 0.005 ;
LAYER m1
  TYPE ROUTING ;
END m1
MACRO SRAM
  CLASS BLOCK ;
  ORIGIN 1 2 ;
  SIZE 20.005 BY 10 ;
  PIN d[0]
    DIRECTION INPUT ;
    PORT
      LAYER m1 ;
      RECT 2 -1 3 0 ;
    END
  END d[0]
END SRAM
MACRO INV
  CLASS CORE ;
  SIZE 1 BY 2 ;
  PIN A
    PORT
      LAYER m1 ;
      RECT 0 0 0.5 1 ;
    END
  END A
END INV
END LIBRARY
""",
}

SAMPLES = {
    "bookshelf": BOOKSHELF,
    "blocks": BLOCKS,
    "qaplib": QAPLIB,
    "gates": GATES,
    "circuit_training": CIRCUIT_TRAINING,
    "lefdef": LEFDEF,
}


def write_files(directory, files, transform=lambda text: text):
    """Write `files` to `directory` through `transform`; return the arguments of `load_design`."""
    directory.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (directory / name).write_bytes(transform(text).encode("utf-8", "surrogateescape"))
    lef_option = {"lef": directory / "d.lef"} if "d.lef" in files else {}
    return {"design": directory / next(iter(files)), **lef_option}
