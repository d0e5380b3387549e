"""Functions on GF(p^m) in a form that needs no expansion. Equal forms are equal functions.

A value is a sum of monomials, with factors in GF(p). A sum that is multiplied becomes one unknown,
which it shares with its negative and its conjugates.
"""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache

from opgen.ir.operations import Op

Monomial = tuple[tuple[int, int], ...]  # each unknown's number and exponent, in order
Value = tuple[tuple[Monomial, int], ...]


class Terms:
    def __init__(self, p: int, m: int) -> None:
        self.p, self.m = p, m
        self._numbers: dict[Hashable, int] = {}
        self._orders: list[int] = []  # each unknown x has x^(order + 1) = x
        self._sums: dict[int, Value] = {}
        self._factors: dict[Value, tuple[Monomial, int]] = {}
        self._powers_of_p = {p**k: k for k in range(m)}

    def unknown(self, key: Hashable) -> Value:
        """The same for the same key."""
        return ((((self._number(key, self.m), 1),), 1),)

    def constant(self, encoding: int) -> Value:
        return self._sum([((), encoding)]) if encoding < self.p else self.unknown(encoding)

    def combination(self, *terms: tuple[int, Value]) -> Value:
        return self._sum((monomial, k * c) for k, x in terms for monomial, c in x)

    def product(self, x: Value, y: Value) -> Value:
        if not (x and y):
            return ()
        (first, c), (second, d) = self._factor(x), self._factor(y)
        return self._term([*first, *second], c * d)

    def frobenius(self, x: Value, count: int = 1) -> Value:
        power = self.p ** (count % self.m)
        return self._sum((self._monomial((n, e * power) for n, e in term), c) for term, c in x)

    def select(self, condition: Value, x: Value, y: Value) -> Value:
        if not condition or x == y:
            return x
        sign = (x or y)[0][1]  # a choice between the negatives shares the unknown
        choices = (self.combination((sign, each)) for each in (x, y))
        key = (Op.SELECT, self._factor(condition)[0], *choices)
        return self.combination((sign, self.unknown(key)))

    def apply(self, op: Op, x: Sequence[Value]) -> Value:
        """By the definitions: the inverse is the power p^m - 2, and a trace is a sum."""
        signs = {Op.COPY: [1], Op.NEG: [-1], Op.ADD: [1, 1], Op.SUB: [1, -1]}
        exponents = {Op.SQUARE: 2, Op.CUBE: 3, Op.INVERSE: self.p**self.m - 2}
        if op in signs:
            return self.combination(*zip(signs[op], x, strict=True))
        if op in exponents:
            monomial, c = self._factor(x[0]) if x[0] else ((), 0)
            power = exponents[op]
            return self._term([(n, e * power) for n, e in monomial], pow(c, power, self.p))
        if op is Op.MUL:
            return self.product(*x)
        if op is Op.SELECT:
            return self.select(*x)
        m, is_shifted = self.m, self.m % 3 == 1
        sign, conjugates = {
            Op.TRACE: (1, range(m)),
            Op.HALF_TRACE: (1, range(0, m, 2)),
            Op.THIRD_TRACE: (-1, range(1, m - 2, 3)) if is_shifted else (1, range(0, m - 1, 3)),
        }[op]
        return self.combination(*((sign, self.frobenius(x[0], k)) for k in conjugates))

    def _number(self, key: Hashable, degree: int) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self._orders)
            self._orders.append(self.p**degree - 1)
        return self._numbers[key]

    def _sum(self, terms: Iterable[tuple[Monomial, int]]) -> Value:
        total: dict[Monomial, int] = {}
        for monomial, c in terms:
            total[monomial] = (total.get(monomial, 0) + c) % self.p
        return tuple(sorted(term for term in total.items() if term[1]))

    def _monomial(self, powers: Iterable[tuple[int, int]]) -> Monomial:
        total: dict[int, int] = {}
        for n, e in powers:
            total[n] = total.get(n, 0) + e
        return tuple((n, (total[n] - 1) % self._orders[n] + 1) for n in sorted(total))

    def _term(self, powers: Iterable[tuple[int, int]], c: int) -> Value:
        """A conjugate of a sum is written as a sum again."""
        match monomial := self._monomial(powers):
            case [(n, e)] if n in self._sums and e in self._powers_of_p:
                return self.combination((c, self.frobenius(self._sums[n], self._powers_of_p[e])))
        return self._sum([(monomial, c)])

    def _factor(self, x: Value) -> tuple[Monomial, int]:
        """x as a single term."""
        if len(x) == 1:
            return x[0]
        if x not in self._factors:
            # Of the conjugates, only those with the least exponent of one unknown are compared.
            lead = min(n for monomial, _ in x for n, _ in monomial)
            exponents = {e for monomial, _ in x for n, e in monomial if n == lead}
            turns = [_least_turns(e, self.p, self.m, self._orders[lead]) for e in exponents]
            least = min(turns)[0]
            counts = sorted({k for e, ks in turns if e == least for k in ks})
            conjugates = {k: self.frobenius(x, k) for k in counts}
            monic, k = min((self.combination((y[0][1], y)), k) for k, y in conjugates.items())
            period = self.m // list(conjugates.values()).count(conjugates[k])
            self._sums[n := self._number(monic, period)] = monic
            power = self.p ** (-k % self.m)
            self._factors[x] = self._monomial([(n, power)]), conjugates[k][0][1]
        return self._factors[x]


@cache
def _least_turns(exponent: int, p: int, m: int, order: int) -> tuple[int, list[int]]:
    """The least exponent among the conjugates of a power, and which conjugates have it."""
    turned = [exponent]
    for _ in range(m - 1):
        turned.append((turned[-1] * p - 1) % order + 1)
    least = min(turned)
    return least, [k for k, e in enumerate(turned) if e == least]
