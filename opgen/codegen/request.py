"""What to generate, and what comes of it."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from opgen.algebra.bare_field import BareField
from opgen.algebra.curve import Curve
from opgen.codegen.algorithms import pairing
from opgen.codegen.algorithms.algorithm import Algorithm, Options
from opgen.codegen.algorithms.registry import algorithm_named, algorithms, default_algorithm
from opgen.codegen.evidence import Evidence
from opgen.codegen.features.feature import Feature
from opgen.codegen.features.registry import chosen_features
from opgen.codegen.manifest import Manifest
from opgen.codegen.options import CodeOptions, GenerateOptions
from opgen.errors import InputError, suggest
from opgen.files import read_text
from opgen.flags import options_of
from opgen.ir.cost import Cost
from opgen.ir.formula import Formula
from opgen.ir.model import Model
from opgen.kernels.interface import Kernels
from opgen.library import library, parse
from opgen.library.curves import load_curve
from opgen.library.curves.lone_fields import load_bare_field
from opgen.library.inputs import load_formulas
from opgen.low import CpuPath, Unit

LANGUAGES = ("c", "rust", "verilog")
PROFILES = ("fast", "small")

_LONGEST_PREFIX = 64
_FOR_CURVES = (
    *("algorithms", "window", "split", "max_points", "table_size", "partner", "plan", "threads"),
    *("basis_conversion", "pairing", "cost", "features", "base_table"),
)
_ONLY_FOR_VERILOG = ("multipliers", "digit")
_ALSO_FOR_VERILOG = (
    *("curve", "field", "lang", "prefix", "inputs", "header", "only"),
    *("algorithms", "plan", "pairing", "cost"),
)
_Subject = TypeVar("_Subject", Curve, BareField)


@dataclass(frozen=True, kw_only=True)
class _Request(CodeOptions[_Subject, Formula]):
    """The options of `opgen generate`, with the curve, the inputs and the header read.

    `pinned` is an earlier output's `pins`: the formulas are then those, and are proved again.
    `command` stands in the files as the way to make them again.
    """

    pinned: Mapping[str, str] | None = None
    command: str = ""

    def __post_init__(self) -> None:
        for name, option in options_of(CodeOptions).items():
            option.check(getattr(self, name))
        if self.lang not in LANGUAGES:
            remedy = suggest(self.lang, LANGUAGES, "choose `c`, `rust` or `verilog`")
            raise InputError(f"opgen does not write `{self.lang}`", remedy)
        self._refuse_other_languages_options()
        if self.limb_bits not in (32, 64):
            raise InputError(f"limbs cannot have {self.limb_bits} bits", "choose 32 or 64")
        if self.inversion not in ("fastest", "chain"):
            raise InputError(
                f"there is no inversion `{self.inversion}`", "choose `fastest` or `chain`"
            )
        if self.profile not in PROFILES:
            remedy = suggest(self.profile, PROFILES, "choose `fast` or `small`")
            raise InputError(f"there is no profile `{self.profile}`", remedy)
        is_identifier = re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", self.prefix)
        if self.prefix and (not is_identifier or len(self.prefix) > _LONGEST_PREFIX):
            remedy = f"use up to {_LONGEST_PREFIX} letters, digits and single inner underscores"
            raise InputError(f"the prefix {self.prefix!r} is not an identifier", remedy)

    def _refuse_other_languages_options(self) -> None:
        for name in self.settings():
            flag = options_of(CodeOptions)[name].spelling
            if self.lang != "verilog" and name in _ONLY_FOR_VERILOG:
                raise InputError(
                    f"`{flag}` is for Verilog", "leave it out, or add `--lang verilog`"
                )
            if self.lang == "verilog" and name not in (*_ONLY_FOR_VERILOG, *_ALSO_FOR_VERILOG):
                raise InputError(f"`{flag}` is for C and Rust", "leave it out")

    @property
    def name(self) -> str:
        """The prefix, which is the curve's name unless one is given."""
        name = "_".join(re.findall("[a-z0-9]+", self.curve.name.lower()[:_LONGEST_PREFIX]))
        kind = "field" if self.field else "curve"
        return self.prefix or (name if name[:1].isalpha() else f"{kind}_{name}".rstrip("_"))

    @property
    def wanted(self) -> set[str]:
        """The names of `--only`, each also without the prefix."""
        return {*self.only, *(name.removeprefix(f"{self.name}_") for name in self.only)}

    def command_line(self) -> str:
        """For a request that was not read from files."""
        names: dict[str, Any] = {"curve": "" if self.field else self.curve.name}
        names |= {"inputs": (), "header": ""}
        return shlex.join(GenerateOptions(**self.values() | names).command())


@dataclass(frozen=True, kw_only=True)
class FieldRequest(_Request[BareField]):
    """`--field`: `curve` holds the field."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in (name for name in self.settings() if name in _FOR_CURVES):
            cause = f"`{options_of(CodeOptions)[name].spelling}` needs a curve"
            raise InputError(cause, "leave it out, or give `--curve` in place of `--field`")


@dataclass(frozen=True, kw_only=True)
class Request(_Request[Curve]):
    def __post_init__(self) -> None:
        super().__post_init__()
        if self.dispatch and self.is_small:
            cause = "`--dispatch` does not go with `--profile small`, which is built for one core"
            raise InputError(cause, "leave out `--dispatch`: the compiler's flags choose the path")
        if self.wipe and self.threads:
            cause = "`--wipe` cannot clear what a worker thread is handed"
            raise InputError(cause, "leave out `--wipe` or `--threads`")
        if self.curve.order == 2:
            raise InputError("the generator has order 2", "choose a subgroup of odd prime order")
        for algorithm in self.chosen_algorithms:
            algorithm.require(self.curve)
        if self.pairing:
            pairing.require(self.curve)

    def refuse_unused_options(self) -> None:
        """Not checked at once, since a lock may yet replace the default algorithm."""
        unused = {name for algorithm in algorithms().values() for name in algorithm.options}
        unused -= {name for algorithm in self.chosen_algorithms for name in algorithm.options}
        if self.base_table and not any(feature.has_table for feature in self.chosen_features):
            raise InputError("nothing here has a `--base-table`", "add `--with base`")
        for name in sorted(unused & self.settings().keys()):
            chosen = ", ".join(algorithm.name for algorithm in self.chosen_algorithms)
            cause = f"`{options_of(CodeOptions)[name].spelling}` means nothing to {chosen}"
            raise InputError(cause, "leave it out, or choose another `--algorithm`")

    @property
    def options(self) -> Options:
        """For an algorithm, which may vary them without the checks of a request."""
        return Options(**self.values())

    @property
    def chosen_algorithms(self) -> list[Algorithm]:
        named = [algorithm_named(name) for name in dict.fromkeys(self.algorithms)]
        return named or [default_algorithm(self)]

    @property
    def chosen_features(self) -> list[Feature]:
        return chosen_features(self.curve, self.features, self.wanted)


def read_any_request(options: GenerateOptions, command: str = "") -> Request | FieldRequest:
    """Reads the files that the options name. `command` replaces the one in the output's comment."""
    if not options.field:
        return read_request(options, command)
    if options.curve:
        raise InputError("`--curve` and `--field` are both given", "keep one of them")
    values, _ = _read(options, command)
    values["curve"] = load_bare_field(options.field)
    return FieldRequest(**values)


def read_request(options: GenerateOptions, command: str = "") -> Request:
    """The same, where only a curve will do."""
    if not options.curve:
        raise InputError("no curve is given", "add `--curve C`; see `opgen list curves`")
    values, own_models = _read(options, command)
    values["curve"] = load_curve(options.curve, own_models)
    return Request(**values)


def _read(options: GenerateOptions, command: str) -> tuple[dict[str, Any], list[Model]]:
    if options.module and options.lang != "rust":
        raise InputError("`--module` is for Rust", "leave it out, or add `--lang rust`")
    inputs = options.inputs
    files = [Path(name) for name in inputs if str(name).endswith(".op") and os.path.isfile(name)]
    documents = {path: parse(read_text(path), str(path)) for path in files}
    models = [d for x in documents.values() for d in x.scope.definitions if isinstance(d, Model)]
    # A file may bring only a model.
    empty = [path for path, document in documents.items() if not document.formula_names]
    formulas = load_formulas(name for name in inputs if Path(name) not in empty or not models)
    models += [formula.model for formula in formulas if formula.model]
    own_models = [model for model in models if not library().home_of(model)]
    contents: dict[str, Any] = {
        "inputs": tuple(formulas),
        "header": read_text(Path(options.header)) if options.header else "",
        "command": command or shlex.join(options.command()),
    }
    return options.values() | contents, own_models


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
    units: Mapping[CpuPath, Unit]  # what was printed, in the low-level form
    kernels: Mapping[CpuPath, Kernels]
    evidence: Evidence
