"""Timing on the platforms of OpenROAD-flow-scripts, compared with a standalone OpenSTA run.

    python benchmarks/platforms.py FLOW_DIRECTORY [PLATFORM ...]

FLOW_DIRECTORY is `flow` in a checkout of that repository. `yosys` and `sta` must be on the PATH.
Yosys maps riscv32i to each platform, with the platform's SRAM as its data memory. nangate45 has
no such design, so it uses tinyRocket. gf180 has no SRAM, so it uses the core alone.
"""

import gzip
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from common import DATA_DIRECTORY, print_row

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_env.io.files import read_text

MEMORY_HEADER = """module fakeram7_256x32 (input clk, input ce_in, input we_in, input [7:0] addr_in,
input [31:0] wd_in, output [31:0] rd_out);"""
SKY130_MEMORY = """sky130_sram_1rw1r_64x256_8 sram (.clk0(clk), .csb0(~ce_in), .web0(~we_in),
.wmask0(8'hff), .addr0(addr_in), .din0({32'b0, wd_in}), .dout0({unused, rd_out}), .clk1(clk),
.csb1(1'b1), .addr1(8'b0));"""
IHP_MEMORY = """RM_IHPSG13_1P_256x48_c2_bm_bist sram (.A_CLK(clk), .A_MEN(ce_in), .A_WEN(we_in),
.A_REN(~we_in), .A_ADDR(addr_in), .A_DIN({16'b0, wd_in}), .A_DOUT({unused[15:0], rd_out}),
.A_DLY(1'b1), .A_BM({48{1'b1}}), .A_BIST_EN(1'b0), .A_BIST_CLK(1'b0));"""
# OpenSTA 2.0.17 lacks `all_inputs -no_clocks`. All these designs have one clock pin.
ALL_INPUTS_FALLBACK = """if {[catch {all_inputs -no_clocks}]} {
  rename all_inputs list_inputs
  proc all_inputs {args} {
    lmap port [list_inputs] {
      if {$args ne "" && [get_name $port] in {clk clock}} continue
      set port
    }
  }
}"""


class Platform(NamedTuple):
    """One platform's inputs. Glob patterns are relative to `flow/platforms`.

    Attributes:
        lef: the patterns of the technology, cell and memory LEF files.
        cell_liberty: the patterns of the cells' Liberty files, the one with the flip-flops last.
        memory_liberty: the patterns of the memories' Liberty files.
        wire_rc: kilohms and femtofarads per micron, from the platform's setRC.tcl.
        canvas: (x0, y0, x1, y1) in microns.
        top: the top module.
        memory: the Verilog body of a module that replaces the design's memory.
    """

    lef: list[str]
    cell_liberty: list[str]
    memory_liberty: list[str]
    wire_rc: tuple[float, float]
    canvas: tuple[float, float, float, float]
    top: str = "riscv_top"
    memory: str | None = None


SKY130_SRAM = "sky130ram/sky130_sram_1rw1r_64x256_8"
IHP_SRAM = "RM_IHPSG13_1P_256x48_c2_bm_bist"
ASAP7_LIBERTY = "asap7/lib/NLDM/asap7sc7p5t_{}_RVT_FF_nldm_{}.lib*"
ASAP7_VERSIONS = {"AO": 211120, "INVBUF": 220122, "OA": 211120, "SIMPLE": 211120, "SEQ": 220123}
PLATFORMS = {
    "nangate45": Platform(
        ["nangate45/lef/*.tech.lef", "nangate45/lef/*.mod.lef", "nangate45/lef/*_64x32.lef"],
        ["nangate45/lib/Nangate*.lib"],
        ["nangate45/lib/*_64x32.lib"],
        (0.00357, 0.104),
        (10, 10, 400, 400),
    ),
    "asap7": Platform(
        ["asap7/lef/*tech_1x_201209.lef", "asap7/lef/*28_R_1x*.lef", "asap7/lef/*7_256x32.lef"],
        [ASAP7_LIBERTY.format(*entry) for entry in ASAP7_VERSIONS.items()],
        ["asap7/lib/NLDM/fakeram7_256x32.lib"],
        (0.0266, 0.166),
        (2, 2, 90, 90),
    ),
    "sky130hd": Platform(
        ["sky130hd/lef/*.tlef", "sky130hd/lef/*merged.lef", f"{SKY130_SRAM}/*.lef"],
        ["sky130hd/lib/sky130_fd_sc_hd__tt*.lib"],
        [f"{SKY130_SRAM}/*.lib"],
        (0.00122, 0.136),
        (20, 20, 2400, 1800),
        memory=SKY130_MEMORY,
    ),
    "ihp-sg13g2": Platform(
        ["ihp*/lef/sg13g2_tech.lef", "ihp*/lef/sg13g2_stdcell.lef", f"ihp*/lef/{IHP_SRAM}.lef"],
        ["ihp*/lib/sg13g2_stdcell_typ_1p20V_25C.lib"],
        [f"ihp*/lib/{IHP_SRAM}_typ*.lib"],
        (0.00207, 0.173),
        (20, 20, 1400, 800),
        memory=IHP_MEMORY,
    ),
    "gf180": Platform(
        ["gf180/lef/*5LM_1TM_9K_9t_tech.lef", "gf180/lef/*5LM_1TM_9K_9t_sc.lef"],
        ["gf180/lib/*9t5v0__ff_n40C_5v50.lib.gz"],
        [],
        (0.000226, 0.146),
        (20, 20, 900, 900),
        top="riscv",
    ),
}


def find_files(flow_directory, patterns):
    """Return the first match of each of `patterns` among the platforms in `flow_directory`."""
    files = [sorted((flow_directory / "platforms").glob(pattern)) for pattern in patterns]
    assert all(files), patterns
    return [matches[0] for matches in files]


def decompress_files(files, directory):
    """Return `files`, with each `.gz` replaced by a decompressed copy in `directory`.

    Yosys and Debian's OpenSTA cannot read compressed Liberty files.
    """
    for file in files:
        if file.suffix == ".gz":
            (directory / file.stem).write_bytes(gzip.decompress(file.read_bytes()))
    return [directory / file.stem if file.suffix == ".gz" else file for file in files]


def synthesize_netlist(flow_directory, platform, cell_liberty, memory_liberty, directory):
    """Map riscv32i in `flow_directory` to the `cell_liberty` and `memory_liberty` of `platform`.

    This writes two netlists to `directory`: top.v in Yosys's default syntax, and plain.v in the
    restricted syntax that OpenSTA 2.0 reads.
    """
    sources = sorted((flow_directory / "designs/src/riscv32i").glob("*.v"))
    if platform.memory:
        memory = f"{MEMORY_HEADER}\nwire [31:0] unused;\n{platform.memory}\nendmodule\n"
        sources.append(directory / "memory.v")
        sources[-1].write_text(memory)
    libraries = " ".join(f"-liberty {file}" for file in cell_liberty)
    commands = [f"read_liberty -lib -ignore_miss_func {file}" for file in cell_liberty]
    commands += [f"read_liberty -lib {file}" for file in memory_liberty]
    commands += [f"read_verilog -defer {file}" for file in sources]
    commands += [f"synth -top {platform.top}", f"dfflibmap -liberty {cell_liberty[-1]}"]
    commands += [f"abc {libraries}", "opt_clean -purge", "write_verilog top.v"]
    commands += ["write_verilog -noattr -simple-lhs plain.v"]
    subprocess.run(["yosys", "-qq", "-p", "; ".join(commands)], cwd=directory, check=True)
    restricted_path = directory / "plain.v"
    restricted_path.write_text(restricted_path.read_text().replace(" signed ", " "))


def run_standalone_sta(directory, liberty, verilog, top, sdc):
    """Time the module `top` of `verilog` with `liberty`, `sdc` and the top.spef in `directory`.

    Returns:
        The worst and the total slack in nanoseconds, or None if OpenSTA cannot read `verilog`.
    """
    commands = [f"read_liberty {file}" for file in liberty]
    commands += [f"read_verilog {verilog}", f"link_design {top}", ALL_INPUTS_FALLBACK]
    commands += [f"read_sdc {sdc}", "read_spef top.spef"]
    commands += ['puts "slacks [sta::worst_slack_cmd max] [sta::total_negative_slack_cmd max]"']
    (directory / "standalone.tcl").write_text("\n".join(commands) + "\n")
    command = ["sta", "-no_splash", "-no_init", "-exit", "standalone.tcl"]
    process = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    if "slacks " not in process.stdout or "syntax error" in process.stdout + process.stderr:
        return None
    return [1e9 * float(seconds) for seconds in process.stdout.split("slacks ")[1].split()[:2]]


def run_platform(flow_directory, name, directory):
    """Place, route and time on the platform `name` of `flow_directory`, working in `directory`."""
    platform = PLATFORMS[name]
    lef, cell_liberty, memory_liberty = (
        find_files(flow_directory, patterns)
        for patterns in (platform.lef, platform.cell_liberty, platform.memory_liberty)
    )
    uncompressed_liberty = decompress_files(cell_liberty, directory)
    if name == "nangate45":
        design_name, top = "tinyRocket", "RocketTile"
        (directory / "top.v").write_text(
            read_text(DATA_DIRECTORY / "timing/tinyRocket/tinyRocket.v.xz")
        )
    else:
        design_name, top = "riscv32i", platform.top
        synthesize_netlist(
            flow_directory, platform, uncompressed_liberty, memory_liberty, directory
        )
    sdc = flow_directory / "designs" / name / design_name / "constraint.sdc"
    # The memory's library comes first, where it would decide OpenSTA's units.
    options = {"lef": lef, "liberty": memory_liberty + cell_liberty, "sdc": sdc}
    options["wire_rc"] = platform.wire_rc
    design = cp.load_design(directory / "top.v", canvas=platform.canvas, **options)
    result = ca.place(design, seconds=10)
    start_time = time.perf_counter()
    routing_result = cp.route(result.placement)
    route_seconds = time.perf_counter() - start_time
    routing_result.save_spef(directory / "top.spef")
    result.placement.save(directory / "top.def")
    def_slacks = cp.route(cp.load_design(directory / "top.def", **options).placement()).slacks
    for verilog in ("top.v", "plain.v"):
        liberty = uncompressed_liberty + memory_liberty
        standalone_slacks = run_standalone_sta(directory, liberty, verilog, top, sdc)
        if standalone_slacks:
            break
    slacks = [routing_result.slacks[:2], def_slacks[:2], standalone_slacks]
    print_row(
        name,
        f"{design_name}: {len(design.floating):,} cells, {len(design.macros)} macros",
        result.score.legal and result.score.cells_legal,
        f"{routing_result.routes.overflow:g}",
        routing_result.slacks.clock_period,
        *(f"{worst:.4f}, {total:.2f}" for worst, total in slacks),
        verilog,
        f"{route_seconds:.1f} s",
    )


if __name__ == "__main__":
    print("OpenSTA", subprocess.check_output(["sta", "-version"], text=True))
    slack_titles = "from Verilog", "from the saved DEF", "standalone OpenSTA"
    print_row("platform", "design", "legal", "overflow", "clock", *slack_titles, "on", "route")
    for platform_name in sys.argv[2:] or PLATFORMS:
        with tempfile.TemporaryDirectory() as temporary_directory:
            run_platform(Path(sys.argv[1]).absolute(), platform_name, Path(temporary_directory))
