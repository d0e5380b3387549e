"""The cases of a testbench, with their results from the reference arithmetic."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from random import Random

from opgen.algebra.curve import Curve
from opgen.algebra.field import Element, Field
from opgen.algebra.group import Point
from opgen.algebra.instances import NoInstance, Sampler
from opgen.backends.verilog import print_testbench
from opgen.codegen.algorithms import pairing
from opgen.codegen.hardware.record import Accelerator
from opgen.codegen.hardware.recording import Recording
from opgen.codegen.manifest import Manifest
from opgen.codegen.selection.chosen import sample_input
from opgen.ir.operations import Op
from opgen.ir.program import evaluate
from opgen.library import parse

_ATTEMPTS = 30
_FEW = {"mul": 2, "pairing": 2, "formula": 3}


@dataclass(frozen=True)
class Case:
    title: str
    operands: Sequence[Element]
    results: Sequence[Element]
    scalar: int = 0


def reference_cases(manifest: Manifest, is_thorough: bool) -> dict[str, list[Case]]:
    """By operation. The thorough ones begin with the others."""
    found = {}
    for entry in Accelerator.read(manifest.hardware).operations:
        if entry.kind == "formula":
            cases = _instances(manifest, entry.name)
        elif entry.kind == "mul":
            cases = _multiples(manifest.curve)
        else:
            cases = _pairings(manifest.curve, entry.name)
        found[entry.name] = list(islice(cases, None if is_thorough else _FEW[entry.kind]))
    return found


def testbench_for(manifest: Manifest, cases: dict[str, list[Case]], notice: str = "") -> str:
    accelerator = Accelerator.read(manifest.hardware)
    runs = [(entry, cases.get(entry.name, [])) for entry in accelerator.operations]
    return print_testbench(manifest.prefix, accelerator.ports, runs, notice)


def point_operands(curve: Curve, point: Point) -> list[Element]:
    """Its coordinates, and a flag if the curve has a point at infinity."""
    coordinates = list(point or [curve.field.zero] * len(curve.generator))
    return coordinates + [curve.field.integer(point is None)] * (curve.group.neutral is None)


def _multiples(curve: Curve) -> Iterator[Case]:
    group, n = curve.group, curve.order
    point, limit = group.multiply(3 if n > 3 else 1, curve.generator), 1 << n.bit_length()
    cases = {
        "a random scalar": (Random(0).randrange(n), point),
        "zero": (0, point),
        "one": (1, point),
        "n - 1": (n - 1, point),
        "n - 2": (n - 2, point),
        "n": (n, point),
        "n + 2": ((n + 2) % limit, point),
        "the largest scalar": (limit - 1, point),
        "the neutral element": (n // 3, group.neutral),
    }
    for title, (k, p) in cases.items():
        product = group.multiply(min(k % n, k % n - n, key=abs), p)
        yield Case(title, point_operands(curve, p), point_operands(curve, product), k)


def _pairings(curve: Curve, name: str) -> Iterator[Case]:
    reference = pairing.reference(curve)
    p, q = (curve.group.multiply(k, curve.generator) for k in (2, 3))
    cases = {
        "two points": (p, q),
        "P at infinity": (None, q),
        "Q at infinity": (p, None),
        "equal points": (q, q),
    }
    for title, (p, q) in cases.items():
        value = reference.tate(p, q) if name == "tate" else reference.eta_t(p, q)
        yield Case(title, [*point_operands(curve, p), *point_operands(curve, q)], value)


def _instances(manifest: Manifest, name: str) -> Iterator[Case]:
    (text, constants), subject, rng = manifest.formulas[name], manifest.subject, Random(0)
    formula, field = parse(text).formulas()[-1], subject.field
    sampler = Sampler(formula, rng, field, {name: field(x) for name, x in constants.items()})
    program = formula.program
    for attempt in range(_ATTEMPTS):
        with suppress(ArithmeticError, NoInstance):
            given = sample_input(sampler, subject, rng).values
            values = evaluate(program, _WithMachineRoots(field), given)
            operands, results = (
                [values[x] for x in xs] for xs in (program.inputs, program.outputs)
            )
            yield Case(f"input {attempt + 1}", operands, results)


class _WithMachineRoots:
    """The reference field, but of two square roots it takes the one that the machine does."""

    def __init__(self, field: Field) -> None:
        self._field, self.characteristic = field, field.p
        self.integer, self.inverse = field.integer, field.inverse

    def function(self, op: Op, arguments: Sequence[Element]) -> Element:
        value = self._field.function(op, arguments)
        if op is Op.SQRT and Recording(self._field).emit(op, int(arguments[0])) != int(value):
            return -value
        return value
