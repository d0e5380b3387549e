"""The options of `generate`. A field added here is a flag, a keyword and a key of `opgen.toml`."""

import os
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Generic, Self, TypeVar

from opgen.errors import Location
from opgen.flags import Flag, Lanes, Weights, changed, flag_words, options_of

_Curve = TypeVar("_Curve")
_Input = TypeVar("_Input")

Algorithms = Annotated[
    tuple[str, ...],
    Flag(
        "A scalar multiplication; may be repeated.",
        "A",
        completion="algorithms",
        spelling="--algorithm",
    ),
]
Digit = Annotated[
    int | None, Flag("The coefficients that a multiplier takes in a cycle.", "D", least=1)
]


@dataclass(frozen=True)
class CodeOptions(Generic[_Curve, _Input]):
    """The curve and the inputs are names as a user gives them, or what was read from those."""

    curve: Annotated[
        _Curve, Flag("A library curve, or a curve file.", "C", completion="curves", is_path=True)
    ] = ""  # type: ignore[assignment]
    lang: Annotated[
        str, Flag("The language to write.", "c|rust|verilog", completion="languages")
    ] = "c"
    prefix: Annotated[str, Flag("Begins every name; the curve's name by default.", "P")] = ""
    inputs: Annotated[
        tuple[_Input, ...],
        Flag(
            "Formulas that become functions, and may be chosen.",
            "[INPUT]...",
            is_argument=True,
            is_path=True,
        ),
    ] = ()
    algorithms: Algorithms = ()
    window: Annotated[int | None, Flag("The window's width.", "N", least=1)] = None
    split: Annotated[
        int | None, Flag("The number of halvings, thirdings or triplings.", "N", least=0)
    ] = None
    max_points: Annotated[int | None, Flag("The most points in a table.", "N", least=1)] = None
    table_size: Annotated[int | None, Flag("The patterns of `cyclic-window`.", "L", least=0)] = None
    partner: Annotated[str, Flag("What `parallel-third` pairs thirding with.", "double|triple")] = (
        ""
    )
    plan: Annotated[
        str, Flag("The plan of `atomic`.", "PLAN", completion="plans", is_path=True)
    ] = ""
    threads: Annotated[bool, Flag("Add a worker thread to parallel algorithms.")] = False
    basis_conversion: Annotated[bool, Flag("Take Frobenius powers in a normal basis.")] = False
    pairing: Annotated[bool, Flag("Add the pairings of a supersingular curve.")] = False
    cost: Weights = ""
    limb_bits: Annotated[int, Flag("32 gives portable code for small CPUs.", "32|64")] = 64
    header: Annotated[str, Flag("Text for the top of each file.", "FILE", is_path=True)] = ""
    only: Annotated[tuple[str, ...], Flag("Keep only this function; may be repeated.", "NAME")] = ()
    # Callers may give the fields above by position, so new ones go below.
    _: KW_ONLY
    field: Annotated[
        str, Flag("In place of a curve: a prime, or a file with a `field`.", "F", is_path=True)
    ] = ""
    inversion: Annotated[str, Flag("A chain is slower in GF(p), but proved.", "fastest|chain")] = (
        "fastest"
    )
    features: Annotated[
        tuple[str, ...],
        Flag(
            "More functions; may be repeated.", "FEATURE", completion="features", spelling="--with"
        ),
    ] = ()
    base_table: Annotated[
        int | None, Flag("The most memory for multiples of the generator.", "BYTES", least=1)
    ] = None
    lanes: Lanes = None
    wipe: Annotated[bool, Flag("Clear secrets from the stack before returning.")] = False
    dispatch: Annotated[bool, Flag("Let the CPU choose the path at run time.")] = False
    profile: Annotated[
        str, Flag("`small` gives the least code and stack, for microcontrollers.", "fast|small")
    ] = "fast"

    @property
    def is_small(self) -> bool:
        return self.profile == "small"

    multipliers: Annotated[
        int | None, Flag("The multipliers of a Verilog accelerator.", "K", least=1, most=64)
    ] = None
    digit: Digit = None

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in options_of(CodeOptions)}

    def settings(self) -> dict[str, Any]:
        """Those that differ from their defaults, after the curve or field and the language."""
        subject: dict[str, Any] = {"field": self.field} if self.field else {"curve": self.curve}
        return subject | {"lang": self.lang} | changed(type(self), vars(self))


@dataclass(frozen=True)
class GenerateOptions(CodeOptions[str, str]):
    """Each field is the option of `opgen generate` or `opgen vendor` of that name."""

    module: Annotated[bool, Flag("A Rust module, not a crate.")] = False
    location: Location | None = field(default=None, compare=False)  # in `opgen.toml`

    def with_paths(self, change: Callable[[str], str]) -> Self:
        """With `change` applied to every value that may name a file."""
        changes: dict[str, Any] = {}
        for name, option in options_of(CodeOptions).items():
            if option.flag.is_path and (value := getattr(self, name)):
                changes[name] = tuple(map(change, value)) if option.kind is tuple else change(value)
        return replace(self, **changes)

    def command(self) -> list[str]:
        """The words that generate it again. They do not depend on where the files were."""
        placeless = self.with_paths(lambda x: Path(x).name if os.path.isabs(x) else str(x))
        return ["opgen", "generate", *flag_words(CodeOptions, placeless.settings()), "-o", "DIR"]
