"""Batches: the constant-time multiplication, lifted to a group of points at once.

Where the path has lanes, it is first built on stand-in kernels and lifted to those. It is then
lifted again, to as many vectors as fill a group, so that all of them share each inversion.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from opgen.codegen.algorithms.algorithm import Options
from opgen.codegen.features.feature import Exports, Feature, Multiplier
from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.encoding import encoding_of
from opgen.codegen.spread.context import wide_of
from opgen.codegen.spread.functions import lifted_formula
from opgen.kernels.family import load_family
from opgen.kernels.interface import Kernels, Lanes
from opgen.kernels.wide import Wide
from opgen.low import Module, Routine, Struct, Type, Value, define
from opgen.low.lifting import Lifting
from opgen.low.tree import Function

GROUP = 8

_FOLDER = Path(__file__).parent
_STAND_IN = _FOLDER.parents[1] / "kernels/stand_in.low"
_RING = (
    *("add", "sub", "neg", "mul", "square", "cube"),
    *("mul_unreduced", "square_unreduced", "add_unreduced", "sub_unreduced", "reduce"),
)


def _build(context: Context, options: Options, multiplication: Multiplier) -> Exports:
    F, multiply = context.F, multiplication(context).multiply
    groups = context.load(_FOLDER / "groups.low", prefix="group_")
    if W := wide_of(context) or F.lanes:
        count, vector = W.count, _in_lanes(context, W, groups, multiplication)
        inversion = groups.inverses.specialise(count).function
    else:
        count, vector, inversion = 1, multiply, _function(F.inverse)

    def flat(rows: Value) -> Any:
        return groups.in_one_row(rows) if count > 1 else rows

    def rows(items: Value) -> Any:
        return groups.in_rows(items, count) if count > 1 else items

    def multiply_group(k: Value, P: Value) -> Any:
        if count == GROUP:
            return vector(k, P)
        shared = {inversion: lambda a: rows(groups.inverses(GROUP, flat(a)))}
        return flat(Lifting(GROUP // count, shared).function(_function(vector))(rows(k), rows(P)))

    parameters = {"k": context.scalars.Scalar[GROUP], "P": context.structs.Affine[GROUP]}
    module = context.load(
        _FOLDER / "batch.low",
        E=encoding_of(context),
        GROUP=GROUP,
        FEWEST=max(GROUP + 1 - count, GROUP // 2),
        multiply=multiply,
        multiply_group=define("multiply_group", parameters, multiply_group),
    )
    return {"mul_bytes_batch": module.mul_bytes_batch}


def _in_lanes(context: Context, W: Lanes | Wide, groups: Module, multiplication: Multiplier) -> Any:
    """The multiplication, from arrays of scalars and of points to an array of points."""
    F = context.F
    one = load_family(
        [_STAND_IN], F.field, lambda x: [F.encode(x)], prefix="lane_", F=F, TERMS=W.UNREDUCED_TERMS
    )
    opaque = Context(context.selector, Kernels.of(one, path=F.path))
    multiply = multiplication(opaque).multiply

    def converted(P: Value, to: Struct, convert: Callable[[Value], Value]) -> Any:
        return to(*(convert(x) if isinstance(x.type, Struct) else x for x in P))

    def in_one_lane(k: Value, P: Value) -> Any:
        k = opaque.scalars.Scalar(*k)
        product = multiply(k, converted(P, opaque.structs.Affine, one.wrapped))
        return converted(product, context.structs.Affine, one.unwrapped)

    def select(bits: Value, a: Value, b: Value) -> Any:
        assert W.select_each
        return W.select_each(groups.bit_for_each_lane(W.count, bits), a, b)

    ring = (name for name in _RING if getattr(W, name, None))
    replacements = {_function(getattr(one, name)): getattr(W, name) for name in ring}
    replacements[_function(one.select)] = select
    replacements[_function(one.wrapped)] = lambda each: W.pack(*each)
    replacements[_function(one.unwrapped)] = lambda a: F.Element[W.count](W.unpack(a))
    replacements[_function(F.inverse)] = lambda each: groups.inverses(W.count, each)
    wide: dict[Type, Type] = {one.Element: W.Element}
    wide |= {one.Unreduced: W.Unreduced} if W.Unreduced else {}
    lifting = Lifting(W.count, replacements, wide, lambda c: W.pack(*[c.value] * W.count))
    parameters = {"k": context.scalars.Scalar, "P": context.structs.Affine}
    function = define("multiply_in_lanes", parameters, in_one_lane).function
    for chosen, routine in opaque.functions.defined.items():
        if isinstance(W, Wide) and (
            lazy := lifted_formula(opaque, W, chosen, routine.function, lifting)
        ):
            replacements[routine.function] = lazy
    return lifting.function(function)


def _function(given: Any) -> Function:
    routine: Routine = given if isinstance(given, Routine) else given.specialise()
    return routine.function


FEATURES = [Feature("batch", ("mul_bytes_batch",), _build)]
