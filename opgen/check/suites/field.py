"""The field's functions."""

from collections.abc import Callable
from functools import partial
from operator import add, mul, sub
from typing import Any

from opgen.algebra.encoding import encode_element
from opgen.algebra.field import Element, Field
from opgen.check.trial import Trial
from opgen.low import Failure

_RANDOM_ELEMENTS = 8


def run(trial: Trial) -> None:
    if not trial.has("fe_from_bytes"):
        return
    field = trial.field
    edges = [field.zero, field.one, -field.one, field(field.size - 1), field(field.size // 2)]
    elements = edges + [field.random(trial.rng) for _ in range(_RANDOM_ELEMENTS)]
    _conversions(trial, elements)
    for a, b in [*zip(elements, reversed(elements), strict=True), *((x, x) for x in elements)]:
        for name, operation in (("add", add), ("sub", sub), ("mul", mul)):
            trial.expect(f"fe_{name}", (a, b), operation(a, b))
        trial.expect("fe_equal", (a, b), int(a == b))
        trial.expect("fe_select", (0, a, b), b)
        trial.expect("fe_select", (1, a, b), a)
    for a in elements:
        trial.expect("fe_sqrt", (a * a,), a * a, lambda root: root * root)
        if trial.has("fe_sqrt_checked"):
            exists = field.p == 2 or a ** (field.size // 2) != -field.one
            wanted = (a, 1) if exists else (field.zero, 0)
            trial.expect("fe_sqrt_checked", (a,), wanted, lambda r: (r[0] * r[0], r[1]))
        trial.expect("fe_cbrt", (a**3,), a)
    for name, function in _unary(field).items():
        for a in elements[:-5] if "_trace" in name else elements:
            if trial.has(name):
                trial.expect(name, (a,), trial.reference.once((name, a), partial(function, a)))


def _unary(field: Field) -> dict[str, Callable[[Element], Any]]:
    return {
        "fe_neg": lambda a: -a,
        "fe_square": lambda a: a * a,
        "fe_cube": lambda a: a**3,
        "fe_inverse": lambda a: a.inverse() if a else a,
        "fe_is_zero": lambda a: int(not a),
        "fe_frobenius": field.frobenius,
        "fe_trace": field.trace,
        "fe_half_trace": field.half_trace,
        "fe_third_trace": field.third_trace,
    }


def _conversions(trial: Trial, elements: list[Element]) -> None:
    field = trial.field
    for a in elements:
        trial.expect("fe_from_bytes", (encode_element(a),), a)
        trial.expect("fe_to_bytes", (a,), encode_element(a))
    for value in (field.size, 256**field.byte_length - 1):
        if field.size <= value < 256**field.byte_length:
            data = value.to_bytes(field.byte_length, "big")
            trial.expect("fe_from_bytes", (data,), Failure.NotCanonical)
