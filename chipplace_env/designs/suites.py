"""Generated designs by name, and the fixed training and test suites that consist of them."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from ..core.design import Design
from ..core.errors import ChipplaceError, check_choice
from . import chip_generator, generators

_GENERATORS: dict[str, Callable[[int, int], Design]] = {
    "chip": chip_generator.chip,
    "clustered": generators.clustered,
    "planted": generators.planted,
    "soc": generators.soc,
}

# A design's seed selects its generator and macro count from these cycles.
_V0_GENERATOR_NAMES = ("soc",) * 6 + ("clustered", "planted")
_V0_MACRO_COUNTS = (12, 20, 32, 48, 72, 100, 150, 220, 300)
_V1_MACRO_COUNTS = (9, 12, 16, 21, 27, 34, 42, 52, 66, 84, 110, 150, 240)


def _list_design_names(
    generator_names: Sequence[str], macro_counts: Sequence[int], seeds: range
) -> tuple[str, ...]:
    """Return a design name for each of `seeds`, cycling `generator_names` and `macro_counts`."""
    return tuple(
        f"{generator_names[seed % len(generator_names)]}"
        f"-{macro_counts[seed % len(macro_counts)]}-{seed}"
        for seed in seeds
    )


# A suite never changes: a different split gets a new version.
SUITES = {
    "train-v0": _list_design_names(_V0_GENERATOR_NAMES, _V0_MACRO_COUNTS, range(288)),
    "test-v0": _list_design_names(_V0_GENERATOR_NAMES, _V0_MACRO_COUNTS, range(1000, 1036)),
    "train-v1": _list_design_names(["chip"], _V1_MACRO_COUNTS, range(1300)),
    "test-v1": _list_design_names(["chip"], _V1_MACRO_COUNTS, range(10_010, 10_049)),
}


def suite(name: str) -> list[str]:
    """Return the design names in the suite `name`. `load_design` and `gym.make` accept each."""
    check_choice("the suite", name, SUITES)
    return list(SUITES[name])


def expand_suites(designs: Sequence[Any]) -> list[Any]:
    """Return `designs` with each suite name replaced by the names of the suite's designs."""
    if isinstance(designs, str) or not designs:
        raise ChipplaceError(
            f"designs must be a list of at least one design or suite, got {designs!r}"
        )
    expanded_designs: list[Any] = []
    for design in designs:
        expanded_designs += SUITES.get(design, [design]) if isinstance(design, str) else [design]
    return expanded_designs


def generate_design(name: str) -> Design | None:
    """Generate the design `name` if it is "tutorial" or GENERATOR-MACROS[-SEED]; else None."""
    if name == "tutorial":
        return generators.tutorial()
    match = re.fullmatch(rf"({'|'.join(_GENERATORS)})-(\d{{1,12}})(?:-(\d{{1,12}}))?", name)
    if not match:
        return None
    generator_name, macro_count, seed = match.groups()
    return _GENERATORS[generator_name](int(macro_count), int(seed or 0))
