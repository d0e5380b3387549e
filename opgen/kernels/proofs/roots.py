"""Proves Tonelli and Shanks's square root, by following discrete logarithms.

Let q - 1 = 2^twos * odd, and let g have order 2^twos. The operand is s^2, where s^odd = g^L for an
unknown L. Every value is s^e * g^log, with e below `odd` and a log that is linear in L.
"""

from dataclasses import dataclass
from itertools import count
from typing import Any

from opgen.algebra.field import Element
from opgen.algebra.primes import split_twos
from opgen.kernels.contracts import Contract, Kind
from opgen.kernels.interface import Kernels
from opgen.kernels.reference import ReferenceField
from opgen.low.domain import Stuck
from opgen.low.evaluator import Evaluator
from opgen.low.proofs.linear import Linear, Unknown, linear
from opgen.low.tree import Function


@dataclass(frozen=True)
class Power:
    exponent: int
    log: Linear


class _Logarithms(ReferenceField):
    def __init__(self, F: Kernels) -> None:
        super().__init__(F)
        self._twos, self._odd = split_twos(F.field.size - 1)
        self._order = 1 << self._twos
        self._ranks = count(1)
        # L is any integer, and so is what is left of it once tests have read some of its bits.
        self._whole = self._unread = Unknown(next(self._ranks), 0, 0)

    def power(self, exponent: int, log: Linear) -> Power:
        turns, exponent = divmod(exponent, self._odd)
        log = log.plus(linear(self._whole), turns)
        while defined := next((u for u in log.terms if u.definition), None):
            assert defined.definition
            log = log.plus(defined.definition[0] - linear(defined), log.terms[defined])
        terms = {unknown: c % self._order for unknown, c in log.terms.items()}
        return Power(exponent, Linear({unknown: c for unknown, c in terms.items() if c}))

    def quotient(self, a: Power, b: Power) -> Power:
        return self.power(a.exponent - b.exponent, a.log - b.log)

    def meaning(self, kind: Kind, value: Any) -> Any:
        given = super().meaning(kind, value)
        return self._constant(given) if isinstance(given, Element) else given

    def outcome(self, contract: Contract, *operands: Any) -> Any:
        match contract.role, operands:
            case "mul", (Power() as a, Power() as b):
                return self.power(a.exponent + b.exponent, a.log + b.log)
            case "square" | "cube", (Power() as a,):
                k = 2 if contract.role == "square" else 3
                return self.power(k * a.exponent, a.log * k)
            case "equal", (Power() as a, Power() as b):
                return self._is_one(self.quotient(a, b))
            case "select", (Linear() as bit, Power() as a, Power() as b):
                ratio = self.quotient(a, b)
                if not ratio.exponent and not ratio.log.unknowns:
                    return self.power(b.exponent, b.log.plus(bit, ratio.log.least))
        raise Stuck(f"`{contract.role}` leaves the powers of the operand and of a root of unity")

    def _is_one(self, x: Power) -> Linear:
        """For x = 1 or -1. The answer reads a bit of L, and the rest of L is named anew."""
        half = self._order // 2
        if x.exponent or self._unread not in x.log.terms or set(x.log.terms.values()) != {half}:
            raise Stuck("it compares with 1 what is not known to be 1 or -1")
        others = Linear(dict.fromkeys(x.log.terms, 1)) - linear(self._unread)
        bit, rest = Unknown(next(self._ranks), 0, 1), Unknown(next(self._ranks), 0, 0)
        self._unread.definition = (Linear({rest: 2, bit: 1}) - others, 1)
        self._unread = rest
        return 1 - linear(bit)

    def _constant(self, x: Element) -> Power:
        """By Pohlig and Hellman's method."""
        log, step = 0, self.F.field.two_power_unit.inverse()
        for i in range(self._twos):
            if x == 1:
                break
            if x ** (self._order >> (i + 1)) != 1:
                log, x = log + (1 << i), x * step
            step *= step
        if x != 1:
            raise Stuck("a constant is no root of unity whose order is a power of 2")
        return Power(0, linear(log))


def prove_square_root(F: Kernels, function: Function) -> None:
    reference, domain = ReferenceField(F), _Logarithms(F)
    square = domain.power(2, linear(0))
    root = domain.meaning(Kind.ELEMENT, Evaluator(domain).body(function)(square))
    error = domain.quotient(Power(2 * root.exponent, root.log * 2), square)
    root_of_zero = Evaluator(reference).body(function)(F.field.zero)
    if error != Power(0, linear(0)) or reference.meaning(Kind.ELEMENT, root_of_zero):
        raise Stuck("the square of its result is not shown to be its operand")
