"""The public functions of one output on one CPU path, by name and in the header's order."""

import re
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opgen.algebra.encoding import has_compression
from opgen.backends.names import identifier
from opgen.codegen.algorithms import pairing
from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.algorithms.registry import default_algorithm, first_default
from opgen.codegen.inner import through_inner
from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.encoding import encoding_of
from opgen.codegen.request import FieldRequest, Request
from opgen.codegen.selection.chosen import Proved
from opgen.codegen.selection.coordinates import is_affine, same_coordinates
from opgen.codegen.small.builders import build_algorithm, build_feature
from opgen.codegen.spread.context import WideContext
from opgen.errors import InputError, suggest
from opgen.ir.roles import ADD, CONVERT, role_of
from opgen.kernels.interface import Kernels
from opgen.kernels.wide import Wide, suits_lanes
from opgen.low import PORTABLE, link, load

_FIELD_FUNCTIONS = (
    *("from_bytes", "to_bytes", "add", "sub", "neg", "mul", "square", "inverse", "sqrt"),
    *("is_zero", "equal", "select"),
)
_POINT_FUNCTIONS = (
    *("from_affine", "to_affine", "add", "add_vartime", "add_affine", "subtract", "double"),
    *("neg", "equal", "is_neutral", "select"),
)
_ON_BYTES = re.compile("_bytes|^(ecdh|xdh|scalar_)")  # such functions take no field element
_MAY_BE_WIDE = re.compile("^(ecdh|xdh|mul(?!.*_vartime)|mul_add_(bytes_)?vartime)")
_SOURCE = Path(__file__).with_suffix(".low")
_FROBENIUS = Path(__file__).with_name("field_frobenius.low")


@dataclass(frozen=True)
class Multiplication:
    """`function` is the public name of its form on bytes."""

    algorithm: Algorithm
    function: str
    built: Built


class Interface:
    """Where the path has an inner representation, multiplications and pairings run in that."""

    def __init__(self, context: Context, request: Request) -> None:
        self.context = context
        self.contexts = [context]
        self.wides: Sequence[Wide] = ()
        self.multiplications, self.exports = _algorithms(context, request)
        if context.F.inner:
            self.contexts.append(Context(context.selector, context.F.inner.kernels))
            _, inside = _algorithms(self.contexts[-1], request)
            for name, function in inside.items():
                self.exports[name] = through_inner(context.F, self.exports[name], function)
        self._keep_first_formulas(request)
        self._add_encodings()
        self.exports |= _features(context, request, self.multiplications, are_multiplications=False)
        points = context.points()
        self.exports |= {f"point_{name}": getattr(points, name) for name in _POINT_FUNCTIONS}
        self.exports |= field_exports(context.F)

    def widened(self, request: Request, kept: set[str]) -> "Interface | None":
        """The same with wide elements in the multiplications, if the path can add those."""
        if request.is_small or not any(map(_MAY_BE_WIDE.search, kept)):
            return None
        if not suits_lanes(self.contexts[-1].F):
            return None
        context, other = WideContext(self.contexts[-1]), copy(self)
        other.wides, other.exports = (context.wide, context.half_wide), dict(self.exports)
        for name, function in _algorithms(context, request)[1].items():
            other.exports[name] = through_inner(self.context.F, self.exports[name], function)
        return other

    @property
    def kernels(self) -> list[Kernels]:
        return [F for context in self.contexts for F in context.kernels]

    def _keep_first_formulas(self, request: Request) -> None:
        """The formulas of the first release's default stay public, though nothing calls them."""
        first = first_default(request.options)
        is_wanted = not request.only or any("formula_" in name for name in request.only)
        is_replaced = not request.algorithms and first not in request.chosen_algorithms
        if is_wanted and is_replaced and self.context.F.path == PORTABLE:
            link({"first": first.build(self.context, request.options).multiply})

    def _add_encodings(self) -> None:
        curve = self.context.curve
        names = ["decode", "encode"]
        names += ["decompress", "compress"] if has_compression(curve) else []
        self.exports |= {name: getattr(encoding_of(self.context), name) for name in names}
        self.exports["GENERATOR"] = self.context.structs.generator


def field_exports(F: Kernels) -> dict[str, Any]:
    names = list(_FIELD_FUNCTIONS)
    names += ["cube", "cbrt"] if F.field.p == 3 else []
    names += ["trace", "half_trace", "third_trace"] if F.field.m > 1 else []
    exports = {f"fe_{name}": getattr(F, name) for name in names if getattr(F, name, None)}
    if F.field.m > 1:
        exports["fe_frobenius"] = load(_FROBENIUS, F=F, Element=F.Element).fe_frobenius
    return exports


def _algorithms(context: Context, request: Request) -> tuple[list[Multiplication], dict[str, Any]]:
    """The multiplications, and their functions and the pairing's by public name."""
    multiplications, exports = [], {}
    for index, algorithm in enumerate(request.chosen_algorithms):
        built = build_algorithm(algorithm, context, request.options)
        module = context.load(
            _SOURCE, E=encoding_of(context), multiply=built.multiply, summary=built.summary
        )
        label = f"_{identifier(algorithm.name)}" if index else ""
        suffix = "" if algorithm.constant_time else "_vartime"
        for stem in ("mul_bytes", "mul"):
            exports[stem + label + suffix] = getattr(module, stem + suffix)
        exports |= built.exports
        multiplications.append(Multiplication(algorithm, f"mul_bytes{label}{suffix}", built))
    exports |= _features(context, request, multiplications, are_multiplications=True)
    if request.pairing:
        exports |= pairing.exports(context)
    return multiplications, exports


def _features(
    context: Context,
    request: Request,
    multiplications: list[Multiplication],
    are_multiplications: bool,
) -> dict[str, Any]:
    def in_constant_time(on: Context | None = None) -> Built:
        for each in multiplications:
            if each.algorithm.constant_time and not each.algorithm.reveals_point:
                return build_algorithm(each.algorithm, on, request.options) if on else each.built
        return build_algorithm(default_algorithm(plain), on or context, plain)

    plain = Options(context.curve, max_points=request.max_points, profile=request.profile)
    exports: dict[str, Any] = {}
    for feature in request.chosen_features:
        if feature.is_multiplication == are_multiplications:
            exports |= build_feature(feature, context, request.options, in_constant_time)
    return exports


def input_names(inputs: Iterable[Proved], taken: Iterable[str]) -> dict[str, Proved]:
    """A user's formula is named as the user named it, after its coordinates if it has any."""
    return _distinct(((f"{x.formula.space.name}_{x.formula.name}", x) for x in inputs), taken)


def role_names(
    context: Context, formulas: Iterable[Proved], taken: Iterable[str]
) -> dict[str, Proved]:
    return _distinct(((f"formula_{_role_name(context, x)}", x) for x in formulas), taken)


def _distinct(stems: Iterable[tuple[str, Proved]], taken: Iterable[str]) -> dict[str, Proved]:
    named: dict[str, Proved] = {}
    unavailable = set(taken)
    for text, chosen in stems:
        # `_vartime` is a promise about time, which a formula's name must not make.
        stem = _snake_name(text)
        name = stem = f"{stem}_formula" if stem.endswith("vartime") else stem[:80] or "formula"
        number = 1
        while name in unavailable:
            number += 1
            name = f"{stem}_{number}"
        unavailable.add(name)
        named[name] = chosen
    return named


def _snake_name(text: str) -> str:
    """`dbl-2007-bl` is `dbl_2007_bl`: only a name's start cannot be a digit."""
    words = (x if x.isascii() and x.isalnum() else identifier(x) for x in re.split("[-_]", text))
    name = "_".join(filter(None, words)).lower()
    return f"t{name}" if name[:1].isdigit() else name


def _role_name(context: Context, chosen: Proved) -> str:
    formula = chosen.formula
    if not formula.model:
        return next(job for job, x in context.selector.chosen.items() if x is chosen).replace(
            " ", "_"
        )
    spaces = [port.coordinates for port in (*formula.inputs, *formula.outputs)]
    affine = [is_affine(space) for space in spaces]
    own = [space for space, plain in zip(spaces, affine, strict=True) if not plain] or spaces
    role = role_of(formula)
    job = str(role).removeprefix("U = ").replace("+", "plus").replace(" - ", " minus ")
    if role == CONVERT and affine[0] != affine[-1]:
        job = "from_affine" if affine[0] else "to_affine"
    elif role == ADD and any(affine) and not all(affine):
        job = "add_affine"
    homes = dict.fromkeys(space.name for space in own)
    is_main = len(homes) == 1 and same_coordinates(own[0], context.structs.main)
    return job if is_main else "_".join([*homes, job])


def selected(exports: Mapping[str, object], request: Request | FieldRequest) -> set[str]:
    """The names asked for, and the conversions without which their types are of no use."""
    if not request.only:
        return set(exports)
    names = {x if x in exports else x.removeprefix(f"{request.name}_") for x in request.only}
    for name in sorted(names - exports.keys()):
        remedy = suggest(name, exports, f"choose from {', '.join(exports)}")
        raise InputError(f"there is no function `{name}` to generate", remedy)
    for feature in request.chosen_features if isinstance(request, Request) else ():
        names |= exports.keys() & (feature.names if feature.name in request.features else ())
    if any(name.startswith("scalar_") for name in names):
        names |= {"scalar_from_bytes", "scalar_to_bytes"}
    if any(name.startswith("point_") for name in names):
        names |= {"point_from_affine", "point_to_affine"}
    if any(name.startswith("fe_") or not _ON_BYTES.search(name) for name in names):
        names |= {"fe_from_bytes", "fe_to_bytes"}
    return names
