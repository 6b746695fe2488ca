"""Describe a chip in plain lists, place it, and save the result and a picture."""

from pathlib import Path

from chipplace_agents import place
from chipplace_env import make_design, plots

design = make_design(
    canvas=(400, 300),
    macros=[("cpu", 140, 120), ("l1", 60, 80), ("l2", 150, 90), ("dma", 50, 40), ("pll", 30, 30)],
    ports=[("ddr", 400, 150), ("clock", 0, 20)],
    nets={
        "fetch": [("cpu", 70, 0), ("l1", -30, 0)],  # pins, as offsets from the macros' centres
        "refill": ["l1", "l2"],
        "memory": ["l2", "dma", "ddr"],
        "clock": ["clock", "pll", "cpu", "dma"],
    },
    weights=[64, 32, 16, 1],
    fixed={"pll": (5, 5)},
    blockages=[(0, 260, 100, 300)],
    halo=4,
    name="my-chip",
)
result = place(design, "anneal", evaluations=2_000_000)
result.placement.save("out/my-chip.pl")
plots.save_figure(plots.placement_figure(result.placement), Path("out/my-chip.png"))
print(f"wirelength {result.score.wirelength:.0f}, legal: {result.score.legal}")
