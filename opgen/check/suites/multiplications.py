"""Every scalar multiplication: at the edge scalars, at random ones, and on bad points."""

from collections.abc import Iterator
from random import Random

from opgen.algebra.encoding import encode_point, encode_scalar
from opgen.check.suites.encodings import bad_points, strays
from opgen.check.trial import Trial
from opgen.low import Failure

_EXHAUSTIVE_BITS = 8
_CHAINS = 4


def run(trial: Trial) -> None:
    curve, multiple = trial.curve, trial.reference.multiple
    for name in trial.manifest.algorithms.values():
        on_bytes, typed = name, name.replace("mul_bytes", "mul", 1)
        for index, (k, base) in enumerate(edge_cases(trial)):
            scalar, point, product = encode_scalar(curve, k), multiple(base), multiple(k * base)
            wanted = encode_point(curve, product)
            trial.expect(on_bytes, (scalar, encode_point(curve, point)), wanted)
            if trial.has(typed) and (index < 4 or not trial.has(on_bytes)):
                trial.expect(typed, (scalar, trial.affine(point)), product, trial.point_of)
        for data, failure in bad_points(trial):
            trial.expect(on_bytes, (encode_scalar(curve, 1), data), failure)
        if trial.has(on_bytes):
            _chain(trial, on_bytes)
            _other_subgroups(trial, on_bytes)


def edge_cases(trial: Trial) -> Iterator[tuple[int, int]]:
    """Scalars, each with the multiple of the generator that it is applied to."""
    n = trial.curve.order
    limit = 256 ** len(encode_scalar(trial.curve, 0))
    yield from ((limit - 1, 1), (Random(0).randrange(n), 3), (0, 1), (limit - 1, 0))
    if n.bit_length() <= _EXHAUSTIVE_BITS:
        yield from ((k, 2) for k in range(limit))
    near = (1, 2, 3, 6, 14, 30, 31, 32, 34, 62)
    edges = [n, *near, *(n - k for k in near), n + 1, n + 2, 2 * n - 1]
    yield from ((k, 1) for k in edges if 0 <= k < limit)


def _chain(trial: Trial, name: str) -> None:
    """Random scalars whose product is 1 modulo n, which costs the reference nothing."""
    curve = trial.curve
    scalars = [trial.rng.randrange(1, curve.order) for _ in range(_CHAINS)]
    total = 1
    for k in scalars:
        total = total * k % curve.order
    point = start = encode_point(curve, curve.generator)
    for k in scalars:
        if not isinstance(product := trial.call(name, encode_scalar(curve, k), point), bytes):
            trial.fail(name, (encode_scalar(curve, k), point), "it refuses its own result")
        point = product
    trial.expect(name, (encode_scalar(curve, pow(total, -1, curve.order)), point), start)


def _other_subgroups(trial: Trial, name: str) -> None:
    """A point of order n that is no multiple of the generator is refused, or multiplied rightly."""
    curve = trial.curve
    for point in strays(trial).of_order_n:
        for k in (1, 2, curve.order - 1, trial.rng.randrange(curve.order)):
            arguments = (encode_scalar(curve, k), encode_point(curve, point))
            if trial.call(name, *arguments) is not Failure.NotInSubgroup:
                trial.expect(name, arguments, encode_point(curve, curve.group.multiply(k, point)))
