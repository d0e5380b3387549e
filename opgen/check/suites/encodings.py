"""Points as bytes: good ones, and each kind that must be refused."""

from collections.abc import Iterator

from opgen.algebra.curve import Curve
from opgen.algebra.encoding import compress_point, decode_point, encode_point, has_compression
from opgen.check.points import Strays, stray_points
from opgen.check.trial import Trial
from opgen.errors import CheckError
from opgen.low import Failure


def run(trial: Trial) -> None:
    curve = trial.curve
    has_generator = "GENERATOR" in trial.manifest.constants
    if has_generator and trial.code.call("GENERATOR") != trial.affine(curve.generator):
        raise CheckError("`GENERATOR` is not the curve's generator")
    for point in map(trial.reference.multiple, (0, 1, -1, 2, 7)):
        forms = {("encode", "decode"): encode_point(curve, point)}
        if has_compression(curve):
            forms["compress", "decompress"] = compress_point(curve, point)
        for (encode, decode), data in forms.items():
            trial.expect(encode, (trial.affine(point),), data)
            trial.expect(decode, (data,), point, trial.point_of)
    for data, failure in bad_points(trial):
        trial.expect("decode", (data,), failure)
    if has_compression(curve):
        for data, failure in trial.reference.once(
            "compressed", lambda: list(_bad_compressed(trial))
        ):
            trial.expect("decompress", (data,), failure)


def bad_points(trial: Trial) -> list[tuple[bytes, Failure]]:
    return trial.reference.once("bad points", lambda: list(_bad_points(trial)))


def _bad_points(trial: Trial) -> Iterator[tuple[bytes, Failure]]:
    curve = trial.curve
    good = encode_point(curve, curve.generator)
    yield from _malformed(curve, good, (0, 2, 3, 5, 6, 7, 0x84))
    first, *others = curve.generator
    zeros = (curve.field.zero,) * len(curve.generator)
    for point in ((first + 1, *others), (first, *(x + 1 for x in others)), zeros):
        if not curve.group.contains(point):
            yield encode_point(curve, point), Failure.NotOnCurve
    outside = strays(trial).outside
    yield from ((encode_point(curve, point), Failure.NotInSubgroup) for point in outside)


def _bad_compressed(trial: Trial) -> Iterator[tuple[bytes, Failure]]:
    curve = trial.curve
    yield from _malformed(curve, compress_point(curve, curve.generator), (0, 1, 4, 6, 0x82))
    for x in range(1, min(curve.field.size, 8)):
        data = b"\2" + x.to_bytes(curve.field.byte_length, "big")
        try:
            decode_point(curve, data)
        except ValueError:
            yield data, Failure.NotOnCurve
    outside = strays(trial).outside
    yield from ((compress_point(curve, point), Failure.NotInSubgroup) for point in outside)


def _malformed(curve: Curve, good: bytes, tags: tuple[int, ...]) -> Iterator[tuple[bytes, Failure]]:
    length = curve.field.byte_length
    for tag in tags:
        if tag or any(good[1:]):
            yield bytes([tag]) + good[1:], Failure.NotCanonical
    yield bytes(len(good) - 1) + b"\1", Failure.NotCanonical
    for start in range(1, len(good), length):
        value = int.from_bytes(good[start : start + length], "big")
        for large in (curve.field.size, value + curve.field.size):
            if large < 256**length:
                data = good[:start] + large.to_bytes(length, "big") + good[start + length :]
                yield data, Failure.NotCanonical


def strays(trial: Trial) -> Strays:
    return trial.reference.once("strays", lambda: stray_points(trial.curve))
