"""The ring in which proofs run. Roots and traces enter it through their defining equations."""

from collections.abc import Sequence
from itertools import product

from opgen.ir.operations import Op
from opgen.verify.fractions import FunctionField, Value
from opgen.verify.polynomials import Polynomials, Undecided

_MAX_LINEAR_TRACES = 4


class NeedsDeeperRoots(Exception):
    """A p-th root was taken of a value that is not a p-th power at this depth."""


class Choices:
    """One path through a proof's case splits. `advance` moves to the next."""

    def __init__(self) -> None:
        self._path: list[tuple[int, int]] = []
        self._position = 0

    def choose(self, options: Sequence[int]) -> int:
        if self._position == len(self._path):
            self._path.append((0, len(options)))
        self._position += 1
        return options[self._path[self._position - 1][0]]

    def advance(self) -> bool:
        self._position = 0
        while self._path:
            taken, count = self._path.pop()
            if taken + 1 < count:
                self._path.append((taken + 1, count))
                return True
        return False


class Symbols:
    """A `Ring` of symbolic values that records what it divides by and what it relies on.

    Each free value is an unknown to the power p^depth. Frobenius is a bijection of a finite
    field, so that loses no case, and p-th roots then need no equation.
    """

    def __init__(self, arithmetic: Polynomials, choices: Choices, depth: int = 0) -> None:
        self.field = FunctionField(arithmetic)
        self.choices = choices
        self.divisors: list[Value] = []
        self.cancelled: list[Value] = []
        self.roots: set[int] = set()  # the unknowns that stand for a function's value
        self.relies_on: dict[str, None] = {}
        self._exponent: int = arithmetic.p**depth
        self._traces: list[tuple[Value, int]] = []
        self._results: list[tuple[Op, Value, Value]] = []

    @property
    def characteristic(self) -> int:
        return self.field.arithmetic.p

    def free(self, name: str) -> Value:
        return self.field.unknown(name) ** self._exponent

    def stop_taking_roots(self) -> None:
        """Later unknowns are plain again, so that equations stay linear in them."""
        self._exponent = 1

    def integer(self, n: int) -> Value:
        return self.field.integer(n)

    def equal(self, a: Value, b: Value) -> bool:
        return self.field.is_zero(a - b)

    def inverse(self, x: Value) -> Value:
        if self.field.is_zero(x):
            raise ZeroDivisionError
        self.divisors.append(x)
        return x**-1

    def function(self, op: Op, arguments: Sequence[Value]) -> Value:
        z, p = arguments[0], self.characteristic
        match op, p:
            case Op.SELECT, _:
                if self.field.is_zero(z):
                    return arguments[1]
                self.divisors.append(z)  # the other branch is an exceptional case
                return arguments[2]
            case Op.FROBENIUS, 2 | 3:
                return z**p
            case (Op.SQRT, 2) | (Op.CBRT, 3):
                self._rely(f"{op.value}(z)^{p} = z")
                if any(exponent % p for exponent in z.factors.values()):
                    raise NeedsDeeperRoots
                return self.field.value(z.coefficient, {f: e // p for f, e in z.factors.items()})
            case Op.TRACE, 2 | 3:
                return self.integer(self._trace(z))
        for known_op, argument, result in self._results:
            if known_op is op and self.equal(argument, z):
                return result
        self._results.append((op, z, self._defined(op, z)))
        return self._results[-1][2]

    def _rely(self, fact: str) -> None:
        self.relies_on[fact] = None

    def _trace(self, z: Value) -> int:
        """The trace follows from earlier ones by linearity, or each value is a case."""
        p, earlier = self.characteristic, self._traces[:_MAX_LINEAR_TRACES]
        self._rely(f"trace is additive, with values in GF({p})")
        for multiples in product(range(p), repeat=len(earlier)):
            total, trace = self.integer(0), 0
            for multiple, (argument, value) in zip(multiples, earlier, strict=True):
                total, trace = total + self.integer(multiple) * argument, trace + multiple * value
            if self.equal(total, z):
                return trace % p
        for argument, value in self._traces[_MAX_LINEAR_TRACES:]:
            if self.equal(argument, z):
                return value
        self._traces.append((z, self.choices.choose(range(p))))
        return self._traces[-1][1]

    def _defined(self, op: Op, z: Value) -> Value:
        """A new unknown, tied to `z` by the function's equation if it has one here."""
        p, unknown = self.characteristic, len(self.field.names)
        w = self.free(f"{op.value}{unknown}")
        self.roots.add(unknown)
        match op, p:
            case Op.SQRT | Op.CBRT, _:
                n = 2 if op is Op.SQRT else 3
                self._rely(f"{op.value}(z)^{n} = z, so z must have such a root")
                equation = w**n - z
            case Op.HALF_TRACE, 2 | 3:
                self._rely(f"halftrace(z)^{p} + halftrace(z) = z + trace(z), for odd m")
                equation = w**p + w - z - self.integer(self._trace(z))
            case Op.THIRD_TRACE, 3:
                equation = self._third_trace_equation(w, z)
            case _:
                return w
        factors = [factor for factor in equation.numerator if unknown in factor.unknowns]
        self.field.adjoin(unknown, self.field.expand((factor, 1) for factor in factors))
        return w

    def _third_trace_equation(self, w: Value, z: Value) -> Value:
        for y, trace in self._traces:
            for signed in (y, -y):
                if trace == 0 and self.equal(signed**3 - signed, z):
                    self._rely("t = thirdtrace(y^3 - y) has t^3 - t = y if trace(y) = 0, 3 ∤ m")
                    return w**3 - w - signed
        self._rely("t = thirdtrace(z) has t^9 + t^3 + t = z if trace(z) = 0, 3 ∤ m")
        if self._trace(z):
            raise Undecided("a third-trace is taken where the trace is not assumed to be zero")
        return w**9 + w**3 + w - z
