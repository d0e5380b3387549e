"""What `--with` adds on points: k*G, a*G + b*P, key exchange, and points of any order."""

from itertools import product

from opgen.algebra.encoding import (
    compress_point,
    encode_element,
    encode_point,
    encode_scalar,
    has_compression,
)
from opgen.algebra.group import Point
from opgen.algebra.polynomials import roots
from opgen.check.rfc import compress_edwards, xdh
from opgen.check.suites.encodings import bad_points, strays
from opgen.check.trial import Trial
from opgen.codegen.algorithms.shapes import is_edwards
from opgen.codegen.selection.zeros import equations_of
from opgen.low import Failure

_EXHAUSTIVE_BITS = 8


def run(trial: Trial) -> None:
    if trial.has("mul_base_bytes") or trial.has("mul_base"):
        _base(trial)
    if trial.has("mul_add_bytes_vartime") or trial.has("mul_add_vartime"):
        _mul_add(trial)
    if trial.has("ecdh") or trial.has("ecdh_cofactor"):
        _exchange(trial)
    if trial.has("xdh"):
        _xdh(trial)
    if any(map(trial.has, ("decode_any", "decompress_any", "mul_add_any_vartime"))):
        _any_order(trial)
    if is_edwards(trial.curve):
        _edwards(trial)


def _scalars(trial: Trial) -> list[int]:
    n, limit = trial.curve.order, 256 ** len(encode_scalar(trial.curve, 0))
    edges = (limit - 1, trial.rng.randrange(n), 0, 1, 2, n - 1, n, n + 1, (n + 1) // 2)
    return [k for k in edges if k < limit]


def _base(trial: Trial) -> None:
    curve, n = trial.curve, trial.curve.order
    # The last addition meets equal points where the top digit is half of k, modulo n.
    tops = range(max(n.bit_length() - 8, 1), n.bit_length())
    doubles = [2 * ((n >> shift | 1) << shift) % n for shift in tops]
    everything = range(n) if n.bit_length() <= _EXHAUSTIVE_BITS else ()
    randoms = (trial.rng.randrange(n) for _ in range(8 if trial.is_thorough else 0))
    for k in (*_scalars(trial), *doubles, *everything, *randoms):
        scalar, point = encode_scalar(curve, k), trial.reference.multiple(k)
        trial.expect("mul_base_bytes", (scalar,), encode_point(curve, point))
        trial.expect("mul_base", (scalar,), point, trial.point_of)


def _mul_add(trial: Trial) -> None:
    curve, multiple, n = trial.curve, trial.reference.multiple, trial.curve.order
    scalars, k = _scalars(trial), trial.rng.randrange(n)
    cases = [(a, b, 3) for a, b in zip(scalars, scalars[1:] + scalars[:1], strict=True)]
    cases += [(k, k, 1), (k, k, -1), (k, n - k, 1), (0, 0, 1), (k, 1, 0), (0, k, 1), (k, 0, 1)]
    for a, b, base in cases:
        given, total = (encode_scalar(curve, a), encode_scalar(curve, b)), multiple(a + b * base)
        point = encode_point(curve, multiple(base))
        trial.expect("mul_add_bytes_vartime", (*given, point), encode_point(curve, total))
        trial.expect(
            "mul_add_vartime", (*given, trial.affine(multiple(base))), total, trial.point_of
        )
    one = encode_scalar(curve, 1)
    for data, failure in bad_points(trial):
        trial.expect("mul_add_bytes_vartime", (one, one, data), failure)


def _exchange(trial: Trial) -> None:
    curve, group, h = trial.curve, trial.curve.group, trial.curve.cofactor

    def secret(point: Point) -> bytes | Failure:
        return (
            encode_element(point[0]) if point and point != group.neutral else Failure.NotInSubgroup
        )

    for k, base in [*product(_scalars(trial), [2]), (1, 0)]:
        given = encode_scalar(curve, k), encode_point(curve, trial.reference.multiple(base))
        trial.expect("ecdh", given, secret(trial.reference.multiple(k * base)))
        trial.expect("ecdh_cofactor", given, secret(trial.reference.multiple(h * k * base)))
    one = encode_scalar(curve, 1)
    for data, failure in bad_points(trial):
        trial.expect("ecdh", (one, data), failure)
        if failure is not Failure.NotInSubgroup:
            trial.expect("ecdh_cofactor", (one, data), failure)
    for point in strays(trial).outside if trial.has("ecdh_cofactor") else ():
        given = one, encode_point(curve, point)
        if trial.call("ecdh_cofactor", *given) is not Failure.NotInSubgroup:
            trial.expect("ecdh_cofactor", given, secret(group.multiply(h, point)))


def _xdh(trial: Trial) -> None:
    curve, rng = trial.curve, trial.rng
    p, length = curve.field.p, curve.field.byte_length
    small = [int(point[0]) for point in strays(trial).outside if point]
    randoms = [rng.getrandbits(8 * length) for _ in range(6)]
    for u in (*randoms, 0, 1, p - 1, p, p + 1, 256**length - 1, *small):
        given = rng.randbytes(length), (u % 256**length).to_bytes(length, "little")
        result = xdh(curve, *given)
        trial.expect("xdh", given, result if any(result) else Failure.NotInSubgroup)


def _any_order(trial: Trial) -> None:
    curve, group, scalars = trial.curve, trial.curve.group, _scalars(trial)
    points = [curve.generator, group.neutral, *strays(trial).outside]
    for index, point in enumerate(points):
        trial.expect("decode_any", (encode_point(curve, point),), point, trial.point_of)
        if has_compression(curve):
            trial.expect("decompress_any", (compress_point(curve, point),), point, trial.point_of)
        for b in (scalars[0], curve.order, scalars[index % len(scalars)]):
            given = encode_scalar(curve, scalars[1]), encode_scalar(curve, b), trial.affine(point)
            total = group.add(trial.reference.multiple(scalars[1]), group.multiply(b, point))
            trial.expect("mul_add_any_vartime", given, total, trial.point_of)
    for data, failure in bad_points(trial):
        if failure is not Failure.NotInSubgroup:
            trial.expect("decode_any", (data,), failure)


def _edwards(trial: Trial) -> None:
    if not any(map(trial.has, ("compress", "decompress", "decompress_any"))):
        return
    curve, field, outside = trial.curve, trial.curve.field, strays(trial).outside
    for point in (*map(trial.reference.multiple, (1, -1, 0, 2, 7)), *outside):
        data = compress_edwards(curve, point)
        trial.expect("compress", (trial.affine(point),), data)
        trial.expect("decompress_any", (data,), point, trial.point_of)
        wanted = Failure.NotInSubgroup if point in outside else point
        trial.expect("decompress", (data,), wanted, trial.point_of)
    neutral = compress_edwards(curve, curve.group.neutral)
    top = 1 << 8 * len(neutral) - 1
    refused = dict.fromkeys((field.p, top - 1), Failure.NotCanonical)
    refused[int.from_bytes(neutral, "little") | top] = Failure.NotCanonical  # x is -0
    (equation,) = equations_of(curve)
    for y in range(min(field.p, 8)):
        terms = equation.substituted({1: field(y)}).terms
        if not roots([terms.get((power,), field.zero) for power in range(3)]):
            refused[y] = Failure.NotOnCurve
    for name, (value, failure) in product(("decompress", "decompress_any"), refused.items()):
        trial.expect(name, (value.to_bytes(len(neutral), "little"),), failure)
