"""The ring in which proofs run. Roots and traces enter it through their defining equations."""

from collections.abc import Sequence
from itertools import product

from opgen.ir.operations import Op
from opgen.verify.fractions import Factor, FunctionField, Value
from opgen.verify.polynomials import Polynomial, Polynomials, Undecided, coefficients

_MAX_LINEAR_TRACES = 4
_LARGEST_EXPANDED_PRIME = 31


class NeedsDeeperRoots(Exception):
    """A p-th root was taken of a value that is not a p-th power at this depth."""


class EmptyCase(Exception):
    """The choices of this case contradict one another."""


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
        self._untied: set[int] = set()  # the roots for which no equation is known
        self._trace_unknowns: set[int] = set()
        self._nonzero: list[Factor] = []  # factors in those, which this case takes to be non-zero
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
        if self.field.is_zero(x) or any(map(self._is_zero_by_chance, self._with_traces(x))):
            raise ZeroDivisionError
        self.divisors.append(x)
        return x**-1

    def _with_traces(self, x: Value) -> list[Factor]:
        return [factor for factor in x.numerator if self._trace_unknowns & factor.unknowns]

    def function(self, op: Op, arguments: Sequence[Value]) -> Value:
        z, p = arguments[0], self.characteristic
        match op, p:
            case Op.SELECT, _:
                return arguments[1] if self._selects_first(z) else arguments[2]
            case Op.FROBENIUS, _ if 0 < p <= _LARGEST_EXPANDED_PRIME:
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

    def _selects_first(self, z: Value) -> bool:
        """Where a trace or the choice of a root decides, both outcomes are cases of the proof."""
        for factor in z.numerator:
            while not self.field.is_zero(z) and self._split_root(factor):
                pass
        if self.field.is_zero(z) or any(map(self._is_zero_by_chance, z.numerator)):
            return True
        rare = {factor: n for factor, n in z.factors.items() if factor not in self._nonzero}
        self.divisors.append(self.field.value(z.coefficient, rare))  # an exceptional case
        return False

    def _split_root(self, factor: Factor) -> bool:
        """sqrt(x^2) - x is zero for one root and not for the other. Returns whether it split."""
        field = self.field
        shared = None if self.roots.isdisjoint(factor.unknowns) else field.shared_part(factor)
        if shared is None:
            return False
        index, part = shared
        unknown, equation = field.triangular_set[index]
        self._list_leading_coefficient(part, unknown)
        other = field.arithmetic.pseudo_quotient(equation, part, unknown)
        field.replace_equation(
            index, field.reduced((part, other)[self.choices.choose((0, 1))], index)
        )
        return True

    def _is_zero_by_chance(self, factor: Factor) -> bool:
        """No equation ties a trace in large characteristic, yet it may take only p values."""
        untied = self._untied & factor.unknowns
        if len(factor.polynomial) == 1:  # frobenius(z, 1) is as rarely zero as z
            untied &= self._trace_unknowns
        if not untied or factor in self._nonzero:
            return False
        if self.choices.choose((0, 1)):
            self._untied.remove(max(untied))
            self._list_leading_coefficient(factor.polynomial, max(untied))
            self.field.adjoin(max(untied), factor.polynomial)
            if not all(map(self.field.remainder, self._nonzero)):
                raise EmptyCase
            return True
        self._nonzero.append(factor)
        return False

    def _list_leading_coefficient(self, f: Polynomial, unknown: int) -> None:
        parts = coefficients(f, unknown)
        self.divisors.append(self.field.polynomial(parts[max(parts)]))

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
                self._untied.add(unknown)
                if op is Op.TRACE:
                    self._trace_unknowns.add(unknown)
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
