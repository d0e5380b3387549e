"""Seeded fields of every family, with moduli of every shape."""

from collections.abc import Callable, Iterator
from random import Random

from opgen.algebra.field import Field
from opgen.algebra.fields import finite_field, is_irreducible, normal_modulus
from opgen.algebra.primes import is_prime
from opgen.kernels.interface import Kernels
from opgen.kernels.runtime import FieldOptions, runtime_for


def _solinas(rng: Random, bits: int) -> int:
    step = rng.choice((1, 32, 32, 64))
    top = max(bits // step, 2)
    exponents = rng.sample(range(1, top), min(rng.randint(1, 3), top - 1))
    signed: list[int] = [rng.choice((1, -1)) << step * e for e in (0, *exponents)]
    return (1 << step * top) + sum(signed)


def _friendly(rng: Random, bits: int) -> int:
    """Montgomery's factor is 1 or -1. For the second, square roots take many rounds."""
    zeros = rng.randrange(1, min(bits, 130))
    return (rng.getrandbits(bits - zeros) << zeros) + rng.choice((1, -1))


_PRIMES: dict[str, Callable[[Random, int], int]] = {
    "random": lambda rng, bits: rng.getrandbits(bits) | 1 << bits - 1,
    "below a power of 2": lambda rng, bits: (1 << bits) - rng.getrandbits(rng.choice((10, 33, 64))),
    "above a power of 2": lambda rng, bits: (1 << bits) + rng.getrandbits(12),
    "full words": lambda rng, bits: (1 << 32 * (bits // 32 + 1)) - rng.getrandbits(bits // 2 + 8),
    "Solinas": _solinas,
    "Montgomery-friendly": _friendly,
    "one word": lambda rng, bits: rng.getrandbits(rng.randint(3, 64)),
}
SHAPES = [
    *(f"prime, {shape}" for shape in _PRIMES),
    *(f"{family}, {shape}" for family in ("binary", "ternary") for shape in ("sparse", "dense")),
    *("extension, sparse", "extension, dense"),
]


def draw(seed: int, scale: float = 1.0) -> tuple[str, Field]:
    """The shapes take turns. A `scale` below 1 gives smaller fields."""
    rng, name = Random(seed), SHAPES[seed % len(SHAPES)]
    family, shape = name.split(", ")

    def size(most: int) -> int:
        return rng.randint(2, max(round(most * scale), 3))

    if family == "prime":
        return name, finite_field(
            _prime(rng, shape, lambda: 6 + size(rng.choice((260, 520, 1010))))
        )
    if family == "extension":
        p = _prime(rng, rng.choice(("one word", "one word", "random")), lambda: 64 + size(130))
        return name, _extension(rng, p, lambda: size(4 if p >> 64 else 20), shape)
    p, largest = (2, 300) if family == "binary" else (3, 140)
    return name, _extension(rng, p, lambda: size(largest), shape)


def _prime(rng: Random, shape: str, bits: Callable[[], int]) -> int:
    while True:
        length = bits()
        for _ in range(4 * length):
            if (p := _PRIMES[shape](rng, length)) > 3 and is_prime(p):
                return p


def _extension(rng: Random, p: int, degree: Callable[[], int], shape: str) -> Field:
    while True:
        m = degree()
        for _ in range(8 * m):
            middle = rng.choice((1, 3) if p <= 3 else (0, 0, 1)) if shape == "sparse" else m // 2
            exponents = [0, *rng.sample(range(1, m), min(middle | (p == 2), m - 1))]
            terms = [
                [m, 1],
                *([e, rng.randrange(1, rng.choice((min(p, 8), p)))] for e in exponents),
            ]
            modulus = normal_modulus(p, terms)
            if modulus and is_irreducible(p, modulus):
                return finite_field(p, m, modulus)


def builds(field: Field) -> Iterator[tuple[str, Kernels]]:
    """The kernels for each path and limb size, with the inversions that can be proved."""
    for limb_bits in (64, 32):
        runtime = runtime_for(field, FieldOptions(limb_bits, inversion="chain"))
        for path in runtime.paths:
            yield f"{path.name}/{limb_bits}", runtime.kernels(path)
