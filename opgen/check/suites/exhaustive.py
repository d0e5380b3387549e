"""On a tiny curve: every point with every scalar, and every pair of points."""

from itertools import product

from opgen.algebra.encoding import encode_point, encode_scalar
from opgen.check.points import TINY_FIELD
from opgen.check.trial import Trial


def run(trial: Trial) -> None:
    curve = trial.curve
    if not trial.is_thorough or curve.field.size > TINY_FIELD:
        return
    points = [encode_point(curve, trial.reference.multiple(k)) for k in range(curve.order)]
    _multiplications(trial, points)
    if all(map(trial.has, ("point_from_affine", "point_add", "encode"))):
        _additions(trial, points)
    trial.notes.append("every point and scalar")


def _multiplications(trial: Trial, points: list[bytes]) -> None:
    """Scalars of two bytes from n up are tried on the generator alone."""
    n, length = len(points), len(encode_scalar(trial.curve, 0))
    scalars = [k.to_bytes(length, "big") for k in range(256**length)]
    common = max(n, 256)
    pairs = [*product(range(common), range(n)), *product(range(common, len(scalars)), [1])]
    wanted = [points[k * j % n] for k, j in pairs]
    cases = [(scalars[k], points[j]) for k, j in pairs]
    for name in trial.manifest.algorithms.values():
        typed = name.replace("mul_bytes", "mul", 1)
        if trial.has(name):
            trial.agree(name, cases, trial.each(name, cases), wanted)
        elif trial.has(typed):
            affine = _affine(trial, typed)
            for k, j in pairs[: common * n]:
                multiple = trial.reference.multiple(k * j)
                trial.expect(typed, (scalars[k], affine[j]), multiple, trial.point_of)


def _affine(trial: Trial, function: str) -> list[bytes]:
    """Every multiple of the generator, as the function's last argument."""
    of = trial.manifest.functions[function].parameters[-1]
    multiples = map(trial.reference.multiple, range(trial.curve.order))
    return [trial.code.layouts.pack(of, trial.affine(point)) for point in multiples]


def _additions(trial: Trial, points: list[bytes]) -> None:
    n, affine = len(points), _affine(trial, "point_from_affine")
    lifted = trial.each("point_from_affine", zip(affine))
    # As sums, so that their denominators are not 1.
    scaled = trial.each("point_add", [(lifted[k - 1], lifted[1]) for k in range(n)])
    pairs = list(product(range(n), repeat=2))
    for name, seconds, sign in [
        ("point_add", scaled, 1),
        ("point_add_vartime", scaled, 1),
        ("point_add_affine", affine, 1),
        ("point_subtract", lifted, -1),
    ]:
        if trial.has(name):
            sums = trial.each(name, [(scaled[j], seconds[k]) for j, k in pairs])
            got = trial.each("encode", zip(trial.each("point_to_affine", zip(sums))))
            shown = [(points[j], points[k]) for j, k in pairs]
            trial.agree(name, shown, got, [points[(j + sign * k) % n] for j, k in pairs])
