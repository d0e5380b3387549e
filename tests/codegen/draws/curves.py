"""Draws a tiny curve of any family."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from tests.codegen.draws import arithmetic
from tests.codegen.draws.arithmetic import Field, Group, Weierstrass

BINARY = [(2, m) for m in (4, 5, 6, 7)]
TERNARY = [(3, m) for m in (2, 3, 4, 5)]
LARGE = [(7,), (13,), (31,), (43,), (61,), (103,), (5, 2), (7, 2), (5, 3)]
_LARGEST_ORDER = 110


@dataclass(frozen=True)
class Family:
    """`model` is the library's name, and `efd` the EFD's folder, where they have it."""

    model: str
    efd: str
    fields: list
    parameters: str
    group: Callable[..., Group]


def _weierstrass(coefficients):
    return lambda field, *parameters: Weierstrass(field, coefficients(*parameters))


FAMILIES = [
    *[Family("shortw", "g1p/data/shortw", LARGE, "a b", _weierstrass(lambda a, b: (0, 0, 0, a, b)))]
    * 4,
    *[
        Family(
            "binary", "g12o/data/shortw", BINARY, "a b", _weierstrass(lambda a, b: (1, a, 0, 0, b))
        )
    ]
    * 3,
    *[Family("ternary", "", TERNARY, "a b", _weierstrass(lambda a, b: (0, a, 0, 0, b)))] * 2,
    Family("supersingular", "", TERNARY, "mu", _weierstrass(lambda mu: (0, 0, 0, -1, -mu))),
    Family("", "", BINARY + TERNARY + LARGE, "a1 a2 a3 a4 a6", _weierstrass(lambda *all: all)),
    Family("montgomery", "g1p/data/montgom", LARGE, "a b", arithmetic.montgomery),
    Family("twisted-edwards", "g1p/data/twisted", LARGE, "a d", arithmetic.twisted_edwards),
    Family("edwards", "g1p/data/edwards", LARGE, "c d", arithmetic.edwards),
    Family("hessian", "g1p/data/hessian", LARGE[:-1], "d", arithmetic.hessian),
    Family(
        "twisted-hessian", "g1p/data/twistedhessian", LARGE[:-1], "a d", arithmetic.TwistedHessian
    ),
    Family("", "g1p/data/jquartic", LARGE, "a", arithmetic.jacobi_quartic),
    Family("", "g12o/data/edwards", BINARY, "d1 d2", arithmetic.binary_edwards),
]


@dataclass(frozen=True)
class TinyCurve:
    family: Family
    parameters: dict
    group: Group
    order: int
    generator: tuple

    @property
    def cofactor(self):
        return len(self.group.points) // self.order

    def entries(self, model=None, names=None):
        """Of its curve file, where `names` are the model's own for the parameters."""
        values = dict(
            zip(names or self.parameters, (x.n for x in self.parameters.values()), strict=False)
        )
        entries = {"name": "tiny", "field": self.group.field.description(), "order": self.order}
        entries |= {"cofactor": self.cofactor, "generator": self.group.coordinates(self.generator)}
        return entries | ({"model": model, "parameters": values} if model else values)


@cache
def odd_primes_dividing(count):
    return [n for n in range(3, count + 1, 2) if count % n == 0 and all(n % k for k in range(2, n))]


def draw_curve(rng, family=None, full_torsion=False):
    """A parameter is often 0 or small, as on curves with j = 0 or 1728, or over a subfield."""
    family = family or rng.choice(FAMILIES)
    for attempt in range(100_000):
        field = Field(*rng.choice(family.fields))
        small = [
            field.zero,
            field.one,
            -field.one,
            -3 * field.one,
            rng.choice(field.elements[: field.p]),
        ]
        is_special = rng.random() < 0.6
        parameters = {
            name: rng.choice(small if is_special and rng.random() < 0.6 else field.elements)
            for name in family.parameters.split()
        }
        if "mu" in parameters:
            parameters["mu"] = rng.choice(small[1:3])
        try:
            group = family.group(field, *parameters.values())
        except KeyError:  # singular
            continue
        count = len(group.points)
        orders = [n for n in odd_primes_dividing(count) if n <= _LARGEST_ORDER]
        if full_torsion and attempt < 200:
            orders = [n for n in orders if count % n**2 == 0 and (field.size - 1) % n == 0]
        if not orders:
            continue
        order = orders[-1] if rng.random() < 0.8 else rng.choice(orders)
        if order < 7 and not full_torsion and rng.random() < 0.8:
            continue
        generator = rng.choice(group.of_order_dividing(order)[1:])
        if group.coordinates(generator):
            return TinyCurve(family, parameters, group, order, generator)
    raise LookupError(f"no curve of {family}")
