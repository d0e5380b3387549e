"""Arithmetic modulo the order, against Python's integers."""

from operator import add, mul, sub
from typing import Any

from opgen.algebra.encoding import encode_scalar
from opgen.check.trial import Trial
from opgen.low import Failure


def run(trial: Trial) -> None:
    if not trial.has("scalar_from_bytes"):
        return
    curve, n = trial.curve, trial.curve.order
    length = len(encode_scalar(curve, 0))

    def scalar(k: int) -> Any:
        return trial.call("scalar_from_bytes", encode_scalar(curve, k))

    def expect(name: str, arguments: tuple[Any, ...], k: int) -> None:
        wanted = encode_scalar(curve, k % n)
        trial.expect(
            f"scalar_{name}", arguments, wanted, lambda x: trial.call("scalar_to_bytes", x)
        )

    values = [*(trial.rng.randrange(n) for _ in range(8)), 0, 1, n - 1, n // 2, n // 2 + 1]
    for a, b in [*zip(values, reversed(values), strict=True), *((a, a) for a in values)]:
        for name, operation in (("add", add), ("sub", sub), ("mul", mul)):
            expect(name, (scalar(a), scalar(b)), operation(a, b))
        expect("from_bytes", (encode_scalar(curve, a),), a)
        expect("neg", (scalar(a),), -a)
        expect("inverse", (scalar(a),), pow(a, n - 2, n))
        expect("select", (1, scalar(a), scalar(b)), a)
        expect("select", (0, scalar(a), scalar(b)), b)
        trial.expect("scalar_is_zero", (scalar(a),), int(a == 0))
        trial.expect("scalar_equal", (scalar(a), scalar(b)), int(a == b))
    for k in (n, 256**length - 1):
        trial.expect("scalar_from_bytes", (encode_scalar(curve, k),), Failure.NotCanonical)
    limit = 256 ** (2 * length)
    for k in (*(trial.rng.randrange(limit) for _ in range(6)), limit - 1, 0, n, n << 8 * length):
        expect("reduce_bytes", (k.to_bytes(2 * length, "big"),), k)
