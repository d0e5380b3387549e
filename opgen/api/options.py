"""The commands' options. A key added here is a flag and a keyword, and recorded commands have it.

Those of `generate` are in `opgen.codegen.options`. `--help` loads this module, so it stays light.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, TypedDict

from opgen.codegen.options import Algorithms, CodeOptions, Digit, GenerateOptions
from opgen.flags import Flag, Lanes, Option, Weights, is_flag, options_of
from opgen.search.atomic.limits import Limits

__all__ = [
    "CodeOptions",
    "Flag",
    "GenerateOptions",
    "Lanes",
    "Option",
    "Order",
    "Weights",
    "is_flag",
    "options_of",
]

Order = GenerateOptions  # its public name


class SearchOptions(TypedDict, total=False):
    cost: Weights
    lanes: Lanes
    moves: Annotated[int | None, Flag("Search for N moves, repeatably.", "N", least=0)]
    seconds: Annotated[float | None, Flag("Search for T seconds.", "T", least=0)]
    seed: Annotated[int, Flag("Another seed is another search.", "N")]
    target: Annotated[float | None, Flag("Stop at this price, in products.", "PRICE", least=0)]
    curve: Annotated[
        str | Path | None, Flag("Use this curve's parameters and prices.", "C", completion="curves")
    ]
    allow_exceptions: Annotated[bool, Flag("A unified or complete formula need not stay so.")]
    identities: Annotated[str | Path | None, Flag("Also use these identities.", "FILE")]
    without: Annotated[
        Sequence[str], Flag("Switch a technique off.", "NAME", completion="techniques")
    ]
    brief: Annotated[bool, Flag("Polish only the best find, and briefly.")]


class OptimizeOptions(SearchOptions, total=False):
    front: Annotated[bool, Flag("Write every formula of the Pareto front.")]


class CampaignOptions(TypedDict, total=False):
    cost: Annotated[
        Sequence[str], Flag("A preset or weights; repeat it for more.", "W", completion="presets")
    ]
    seeds: Annotated[
        int | None, Flag("The searches for each input, cost and round (4).", "N", 1, 1_000_000)
    ]
    moves: Annotated[int | None, Flag("The budget of each search (10000).", "N", 0, 10**12)]
    rounds: Annotated[int | None, Flag("Each starts from the best so far (2).", "N", 1, 1000)]
    derive: Annotated[bool, Flag("Start from the inputs' claims, and ignore their statements.")]
    allow_exceptions: Annotated[bool, Flag("A unified or complete formula need not stay so.")]
    workers: Annotated[int | None, Flag("The processes; by default one a core.", "N", 1, 1024)]
    scheduler: Annotated[str, Flag("Run on this private Dask cluster.", "ADDRESS")]


class ImportOptions(TypedDict, total=False):
    function: Annotated[str, Flag("The function: NAME, TYPE::NAME or NAME:LINE.", "NAME")]
    op: Annotated[Sequence[str], Flag("What a call means: 'mul(a, b, out) = a*b'.", "TEXT")]
    inline: Annotated[Sequence[str], Flag("Follow this call into its body.", "NAME")]
    lines: Annotated[str, Flag("Read these lines alone.", "A-B")]
    characteristic: Annotated[str, Flag("That of the field.", "2|3|large", default="large")]


class ScheduleOptions(TypedDict, total=False):
    registers: Annotated[int | None, Flag("The most registers.", "N", least=1)]
    multipliers: Annotated[int | None, Flag("Run up to K products in a step.", "K", least=1)]
    adders: Annotated[
        int | None, Flag("Run up to K sums in a step; else any number.", "K", least=1)
    ]


class CycleOptions(TypedDict, total=False):
    curve: Annotated[
        str, Flag("Count clock cycles, in this curve's field.", "C", completion="curves")
    ]
    field: Annotated[str, Flag("Count clock cycles, in this field.", "F")]
    digit: Digit
    carry: Annotated[
        Sequence[str], Flag("Loop, and feed this output back; may be repeated.", "INPUT=OUTPUT")
    ]
    iterations: Annotated[
        int | None, Flag("Of that loop; 100 unless given.", "N", least=2, most=10**6)
    ]


class TableOptions(TypedDict, total=False):
    subtraction: Annotated[
        str | None, Flag("Negate then add; share the A slot; or use a B slot.", "neg|merged|split")
    ]
    registers: Annotated[int | None, Flag("The most registers.", "N", least=1, most=1000)]


class AtomicOptions(TableOptions, total=False):
    cost: Weights
    patterns: Annotated[
        int, Flag("The most patterns in a cycle.", "N", least=1, most=4, default=Limits.patterns)
    ]
    pattern: Annotated[str | None, Flag("A fixed pattern (SANAMA) or cycle (SAMA,SAMAM).", "SLOTS")]
    blocks: Annotated[str | None, Flag("The number of blocks of each operation.", "N:N")]
    ahead: Annotated[
        int,
        Flag("The most operations to compute ahead.", "N", least=0, most=4, default=Limits.ahead),
    ]
    variants: Annotated[
        int, Flag("Add N variants of each formula by search.", "N", least=0, most=8)
    ]
    keep_coordinates: Annotated[bool, Flag("Do not look for better coordinates.")]
    effort: Annotated[
        int,
        Flag(
            "The solver's budget, in millions of its steps.",
            "N",
            least=1,
            most=1_000_000,
            default=Limits.effort,
        ),
    ]


class CheckOptions(TypedDict, total=False):
    constant_time: Annotated[
        bool, Flag("Also look for leaks: Valgrind, or traces with --emulator.")
    ]
    emulator: Annotated[str, Flag("What runs the programs of a cross compiler in $CC.", "CMD")]
    simulator: Annotated[str, Flag("For Verilog; the first that is installed.", "icarus|verilator")]


class BenchOptions(TypedDict, total=False):
    seconds: Annotated[
        float, Flag("How long to time each function.", "T", least=0.001, most=600, default=0.2)
    ]


class ComparisonOptions(TypedDict):
    curve: Annotated[str, Flag("Compare the algorithms for this curve.", "C", completion="curves")]
    algorithms: Algorithms
    lang: Annotated[str, Flag("The language for `--curve`.", "c|rust", completion="languages")]
    cost: Weights


class VendorOptions(TypedDict, total=False):
    check: Annotated[bool, Flag("Write nothing; exit 1 if a file is not current.")]
    update: Annotated[bool, Flag("Choose the formulas anew.")]
    force: Annotated[bool, Flag("Overwrite hand edits and other files in the way.")]
