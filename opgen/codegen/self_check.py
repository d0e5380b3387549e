"""A quick test of what was generated, before any of it is written. It needs no compiler.

The evaluator runs the low-level form with the reference arithmetic in place of the kernels. That
tests the formulas' lowering, the point functions, the encodings and the algorithms.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import product
from random import Random
from typing import Any

from opgen.algebra.curve import Curve
from opgen.algebra.encoding import encode_point, encode_scalar
from opgen.algebra.group import Point
from opgen.errors import CheckError
from opgen.kernels.contracts import Kind
from opgen.kernels.interface import Kernels
from opgen.kernels.reference import ReferenceField
from opgen.low import CpuPath, Failure, Unit
from opgen.low.domain import Failed, Stuck
from opgen.low.evaluator import Evaluator
from opgen.low.tree import Function

_LONGEST_QUICK_ORDER = 256  # in bits, for a multiplication in the reference arithmetic


class WrongOutput(CheckError):
    def __init__(self, cause: str) -> None:
        remedy = "this is a fault in opgen, and nothing was written; try another algorithm"
        super().__init__(cause, remedy)


def check_output(
    curve: Curve,
    units: Mapping[CpuPath, Unit],
    kernels: Mapping[CpuPath, Kernels],
    multiplications: Iterable[str],
) -> None:
    """Raises WrongOutput. `multiplications` are the public names of their forms on bytes."""
    programs = {path: _Program(curve, unit, kernels[path]) for path, unit in units.items()}
    for program in programs.values():
        program.check_point_functions()
    # Paths share the algorithms' source. The first is the one that has lanes, if any has.
    program = programs[next((path for path in units if not kernels[path].inner), next(iter(units)))]
    for name in multiplications:
        program.check_multiplication(name)
    program.check_decoding()


def _product(curve: Curve) -> tuple[int, Point, Point]:
    """k, P and k*P. As k = 2/b and P = b*G for a small b, k is long and the product is cheap."""
    b = 1019 if curve.order != 1019 else 1021
    k = 2 * pow(b, -1, curve.order) % curve.order
    return k, curve.group.multiply(b, curve.generator), curve.group.multiply(2, curve.generator)


def _outside_subgroup(curve: Curve) -> Point:
    if curve.cofactor == 1 or curve.order.bit_length() > _LONGEST_QUICK_ORDER:
        return None
    rng = Random(0)
    for _ in range(4):
        with suppress(ArithmeticError):
            point = curve.group.random_point(rng)
            if not curve.in_subgroup(point):
                return point
    return None


class _Program:
    def __init__(self, curve: Curve, unit: Unit, F: Kernels) -> None:
        self._curve, self._path = curve, F.path
        self._functions = {name: f for f, name in unit.exports.items() if isinstance(f, Function)}
        self._domain = ReferenceField(F)
        self._evaluator = Evaluator(self._domain)

    def check_point_functions(self) -> None:
        if "point_to_affine" not in self._functions:
            return
        group, generator = self._curve.group, self._curve.generator
        points = {k: group.multiply(k, generator) for k in range(-1, 3)}
        stored = {k: self._call("point_from_affine", self._affine(p)) for k, p in points.items()}
        for name in sorted({"point_add", "point_add_vartime"} & self._functions.keys()):
            for i, j in [*product((0, 1), repeat=2), (1, -1), (2, -1)]:
                self._expect_point(name, f"{i}*G and {j}*G", points[i + j], stored[i], stored[j])
        for k in (0, 1) if "point_double" in self._functions else ():
            self._expect_point("point_double", f"{k}*G", points[2 * k], stored[k])

    def check_multiplication(self, name: str) -> None:
        curve = self._curve
        k, point, expected = _product(curve)
        scalar, typed = tuple(encode_scalar(curve, k)), name.replace("_bytes", "")
        inputs = f"the scalar {k:#x}"
        if typed in self._functions:  # decoding, which may take as long, is tested apart
            result = self._point(self._call(typed, scalar, self._affine(point)))
            self._require(result == expected, typed, inputs)
        elif name in self._functions:
            result = self._call(name, scalar, tuple(encode_point(curve, point)))
            self._require(result == tuple(encode_point(curve, expected)), name, inputs)

    def check_decoding(self) -> None:
        if "decode" not in self._functions:
            return
        curve = self._curve
        decoded = self._call("decode", tuple(encode_point(curve, curve.generator)))
        self._require(self._point(decoded) == curve.generator, "decode", "G")
        if outside := _outside_subgroup(curve):
            decoded = self._call("decode", tuple(encode_point(curve, outside)))
            self._require(decoded is Failure.NotInSubgroup, "decode", "a point of another order")

    def _expect_point(self, name: str, inputs: str, expected: Point, *arguments: Any) -> None:
        result = self._call("point_to_affine", self._call(name, *arguments))
        self._require(self._point(result) == expected, name, inputs)

    def _call(self, name: str, *arguments: Any) -> Any:
        try:
            return self._evaluator.call(self._functions[name], *arguments)
        except Failed as failed:
            return failed.failure
        except Stuck as stuck:
            raise WrongOutput(f"the generated `{name}` cannot run: {stuck.reason}") from None

    def _require(self, holds: bool, name: str, inputs: str) -> None:
        if not holds:
            cause = f"the generated `{name}` is wrong on {inputs}, on the {self._path.name} path"
            raise WrongOutput(cause)

    def _affine(self, point: Point) -> tuple[Any, ...]:
        curve = self._curve
        coordinates = point or (curve.field.zero,) * len(curve.generator)
        return coordinates if curve.group.neutral else (*coordinates, int(point is None))

    def _point(self, affine: Any) -> Point | Failure:
        if isinstance(affine, Failure):
            return affine
        count = len(self._curve.generator)
        if any(affine[count:]):
            return None
        return tuple(self._domain.meaning(Kind.ELEMENT, x) for x in affine[:count])
