"""The options that say what to generate."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from opgen.cli import completion
from opgen.cli.groups import option_group
from opgen.cli.options import Weights
from opgen.cli.output import printable

if TYPE_CHECKING:
    from opgen.codegen.order import Order

Formulas = Annotated[
    list[str] | None,
    Argument(metavar="[INPUT]...", help="Formulas that become functions, and may be chosen."),
]
CurveName = Annotated[
    str,
    Option(
        "--curve",
        metavar="C",
        autocompletion=completion.curves,
        help="A library curve, or a TOML or JSON curve file.",
    ),
]
Language = Annotated[
    str,
    Option(
        "--lang",
        metavar="c|rust",
        autocompletion=completion.languages,
        help="The language to write.",
    ),
]
Algorithms = Annotated[
    list[str] | None,
    Option(
        "--algorithm",
        metavar="A",
        autocompletion=completion.algorithms,
        help="A scalar multiplication; may be repeated.",
    ),
]
Prefix = Annotated[
    str, Option("--prefix", metavar="P", help="Begins every name; the curve's name by default.")
]
Window = Annotated[int | None, Option("--window", metavar="N", min=1, help="The window's width.")]
Split = Annotated[
    int | None,
    Option("--split", metavar="N", min=0, help="The number of halvings, thirdings or triplings."),
]
TableSize = Annotated[
    int | None, Option("--table-size", metavar="L", min=0, help="The patterns of `cyclic-window`.")
]
Partner = Annotated[
    str | None,
    Option("--partner", metavar="double|triple", help="What `parallel-third` pairs thirding with."),
]
MaxPoints = Annotated[
    int | None, Option("--max-points", metavar="N", min=1, help="The most points in a table.")
]
Plan = Annotated[
    str | None,
    Option("--plan", metavar="PLAN", autocompletion=completion.plans, help="The plan of `atomic`."),
]
Threads = Annotated[bool, Option("--threads", help="Add a worker thread to parallel algorithms.")]
BasisConversion = Annotated[
    bool, Option("--basis-conversion", help="Take Frobenius powers in a normal basis.")
]
Pairing = Annotated[bool, Option("--pairing", help="Add the pairings of a supersingular curve.")]
LimbBits = Annotated[
    int, Option("--limb-bits", metavar="32|64", help="32 gives portable code for small CPUs.")
]
Header = Annotated[
    Path | None, Option("--header", metavar="FILE", help="Text for the top of each file.")
]
Only = Annotated[
    list[str] | None,
    Option("--only", metavar="NAME", help="Keep only this function; may be repeated."),
]


def _order(
    inputs: Formulas = None,
    curve: CurveName = "",
    lang: Language = "c",
    algorithms: Algorithms = None,
    prefix: Prefix = "",
    window: Window = None,
    split: Split = None,
    table_size: TableSize = None,
    partner: Partner = None,
    max_points: MaxPoints = None,
    plan: Plan = None,
    threads: Threads = False,
    basis_conversion: BasisConversion = False,
    pairing: Pairing = False,
    cost: Weights = "",
    limb_bits: LimbBits = 64,
    header: Header = None,
    only: Only = None,
) -> "Order":
    from opgen.codegen.order import Order

    return Order(
        curve,
        lang,
        prefix,
        tuple(inputs or ()),
        tuple(algorithms or ()),
        window=window,
        split=split,
        table_size=table_size,
        partner=partner or "",
        max_points=max_points,
        plan=plan or "",
        threads=threads,
        basis_conversion=basis_conversion,
        pairing=pairing,
        cost=cost,
        limb_bits=limb_bits,
        header=str(header or ""),
        only=tuple(name for names in only or () for name in names.split(",")),
    )


takes_order = option_group("order", _order)


def wrote(folder: Path, files: Mapping[str, str]) -> str:
    sizes = (f"{folder / name} ({-(-len(text) // 1000)} KB)" for name, text in files.items())
    return printable(f"Wrote {' and '.join(sizes)}.")
