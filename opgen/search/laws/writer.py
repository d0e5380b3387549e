"""Writes factored polynomials as a program. Each seed gives another arrangement."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, reduce
from random import Random

from opgen.ir.operations import Op
from opgen.ir.program import Operand, Program, ProgramBuilder
from opgen.search.laws.factored import Factored, FactoredRing, Powers
from opgen.search.polynomials import Polynomial

_Split = tuple[Factored, ...]  # terms that add up to a polynomial

_FLAT_SHARE = 0.25  # of the programs, which split no sum beyond its monomials
_NOISE = (0.0, 1.5, 3.0)  # in products
_OPTIMISM = 0.8  # a factor that is yet to be written may turn out cheaper than it looks
_UNREACHABLE = 1000.0
_LONGEST_DIVISOR = 8  # terms


class Writer:
    def __init__(
        self,
        ring: FactoredRing,
        inputs: Sequence[str],
        scales: Mapping[str, Mapping[int, str]],
    ) -> None:
        """`scales` has names that are no input, each with the inputs that are its powers."""
        self.ring, self.inputs, self.scales = ring, inputs, scales
        self.monomials = cache(self._monomials)
        self.parts = cache(self._parts)
        self.divided = cache(self._divided)

    def program(self, outputs: Mapping[str, Factored], rng: Random) -> Program:
        """With one inversion at most. Raises ArithmeticError if it needs a scale by itself."""
        return _Draft(self, rng).program(outputs)

    def estimate(self, outputs: Mapping[str, Factored]) -> float:
        """Roughly the products of a program, without writing one."""
        return _Draft(self, Random(0)).estimate(tuple(outputs.values()))

    def _monomials(self, place: int) -> _Split:
        """The factor's terms, each with its whole coefficient in the constants."""
        groups: dict[object, dict[tuple[int, ...], int]] = {}
        for exponents, coefficient in self._polynomial(place).terms():
            key = exponents[self.ring.constant_count :]
            groups.setdefault(key, {})[exponents] = int(coefficient)
        return tuple(self.ring.of(self.ring.context.from_dict(x)) for x in groups.values())

    def _parts(self, place: int) -> list[_Split]:
        """The factor as the terms that some name divides, and the rest."""
        whole = self._polynomial(place)
        terms = {exponents: int(c) for exponents, c in whole.terms()}
        splits = {}
        for index in range(self.ring.context.nvars()):
            higher = sorted({exponents[index] for exponents in terms})[1:]
            for least in higher[:1] + higher[1:][-1:]:
                chosen = {x: c for x, c in terms.items() if x[index] >= least}
                part = self.ring.context.from_dict(chosen)
                split = self.ring.of(part), self.ring.of(whole - part)
                splits[frozenset(split)] = split
        return list(splits.values())

    def _divided(self, place: int, divisor: int, exponent: int) -> _Split:
        """The factor as a multiple of another's power, and a remainder; nothing if no shorter."""
        whole = self._polynomial(place)
        quotient, rest = divmod(whole, self._polynomial(divisor) ** exponent)
        if quotient.is_zero() or len(quotient) + len(rest) >= len(whole):
            return ()
        return self.ring.of(quotient) * self.ring.product({divisor: exponent}), self.ring.of(rest)

    def length(self, place: int) -> int:
        polynomial = self.ring.factors[place].polynomial
        return 0 if polynomial is None else len(polynomial)

    def _polynomial(self, place: int) -> Polynomial:
        return self.ring.factors[place].polynomial


class _Draft:
    def __init__(self, writer: Writer, rng: Random) -> None:
        self._writer, self._ring, self._rng = writer, writer.ring, rng
        constants = list(self._ring.names)[: self._ring.constant_count]
        self._builder = ProgramBuilder(writer.inputs, constants)
        self._values: dict[Powers, Operand] = {(): 1}
        self._sums: list[int] = []  # the factors written so far
        self._open: set[int] = set()  # and those being written
        self._estimates: dict[int, float] = {}
        self._is_flat = rng.random() < _FLAT_SHARE
        self._noise = rng.choice(_NOISE)

    def program(self, outputs: Mapping[str, Factored]) -> Program:
        ring, builder = self._ring, self._builder
        divisors = ring.product({x: 1 for x, _ in ring.denominator(outputs.values()).variable_part})
        factors = {x for value in outputs.values() for x, _ in value.variable_part}
        for place in sorted(factors, key=lambda x: (self._writer.length(x), x)):
            if not ring.factors[place].name:
                self._product(((place, 1),))
        inverse = builder.emit(Op.INVERSE, self._value(divisors)) if divisors.powers else 1
        for name, value in outputs.items():
            depth = max([0, *(-n for _, n in value.variable_part)])
            result = self._value(value * divisors**depth)
            for _ in range(depth):
                result = builder.emit(Op.MUL, result, inverse)
            builder.bind(name, result)
        return builder.finish(list(outputs))

    def _value(self, value: Factored) -> Operand:
        if not value.sign:
            return 0
        variable = value.variable_part
        above = tuple(x for x in value.powers if x not in variable and x[1] > 0)
        below = tuple((x, -n) for x, n in value.powers if n < 0)
        constant = self._product(above)
        if below:
            constant = self._builder.emit(Op.DIV, constant, self._product(below))
        result = self._times(constant, self._product(variable))
        return result if value.sign > 0 else self._builder.emit(Op.NEG, result)

    def _times(self, x: Operand, y: Operand) -> Operand:
        return y if x == 1 else x if y == 1 else self._builder.emit(Op.MUL, x, y)

    def _product(self, powers: Powers) -> Operand:
        powers = self._in_inputs(powers)
        if powers not in self._values:
            self._values[powers] = self._new_product(powers)
        return self._values[powers]

    def _in_inputs(self, powers: Powers) -> Powers:
        """Z^5 as ZZ*ZZZ, where Z itself is no input."""
        value = self._ring.product(dict(powers))
        for place, exponent in powers:
            name = self._ring.factors[place].name
            units = self._writer.scales.get(name, {})
            while units and exponent:
                fitting = [w for w in units if exponent == w or exponent - w >= min(units)]
                if not fitting:
                    raise ArithmeticError(f"no input is {name}")
                weight = max(fitting, key=lambda w: (exponent % w == 0, -w))
                value *= self._ring.names[units[weight]] / self._ring.names[name] ** weight
                exponent -= weight
        return value.powers

    def _new_product(self, powers: Powers) -> Operand:
        if powers == ((powers[0][0], 1),):
            return self._factor(powers[0][0])
        roots = [(3, Op.CUBE)] * (self._ring.characteristic == 3) + [(2, Op.SQUARE)]
        for degree, op in roots:
            if all(n % degree == 0 for _, n in powers):
                root = tuple((x, n // degree) for x, n in powers)
                return self._builder.emit(op, self._product(root))
        part = self._part(powers)
        return self._times(self._product(part), self._product(self._quotient(powers, part)))

    def _quotient(self, powers: Powers, part: Powers) -> Powers:
        return (self._ring.product(dict(powers)) / self._ring.product(dict(part))).powers

    def _part(self, powers: Powers) -> Powers:
        """A proper divisor: a known one if possible, or else one that halves each point's share."""
        exponents = dict(powers)
        known = [x for x in self._values if x and all(n <= exponents.get(y, 0) for y, n in x)]
        self._rng.shuffle(known)
        for part in known:
            if self._quotient(powers, part) in self._values:
                return part
        largest = max(known, key=lambda part: sum(n for _, n in part), default=())
        if sum(n for _, n in largest) > 1 and self._rng.random() < 0.85:
            return largest
        p = self._ring.characteristic
        frobenius = tuple((x, n - n % p) for x, n in powers if p and n >= p)
        if frobenius:
            return frobenius
        factors = [x for x, n in powers for _ in range(n)]
        self._rng.shuffle(factors)
        factors.sort(key=lambda x: self._ring.factors[x].name[-1:])
        half = factors[::2]
        return tuple((x, half.count(x)) for x in sorted(set(half)))

    def _factor(self, place: int) -> Operand:
        factor = self._ring.factors[place]
        if factor.name:
            return factor.name
        polynomial: Polynomial = factor.polynomial
        if polynomial is not None and polynomial.is_constant():
            return int(polynomial.leading_coefficient())
        self._open.add(place)
        terms = [self._value(term) for term in self._terms(place)]
        self._open.remove(place)
        if not factor.is_constant and self._writer.length(place) > 0:
            self._sums.append(place)
            self._estimates.clear()
        return reduce(lambda x, y: self._builder.emit(Op.ADD, x, y), terms)

    def _terms(self, place: int) -> _Split:
        factor = self._ring.factors[place]
        polynomial: Polynomial = factor.polynomial
        if factor.is_constant:
            return tuple(
                self._ring.of(self._ring.context.term(c, x)) for x, c in polynomial.terms()
            )
        if polynomial is None:
            return factor.sums[0]
        splits = [self._writer.monomials(place), *filter(self._is_acyclic, factor.sums)]
        if not self._is_flat and len(splits[0]) > 2:
            splits += filter(self._is_acyclic, self._splits(place))
        return min(splits, key=lambda x: self.estimate(x) + self._noise * self._rng.random())

    def _splits(self, place: int) -> Iterator[_Split]:
        yield from self._writer.parts(place)
        for divisor in self._sums:
            for exponent in (1, 2) if self._writer.length(divisor) <= _LONGEST_DIVISOR else (1,):
                if split := self._writer.divided(place, divisor, exponent):
                    yield split

    def _is_acyclic(self, split: _Split) -> bool:
        return all(x not in self._open for term in split for x, _ in term.powers)

    def estimate(self, split: _Split) -> float:
        """Roughly the products that the terms need."""
        products = [term.variable_part for term in split]
        new = {x for powers in products for x, _ in powers if ((x, 1),) not in self._values}
        total = sum(self._own_estimate(x) for x in sorted(new) if not self._ring.factors[x].name)
        return total + sum(_product_estimate(x) for x in products if x not in self._values)

    def _own_estimate(self, place: int) -> float:
        if place not in self._estimates:
            self._estimates[place] = _UNREACHABLE  # for a sum that reads this factor in turn
            splits = [*self._ring.factors[place].sums]
            splits += [self._writer.monomials(place)] if self._writer.length(place) else []
            self._estimates[place] = _OPTIMISM * min(map(self.estimate, splits))
        return self._estimates[place]


def _product_estimate(powers: Powers) -> float:
    """Powers are often shared, so they count for less than a further factor."""
    return max(0, len(powers) - 1) + 0.3 * sum(n > 1 for _, n in powers)
