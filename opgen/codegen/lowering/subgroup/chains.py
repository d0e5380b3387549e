"""Doublings and additions that take just the points of order n to the neutral element.

They compute n*P. With an automorphism psi they compute a*P + b*psi(P), which is half as long: the
ring of psi has unique factorisation, so some a + b*psi has degree n and the subgroup as its kernel.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from opgen.codegen.lowering.context import Context
from opgen.codegen.selection.automorphisms import (
    cheapest_automorphism,
    has_automorphism,
    is_linear,
    short_basis,
)
from opgen.codegen.selection.chosen import Chosen
from opgen.codegen.selection.torsion import has_full_torsion
from opgen.codegen.selection.zeros import Family

Addend = tuple[int, int]  # (s, k) stands for s * psi^k(P), where s is 1 or -1, and k is 0 or 1


@dataclass(frozen=True)
class Chain:
    """It starts at `first`. A step adds a point, or doubles if it is None. `last` ends it."""

    first: Addend
    steps: tuple[Addend | None, ...]
    last: Addend
    automorphism: Chosen | None = None

    @property
    def addends(self) -> list[Addend]:
        return sorted({self.first, self.last, *filter(None, self.steps)})


def chains_for(context: Context) -> Iterator[Chain]:
    """Those on which a point of order n meets no exceptional case. The first always serves."""
    curve, n = context.curve, context.curve.order
    yield _chain([[int(bit) for bit in reversed(f"{n:b}")]])
    if not _holds_everywhere(context.points("affine").formulas.chosen("negate")):
        return
    if _is_regular(chain := _chain([_non_adjacent_form(n)]), n, 0):
        yield chain
    # With all of E[n] rational, decoding accepts points that no such kernel holds.
    if curve.cofactor > 1 and has_automorphism(curve) and not has_full_torsion(curve):
        automorphism, eigenvalue = cheapest_automorphism(context.selector)
        if is_linear(automorphism):
            for pair in _of_degree_n(n, eigenvalue):
                chain = _chain([_non_adjacent_form(k) for k in pair], automorphism)
                if _is_regular(chain, n, eigenvalue):
                    yield chain


def _holds_everywhere(chosen: Chosen) -> bool:
    return chosen.exceptions.families.isdisjoint([Family.OUTSIDE, Family.ORDER_TWO])


def _of_degree_n(n: int, eigenvalue: int) -> Iterator[tuple[int, int]]:
    """The (a, b), up to sign, for which a + b*psi has degree n and is zero on the subgroup."""
    trace = next(t for t in (-1, 0, 1) if (eigenvalue**2 - t * eigenvalue + 1) % n == 0)
    u, v = short_basis(n, eigenvalue)
    for a, b in (u, v, (u[0] + v[0], u[1] + v[1]), (u[0] - v[0], u[1] - v[1])):
        if a * a + trace * a * b + b * b == n:
            yield a, b


def _non_adjacent_form(k: int) -> list[int]:
    """The lowest digit first."""
    digits = []
    while k:
        digits.append(2 - k % 4 if k % 2 else 0)
        k = (k - digits[-1]) // 2
    return digits


def _chain(digits: Sequence[Sequence[int]], automorphism: Chosen | None = None) -> Chain:
    """From the binary digits of the multiple of P, and those of the multiple of psi(P)."""
    steps: list[Addend | None] = []
    for column in reversed(list(zip_longest(*digits, fillvalue=0))):
        steps.append(None)
        steps += [(digit, power) for power, digit in enumerate(column) if digit]
    _, first, *middle, last = steps
    assert first and last, "the multiples are not both even"
    return Chain(first, tuple(middle), last, automorphism)


def _is_regular(chain: Chain, n: int, eigenvalue: int) -> bool:
    """Whether, for P of order n, no operands are equal, opposite or neutral before the end."""

    def multiple(addend: Addend) -> int:
        return addend[0] * (eigenvalue if addend[1] else 1)

    total = multiple(chain.first)
    for addend in chain.steps:
        if addend and (total * total - multiple(addend) ** 2) % n == 0:
            return False
        total = (total + multiple(addend) if addend else 2 * total) % n
    return True
