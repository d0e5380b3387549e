"""What to generate, and what comes of it."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from opgen.algebra.curve import Curve
from opgen.codegen.algorithms import pairing
from opgen.codegen.algorithms.algorithm import Algorithm, Options
from opgen.codegen.algorithms.registry import algorithm_named, default_algorithm
from opgen.codegen.manifest import Manifest
from opgen.errors import InputError, suggest
from opgen.files import read_text
from opgen.ir.cost import Cost
from opgen.ir.formula import Formula
from opgen.ir.model import Coordinates, Model
from opgen.library import library, parse
from opgen.library.curves import load_curve
from opgen.library.inputs import load_formulas

LANGUAGES = ("c", "rust")

_LONGEST_PREFIX = 64


@dataclass(frozen=True)
class Request:
    """Each field is the option of `opgen generate` of that name, read from its file if it is one.

    `pinned` is an earlier output's `pins`: the formulas are then those, and are proved again.
    `command` stands in the files as the way to make them again.
    """

    curve: Curve
    language: str = "c"
    inputs: tuple[Formula, ...] = ()
    algorithms: tuple[str, ...] = ()
    options: Options = field(default_factory=Options)
    prefix: str = ""
    cost: str = ""
    limb_bits: int = 64
    pairing: bool = False
    header: str = ""
    only: tuple[str, ...] = ()
    pinned: Mapping[str, str] | None = None
    command: str = ""

    def __post_init__(self) -> None:
        if self.language not in LANGUAGES:
            remedy = suggest(self.language, LANGUAGES, "choose `c` or `rust`")
            raise InputError(f"opgen does not write `{self.language}`", remedy)
        if self.limb_bits not in (32, 64):
            raise InputError(f"limbs cannot have {self.limb_bits} bits", "choose 32 or 64")
        is_identifier = re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", self.prefix)
        if self.prefix and (not is_identifier or len(self.prefix) > _LONGEST_PREFIX):
            remedy = f"use up to {_LONGEST_PREFIX} letters, digits and single inner underscores"
            raise InputError(f"the prefix {self.prefix!r} is not an identifier", remedy)
        if self.curve.order == 2:
            raise InputError("the generator has order 2", "choose a subgroup of odd prime order")
        for algorithm in self.chosen_algorithms:
            algorithm.require(self.curve)
        if self.pairing:
            pairing.require(self.curve)
        for option in self.options.given:
            if not any(option in algorithm.options for algorithm in self.chosen_algorithms):
                names = ", ".join(algorithm.name for algorithm in self.chosen_algorithms)
                cause = f"`{_flag(option)}` means nothing to {names}"
                raise InputError(cause, "leave it out, or choose another `--algorithm`")

    @property
    def name(self) -> str:
        """The prefix, which is the curve's name unless one is given."""
        name = "_".join(re.findall("[a-z0-9]+", self.curve.name.lower()[:_LONGEST_PREFIX]))
        return self.prefix or (name if name[:1].isalpha() else f"curve_{name}".rstrip("_"))

    @property
    def chosen_algorithms(self) -> list[Algorithm]:
        named = [algorithm_named(name) for name in dict.fromkeys(self.algorithms)]
        return named or [default_algorithm(self.curve)]

    def command_line(self, *sources: str) -> str:
        """`sources` are the arguments that name the inputs, the curve and the header."""
        settings = {
            "lang": self.language,
            "prefix": self.prefix,
            **self.options.given,
            "plan": _placeless(self.options.plan or ""),
            "cost": self.cost,
            "limb_bits": self.limb_bits != 64 and self.limb_bits,
            "pairing": self.pairing,
        }
        words = ["opgen", "generate", *(sources or ("--curve", self.curve.name))]
        for option, value in settings.items():
            if value is not False and value != "":
                words += [_flag(option)] if value is True else [_flag(option), str(value)]
        words += [word for name in self.algorithms for word in ("--algorithm", name)]
        words += [word for name in self.only for word in ("--only", name)]
        return shlex.join([*words, "-o", "DIR"])


def read_request(
    inputs: Sequence[str | Path], curve: str | Path, header: Path | None = None, **settings: Any
) -> Request:
    """The request whose formulas, curve and header these arguments name."""
    files = [Path(name) for name in inputs if str(name).endswith(".op") and os.path.isfile(name)]
    documents = {path: parse(read_text(path), str(path)) for path in files}
    models = [d for x in documents.values() for d in x.scope.definitions if isinstance(d, Model)]
    # A file may bring only a model.
    empty = [path for path, document in documents.items() if not document.formula_names]
    formulas = load_formulas(name for name in inputs if Path(name) not in empty or not models)
    models += [f.space.model for f in formulas if isinstance(f.space, Coordinates)]
    own_models = [model for model in models if not library().home_of(model)]
    text = read_text(header) if header else ""
    request = Request(
        load_curve(curve, own_models), inputs=tuple(formulas), header=text, **settings
    )
    sources = [*map(_placeless, inputs), "--curve", _placeless(curve)]
    sources += ["--header", _placeless(header)] if header else []
    return replace(request, command=request.command or request.command_line(*sources))


def _placeless(argument: str | Path) -> str:
    """An argument as it stands in the files, which must not depend on where they were made."""
    return Path(argument).name if os.path.isabs(argument) else str(argument)


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


@dataclass(frozen=True)
class UsedFormula:
    """`function` is its public name, less the prefix, and `job` its key among the pins."""

    function: str
    job: str
    formula: Formula
    cost_before: Cost
    cost: Cost


@dataclass(frozen=True)
class Output:
    """`pins` map each job to a formula's `.op` text, and each other choice to its answer."""

    files: Mapping[str, str]
    pins: Mapping[str, str]
    formulas: tuple[UsedFormula, ...]
    manifest: Manifest
